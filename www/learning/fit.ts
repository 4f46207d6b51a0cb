// The data under the network's curve, its decision regions or its heat map.

import { interpolateViridis } from "d3-scale-chromatic";
import { type SVGTemplateResult, svg } from "lit";
import { type Figure, type Look, flow } from "../figure/figure.js";
import type { Point } from "../layout/boxes.js";
import { elided } from "../layout/text.js";
import { type FitPoint, type PointRole, clamp, range } from "../scene/scene.js";
import { CIRCLE, SQUARE, colourOf, entry, markAt } from "./marks.js";
import { Plot, type Size, regionsOf, typeSize } from "./plot.js";
import { type NamedFit, said } from "./words.js";

const HEAT_BANDS = 20;
/** In the order in which they are drawn. */
const ROLES: PointRole[] = ["rest", "heldOut", "batch"];

const isHeatMap = ({ axes, classes }: NamedFit): boolean => axes.length === 2 && !classes.length;

const has = ({ points }: NamedFit, role: PointRole): boolean =>
  points.some((point) => point.role === role);

const heat = (band: number): string => interpolateViridis(0.06 + (0.92 * band) / (HEAT_BANDS - 1));

export const plotOf = ({ axes: [x, y], height }: NamedFit, box: Size, look: Look): Plot =>
  new Plot([x ?? height, y ?? height], box, look);

/** Under one curve for each class, a point stands where its own class's curve should pass. */
export const placeOf = (fit: NamedFit, plot: Plot, { at: [x = NaN, y], target }: FitPoint): Point =>
  plot.at([x, y ?? (fit.heights.length > 1 ? 1 : target)]);

export function radiusOf({ points }: NamedFit, { width }: Size, look: Look): number {
  const radius = clamp((0.19 * width) / Math.sqrt(points.length), 1.9, 5 * look.textScale);
  return (
    Math.round(10 * Math.min(radius, Math.max(3.6 * look.textScale, 14 / points.length ** 0.5))) /
    10
  );
}

export function fitFigure(fit: NamedFit, plot: Plot, look: Look): Figure {
  const marks = scatter(fit, plot, look);
  if (fit.axes.length === 1) return plot.figure([marks, curves(fit, plot, look)], true);
  return plot.figure([isHeatMap(fit) ? heatMap(fit, plot) : regions(fit, plot, look), marks]);
}

function regions({ classes, levels }: NamedFit, { box }: Plot, look: Look): unknown {
  const shaded = classes.map(({ leads }) => regionsOf(leads, levels, box));
  const shades = (paths: string[], kind: number): SVGTemplateResult[] =>
    paths.map(
      (path, level) =>
        svg`<path d=${path} fill=${colourOf(kind, look)} fill-opacity=${level ? 0.07 : 0.1} fill-rule="evenodd" />`,
    );
  const borders = shaded.slice(1).map(([chosen]) => chosen);
  return svg`${shaded.map(shades)}
    <path d=${borders.join("")} fill="none" stroke=${look.ink} stroke-width=${1.2 * look.textScale} stroke-linejoin="round" />`;
}

function heatMap({ heights: [values = []], height }: NamedFit, { box }: Plot): unknown {
  const [low, high] = height.range;
  const level = (band: number): number => (band ? low + ((high - low) * band) / HEAT_BANDS : -1e29);
  return regionsOf(values, range(HEAT_BANDS).map(level), box).map(
    (path, band) => svg`<path d=${path} fill=${heat(band)} fill-rule="evenodd" />`,
  );
}

function curves({ heights }: NamedFit, plot: Plot, look: Look): unknown {
  return heights.map((values, kind) => {
    const stroke = heights.length > 1 ? colourOf(kind, look) : look.ink;
    return svg`<path d=${plot.curve(values)} fill="none" stroke=${stroke} stroke-width=${2 * look.textScale} stroke-linejoin="round" />`;
  });
}

interface Dot {
  shape: number;
  colour: string;
}

