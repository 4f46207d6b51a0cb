// Following one cell through a long graph, in the module that the page runs.

import { readFileSync } from "node:fs";
import { Inputs, TensorHandle, initSync } from "../www/wasm/page.js";
import { median, printTable } from "./report.mjs";

const [STEPS, ROUNDS] = [50, 21];

/** @param {number[]} shape */
const uniform = (shape) => ({ dtype: "float32", shape, fill: { kind: "uniform", high: 0.02 } });

const tensors = { w: uniform([100, 100]), k: uniform([3, 3]) };
const shift = [
  {
    op: "pad",
    pads: [
      [1, 0],
      [0, 0],
    ],
    mode: "wrap",
  },
  { op: "slice", axes: [0], starts: [0], ends: [100] },
];

/** Steps that are repeated, with `previous` for the result before. @type {Record<string, (previous: string) => object[]>} */
const BLOCKS = {
  "moves and elementwise steps": () => [
    ...shift,
    { op: "transpose" },
    { op: "tanh" },
    { op: "sin" },
  ],
  "3×3 convolutions": (previous) => [
    { op: "conv", inputs: [previous, "k"], pads: "same" },
    { op: "tanh" },
  ],
  "products and softmax": (previous) => [
    { op: "matmul", inputs: [previous, "w"] },
    { op: "softmax" },
  ],
};

/** @param {(previous: string) => object[]} block */
function sessionOf(block) {
  /** @type {{ name: string }[]} */
  const steps = [];
  while (steps.length < STEPS) {
    for (const step of block(steps.at(-1)?.name ?? "x"))
      steps.push({ ...step, name: `h${steps.length + 1}` });
  }
  const x = TensorHandle.fromJson(JSON.stringify(uniform([100, 100])), "input");
  return new Inputs(x).run(JSON.stringify({ tensors, steps }));
}

/** The first call's time, and the median. @param {import("../www/wasm/page.js").Session} session @param {string} tensor */
function timesOf(session, tensor) {
  const times = Array.from({ length: ROUNDS }, (_, round) => {
    const start = performance.now();
    session.trace({ tensor, index: [40 + round, 50] });
    return performance.now() - start;
  });
  return [times[0] ?? NaN, median(times)];
}

initSync({ module: readFileSync("www/wasm/page_bg.wasm") });
const rows = Object.entries(BLOCKS).map(([name, block]) => {
  const session = sessionOf(block);
  const times = [`h${STEPS}`, "x"].flatMap((tensor) => timesOf(session, tensor));
  session.free();
  return [name, ...times];
});

printTable(
  `Tracing one cell through ${STEPS} steps on 100×100 tensors, in ms`,
  ["Steps", "From the result, first", "Median", "From x, first", "Median"],
  rows,
);
