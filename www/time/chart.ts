// Curves over the iterations of a run. It is redrawn many times a second, so it is plain paths.

import { type SVGTemplateResult, nothing, svg } from "lit";
import { isOver } from "../engine/protocol.js";
import { type Figure, type Look, label } from "../figure/figure.js";
import type { Point } from "../layout/boxes.js";
import type { Training } from "../layout/frame.js";
import { roundedUp } from "../layout/steady.js";
import { grouped, shortNumber, textWidth } from "../layout/text.js";
import { type Curve, type TrainingStatus, clamp, range } from "../scene/scene.js";
import { type ChartLine, onTheAxis } from "./lines.js";

/** Before the text's scale. */
export const MARGINS = { left: 46, right: 18, top: 6, bottom: 17 };
const TYPE = 11;
const MOST_TICKS = 100;
/** In pixels. Points that lie further apart are marked. */
const DOTTED = 9;

export interface Charted {
  lines: ChartLine[];
  isLog: boolean;
  status: TrainingStatus;
  /** The status of the previous run. */
  before?: TrainingStatus;
  /** The iteration on show, and the curves' values there. */
  at: number;
  readings: Training["readings"];
}

/** The iteration at which the axis ends. */
export function extentOf({ status, before }: Pick<Charted, "status" | "before">): number {
  const { iterations } = status;
  const least = Math.max(iterations, before?.iterations ?? 0) - 1;
  if (isOver(status)) return Math.max(1, least);
  return least >= iterations ? least : roundedUp(Math.max(10, least));
}

/** The multiples of `interval` between two ends. */
function ticksBetween(low: number, high: number, interval: number): number[] {
  const first = Math.ceil(low / interval - 1e-9);
  const count = clamp(Math.floor(high / interval + 1e-9) - first + 1, 0, MOST_TICKS);
  return range(count).map((i) => Number(((first + i) * interval).toPrecision(12)));
}

interface Axis {
  /** From 0 at the foot to 1 at the top, and not finite for what cannot be drawn. */
  share(value: number): number;
  ticks: number[];
}

