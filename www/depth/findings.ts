// What a profile shows, in sentences. Each is said only if every number that it covers bears it out.

import { shortNumber } from "../layout/text.js";
import type { Profile, ProfileRow } from "../scene/profile.js";
import { MEASURES, type Measure } from "./profile.js";
import { ODDITIES, casesOf, measureName, percent } from "./words.js";

export const FEWEST_LAYERS = 4;
/** Sizes within this factor of one another are steady. */
const STEADY = 2;
/** How far one layer's factor may lie from the mean factor, and the curve from a line, as a share of its rise. */
const SLACK = { factor: 1.3, line: 0.12 };
/** From this share on, idle cells or units are worth a sentence. Units need enough cases to tell. */
const NOTABLE = { share: 0.25, cases: 8 };

const brief = (size: number): string =>
  shortNumber(Math.min(Number(size.toPrecision(2)), Number.MAX_VALUE));

/** The mean factor between neighbours, if the sizes lie near a straight line on the log axis. */
function meanFactor(sizes: number[]): { factor: number; isCommon: boolean } | undefined {
  const logs = sizes.map(Math.log);
  const [first = 0, last = 0] = [logs[0], logs.at(-1)];
  const mean = (last - first) / (logs.length - 1);
  const isOnLine = (log: number, i: number): boolean =>
    Math.abs(log - first - i * mean) <= SLACK.line * Math.abs(last - first);
  const isCommon = logs
    .slice(1)
    .map((log, i) => log - (logs[i] as number))
    .every((step) => step * mean > 0 && Math.abs(step - mean) <= Math.log(SLACK.factor));
  return logs.every(isOnLine) ? { factor: Math.exp(mean), isCommon } : undefined;
}

/** With enough digits that 1.004 does not read as 1. */
function factorText(factor: number): string {
  const digits = Number(factor > 1) - Math.floor(Math.log10(Math.abs(factor - 1)));
  return digits > 1 ? String(Number(factor.toPrecision(digits + 1))) : brief(factor);
}

/** `sizes` are in the order of the pass. */
function trendOf(sizes: number[], stride: number): string {
  const [least, most] = [Math.min(...sizes), Math.max(...sizes)];
  const [first = 0, last = 0] = [sizes[0], sizes.at(-1)];
  const span =
    brief(least) === brief(most)
      ? `at ${brief(most)}`
      : `between ${brief(least)} and ${brief(most)}`;
  if (most <= STEADY * least) return `keep their size, ${span}`;
  const [verb, mean] = [last > first ? "grow" : "shrink", meanFactor(sizes)];
  if (mean) {
    const factor = factorText(mean.factor ** (1 / stride));
    return mean.isCommon && stride === 1
      ? `${verb}: each layer multiplies their size by about ${factor}`
      : `${verb}: on average, a layer multiplies their size by ${factor}`;
  }
  const isEndToEnd =
    Math.abs(Math.log(last) - Math.log(first)) > 0.8 * (Math.log(most) - Math.log(least));
  return isEndToEnd ? `${verb} from ${brief(first)} to ${brief(last)}` : `vary in size, ${span}`;
}

function findingsOn(measure: Measure, { grain, rows, alike, stride = 1 }: Profile): string[] {
  const inOrder = (some: ProfileRow[]): ProfileRow[] =>
    (measure === "gradient" ? some.toReversed() : some).filter((row) => row[measure]);
  const [all, subject] = [inOrder(rows), measureName(grain, measure)];
  const isZero = (row: ProfileRow): boolean => row[measure]?.size === 0 && !row[measure].holds;
  // A mask's −∞ is no fault.
  const isBroken = (row: ProfileRow): boolean => ["nan", "inf"].includes(row[measure]?.holds ?? "");
  if (all.length > 0 && all.every(isZero)) return [`${subject} are all 0.`];

  const run = alike ? inOrder(rows.slice(...alike)) : [];
  const cut = run.findIndex((row) => !row[measure]?.size || row[measure].holds);
  const sizes = run.slice(0, cut < 0 ? undefined : cut).map((row) => row[measure]?.size ?? 0);
  // An input is no layer, but any other row that the sentence leaves out must be seen to be.
  const isPartial = alike && (alike[0] > 1 || alike[1] < rows.length);
  const forward = isPartial ? `From ${run[0]?.name} to ${run.at(-1)?.name}, values` : subject;
  const lead =
    measure === "gradient" ? `Going back${isPartial ? " through those" : ""}, gradients` : forward;
  const trend = sizes.length >= FEWEST_LAYERS && `${lead} ${trendOf(sizes, stride)}`;

  const [broken, zero] = [all.find(isBroken), all[all.findLastIndex((row) => !isZero(row)) + 1]];
  const ending = broken
    ? `${stride > 1 ? "" : "first "}hold ${ODDITIES[broken[measure]?.holds ?? "nan"]} at ${broken.name}`
    : zero &&
      grain !== "weights" &&
      `are all 0 from ${zero.name} ${measure === "gradient" ? "back" : "on"}`;
  if (trend)
    return [
      `${trend}${ending ? `. They ${ending}` : cut < 0 ? "" : `, before ${run[cut]?.name}`}.`,
    ];
  return ending ? [`${subject} ${ending}.`] : [];
}

function findingsOnIdleness({ rows }: Profile): string[] {
  const counted = rows.flatMap(({ name, idle }) => {
    if (!idle || (idle.kind === "dead" && casesOf(idle) < NOTABLE.cases)) return [];
    const [part, whole] = idle.kind === "dead" ? idle.units : idle.cells;
    const what = idle.kind === "dead" ? "units are dead for this batch" : "cells are saturated";
    return [{ share: part / whole, sentence: `In ${name}, ${percent([part, whole])} of ${what}.` }];
  });
  const [worst] = counted.toSorted((a, b) => b.share - a.share);
  return worst && worst.share >= NOTABLE.share ? [worst.sentence] : [];
}

export const findingsOf = (profile: Profile): string[] => [
  ...MEASURES.flatMap((measure) => findingsOn(measure, profile)),
  ...findingsOnIdleness(profile),
];
