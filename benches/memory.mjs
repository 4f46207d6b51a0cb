// Each case's peak memory at the largest size, and whether memory stays flat over many calls.

import { SIZES, casesAt } from "./cases.mjs";
import { eachAfresh } from "./fresh.mjs";
import { printTable } from "./report.mjs";

const CALLS = 10_000;
const NAMES = Object.keys(casesAt(SIZES.large));

const rows = await eachAfresh(import.meta.url, NAMES, (key, { Tensor, run, bytes }) => {
  const name = /** @type {import("./cases.mjs").Name} */ (key);
  /** @param {import("./cases.mjs").Size} size */
  const start = (size) => {
    const { dtype, shape, step } = casesAt(size)[name];
    const input = Tensor.from({ dtype, shape, fill: { kind: "constant", value: 1 } });
    const result = run({ input, steps: [step] });
    return { input, result, output: result.value(1) };
  };
  /** @param {import("../package/index.js").Run} result */
  const gradientOf = (result) => result.gradient(0) ?? result.parameterGradient(1);

  const callAndFree = () => {
    const held = start(SIZES.small);
    for (const one of [gradientOf(held.result), ...Object.values(held)]) one?.free();
  };
  callAndFree();
  const idle = bytes();
  for (let call = 0; call < CALLS; call++) callAndFree();
  const leaked = bytes() - idle;

  const { input, output, result } = start(SIZES.large);
  const forward = (bytes() - idle) / (4 * (input.size + output.size));
  const gradient = gradientOf(result)?.size ?? NaN;
  const both = (bytes() - idle) / (4 * (input.size + 2 * output.size + gradient));
  return [name, forward.toFixed(3), both.toFixed(3), leaked];
});

printTable(
  `Peak wasm memory at ${SIZES.large.join("×")}`,
  ["Case", "÷ (x + y)", "With backward, ÷ (x + y + dy + dx)", "Bytes grown over 10,000 calls"],
  rows,
);
