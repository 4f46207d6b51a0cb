// jax-js has no reflect mode and no strided slice, so those are written with what it has. Every case
// is compiled by `jit`.

import {
  type Array,
  defaultDevice,
  init,
  jit,
  lax,
  nn,
  numpy as np,
  random,
  vjp,
} from "@jax-js/jax";
import { BORDER, DEPTH, PADS, RATIO } from "../cases.mjs";
import { HEADS } from "../layers.mjs";
import type { Case, Library } from "./library.js";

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

const convolve = (x: Array, w: Array, featureGroupCount = 1): Array =>
  lax.convGeneralDilated(x, w, [1, 1], "SAME", { featureGroupCount });
const maxPool = (x: Array): Array => lax.reduceWindow(x, np.max, [2, 2], [2, 2]);

function attention(x: Array, wq: Array, wk: Array, wv: Array, wo: Array): Array {
  const heads = (w: Array, order = [0, 2, 1, 3]): Array =>
    np.matmul(x.ref, w).reshape([-1, 128, HEADS, 64]).transpose(order);
  const weights = nn.softmax(np.matmul(heads(wq), heads(wk, [0, 2, 3, 1])).mul(0.125));
  const joined = np.matmul(weights, heads(wv)).transpose([0, 2, 1, 3]).reshape(x.shape);
  return np.matmul(joined, wo).add(x);
}

/** It has no resize, and no scatter. */
const CALLS: Record<Exclude<Case, "resize" | "scatter add">, (...inputs: Array[]) => Array> = {
  pad: (x) => np.pad(x, PADS),
  reflect: (x) => reflect(reflect(x, 1), 2),
  subsample,
  "one-hot": (x) => nn.oneHot(x, DEPTH),
  dropout: (x) =>
    np.where(random.bernoulli(random.key(1), 1 - RATIO, x.shape), x.mul(1 / (1 - RATIO)), 0),
  softmax: (x) => nn.softmax(x),
  matmul: (x, w) => np.matmul(x, w),
  "batched matmul": (x, w) => np.matmul(x, w),
  convolution: (x, w) => convolve(x, w),
  depthwise: (x, w) => convolve(x, w, 64),
  "broadcast add": (x, b) => x.add(b),
  gelu: (x) => nn.gelu(x, { approximate: false }),
  // Alone it would only be a view. The others copy.
  transpose: (x) => x.transpose().add(1e-30),
  "sum, axis 0": (x) => x.sum(0),
  "sum, axis 1": (x) => x.sum(1),
  "layer norm": (x) => nn.standardize(x, -1, { epsilon: 1e-5 }),
  "max pool": maxPool,
  gather: (x, ids) => np.take(x, ids, 0),
  "take along": (x, ids) => np.takeAlongAxis(x, ids, 1),
  index: (x, rows, columns) => x.slice(rows, columns),
  cumsum: (x) => np.cumsum(x, 1),
  argmax: (x) => np.argmax(x, 1),
  sort: (x) => np.flip(np.sort(x, 1), 1),
  "convolutional network"(x, w1, w2, w3) {
    const block = (input: Array, w: Array): Array => maxPool(nn.relu(convolve(input, w)));
    return np.matmul(block(block(x, w1), w2).reshape([-1, 2048]), w3);
  },
  "attention block": attention,
};

export const jax: Library = async ({ name, inputs, outputShape, dy: upstream }) => {
  if (name === "resize" || name === "scatter add" || (upstream && name === "one-hot"))
    return undefined;
  const held = inputs.map(({ data, shape }) => np.array(data, { shape }));
  const dy = upstream && np.array(upstream, { shape: outputShape });
  const forward = jit(CALLS[name]);
  const bothPasses = jit((arriving: Array, ...given: Array[]): Array[] => {
    const [output, pullBack] = vjp(CALLS[name], given);
    return [...pullBack(arriving), output];
  });
  const compute = (): Promise<Array[]> => {
    const given = held.map((one) => one.ref);
    return Promise.all(
      (dy ? bothPasses(dy.ref, ...given) : [forward(...given)]).map((one) => one.blockUntilReady()),
    );
  };
  return {
    run: async () => (await compute()).forEach((result) => result.dispose()),
    read: async () => (await compute()).map((result) => result.dataSync())[0] as Float32Array,
    free: () => [...held, dy, forward, bothPasses].forEach((one) => one?.dispose()),
  };
};
