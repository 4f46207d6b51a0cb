// Measures how often "What I got" rejects a real library's right output, and passes one with a slip.
// Usage: node evidence/rounding/measure.mjs [seed] [cases of each kind]

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fail, root } from "../../scripts/shell.mjs";
import { cache } from "../../scripts/toolchain.mjs";
import { dice } from "../dice.mjs";
import { jsonLines, python, versionOf } from "../libraries.mjs";
import { LIBRARY_NAMES, refusal, wasm } from "../tilescope.mjs";
import { cases } from "./cases.mjs";

/** @typedef {import("./cases.mjs").Graph} Graph */
/** @typedef {import("./cases.mjs").Tensor} Tensor */
/** @typedef {import("../tilescope.mjs").Library} Library */
/** @typedef {Omit<Tensor, "data"> & { cells?: string, print?: string }} Answer */

const [SEED = 3, COUNT = 18] = process.argv.slice(2).map(Number);
/** By type, the share of itself that one cell is moved by. @type {Record<string, number>} */
const NUDGES = { float64: 1e-6, float32: 1e-3, float16: 0.05, bfloat16: 0.25 };
/** Past this many cells, a program loads a tensor from a file. */
const MAX_WRITTEN_CELLS = 4096;

/** @param {Tensor} tensor */
const handleOf = ({ data, ...header }) =>
  wasm.TensorHandle.fromBytes(JSON.stringify(header), "float64", new Uint8Array(data.buffer), "");

/** @param {Graph} graph */
function inputsOf({ tensors: { x, ...further } }) {
  const handle = handleOf(/** @type {Tensor} */ (x));
  const inputs = new wasm.Inputs(handle);
  handle.free();
  for (const [name, tensor] of Object.entries(further)) {
    const other = handleOf(tensor);
    inputs.add(name, other);
    other.free();
  }
  return inputs;
}

/** In the tensor's own type, so that the library has nothing to round. @param {Tensor} tensor */
function fileOf(tensor) {
  const handle = handleOf(tensor);
  const { buffer } = handle.bytes();
  handle.free();
  const cells = tensor.dtype.endsWith("64")
    ? tensor.data
    : Float64Array.from(new Float32Array(buffer));
  return [tensor.shape, Buffer.from(cells.buffer).toString("base64")];
}

/** What "Copy as code" gives, with its files. @param {Graph} graph @param {Library} library */
function jobFor(graph, library) {
  try {
    const { text } = inputsOf(graph).code(JSON.stringify({ steps: graph.steps }), library);
    const large = Object.entries(graph.tensors).filter(
      ([, { data }]) => data.length > MAX_WRITTEN_CELLS,
    );
    const files = Object.fromEntries(large.map(([name, tensor]) => [name, fileOf(tensor)]));
    return JSON.stringify({ code: text, files });
  } catch (error) {
    refusal(error);
    return undefined;
  }
}

/** Answers are kept between runs. @param {Library} library @param {(string | undefined)[]} jobs */
function answersTo(library, jobs) {
  const file = join(cache, "evidence", `rounding-${library}-${versionOf(library)}.jsonl`);
  const keyOf = (/** @type {string} */ job) => createHash("sha256").update(job).digest("hex");
  writeFileSync(file, "", { flag: "a" });
  /** @type {Map<string, Answer>} */
  const known = new Map(jsonLines(readFileSync(file, "utf8")));
  const open = jobs.flatMap((job) => (job && !known.has(keyOf(job)) ? [job] : []));
  const { stdout, stderr, status } = spawnSync(
    python,
    [join(root, "evidence", "rounding", "outputs.py")],
    {
      input: open.join("\n"),
      encoding: "utf8",
      maxBuffer: Infinity,
    },
  );
  if (status !== 0) fail(stderr);
  for (const [i, answer] of jsonLines(stdout).entries()) {
    known.set(keyOf(open[i] ?? ""), answer);
    appendFileSync(file, `${JSON.stringify([keyOf(open[i] ?? ""), answer])}\n`);
  }
  return jobs.map((job) => (job ? known.get(keyOf(job)) : undefined));
}

/** @param {Answer} answer @returns {Tensor} */
function tensorOf({ dtype, shape, cells = "" }) {
  return {
    dtype,
    shape,
    data: new Float64Array(Uint8Array.from(Buffer.from(cells, "base64")).buffer),
  };
}

/** By type and then by measure, how many of how many. @type {Record<string, Record<string, [number, number]>>} */
const tallies = {};
const { pick } = dice(SEED);
const drawn = cases(SEED, COUNT);

for (const library of LIBRARY_NAMES) {
  const jobs = drawn.flatMap((one) => [
    jobFor(one, library),
    one.slip && jobFor({ ...one, ...one.slip }, library),
  ]);
  const answers = answersTo(library, jobs);
  for (const [i, one] of drawn.entries()) {
    const [right, wrong] = answers.slice(2 * i, 2 * i + 2);
    if (!right?.cells) continue;
    const session = inputsOf(one).run(JSON.stringify({ steps: one.steps }));
    /** @param {Tensor | string} given */
    const judged = (given) => {
      const output =
        typeof given === "string"
          ? wasm.Output.fromText(given)
          : wasm.Output.fromCells(handleOf(given));
      const { matches, lines, reproducers } = session.observe(one.steps.length - 1, output, "{}");
      output.free();
      return { matches, said: [...lines, ...reproducers.map(({ name }) => name)].join(". ") };
    };
    /** @param {string} measure @param {boolean} isError @param {string} said */
    const note = (measure, isError, said) => {
      const tally = ((tallies[one.dtype] ??= {})[measure] ??= [0, 0]);
      [tally[0], tally[1]] = [tally[0] + Number(isError), tally[1] + 1];
      if (isError)
        console.error(`${measure}: ${library}, ${one.dtype} ${one.kind}, case ${i}. ${said}`);
    };

    const y = tensorOf(right);
    const plain = judged(y);
    note("right outputs rejected", !plain.matches, plain.said);
    if (!plain.matches)
      note("of those, given no reason", !plain.said.includes("be the rounding of"), plain.said);
    if (right.print) {
      const printed = judged(right.print);
      note("right prints rejected", !printed.matches, printed.said);
    }
    const offsets = [...y.data.keys()].filter((at) => y.data[at] && Number.isFinite(y.data[at]));
    if (offsets.length > 0) {
      const [at, share] = [pick(offsets), NUDGES[one.dtype] ?? 0];
      const nudged = judged({
        ...y,
        data: y.data.map((cell, j) => (j === at ? cell * (1 + share) : cell)),
      });
      note("moved cells passed", nudged.matches, nudged.said);
    }
    // A slip that changes no cell leaves nothing to find.
    if (wrong?.cells && wrong.cells !== right.cells) {
      const slipped = judged(tensorOf(wrong));
      note("slips passed", slipped.matches, slipped.said);
      if (!slipped.matches && one.slip?.cause)
        note("causes not named", !slipped.said.includes(one.slip.cause), slipped.said);
    }
    session.free();
  }
}

const written = (/** @type {Record<string, [number, number]>} */ row) =>
  Object.fromEntries(Object.entries(row).map(([measure, tally]) => [measure, tally.join(" of ")]));
console.table(
  Object.fromEntries(Object.entries(tallies).map(([dtype, row]) => [dtype, written(row)])),
);
const [falseAlarms = 0] = tallies.float32?.["right outputs rejected"] ?? [];
if (falseAlarms > 0) fail("A right output in float32 was rejected.");
