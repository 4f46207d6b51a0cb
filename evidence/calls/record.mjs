// The sample of cases that `npm test` replays, with the real libraries' answers.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { VERDICTS } from "./judge.mjs";
import { LIBRARIES } from "./libraries.mjs";
import { programs, usesOf } from "./programs.mjs";
import { MODULES, rowsIn, rowsOf } from "./rows.mjs";

/** @typedef {import("./libraries.mjs").Library} Library */
/** @typedef {import("./cases.mjs").Case & { answer: string }} Recorded */

const CASES_OF_A_FORM = 10;
/** In characters, with the answer. */
const SHORT = 640;

/** @param {Library} library */
const fileOf = ({ name }) => new URL(`record/${name}.jsonl`, import.meta.url);

/** @param {Library} library @returns {Recorded[]} */
export function recorded(library) {
  const text = existsSync(fileOf(library)) ? readFileSync(fileOf(library), "utf8") : "";
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** Best is a short case that has cells, many arguments and a gradient. @param {Recorded} one */
function worth({ body, answer }) {
  const length = body.length + answer.length;
  if (length > SHORT) return -length;
  const commas = body.slice(0, body.indexOf("check(")).split(",").length;
  const stages = answer.split("\n").filter((line) => !/raises|\[\]|nan/.test(line)).length;
  return 3 * stages + commas + length / SHORT;
}

/** Replaces the cases of the rows that were judged. @param {Library} library @param {import("./judge.mjs").Judged[]} judged */
export function record(library, judged) {
  const before = recorded(library);
  const kept = rowsOf(library).flatMap(({ path }) => {
    const own = judged.filter(({ row }) => row === path);
    if (own.length === 0) return before.filter(({ row }) => row === path);
    return own
      .filter(({ verdict }) => verdict === VERDICTS.agrees)
      .toSorted((a, b) => worth(b) - worth(a))
      .slice(0, path.includes(":") ? CASES_OF_A_FORM : 1);
  });
  const lines = kept.map(({ row, body, answer }) => `${JSON.stringify({ row, body, answer })}\n`);
  writeFileSync(fileOf(library), lines.join(""));
}

/** The paths of those that neither a recorded case nor a program shows. */
export function rowsWithoutEvidence() {
  const tried = new Set(LIBRARIES.flatMap(recorded).map(({ row }) => row));
  const users = programs().flatMap(({ code, output }) => (output ? [usesOf(code)] : []));
  return [
    ...MODULES.flatMap((path) => rowsIn(path, false)),
    ...LIBRARIES.flatMap(({ classes }) => classes).flatMap((path) => rowsIn(path, true)),
  ]
    .filter((row) => !tried.has(row.path) && !users.some((uses) => uses(row)))
    .map(({ path }) => path);
}
