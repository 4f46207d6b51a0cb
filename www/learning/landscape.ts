// The path of the parameters on the loss's contours, or that of one parameter on its curve.

import { type SVGTemplateResult, nothing, svg } from "lit";
import { type Figure, type Look, flow } from "../figure/figure.js";
import type { Point } from "../layout/boxes.js";
import { type LandscapePicture, clamp } from "../scene/scene.js";
import { CIRCLE, colourOf, entry, markAt } from "./marks.js";
import { Plot, type Size, lineThrough, regionsOf, typeSize, written } from "./plot.js";

/** Two stops that are nearer than so many pixels share a dot. */
const DOT_ROOM = 5;

export const groundOf = ({ axes: [x, y], height }: LandscapePicture, box: Size, look: Look): Plot =>
  new Plot([x ?? height, y ?? height], box, look);

export function landscapeFigure(landscape: LandscapePicture, plot: Plot, look: Look): Figure {
  const { axes, path, here, loss, minimum, losses } = landscape;
  const isCurve = axes.length === 1;
  const [stops, now] = [
    path.map(({ at }) => plot.at(at)),
    plot.at(isCurve ? [...here, loss] : here),
  ];
  const ground = isCurve
    ? svg`<path d=${plot.curve(losses)} fill="none" stroke=${colourOf(1, look)} stroke-width=${2 * look.textScale} />`
    : contours(landscape, plot.box, look);
  const marks = [
    ground,
    minimum && !isCurve ? cross(plot.at(minimum), look) : nothing,
    trail(stops, look),
    plot.holds(now) ? [slope(landscape, plot, now, look), present(now, look)] : nothing,
  ];
  return plot.figure(marks, isCurve);
}

function contours({ losses, levels }: LandscapePicture, box: Size, look: Look): unknown {
  const negated = (values: number[]): number[] => values.map((value) => -value);
  const colour = colourOf(1, look);
  return regionsOf(negated(losses), negated(levels), box).map(
    (path) => svg`<path d=${path} fill=${colour} fill-opacity="0.04" fill-rule="evenodd"
      stroke=${colour} stroke-opacity="0.5" stroke-width=${0.8 * look.textScale} stroke-linejoin="round" />`,
  );
}

function trail(stops: Point[], look: Look): SVGTemplateResult {
  const dots: Point[] = [];
  for (const [x, y] of stops.filter((stop) => stop.every(Number.isFinite))) {
    const [a, b] = dots.at(-1) ?? [Infinity, 0];
    if (Math.hypot(x - a, y - b) >= DOT_ROOM * look.textScale) dots.push([x, y]);
  }
  return svg`<path data-role="path" d=${lineThrough(stops)} fill="none" stroke=${look.ink} stroke-width=${1.2 * look.textScale} stroke-linejoin="round" />
    <path d=${dots.map((at, i) => markAt(at, CIRCLE, (i ? 1.8 : 3) * look.textScale)).join("")} fill=${look.ink} />`;
}

const present = ([x, y]: Point, look: Look): SVGTemplateResult =>
  svg`<circle cx=${x} cy=${y} r=${4.5 * look.textScale} fill=${colourOf(0, look)} stroke=${look.ink} stroke-width="1.2" />`;

function cross([x, y]: Point, look: Look): SVGTemplateResult {
  const arm = 4 * look.textScale;
  return svg`<path d="M${written([x - arm, y - arm])}l${2 * arm} ${2 * arm}m0 ${-2 * arm}l${-2 * arm} ${2 * arm}"
    stroke=${look.ink} stroke-width=${1.2 * look.textScale} />`;
}

function arrow([x, y]: Point, angle: number, length: number, look: Look): SVGTemplateResult {
  const head = Math.min(7 * look.textScale, length);
  return svg`<g transform="translate(${written([x, y])}) rotate(${(angle * 180) / Math.PI})">
    <path d="M0 0H${length - head}" stroke=${look.backward} stroke-width=${2.2 * look.textScale} />
    <path d="M${length} 0l${-head} ${-head / 1.8}v${head / 0.9}Z" fill=${look.backward} /></g>`;
}

const tangent = ([x, y]: Point, angle: number, reach: number, look: Look): SVGTemplateResult =>
  svg`<path transform="translate(${written([x, y])}) rotate(${(angle * 180) / Math.PI})" d="M${-reach} 0H${reach}"
    stroke=${look.backward} stroke-width=${2.2 * look.textScale} stroke-linecap="round" />`;

/** An arrow grows as the root of the gradient's size, so that a small one still shows its direction. */
function slope(
  { axes, gradient, height }: LandscapePicture,
  plot: Plot,
  now: Point,
  look: Look,
): unknown {
  const [across = NaN, up] = gradient;
  const [[left, right], [low, high], { box }] = [(axes[0] ?? height).range, height.range, plot];
  if (!gradient.every(Number.isFinite)) return nothing;
  const steepness = (Math.hypot(...gradient) * (right - left)) / (high - low);
  if (up === undefined) {
    const angle = -Math.atan2(Math.sign(across) * steepness * box.height, box.width);
    return tangent(now, angle, 0.13 * box.width, look);
  }
  const length = clamp(0.17 * Math.sqrt(steepness), 0, 0.25) * box.width;
  return length < 2
    ? nothing
    : arrow(now, Math.atan2(-up, across), length + 5 * look.textScale, look);
}

export function landscapeKey(
  { axes, minimum }: LandscapePicture,
  width: number,
  look: Look,
): Figure {
  const size = typeSize(look);
  const entries = [
    entry(present([0, 0], look), "now", look),
    axes.length === 1
      ? entry(tangent([0, 0], -0.5, 0.6 * size, look), "gradient", look, 1.4)
      : entry(arrow([-0.7 * size, 0], 0, 1.4 * size, look), "gradient", look, 1.4),
    ...(minimum && axes.length > 1 ? [entry(cross([0, 0], look), "minimum", look)] : []),
  ];
  return flow(entries, width, [0.35 * size, 0]);
}
