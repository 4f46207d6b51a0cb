import { type Step, Tensor, init, run } from "../../dist/package/index.js";
import type { Library } from "./library.js";

await init();

function method({ op, inputs: _inputs, ...options }: Step, [x, ...others]: Tensor[]): () => Tensor {
  const name = op.replace(/_(.)/, (_, letter: string) => letter.toUpperCase());
  const call = x?.[name as keyof Tensor] as (...given: object[]) => Tensor;
  const given = [...others, options];
  return () => call.apply(x, given);
}

export const tilescope: Library = async ({ steps, inputs, outputShape, dy }) => {
  const held = Object.fromEntries(inputs.map(({ name, ...spec }) => [name, Tensor.from(spec)]));
  const { x, ...tensors } = held;
  const upstream = dy && Tensor.from({ dtype: "float32", shape: outputShape, data: dy });
  const bothPasses = (): Tensor => {
    const result = run({ input: x as Tensor, tensors, steps, upstream });
    for (const name of Object.keys(tensors)) result.gradient(name)?.free();
    const gradient = result.gradient(0) ?? result.parameterGradient(1);
    result.free();
    return gradient as Tensor;
  };
  const compute = dy ? bothPasses : method(steps[0] as Step, Object.values(held));
  return {
    run: () => compute().free(),
    async read() {
      using result = compute();
      return result.toTypedArray() as Float32Array;
    },
    free: () => [...Object.values(held), upstream].forEach((tensor) => tensor?.free()),
  };
};
