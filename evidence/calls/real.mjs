// Runs programs in the real libraries. Answers are kept on disk, so a program is run only once.

import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { pythonOf } from "../../scripts/python.mjs";
import { cache } from "../../scripts/toolchain.mjs";
import { LIBRARIES, programOf } from "./libraries.mjs";

/** @typedef {import("./libraries.mjs").Library} Library */

const CRASH = "result: raises, and ends the process\n";
const ENVIRONMENT = {
  JAX_DISABLE_MOST_OPTIMIZATIONS: "1",
  MPLBACKEND: "agg",
  OMP_NUM_THREADS: "1",
  TF_CPP_MIN_LOG_LEVEL: "3",
  // Only some processors use oneDNN, whose kernels refuse less.
  TF_ENABLE_ONEDNN_OPTS: "0",
};

/** @param {string} path */
const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const PINS = readFileSync(beside("../requirements.txt"), "utf8").split("\n");

/** Answers in order, up to the first program that ends the process.
 * @param {string[]} pins @param {string[]} programs @returns {AsyncGenerator<string, void, void>} */
async function* ask(pins, programs) {
  const child = spawn(pythonOf("evidence"), [beside("answer.py"), ...pins], {
    env: { ...process.env, ...ENVIRONMENT },
    stdio: ["pipe", "pipe", "ignore"],
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  try {
    for (const program of programs) {
      child.stdin.write(`${JSON.stringify(program)}\n`);
      const { done, value } = await lines.next();
      // An earlier program may have done the damage, so only a fresh process's first is blamed.
      if (done && program === programs[0]) yield CRASH;
      if (done) return;
      const { printed, fault } = JSON.parse(value);
      if (fault) throw new Error(`${program.slice(-800)}\n${fault}`);
      yield printed;
    }
  } finally {
    child.kill();
  }
}

/** What each program prints. @param {string} name @param {string[]} distributions @param {string[]} programs */
export async function printedBy(name, distributions, programs) {
  const pins = PINS.filter((pin) => distributions.includes(pin.split("==")[0] ?? ""));
  const folder = join(cache, "evidence", "calls");
  const file = join(folder, `${name}.jsonl`);
  mkdirSync(folder, { recursive: true });
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
  /** @type {Map<string, string>} */
  const known = new Map(lines.map((line) => JSON.parse(line)));
  /** @param {string} program */
  const keyOf = (program) =>
    createHash("sha256").update(`${pins}${program}`).digest("base64").slice(0, 16);
  const open = [...new Set(programs)].filter((program) => !known.has(keyOf(program)));
  if (open.length > 100) console.error(`${name}: ${open.length} programs to run`);
  while (open.length)
    for await (const printed of ask(pins, [...open])) {
      const key = keyOf(open.shift() ?? "");
      known.set(key, printed);
      appendFileSync(file, `${JSON.stringify([key, printed])}\n`);
    }
  return programs.map((program) => known.get(keyOf(program)) ?? "");
}

/** @param {Library} library @param {import("./cases.mjs").Case[]} cases */
export const realAnswers = (library, cases) =>
  printedBy(
    library.name,
    library.distributions,
    cases.map(({ body }) => programOf(library, body)),
  );

/** By each row's path. @param {Library} library @param {import("./rows.mjs").Row[]} rows */
export async function realSignatures(library, rows) {
  const reader = readFileSync(beside("signature.py"), "utf8");
  const calls = rows.filter(({ signature }) => signature);
  const programs = calls.map(
    ({ path, isMember }) => `${reader}${library.imports}\nshow("${path}", ${Number(isMember)})`,
  );
  const printed = await printedBy(library.name, library.distributions, programs);
  return new Map(calls.map(({ path }, i) => [path, printed[i]?.trim()]));
}

/** A whole program may change a library's settings, so it has a process to itself. @param {string} code */
export async function realOutput(code) {
  const all = LIBRARIES.flatMap(({ distributions }) => distributions);
  return (await printedBy("programs", all, [code])).join("");
}
