// Reading a CSV, beside NumPy's `loadtxt` on the same file.

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { installPython } from "../scripts/python.mjs";
import { fail, output } from "../scripts/shell.mjs";
import { pinned } from "../scripts/toolchain.mjs";
import { median, printTable } from "./report.mjs";

const ROUNDS = 9;
/** How NumPy writes each file, of about 12 MB. */
const FILES = {
  "float32, 8 decimals": 'r.normal(size=(1000, 1040)), fmt="%.8f"',
  "savetxt's own 19 digits": "r.normal(size=(470, 1000))",
  "integers to 50,000": 'r.integers(50_000, size=(2070, 1000)), fmt="%d"',
};

const python = await installPython("benchmarks", [
  pinned("evidence/requirements.txt", /^(numpy==.+)/m),
]);
/** @type {typeof import("../package/node.js")} */
const { init, load } = await import(new URL("../dist/package/node.js", import.meta.url).href);
await init();
const folder = mkdtempSync(join(tmpdir(), "tilescope-"));
const path = join(folder, "x.csv");

/** @param {string} code */
const inPython = (code) =>
  output(python, "-c", `import sys, time, numpy as np; path = sys.argv[1]; ${code}`, path) ??
  fail("NumPy failed.");

const rows = [];
for (const [name, how] of Object.entries(FILES)) {
  inPython(`r = np.random.default_rng(0); np.savetxt(path, ${how}, delimiter=",")`);
  /** @type {[number[], number[]]} */
  const [ours, theirs] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    const tensor = await (await load(readFileSync(path), "x.csv"))[0]?.read();
    ours.push(performance.now() - start);
    const timed = `t = time.perf_counter(); x = np.loadtxt(path, delimiter=","); print((time.perf_counter() - t) * 1e3, x[-1, -1])`;
    const [time = NaN, last] = inPython(timed).split(" ").map(Number);
    if (tensor?.toTypedArray().at(-1) !== last) fail(`The two read ${name} differently.`);
    tensor?.free();
    theirs.push(time);
  }
  rows.push([
    name,
    readFileSync(path).length / 1e6,
    ours[0] ?? NaN,
    median(ours),
    median(theirs),
    median(ours) / median(theirs),
  ]);
}
rmSync(folder, { recursive: true });
printTable(
  "Reading a CSV",
  ["File", "MB", "First call, ms", "Tilescope, ms", "NumPy, ms", "÷ NumPy"],
  rows,
);
