// The six cases beside other libraries. `operators/` is the page that runs them.

import { build } from "vite";
import { run } from "../scripts/shell.mjs";
import { inChromium } from "./browser.mjs";
import { SIZES, casesAt } from "./cases.mjs";
import { figure, printTable } from "./report.mjs";

const PEERS = ["TensorFlow.js", "ONNX Runtime", "jax-js"];
const NAMES = Object.keys(casesAt(SIZES.base));
const [root, outDir] = ["benches/operators", "target/bench"];

/** Microseconds by library. @typedef {Record<string, number>} Times */

await run(["npm", "ci", "--prefix", root, "--ignore-scripts", "--no-audit", "--no-fund"]);
await run(["npx", "tsc", "--project", root]);
await build({ root, logLevel: "error", build: { outDir: `../../${outDir}`, emptyOutDir: true } });

/** @param {Times} times */
const lead = (times) =>
  Math.min(...PEERS.map((peer) => times[peer] ?? Infinity)) / (times.Tilescope ?? NaN);

/** @param {Times} times */
const overCopy = ({ Tilescope = NaN, copy = NaN }) => Tilescope / copy;

/** @param {string} title @param {Times[]} cases */
function printTimes(title, cases) {
  const columns = ["Tilescope", ...PEERS, "copy"].filter((name) =>
    cases.some((times) => times[name]),
  );
  const rows = cases.map((times, i) => [
    NAMES[i] ?? "",
    ...columns.map((name) => times[name] ?? "–"),
    lead(times) < Infinity ? `${figure(lead(times))}×` : "–",
    overCopy(times),
  ]);
  printTable(`${title}, in µs`, ["Case", ...columns, "Lead", "÷ copy"], rows);
}

await inChromium(outDir, async (open) => {
  for (const hasBackward of [false, true]) {
    /** @type {Record<string, Times[]>} */
    const results = {};
    for (const [key, size] of Object.entries(SIZES)) {
      // A page to a size, since no library gives memory back.
      const page = await open();
      await page.waitForFunction("window.measure");
      /** @type {Times[]} */
      const cases = (results[key] = []);
      for (const name of NAMES)
        cases.push(await page.evaluate(`measure(...${JSON.stringify([name, size, hasBackward])})`));
      await page.close();
      printTimes(`${hasBackward ? "Forward and backward" : "Forward"}, ${size.join("×")}`, cases);
    }
    const { base = [], large = [] } = results;
    const growth = base.map((times, i) => overCopy(large[i] ?? {}) / overCopy(times));
    printTable("At ten times the cells, the growth in time ÷ the copy's", NAMES, [growth]);
    const product = base.reduce((leads, times) => leads * lead(times), 1);
    if (!hasBackward)
      console.log(`\nGeometric mean of the leads: ${figure(product ** (1 / base.length))}×`);
  }
});