function dotOf(
  fit: NamedFit,
  { role, target, class: kind }: Pick<FitPoint, "role" | "target" | "class">,
  look: Look,
): Dot {
  const isHeldOut = role === "heldOut";
  if (isHeatMap(fit)) {
    const [low, high] = fit.height.range;
    const band = clamp(Math.floor((HEAT_BANDS * (target - low)) / (high - low)), 0, HEAT_BANDS - 1);
    return { shape: isHeldOut ? SQUARE : CIRCLE, colour: heat(band) };
  }
  if (!fit.classes.length) return { shape: CIRCLE, colour: colourOf(isHeldOut ? 0 : 1, look) };
  return { shape: kind ?? CIRCLE, colour: kind === undefined ? look.muted : colourOf(kind, look) };
}

/** Held-out points are hollow, unless their colour is their value. A minibatch is outlined. */
function dots(
  fit: NamedFit,
  role: PointRole,
  { shape, colour }: Dot,
  places: Point[],
  radius: number,
  look: Look,
): SVGTemplateResult {
  const isMarked = role === "batch" && has(fit, "rest");
  const isHollow = role === "heldOut" && !isHeatMap(fit);
  const size = isMarked ? radius + 0.7 : isHollow ? radius - 0.3 : radius;
  const outline = isHeatMap(fit)
    ? isMarked
      ? "#000000"
      : "#ffffff"
    : isMarked
      ? look.ink
      : look.paper;
  return svg`<path data-role=${role} d=${places.map((at) => markAt(at, shape, size)).join("")}
    fill=${isHollow ? look.paper : colour} stroke=${isHollow ? colour : outline}
    stroke-width=${(isHollow || isMarked ? 0.4 : 0.25) * Math.min(radius, 4)} stroke-linejoin="round" />`;
}

function scatter(fit: NamedFit, plot: Plot, look: Look): unknown {
  const radius = radiusOf(fit, plot.box, look);
  return ROLES.map((role) => {
    const own = fit.points.filter((point) => point.role === role);
    const alike = [
      ...Map.groupBy(own, (point) =>
        isHeatMap(fit) ? dotOf(fit, point, look).colour : point.class,
      ),
    ];
    // Otherwise, which class lies on top would change with the batch.
    alike.sort(([a], [b]) => String(a).localeCompare(String(b)));
    return alike.map(([, all]) => {
      const places = all.map((point) => placeOf(fit, plot, point));
      return dots(fit, role, dotOf(fit, all[0] as FitPoint, look), places, radius, look);
    });
  });
}

export function fitKey(fit: NamedFit, width: number, look: Look): Figure {
  const size = typeSize(look);
  const sign = (role: PointRole, dot: Dot): unknown =>
    dots(fit, role, dot, [[0, 0]], 0.34 * size, look);
  const plain = (role: PointRole): unknown => {
    const dot = dotOf(fit, { role, target: 0, class: undefined }, look);
    return sign(role, isHeatMap(fit) ? { ...dot, colour: look.muted } : dot);
  };
  const entries = fit.classNames.map((name, kind) =>
    entry(sign("rest", { shape: kind, colour: colourOf(kind, look) }), elided(name, 20), look),
  );
  if (isHeatMap(fit)) {
    const [step, [low, high]] = [(4 * size) / HEAT_BANDS, fit.height.range];
    const band = (i: number): unknown =>
      svg`<rect x=${i * step - 2 * size} y=${-0.35 * size} width=${step + 0.5} height=${0.7 * size} fill=${heat(i)} />`;
    const text = `${elided(fit.height.title, 16)}, ${said(low)} to ${said(high)}`;
    entries.push(entry(range(HEAT_BANDS).map(band), text, look, 4));
  }
  if (fit.axes.length === 1 && fit.heights.length === 1) {
    const line = svg`<path d="M${-0.7 * size} 0h${1.4 * size}" stroke=${look.ink} stroke-width=${2 * look.textScale} />`;
    if (!fit.classes.length) entries.push(entry(plain("rest"), "data", look));
    entries.push(entry(line, "prediction", look, 1.4));
  }
  if (has(fit, "rest")) entries.push(entry(plain("batch"), "this batch", look));
  if (has(fit, "heldOut")) entries.push(entry(plain("heldOut"), "held out", look));
  return flow(entries, width, [0.35 * size, 0]);
}
