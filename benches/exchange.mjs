// Listing what Mk2's 1,472 tiles exchange in one large step, beside the time of that step itself.

import { eachAfresh } from "./fresh.mjs";
import { median, printTable } from "./report.mjs";

const ROUNDS = 3;

/** @typedef {[x: number[], w: number[], step: import("./cases.mjs").Step]} Case */

const inputs = ["x", "w"];

/** @type {Record<string, Case>} */
const CASES = {
  "3×3 convolution, 1000×1000": [[1000, 1000], [3, 3], { op: "conv", inputs, pads: "same" }],
  "3×3 convolution, 16 channels of 256×256": [
    [1, 16, 256, 256],
    [16, 16, 3, 3],
    { op: "conv", inputs, pads: "same" },
  ],
  "product, 1024×1024": [[1024, 1024], [1024, 1024], { op: "matmul", inputs }],
  "product with a transpose, 1024×1024": [
    [1024, 1024],
    [1024, 1024],
    { op: "einsum", equation: "ik,jk->ij", inputs },
  ],
};

/** @param {number[]} shape @returns {import("tilescope").TensorSpec} */
const ones = (shape) => ({ dtype: "float32", shape, fill: { kind: "constant", value: 1 } });

const rows = await eachAfresh(import.meta.url, Object.keys(CASES), (name, { run }) => {
  const [x, w, step] = /** @type {Case} */ (CASES[name]);
  const rounds = Array.from({ length: ROUNDS }, () => {
    const start = performance.now();
    const result = run({ input: ones(x), tensors: { w: ones(w) }, steps: [step], target: "mk2" });
    const computed = performance.now();
    const routes = result.exchange(1).length;
    const exchange = performance.now() - computed;
    result.free();
    return { routes, exchange, ratio: exchange / (computed - start) };
  });
  const [exchange, ratio] = /** @type {const} */ (["exchange", "ratio"]).map((key) =>
    median(rounds.map((round) => round[key])),
  );
  return [
    name,
    rounds[0]?.routes ?? NaN,
    rounds[0]?.exchange ?? NaN,
    exchange ?? NaN,
    ratio ?? NaN,
  ];
});

printTable(
  "The exchange of one step on Mk2",
  ["Step", "Routes", "First call, ms", "Median, ms", "÷ computing the step"],
  rows,
);
