// Holds every ONNX row against ONNX Runtime, and writes the sample that `npm test` replays.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { fail } from "../../scripts/shell.mjs";
import { jsonLines, python } from "../libraries.mjs";
import { OPERATORS, VERDICTS, judge } from "./judge.mjs";
import { excuse } from "./known.mjs";

/** @typedef {import("./judge.mjs").Case} Case */

const MODELS_PER_OPERATOR = 90;
/** The sample keeps this many of an operator's models that the runtime answered, or more if it has many options. */
const [LEAST_SAMPLED, MOST_SAMPLED] = [2, 7];

const script = fileURLToPath(new URL("answer.py", import.meta.url));
const printed = execFileSync(python, ["-B", script, `${MODELS_PER_OPERATOR}`, ...OPERATORS], {
  encoding: "utf8",
  maxBuffer: Infinity,
});
const [versions, ...cases] = /** @type {[object, ...Case[]]} */ (jsonLines(printed));

/** @type {Record<string, number>} */
const totals = {};
/** @type {string[]} */
const unexplained = [];
for (const one of cases) {
  const { verdict, ours } = await judge(one);
  const stated = excuse(one, verdict, ours);
  one.verdict = stated ?? verdict;
  totals[one.verdict] = (totals[one.verdict] ?? 0) + 1;
  const needsReason = [VERDICTS.refused, VERDICTS.onlyReference, VERDICTS.different];
  if (!stated && needsReason.includes(verdict))
    unexplained.push(JSON.stringify({ ...one, model: undefined, ours }));
}
console.table(totals);
if (unexplained.length > 0)
  fail(`${unexplained.join("\n")}\nMend or state these ${unexplained.length} differences.`);

/** What a model shows of its row. @param {Case} one */
const traitsOf = ({ opset, attributes, feeds }) => [
  opset < 7 ? "early" : "late",
  ...Object.keys(feeds),
  ...Object.entries(attributes).map(([name, value]) => (typeof value === "string" ? value : name)),
  feeds.i0?.dtype === "float16" ? "half" : feeds.i0?.dtype.includes("int") ? "whole" : "usual",
];

/** Short models, each of which shows something that those before it do not. @param {string} op */
function sampleOf(op) {
  const isRight = (/** @type {Case} */ { verdict }) =>
    verdict === VERDICTS.runtime || verdict === VERDICTS.reference;
  const open = cases
    .filter((one) => one.op === op && isRight(one) && Number(one.feeds.i0?.data.length) > 2)
    .map((one) => (one.verdict === VERDICTS.runtime ? { ...one, reference: undefined } : one))
    .toSorted((a, b) => JSON.stringify(a).length - JSON.stringify(b).length);
  const [chosen, shown] = [/** @type {Case[]} */ ([]), new Set()];
  const news = (/** @type {Case} */ one) => traitsOf(one).filter((own) => !shown.has(own)).length;
  while (chosen.length < MOST_SAMPLED) {
    const [best] = open
      .filter((one) => !chosen.includes(one))
      .toSorted((a, b) => news(b) - news(a));
    if (!best || (news(best) === 0 && chosen.length >= LEAST_SAMPLED)) break;
    chosen.push(best);
    for (const trait of traitsOf(best)) shown.add(trait);
  }
  return chosen;
}

const sample = OPERATORS.flatMap(sampleOf).map((one) => JSON.stringify(one));
writeFileSync(
  new URL("record.json", import.meta.url),
  `{"versions": ${JSON.stringify(versions)},\n"totals": ${JSON.stringify(totals)},\n"sample": [\n${sample.join(",\n")}\n]}\n`,
);
