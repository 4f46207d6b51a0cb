import { Tensor, init, run } from "../../dist/package/index.js";
import type { Library, Problem } from "./library.js";

await init();

function method({ step: { op, ...options } }: Problem, x: Tensor): () => Tensor {
  const call = x[op === "one_hot" ? "oneHot" : op] as (options: object) => Tensor;
  return () => call.call(x, options);
}

export const tilescope: Library = async (problem) => {
  const { dtype, shape, step, outputShape, dy } = problem;
  const input = Tensor.from({ dtype, shape, data: problem.x });
  const upstream = dy && Tensor.from({ dtype: "float32", shape: outputShape, data: dy });
  const bothPasses = (): Tensor => {
    const result = run({ input, steps: [step], upstream });
    const gradient = result.gradient(0) ?? result.parameterGradient(1);
    result.free();
    return gradient as Tensor;
  };
  const compute = dy ? bothPasses : method(problem, input);
  return {
    run: () => compute().free(),
    async read() {
      using result = compute();
      return result.toTypedArray() as Float32Array;
    },
    free: () => [input, upstream].forEach((tensor) => tensor?.free()),
  };
};
