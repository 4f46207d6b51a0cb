// Networks of forms, each with some choices for its Train button.

import { readFileSync } from "node:fs";
import * as wasm from "../../www/wasm/page.js";

wasm.initSync({ module: readFileSync(new URL("../../www/wasm/page_bg.wasm", import.meta.url)) });

/** @param {object} scene @param {wasm.LoopChoices} [choices] */
export const loopOf = (scene, choices = {}) =>
  wasm.Inputs.withoutX().run(JSON.stringify(scene)).asLoop(choices);

/** @param {number} seed @param {number[]} shape */
const random = (seed, shape, dtype = "float32") => ({
  dtype,
  shape,
  fill: { kind: "uniform", seed, low: -1, high: 1 },
});

/** Two layers, and then these steps. @param {object[]} steps @param {{ tensors?: object, upstream?: object }} more */
const network = (steps, { tensors, ...rest } = {}) => ({
  input: random(1, [4, 2]),
  tensors: { w1: random(2, [2, 5]), b: random(3, [5]), w2: random(4, [5, 3]), ...tensors },
  steps: [
    { op: "matmul", inputs: ["x", "w1"] },
    { op: "add", inputs: ["h1", "b"] },
    { op: "tanh" },
    { op: "matmul", inputs: ["h3", "w2"] },
    ...steps,
  ],
  ...rest,
});

/** @param {string} name */
const example = (name) => [wasm.catalog().find(({ op }) => op === name)?.example];

/** @type {Record<string, [scene: any, choices?: wasm.LoopChoices]>} */
export const CASES = {
  ...Object.fromEntries(["conv", "matmul", "add", "gather"].map((op) => [op, example(op)])),
  "descent in a narrow valley": [example("conv")[0], { optimizer: "sgd" }],
  "a typed target": [network([]), { goal: [0, 1, 0, 1, 0, 0, 0, 0, 1, 1, 1, 1], optimizer: "sgd" }],
  "a spare input as the target": [network([], { tensors: { t: random(5, [4, 3]) } })],
  "dropout and the upstream's labels": [
    network([{ op: "dropout", ratio: 0.25, seed: 1 }, { op: "softmax" }], {
      upstream: { kind: "cross_entropy", label: [0, 2, 1, 0] },
    }),
    { optimizer: "momentum" },
  ],
  "classes along the middle axis": [
    network([
      { op: "reshape", shape: [2, 3, 2] },
      { op: "softmax", axis: 1 },
    ]),
  ],
  "its own cross-entropy": [
    network([{ op: "cross_entropy", inputs: ["h4", "labels"], name: "loss" }], {
      tensors: { labels: { dtype: "int64", shape: [4], data: [2, 1, 0, 1] } },
    }),
  ],
  "its own squared error": [
    network(
      [{ op: "sub", inputs: ["h4", "t"] }, { op: "mul", inputs: ["h5", "h5"] }, { op: "mean" }],
      { tensors: { t: random(5, [4, 3]) } },
    ),
    { optimizer: "sgd" },
  ],
  "large inputs, float64 and names that are taken": [
    {
      input: random(1, [100, 3], "float64"),
      tensors: { lr: random(2, [3, 1], "float64"), lambda: random(3, [], "float64") },
      steps: [
        { op: "matmul", inputs: ["x", "lr"], name: "step" },
        { op: "add", inputs: ["step", "lambda"], name: "loss" },
      ],
    },
    { goal: [0.5] },
  ],
};
