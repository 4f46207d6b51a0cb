// Installs the real libraries, and runs snippets in them.

import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installPython } from "../scripts/python.mjs";
import { fail, root } from "../scripts/shell.mjs";
import { cache } from "../scripts/toolchain.mjs";
import { LIBRARIES, fingerprint } from "./tilescope.mjs";

/** @typedef {import("./tilescope.mjs").Library} Library */
/** @typedef {import("./tilescope.mjs").Answer} Answer */

// On some processors TensorFlow would use oneDNN's kernels, which differ on infinities and refuse less.
process.env.TF_ENABLE_ONEDNN_OPTS = "0";

const folder = join(cache, "evidence");
export const python = await installPython("evidence", [
  "--requirement",
  "evidence/requirements.txt",
]);
const script = join(root, "evidence", "answer.py");

/** Where JAX puts the cells of evenly split arrays, as JSON. */
export const shardings = () =>
  execFileSync(python, [join(root, "evidence", "sharding.py")], { encoding: "utf8" });

/** @param {string} text */
export const jsonLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** The library's version, and its answers up to the first crash.
 * @param {Library} library @param {string[]} snippets @returns {[string, ...Answer[]]} */
function ask(library, snippets) {
  const { stdout, stderr, status } = spawnSync(python, [script, LIBRARIES[library].distribution], {
    input: JSON.stringify(snippets),
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  if (status === 1) fail(stderr);
  return /** @type {[string, ...Answer[]]} */ (jsonLines(stdout));
}

/** @param {Library} library */
export const versionOf = (library) => ask(library, [])[0];

/** Each snippet's answer, by its fingerprint. JAX takes minutes, so answers are kept between runs.
 * @param {Library} library @param {string[]} snippets */
export function answers(library, snippets) {
  const version = versionOf(library);
  const file = join(folder, `${library}-${version}.jsonl`);
  if (!existsSync(file)) writeFileSync(file, "");
  /** @type {Map<string, Answer>} */
  const known = new Map(jsonLines(readFileSync(file, "utf8")));
  for (;;) {
    const open = snippets.filter((snippet) => !known.has(fingerprint(snippet)));
    if (open.length === 0) return { version, known };
    console.error(`${LIBRARIES[library].title}: ${open.length} snippets to go`);
    const batch = open.slice(0, 400);
    const [, ...given] = ask(library, batch);
    if (given.length < batch.length) given.push({ error: "the process crashed" });
    for (const [i, answer] of given.entries()) {
      const key = fingerprint(batch[i] ?? "");
      known.set(key, answer);
      appendFileSync(file, `${JSON.stringify([key, answer])}\n`);
    }
  }
}
