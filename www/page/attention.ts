// Self-attention with two heads, as an example graph.

import { type Scene, type TensorSpec, VERSION } from "../scene/scene.js";

const TOKENS = ["The", "cat", "sat", "pad"];

const floats = (shape: number[], data: number[]): TensorSpec => ({ dtype: "float32", shape, data });

/** A 4×2 matrix for each head. */
const projection = (...data: number[]): TensorSpec => floats([2, 4, 2], data);

export const ATTENTION: Scene = {
  version: VERSION,
  input: floats([4, 4], [1, 0, 1, 0, 0, 2, 0, 1, 1, 1, 0, 2, 0, 0, 0, 0]),
  tensors: {
    Wq: projection(1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 1, 0, 1, 0, 0, -1),
    Wk: projection(0, 1, 1, 0, 1, 0, 0, 1, 1, 0, 0, 0, 0, 1, 1, 1),
    Wv: projection(1, 0, 0, 1, 2, 0, 0, 1, 0, 1, 1, 0, 0, -1, 2, 0),
    causal: {
      dtype: "bool",
      shape: [4, 4],
      data: [1, 0, 0, 0, 1, 1, 0, 0, 1, 1, 1, 0, 1, 1, 1, 1],
    },
    is_word: { dtype: "bool", shape: [4], data: [1, 1, 1, 0] },
  },
  steps: [
    { op: "matmul", inputs: ["x", "Wq"], name: "q" },
    { op: "matmul", inputs: ["x", "Wk"], name: "k" },
    { op: "matmul", inputs: ["x", "Wv"], name: "v" },
    { op: "einsum", equation: "hqd,hkd->hqk", inputs: ["q", "k"], name: "scores" },
    { op: "div", inputs: ["scores", Math.SQRT2], name: "scaled" },
    { op: "where", inputs: ["causal", "scaled", "-inf"], name: "past" },
    { op: "where", inputs: ["is_word", "past", "-inf"], name: "masked" },
    { op: "softmax", name: "weights" },
    { op: "dropout", ratio: 0.2, seed: 3, name: "kept" },
    { op: "matmul", inputs: ["kept", "v"], name: "heads" },
    { op: "transpose", axes: [1, 0, 2], name: "by_token" },
    { op: "reshape", shape: [4, 4] },
  ],
  upstream: { kind: "count" },
  view: {
    aside: "map",
    step: 7,
    selection: { tensor: "weights", index: [0, 2, 1] },
    axisNames: ["token"],
    axes: { Wq: ["head"], Wk: ["head"], Wv: ["head"], scores: ["head", "query", "key"] },
    labels: { x: [TOKENS], causal: [TOKENS, TOKENS], is_word: [TOKENS], y: [TOKENS] },
  },
};
