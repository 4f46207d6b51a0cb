// Runs the benchmarks that are named, or else all of them.

import { cpus } from "node:os";
import { fail, root } from "./shell.mjs";

const BENCHMARKS = [
  "speed",
  "growth",
  "memory",
  "scratch",
  "layout",
  "exchange",
  "trace",
  "map",
  "programs",
  "strategy",
  "training",
  "page",
  "files",
  "sizes",
];

const named = process.argv.slice(2);
const unknown = named.find((name) => !BENCHMARKS.includes(name));
if (unknown) fail(`There is no benchmark "${unknown}"; there are ${BENCHMARKS.join(", ")}.`);

await import("./build.mjs");
process.chdir(root);
console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}`);
for (const name of named.length > 0 ? named : BENCHMARKS) await import(`../benches/${name}.mjs`);
