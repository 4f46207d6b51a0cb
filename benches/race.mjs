// Builds and opens `operators/`, the pages that time Tilescope beside other libraries, and prints its times.

import { build } from "vite";
import { run } from "../scripts/shell.mjs";
import { inChromium } from "./browser.mjs";
import { figure, printTable } from "./report.mjs";

const PEERS = ["TensorFlow.js", "ONNX Runtime", "jax-js"];
const [root, outDir] = ["benches/operators", "target/bench"];

/** By library, the quartiles of its microseconds. @typedef {Record<string, number[]>} Times */
/** Calls one of the page's functions for each name. @typedef {(call: string, names: string[], ...rest: unknown[]) => Promise<Map<string, Times>>} Measure */

await run(["npm", "ci", "--prefix", root, "--ignore-scripts", "--no-audit", "--no-fund"]);
await run(["npx", "tsc", "--project", root]);
const input = [`${root}/index.html`, `${root}/training/index.html`];
await build({
  root,
  logLevel: "error",
  build: { outDir: `../../${outDir}`, emptyOutDir: true, rolldownOptions: { input } },
});

/** @param {Parameters<typeof inChromium>[1]} use */
export const withPages = (use) => inChromium(outDir, use);

/** @param {(measure: Measure) => Promise<void>} use */
export const withLibraries = (use) =>
  withPages((open) =>
    use(async (call, names, ...rest) => {
      // A page to a table, since no library gives memory back.
      const [page, results] = [await open(), new Map()];
      await page.waitForFunction(`window.${call}`);
      for (const name of names)
        results.set(name, await page.evaluate(`${call}(...${JSON.stringify([name, ...rest])})`));
      await page.close();
      return results;
    }),
  );

/** @param {Times} times @param {string} name */
export const timeOf = (times, name) => times[name]?.[1] ?? Infinity;
/** @param {Times} times */
const rivalOf = (times) => PEERS.toSorted((a, b) => timeOf(times, a) - timeOf(times, b))[0] ?? "";
/** @param {Times} times */
const lead = (times) => timeOf(times, rivalOf(times)) / timeOf(times, "Tilescope");

/** It is a tie if it is under 5%, or if the middle halves of the two libraries' times overlap. @param {Times} times */
function leadText(times) {
  const [[ourLow = 0, , ourHigh = 0] = [], [low, , high = 0] = []] = [
    times.Tilescope,
    times[rivalOf(times)],
  ];
  if (low === undefined) return "–";
  const isTie = Math.abs(Math.log(lead(times))) < 0.05 || (ourLow <= high && low <= ourHigh);
  return isTie ? `tie (${figure(lead(times))})` : `${figure(lead(times))}×`;
}

/** @param {string} title @param {Map<string, Times>} cases */
export function printTimes(title, cases) {
  const columns = ["Tilescope", ...PEERS, "copy"].filter((name) =>
    [...cases.values()].some((times) => times[name]),
  );
  const rows = [...cases].map(([name, times]) => [
    name,
    ...columns.map((column) => times[column]?.[1] ?? "–"),
    leadText(times),
  ]);
  printTable(`${title}, in µs`, ["Case", ...columns, "Lead"], rows);
}

/** @param {string} title @param {Times[]} cases */
export function printMeanLead(title, cases) {
  const product = cases.reduce((leads, times) => leads * lead(times), 1);
  console.log(`\nGeometric mean of ${title}: ${figure(product ** (1 / cases.length))}×`);
}
