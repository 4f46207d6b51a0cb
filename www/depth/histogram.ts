// One tensor's cells with their signs, on a linear axis of their own.

import * as Plot from "@observablehq/plot";
import type { Figure, Look } from "../figure/figure.js";
import { shortNumber } from "../layout/text.js";
import type { Statistics } from "../scene/scene.js";
import { plotted } from "./plotted.js";

export const HISTOGRAM_HEIGHT = 50;

/** The axis counts bins, since the span of the numbers themselves could overflow. */
export function histogramOf(
  statistics: Statistics,
  width: number,
  fill: string,
  look: Look,
): Figure {
  const {
    values: { first, counts },
    least,
    greatest,
  } = statistics;
  // Few cells would leave most bins empty, so then neighbours are joined.
  const filled = counts.reduce((sum, count) => sum + count, 0);
  const joined = [1, 2].find((own) => counts.length / own <= 1.5 * Math.sqrt(filled)) ?? 4;
  const bins = [...Map.groupBy(counts.entries(), ([i]) => Math.floor((first + i) / joined))].map(
    ([x, own]) => ({
      x1: x,
      x2: x + 1,
      y: own.reduce((sum, [, count]) => sum + count, 0),
    }),
  );
  const [begin, end] = [Math.min(0, bins[0]?.x1 ?? 0), Math.max(0, bins.at(-1)?.x2 ?? 0)];
  const atEnd = (x: number, value: number, textAnchor: "start" | "end"): Plot.Markish =>
    Plot.axisX([x], {
      tickFormat: () => shortNumber(value),
      textAnchor,
      tickSize: 0,
      tickPadding: 3,
      label: null,
    });
  const marks = [
    Plot.rectY(bins, {
      x1: "x1",
      x2: "x2",
      y: "y",
      fill,
      fillOpacity: 0.7,
      shapeRendering: "crispEdges",
    }),
    Plot.ruleY([0], { stroke: look.muted }),
    Plot.ruleX([0], { stroke: look.ink, strokeDasharray: "2 2" }),
    atEnd(begin, Math.min(0, least), "start"),
    atEnd(end, Math.max(0, greatest), "end"),
  ];
  const size = {
    width,
    height: HISTOGRAM_HEIGHT * look.textScale,
    marginBottom: 16 * look.textScale,
  };
  return plotted(
    { ...size, x: { domain: [begin, end], inset: 1 }, y: { axis: null }, marks },
    look,
  );
}
