// jax-js has no reflect mode and no strided slice, so those are written with what it has. Every case
// is compiled by `jit`.

import { type Array, defaultDevice, init, jit, nn, numpy as np, random, vjp } from "@jax-js/jax";
import { BORDER, DEPTH, type Name, PADS, RATIO } from "../cases.mjs";
import type { Library } from "./library.js";

await init("wasm");
defaultDevice("wasm");

function reflect(x: Array, axis: number): Array {
  const whole = x.shape.slice(0, axis).map((): [] => []);
  const mirrored = (start: number): Array =>
    np.flip(x.ref.slice(...whole, [start, start + BORDER]), axis);
  const [before, after] = [mirrored(1), mirrored((x.shape[axis] ?? 0) - 1 - BORDER)];
  return np.concatenate([before, x, after], axis);
}

function subsample(x: Array): Array {
  const [planes = 0, rows = 0, columns = 0] = x.shape;
  return x.reshape([planes, rows / 2, 2, columns / 2, 2]).slice([], [], 0, [], 0);
}

const CALLS: Record<Name, (x: Array) => Array> = {
  pad: (x) => np.pad(x, PADS),
  reflect: (x) => reflect(reflect(x, 1), 2),
  subsample,
  "one-hot": (x) => nn.oneHot(x, DEPTH),
  dropout: (x) =>
    np.where(random.bernoulli(random.key(1), 1 - RATIO, x.shape), x.mul(1 / (1 - RATIO)), 0),
  softmax: (x) => nn.softmax(x),
};

export const jax: Library = async ({ name, shape, outputShape, ...data }) => {
  if (data.dy && name === "one-hot") return undefined;
  const x = np.array(data.x, { shape });
  const dy = data.dy && np.array(data.dy, { shape: outputShape });
  const forward = jit(CALLS[name]);
  const bothPasses = jit((input: Array, upstream: Array): Array[] => {
    const [output, pullBack] = vjp(CALLS[name], [input]);
    return [...pullBack(upstream), output];
  });
  const compute = (): Promise<Array[]> =>
    Promise.all(
      (dy ? bothPasses(x.ref, dy.ref) : [forward(x.ref)]).map((one) => one.blockUntilReady()),
    );
  return {
    run: async () => (await compute()).forEach((result) => result.dispose()),
    read: async () => (await compute()).map((result) => result.dataSync())[0] as Float32Array,
    free: () => [x, dy, forward, bothPasses].forEach((held) => held?.dispose()),
  };
};
