// The layout of one step on a million cells on Mk2: its time beside a copy of those cells, and the
// memory that it takes beyond the values.

import { eachAfresh } from "./fresh.mjs";
import { median, printTable } from "./report.mjs";

const [SIDE, ROUNDS] = [1000, 21];
const CELLS = SIDE * SIDE;
/** @type {[number, number][]} */
const pads = [
  [2, 2],
  [2, 2],
];

/** @typedef {[shape: number[], step: import("./cases.mjs").Step]} Case */
/** @type {Record<string, Case>} */
const CASES = {
  "pad, constant": [[SIDE, SIDE], { op: "pad", pads }],
  "pad, reflect": [[SIDE, SIDE], { op: "pad", pads, mode: "reflect" }],
  "slice, reversed": [
    [SIDE, SIDE],
    { op: "slice", starts: [1, -1], ends: [SIDE, 0], steps: [1, -1] },
  ],
  subsample: [[SIDE, SIDE], { op: "subsample", strides: [2, 2] }],
  "one-hot, axis 0": [[SIDE], { op: "one_hot", depth: SIDE, axis: 0 }],
  dropout: [[SIDE, SIDE], { op: "dropout", seed: 1 }],
  "softmax, last axis": [[SIDE, SIDE], { op: "softmax" }],
  "softmax, axis 0": [[SIDE, SIDE], { op: "softmax", axis: 0 }],
};

/** @param {() => void} work */
function timed(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

const rows = await eachAfresh(import.meta.url, Object.keys(CASES), (name, { run, bytes }) => {
  const [shape, step] = /** @type {Case} */ (CASES[name]);
  const [from, to] = [new Float32Array(CELLS).fill(1), new Float32Array(CELLS)];
  const rounds = Array.from({ length: ROUNDS }, () => {
    const result = run({
      input: { dtype: "float32", shape, fill: { kind: "count" } },
      steps: [step],
      target: "mk2",
    });
    const before = bytes();
    const layout = timed(() => result.layout(1).free());
    const grown = bytes() - before;
    result.free();
    return { layout, grown, copy: timed(() => to.set(from)) };
  });
  const layout = median(rounds.map((round) => round.layout));
  const copy = median(rounds.map((round) => round.copy));
  const { layout: first = NaN, grown = NaN } = rounds[0] ?? {};
  return [name, first, layout, layout / copy, grown / CELLS];
});

printTable(
  "The layout of a million cells on Mk2",
  ["Step", "First call, ms", "Median, ms", "÷ copy", "Bytes a cell"],
  rows,
);
