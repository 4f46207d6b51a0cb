// Following one cell through a long graph, in the module that the page runs.

import { readFileSync } from "node:fs";
import { Inputs, TensorHandle, initSync } from "../www/wasm/page.js";
import { median, printTable } from "./report.mjs";

const [STEPS, ROUNDS, NEAR] = [2000, 21, 64];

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

/** Blocks of masked attention and an MLP, on 16 tokens. */
const GPT = `
torch.manual_seed(0)
x = h = torch.randn(16, 32)
hidden = torch.ones(16, 16).tril() == 0
for _ in range(BLOCKS):
    q, k, v = nn.Linear(32, 96)(nn.LayerNorm(32)(h)).view(16, 3, 4, 8).permute(1, 2, 0, 3)
    weights = (q @ k.mT / 8**0.5).masked_fill(hidden, -1e9).softmax(-1)
    h = h + nn.Linear(32, 32)((weights @ v).transpose(0, 1).reshape(16, 32))
    h = h + nn.Linear(128, 32)(nn.Linear(32, 128)(nn.LayerNorm(32)(h)).relu())
y = h + 1`;

function transformer() {
  /** @param {number} blocks */
  const run = (blocks) =>
    Inputs.withoutX().run(JSON.stringify({ code: GPT.replace("BLOCKS", String(blocks)) }));
  const [one = 0, two = 0] = [1, 2].map((blocks) => run(blocks).overview().steps.length);
  return run(Math.ceil(STEPS / (two - one)));
}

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

/** @param {() => unknown} work */
function timed(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/**
 * As the page asks: it has drawn the tensor's cells, and wants those lit in the steps around it.
 * @param {import("../www/wasm/page.js").Session} session @param {"first" | "last"} end
 */
function timesOf(session, end) {
  const { steps, tensors: all } = session.overview();
  const near = end === "last" ? steps.slice(-NEAR) : steps.slice(0, NEAR);
  const id = end === "last" ? steps.at(-1)?.result : 0;
  const tensor = all.find(({ subject }) => subject.id === id && subject.role === "value")?.name;
  if (!tensor) throw new Error(`There is no ${end} tensor.`);
  const ids = Uint32Array.from(near, ({ result }) => result);
  session.tiles(tensor);
  /** @param {number} round */
  const trace = (round) => session.trace({ tensor, index: [8, round] }, ids);
  const times = Array.from({ length: ROUNDS }, (_, round) => timed(() => trace(round)));
  return [times[0] ?? NaN, median(times), timed(() => trace(ROUNDS - 1))];
}

initSync({ module: readFileSync("www/wasm/page_bg.wasm") });
/** @type {[string, () => import("../www/wasm/page.js").Session][]} */
const graphs = Object.entries(BLOCKS).map(([name, block]) => [
  `${name}, on 100×100`,
  () => sessionOf(block),
]);
graphs.unshift(["a causal transformer from code, on 16×32", transformer]);
const rows = graphs.map(([name, open]) => {
  const session = open();
  const row = [name, ...timesOf(session, "last"), ...timesOf(session, "first")];
  session.free();
  return row;
});

printTable(
  `Tracing one cell through ${STEPS} steps, in ms`,
  ["Steps", "From the result, first", "Median", "Again", "From x, first", "Median", "Again"],
  rows,
);
