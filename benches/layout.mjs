// The layout of one step on a million cells on Mk2: its time beside a copy of those cells, and the
// memory that it takes beyond the values.

import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";

const [SIDE, ROUNDS] = [1000, 21];
const CELLS = SIDE * SIDE;
const pads = [
  [2, 2],
  [2, 2],
];

/** @type {Record<string, [shape: number[], step: object]>} */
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

/** @param {number[]} times */
const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1] ?? NaN;

/** wasm memory never shrinks, so its growth in a fresh process is the peak. @param {string} name */
async function measure(name) {
  // The package hides its memory, so this takes the module underneath it as well.
  const built = new URL("../dist/package/", import.meta.url);
  const { init, run } = await import(new URL("node.js", built).href);
  await init();
  const { memory } = await (await import(new URL("wasm/tilescope.js", built).href)).default();
  const [shape, step] = CASES[name] ?? [];
  const scene = {
    input: { dtype: "float32", shape, fill: { kind: "count" } },
    steps: [step],
    target: "mk2",
  };
  const [from, to] = [new Float32Array(CELLS).fill(1), new Float32Array(CELLS)];
  const rounds = Array.from({ length: ROUNDS }, () => {
    const result = run(scene);
    const before = memory.buffer.byteLength;
    const layout = timed(() => result.layout(1).free());
    const grown = memory.buffer.byteLength - before;
    result.free();
    return { layout, grown, copy: timed(() => to.set(from)) };
  });
  const [layout, copy] = [
    median(rounds.map((round) => round.layout)),
    median(rounds.map((round) => round.copy)),
  ];
  const { layout: first = NaN, grown = NaN } = rounds[0] ?? {};
  return [
    name,
    first.toFixed(1),
    layout.toFixed(1),
    (layout / copy).toFixed(1),
    (grown / CELLS).toFixed(1),
  ];
}

const [, , only] = process.argv;
if (only) {
  console.log(`| ${(await measure(only)).join(" | ")} |`);
} else {
  console.log(`${cpus()[0]?.model}, Node ${process.version}\n`);
  console.log(
    "| Step | First call, ms | Median, ms | Median ÷ copy | Bytes a cell |\n|---|---|---|---|---|",
  );
  for (const name of Object.keys(CASES)) {
    execFileSync(process.execPath, [fileURLToPath(import.meta.url), name], { stdio: "inherit" });
  }
}
