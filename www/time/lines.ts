// Which curves are charted, in what colours, and on what kind of axis.

import type { Look } from "../figure/figure.js";
import { grouped, shortNumber } from "../layout/text.js";
import type { Curve } from "../scene/scene.js";
import type { View } from "../scene/view.js";
import type { Charted } from "./chart.js";
import type { Run } from "./run.js";

/** On a linear axis, a curve that rises to this many times its start would hide how it began. */
const RUNAWAY = 100;

export interface ChartLine {
  curve: Curve;
  /** The same scalar in the previous run. */
  before?: Curve;
  colour: string;
}

/** The curves that the view names, or else the losses, or else the first that is not a counter. */
export function linesOf(
  { soFar, previous }: Pick<Run, "soFar" | "previous">,
  view: View,
  look: Look,
): ChartLine[] {
  const all = soFar?.curves ?? [];
  const chosen = (view.curves ?? []).flatMap((name) => all.find((one) => one.name === name) ?? []);
  const usual = all.filter(({ isLoss }) => isLoss).slice(0, 2);
  const fallback = usual.length > 0 ? usual : all.filter(({ isWhole }) => !isWhole).slice(0, 1);
  const colours = [look.accent, ...look.ties];
  return (chosen.length > 0 ? chosen : fallback).map((curve, i) => ({
    curve,
    before: previous?.curves.find(({ name }) => name === curve.name),
    colour: colours[i % colours.length] as string,
  }));
}

function runsAway({ values }: Curve): boolean {
  const finite = values.filter(Number.isFinite);
  const [first = 0] = finite;
  return finite.every((value) => value > 0) && finite.some((value) => value > RUNAWAY * first);
}

/** A run that ran away before the edit leaves the chart, so that it does not flatten the one that was cured. */
export const onTheAxis = ({ curve, before }: ChartLine): Curve[] =>
  before && (runsAway(curve) || !runsAway(before)) ? [curve, before] : [curve];

export const isLogarithmic = (lines: ChartLine[], { curveScale }: View): boolean =>
  curveScale ? curveScale === "log" : lines.some(({ curve }) => runsAway(curve));

/** A curve's value at the iteration on show, and the one that it dates from if that is another. */
export function readingOf(
  curve: Curve,
  { at, readings }: Pick<Charted, "at" | "readings">,
): { value: string; since: string } {
  const point = readings.get(curve.name);
  return {
    value: written(point?.value, curve),
    since: point && point.iteration < at ? `at ${grouped(point.iteration)}` : "",
  };
}

/** With four digits, which are enough to see a slow descent. */
function written(value: number | undefined, { isWhole }: Curve): string {
  if (value === undefined) return "–";
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "NaN" : value > 0 ? "∞" : "−∞";
  const size = Math.abs(value);
  if (value === 0 || (size >= 1e3 && size < 1e6)) return shortNumber(value);
  const isPlain = size >= 1e-3 && size < 1e3;
  const text = isWhole ? `${value}` : isPlain ? value.toPrecision(4) : value.toExponential(3);
  return text.replaceAll("-", "−").replace("+", "");
}
