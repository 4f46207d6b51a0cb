// Rust's report of each row, cut down to what the chart draws and a pin keeps.

import type { Grain, Profile, Spread } from "../scene/profile.js";
import type { Histogram, LayerReport, Statistics } from "../scene/scene.js";
import type { Row } from "./rows.js";

/** With more rows than this, there is no room for their histograms. */
const MOST_HISTOGRAMS = 64;
const TALLEST = 35;

export const MEASURES = ["values", "gradient"] as const;
export type Measure = (typeof MEASURES)[number];

export const finiteCells = ({ cells, nans, infinities, minusInfinities }: Statistics): number =>
  cells - nans - infinities - minusInfinities;

function packed({ first, counts }: Histogram): Spread["histogram"] {
  const most = Math.max(...counts);
  const heights = counts.map((count) => Math.round((TALLEST * count) / most));
  const [begin, last] = [heights.findIndex(Boolean), heights.findLastIndex(Boolean)];
  const digits = heights.slice(begin, last + 1).map((height) => height.toString(TALLEST + 1));
  return begin < 0 ? undefined : [first + begin, digits.join("")];
}

/** The middle of each bin as a power of ten, and its height from 0 to 1. An empty bin closes each end. */
export function outlineOf({ histogram }: Spread): { power: number; height: number }[] {
  if (!histogram) return [];
  const [first, digits] = histogram;
  return Array.from(`0${digits}0`, (digit, i) => ({
    power: (first + i - 0.5) * Math.log10(Math.SQRT2),
    height: parseInt(digit, TALLEST + 1) / TALLEST,
  }));
}

export function spreadOf(statistics: Statistics, hasHistogram = false): Spread {
  const { size, nans, infinities, minusInfinities, magnitudes } = statistics;
  return {
    size:
      finiteCells(statistics) > 0
        ? Math.min(Number(size.toPrecision(5)), Number.MAX_VALUE)
        : undefined,
    holds: nans ? "nan" : infinities ? "inf" : minusInfinities ? "-inf" : undefined,
    histogram: hasHistogram ? packed(magnitudes) : undefined,
  };
}

function longestAlike(rows: Row[]): [number, number] {
  let [longest, begin]: [[number, number], number] = [[0, 0], 0];
  for (const [i, { kind }] of rows.entries()) {
    if (kind !== rows[begin]?.kind) begin = i;
    if (i + 1 - begin > longest[1] - longest[0]) longest = [begin, i + 1];
  }
  return longest;
}

export function profileOf(
  grain: Grain,
  rows: Row[],
  stride: number,
  reports: LayerReport[],
): Profile {
  const hasHistograms = rows.length <= MOST_HISTOGRAMS;
  return {
    title: "Now",
    grain,
    stride: stride > 1 ? stride : undefined,
    alike: grain === "layers" ? longestAlike(rows) : undefined,
    rows: reports.map(({ values, gradient, idle }, i) => ({
      name: rows[i]?.name ?? "",
      values: spreadOf(values, hasHistograms),
      gradient: gradient && spreadOf(gradient, hasHistograms),
      idle,
    })),
  };
}