function axisOf(curves: Curve[], isLog: boolean, most: number): Axis {
  const mapped = isLog ? Math.log10 : Number;
  let [low, high] = [Infinity, -Infinity];
  for (const { values } of curves)
    for (let i = 0; i < values.length; i++) {
      const value = mapped(values[i] as number);
      if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
  if (low > high) [low, high] = [0, 1];
  if (isLog) [low, high] = [Math.floor(low), Math.max(high, Math.floor(low) + 1)];
  else [low, high] = [Math.min(low, 0), Math.max(high, 0) || Number(low >= 0)];
  const interval = (isLog ? Math.ceil : roundedUp)(high / most - low / most);
  const ticks = ticksBetween(low, high, interval);
  return {
    // Halves, since the difference of two huge numbers may be infinite.
    share: (value) => (mapped(value) / 2 - low / 2) / (high / 2 - low / 2),
    ticks: isLog ? ticks.map((power) => Number(`1e${power}`)) : ticks,
  };
}

/** The unbroken stretches of a curve. What was worked out after the last iteration stands at that. */
function stretchesOf(
  { iterations, values }: Curve,
  last: number,
  place: (iteration: number, value: number) => Point,
): Point[][] {
  const stretches: Point[][] = [[]];
  for (let i = 0; i < values.length; i++) {
    const point = place(Math.min(iterations[i] as number, last), values[i] as number);
    if (Number.isFinite(point[1])) stretches.at(-1)?.push(point);
    else if (stretches.at(-1)?.length) stretches.push([]);
  }
  return stretches.filter(({ length }) => length > 0);
}

const pathOf = (points: Point[]): string =>
  `M${points.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}${points.length === 1 ? "h0" : ""}`;

export function curvesChart(charted: Charted, width: number, height: number, look: Look): Figure {
  const [{ lines, isLog, status, before, at, readings }, { textScale: scale }] = [charted, look];
  const [left, right] = [MARGINS.left * scale, width - MARGINS.right * scale];
  const [top, foot] = [MARGINS.top * scale, height - MARGINS.bottom * scale];
  const extent = extentOf(charted);
  const curves = lines.flatMap(onTheAxis);
  const axis = axisOf(curves, isLog, Math.max(3, Math.floor((foot - top) / (15 * scale))));
  const x = (iteration: number): number => left + ((right - left) * iteration) / extent;
  const y = (value: number): number => foot - (foot - top) * axis.share(value);
  const place = (iteration: number, value: number): Point => [x(iteration), y(value)];
  const inSight: typeof place = (iteration, value) => [x(iteration), clamp(y(value), 0, foot)];
  const type = { size: TYPE * scale, fill: look.muted };

  const stroke = (
    stretches: Point[][],
    colour: string,
    thickness: number,
    opacity = 1,
  ): SVGTemplateResult =>
    svg`<path d=${stretches.map(pathOf).join("")} fill="none" stroke=${colour} stroke-width=${thickness * scale} stroke-opacity=${opacity} stroke-linejoin="round" stroke-linecap="round" />`;
  const drawn = ({ curve, colour }: ChartLine): SVGTemplateResult => {
    const whole = stretchesOf(curve, status.iterations - 1, place);
    const past = whole
      .map((points) => points.filter(([own]) => own <= x(at)))
      .filter(({ length }) => length > 0);
    const isSparse = DOTTED * curve.values.length < right - left && x(1) - left > DOTTED / 2;
    const wash = past.map((points) => `${pathOf(points)}V${foot}H${points[0]?.[0].toFixed(1)}Z`);
    return svg`${lines.length === 1 ? svg`<path d=${wash.join("")} fill=${colour} fill-opacity="0.1" />` : nothing}
      ${stroke(whole, colour, 1.4, 0.35)}${stroke(past, colour, 1.9)}
      ${
        isSparse
          ? stroke(
              past.flat().map((point) => [point]),
              colour,
              4.5,
            )
          : nothing
      }`;
  };
  const dot = ({ curve, colour }: ChartLine): unknown => {
    const cy = y(readings.get(curve.name)?.value ?? NaN);
    return Number.isFinite(cy)
      ? svg`<circle cx=${x(at)} cy=${clamp(cy, top, foot)} r=${4 * scale} fill=${colour} stroke=${look.paper} stroke-width=${1.5 * scale} />`
      : nothing;
  };
  const mark = (iteration: number | undefined, text: string, row: number): unknown => {
    if (iteration === undefined) return nothing;
    const isAtEnd = x(iteration) + textWidth(text, type.size) + 8 * scale > width;
    const style = {
      ...type,
      fill: look.wrong,
      bold: true,
      anchor: isAtEnd ? "end" : "start",
    } as const;
    return svg`<path d="M${x(iteration)} ${top}V${foot}" stroke=${look.wrong} stroke-width=${1.2 * scale} stroke-dasharray="3 3" />
      ${label(x(iteration) + (isAtEnd ? -5 : 5) * scale, top + (row + 0.5) * 1.2 * type.size, text, style)}`;
  };
  const pitch = (extent * 70 * scale) / Math.max(1, right - left);
  const across = ticksBetween(0, extent, Math.max(1, roundedUp(pitch)));
  return {
    width,
    height,
    body: svg`${axis.ticks.map((tick) => svg`<path d="M${left} ${y(tick)}H${right}" stroke=${look.line} stroke-opacity="0.5" />${label(left - 9 * scale, y(tick), shortNumber(tick), { ...type, anchor: "end" })}`)}
      <path d="M${left} ${foot}H${right}" stroke=${look.line} />
      ${across.map((tick) => label(x(tick), height - 0.5 * type.size, grouped(tick), { ...type, anchor: "middle" }))}
      ${lines.map((line) => (line.before && before ? svg`<g data-curve="before">${stroke(stretchesOf(line.before, before.iterations - 1, inSight), look.muted, 1.6, 0.55)}</g>` : nothing))}
      ${lines.toReversed().map((line) => svg`<g data-curve="now">${drawn(line)}</g>`)}
      ${mark(status.firstInfinite, "∞", 0)}${mark(status.firstNan, "NaN", 1)}
      <path d="M${x(at)} ${top}V${foot}" stroke=${look.ink} stroke-opacity="0.45" />
      ${lines.map(dot)}`,
  };
}
