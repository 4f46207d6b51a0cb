// What a program plotted, as charts with their legends.

import { interpolateViridis } from "d3-scale-chromatic";
import { type TemplateResult, html, nothing } from "lit";
import type { Look } from "../figure/figure.js";
import { counted, grouped, listOf, shortNumber } from "../layout/text.js";
import { type Plot, clamp, range, shapeText } from "../scene/scene.js";
import type { ChartSize, Series, chart } from "./chart.js";

/** More would hold the page up. */
const MOST = { figures: 64, points: 5000 };
const WIDTHS = { plot: 400, picture: 240 };
const NO_COLOUR = "transparent";

/** Each colour is written out once, for the pictures of many cells. */
const RAMP = range(256).map((i) => interpolateViridis(i / 255));

interface Drawn {
  series: Series;
  /** A description for a reader who cannot see the plot. */
  words: string;
  legend: TemplateResult[];
}

/** A number that is not finite reaches the page as null. */
const withGaps = (numbers: number[]): number[] => numbers.map((number) => number ?? NaN);

function extent(numbers: number[]): [number, number] {
  const finite = numbers.filter(Number.isFinite);
  return [
    finite.reduce((a, b) => Math.min(a, b), Infinity),
    finite.reduce((a, b) => Math.max(a, b), -Infinity),
  ];
}

function spanOf(numbers: number[]): string {
  const [least, most] = extent(numbers);
  return least <= most ? `from ${shortNumber(least)} to ${shortNumber(most)}` : "with no number";
}

/** A number past an end of the ramp takes that end's colour. */
function shaded(
  numbers: number[],
  scales: Plot["scales"],
): { colours: string[]; key: TemplateResult[] } {
  const [lowest, highest] = extent(numbers);
  const [least, most] = [scales.least ?? lowest, scales.greatest ?? highest];
  const shade = (number: number): string =>
    Number.isFinite(number)
      ? (RAMP[Math.round((255 * (clamp(number, least, most) - least)) / (most - least || 1))] ??
        NO_COLOUR)
      : NO_COLOUR;
  const ramp = `linear-gradient(to right, ${RAMP.filter((_, i) => i % 51 === 0).join()})`;
  const key = html`<span
    >${shortNumber(least)}<i class="ramp" style="background: ${ramp}"></i>${shortNumber(most)}</span
  >`;
  return { colours: numbers.map(shade), key: lowest <= highest ? [key] : [] };
}

function pictureOf({ x: shape, y: cells, scales }: Plot): Drawn {
  const [rows = 0, columns = 0, channels = 1] = shape;
  const pixel = (i: number): string => {
    const [r, g, b, a = 255] = cells
      .slice(i * channels, (i + 1) * channels)
      .map((cell) => Math.round(255 * clamp(cell, 0, 1)));
    return `rgba(${r}, ${g}, ${b}, ${a / 255})`;
  };
  const { colours, key } =
    channels > 1 ? { colours: range(rows * columns).map(pixel), key: [] } : shaded(cells, scales);
  return {
    series: { kind: "picture", rows, columns, colours, rowsRise: scales.rowsRise },
    words: `a ${shapeText(shape)} picture ${spanOf(cells)}`,
    legend: key,
  };
}

function drawnAs(plot: Plot, colour: string): Drawn {
  const [{ kind, label }, x, y] = [plot, withGaps(plot.x), withGaps(plot.y)];
  const legend = label ? [html`<span><i style="background: ${colour}"></i>${label}</span>`] : [];
  const called = (words: string): string => (label ? `${label}, ${words}` : words);
  switch (kind) {
    case "picture":
      return pictureOf(plot);
    case "line": {
      const words = called(`a line of ${counted(y.length, "point")} ${spanOf(y)}`);
      return { series: { kind, x, y, colour }, words, legend };
    }
    case "histogram": {
      const words = called(`a histogram of ${counted(y.length, "bin")} ${spanOf(x)}`);
      return { series: { kind: "bars", edges: x, heights: y, colour }, words, legend };
    }
    case "scatter": {
      const stride = Math.ceil(y.length / MOST.points);
      const thinned = <T>(all: T[]): T[] => all.filter((_, i) => i % stride === 0);
      const { colours, key } = shaded(plot.colours, plot.scales);
      const note = stride > 1 ? [html`<span>one point in ${stride} is drawn</span>`] : [];
      const own = colours.length > 0 ? thinned(colours) : colour;
      return {
        series: { kind: "points", x: thinned(x), y: thinned(y), colour: own },
        words: called(`${counted(y.length, "point")} ${spanOf(y)}`),
        legend: [...legend, ...key, ...note],
      };
    }
  }
}

function figure(plots: Plot[], room: ChartSize, look: Look, draw: typeof chart): TemplateResult {
  const drawn = plots.map((plot, i) => drawnAs(plot, look.ties[i % look.ties.length] ?? look.ink));
  const usual = WIDTHS[plots.every(({ kind }) => kind === "picture") ? "picture" : "plot"];
  const size = { width: Math.min(room.width, usual * look.textScale), height: room.height };
  const name = `A plot: ${listOf(drawn.slice(0, 8).map(({ words }) => words))}`;
  const legend = drawn.flatMap((one) => one.legend);
  return html`<figure style="max-width: ${size.width}px">
    ${draw(
      drawn.map(({ series }) => series),
      size,
      look,
      name,
    )}
    ${legend.length > 0 ? html`<figcaption>${legend}</figcaption>` : nothing}
  </figure>`;
}

/** `room` is the most that each may take. */
export function plotFigures(
  plots: Plot[],
  room: ChartSize,
  look: Look,
  draw: typeof chart,
): TemplateResult {
  const drawable = plots.filter(({ kind, y }) => kind !== "picture" || y.length > 0);
  const all = [...Map.groupBy(drawable, (plot) => plot.figure).values()];
  const rest = html`<p class="hint">
    Only the first ${MOST.figures} of ${grouped(all.length)} plots are drawn.
  </p>`;
  return html`<div class="plots">
      ${all.slice(0, MOST.figures).map((one) => figure(one, room, look, draw))}
    </div>
    ${all.length > MOST.figures ? rest : nothing}`;
}
