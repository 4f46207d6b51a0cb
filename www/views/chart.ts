// Lines, points, bars and pictures on one pair of axes. This module is fetched on first use.

import * as Plot from "@observablehq/plot";
import type { Look } from "../figure/figure.js";
import { FONT, shortNumber } from "../layout/text.js";
import { range } from "../scene/scene.js";

/** A number that is not finite leaves a gap. */
export type Series =
  | { kind: "line"; x: number[]; y: number[]; colour: string }
  | { kind: "points"; x: number[]; y: number[]; colour: string | string[] }
  | { kind: "bars"; edges: number[]; heights: number[]; colour: string }
  | { kind: "picture"; rows: number; columns: number; colours: string[]; rowsRise: boolean };

export interface ChartSize {
  width: number;
  height: number;
}

function markOf(series: Series, scale: number): Plot.Markish {
  switch (series.kind) {
    case "line": {
      const { x, y, colour } = series;
      return Plot.line(x, { x, y, stroke: colour, strokeWidth: 1.6 * scale });
    }
    case "points":
      return Plot.dot(series.x, { x: series.x, y: series.y, fill: series.colour, r: 2.6 * scale });
    case "bars": {
      const { edges, heights, colour } = series;
      const sides = { x1: edges.slice(0, -1), x2: edges.slice(1), y1: 0, y2: heights };
      return Plot.rect(heights, { ...sides, fill: colour, fillOpacity: 0.75 });
    }
    case "picture": {
      const { rows: height, columns: width, colours } = series;
      const corners = { x1: -0.5, y1: -0.5, x2: width - 0.5, y2: height - 0.5 };
      const cells = { width, height, fill: colours, imageRendering: "pixelated" };
      return Plot.raster(colours, { ...corners, ...cells });
    }
  }
}

/** At most `most` whole positions, at round intervals. */
function wholeTicks(count: number, most: number): number[] {
  const rounds = range(10).flatMap((power) => [1, 2, 5].map((digit) => digit * 10 ** power));
  const interval = rounds.find((round) => count / round <= most) ?? count;
  return range(Math.ceil(count / interval)).map((i) => i * interval);
}

/** Enough digits to tell neighbouring ticks apart, and few enough to fit the margin. */
function tickText(value: number): string {
  const plain = String(Number(value.toPrecision(10))).replaceAll("-", "−");
  const isRounded = Number(value.toPrecision(3)) !== Number(value.toPrecision(10));
  return isRounded || plain.length <= 6 ? plain : shortNumber(value);
}

/** A picture has square cells, so its chart may be smaller than `most`. */
export function chart(all: Series[], most: ChartSize, look: Look, name: string): Element {
  const { textScale: scale } = look;
  const picture = all.find((series) => series.kind === "picture");
  const [left, right, top, bottom] = [picture ? 30 : 48, 14, 8, 22].map((side) => side * scale) as [
    number,
    number,
    number,
    number,
  ];
  let [across, down] = [most.width - left - right, most.height - top - bottom];
  if (picture) {
    const cell = Math.min(across / picture.columns, down / picture.rows);
    [across, down] = [Math.max(8, cell * picture.columns), Math.max(8, cell * picture.rows)];
  }
  const axis = (room: number, cells: number | undefined): Plot.ScaleOptions => ({
    type: "linear",
    label: null,
    tickFormat: tickText,
    ticks: cells
      ? wholeTicks(cells, Math.max(1, room / 28 / scale))
      : Math.max(2, room / 55 / scale),
    inset: picture ? 0 : 4,
  });
  const marks = all.toSorted((a, b) => Number(b.kind === "picture") - Number(a.kind === "picture"));
  const drawn = Plot.plot({
    width: across + left + right,
    height: down + top + bottom,
    marginLeft: left,
    marginRight: right,
    marginTop: top,
    marginBottom: bottom,
    style: { color: look.muted, fontFamily: FONT, fontSize: `${11 * scale}px` },
    color: { type: "identity" },
    x: axis(across, picture?.columns),
    y: {
      ...axis(1.6 * down, picture?.rows),
      reverse: !!picture && !picture.rowsRise,
      grid: !picture,
    },
    marks: marks.map((series) => markOf(series, scale)),
  });
  // It is one picture to a screen reader, and a part of one can have no name of its own.
  for (const part of drawn.querySelectorAll("[aria-label]")) part.removeAttribute("aria-label");
  drawn.setAttribute("role", "img");
  drawn.setAttribute("aria-label", name);
  return drawn;
}
