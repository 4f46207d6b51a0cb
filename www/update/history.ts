// One cell of a weight over the run, above its gradient.

import { type SVGTemplateResult, nothing, svg } from "lit";
import { type Figure, type Look, label } from "../figure/figure.js";
import { grouped, shortNumber } from "../layout/text.js";
import { type UpdateReport, clamp } from "../scene/scene.js";

/** Before the text's scale, which the two plots do not grow with: a wall needs its height for the lines. */
const SIZES = { left: 50, right: 8, heading: 16, value: 44, gradient: 32, gap: 2, axis: 16 };
const TYPE = 11;
/** In pixels. Points that lie further apart are marked. */
const DOTTED = 8;

export interface HistoryChart extends Figure {
  /** Where the first and the last iteration lie. */
  left: number;
  right: number;
}

interface Track {
  name: string;
  colour: string;
  height: number;
  /** By iteration. */
  points: [number, number][];
  now: number;
  hasZero: boolean;
}

/** The iteration on show may lie between two that were kept. */
function pointsOf(
  { history, iteration }: UpdateReport,
  of: number[],
  now: number,
): Track["points"] {
  const kept = of.map((value, i): [number, number] => [history.iterations[i] ?? 0, value]);
  const others = kept.filter(([own]) => own !== iteration);
  return [...others, [iteration, now] as [number, number]].toSorted(([a], [b]) => a - b);
}

/** Writes the two ends with enough digits to tell them apart. */
function endTexts(ends: number[]): string[] {
  const tries = [4, 5, 6, 7].map((digits) =>
    ends.map((end) => String(Number(end.toPrecision(digits))).replaceAll("-", "−")),
  );
  const all = [ends.map(shortNumber), ...tries];
  return all.find(([low, high]) => low !== high) ?? ends.map(shortNumber);
}

/** `last` is the iteration at which the axis ends. */
export function historyOf(
  report: UpdateReport,
  last: number,
  width: number,
  look: Look,
): HistoryChart {
  const [{ symbol, history, iteration, value, gradient }, { textScale: scale }] = [report, look];
  const [left, right] = [SIZES.left * scale, width - SIZES.right * scale];
  const x = (own: number): number => left + ((right - left) * own) / Math.max(1, last);
  const type = { size: TYPE * scale, fill: look.muted };
  const tracks: Track[] = [
    {
      name: symbol,
      colour: look.accent,
      height: SIZES.value,
      points: pointsOf(report, history.values, value),
      now: value,
      hasZero: false,
    },
  ];
  if (gradient !== undefined)
    tracks.push({
      name: `d${symbol}`,
      colour: look.backward,
      height: SIZES.gradient,
      points: pointsOf(report, history.gradients, gradient),
      now: gradient,
      hasZero: true,
    });

  const drawn = (track: Track, top: number): SVGTemplateResult => {
    const { name, colour, height, points, now, hasZero } = track;
    const finite = points.filter(([, own]) => Number.isFinite(own));
    const values = [...finite.map(([, own]) => own), ...(hasZero || !finite.length ? [0] : [])];
    const [low, high] = [Math.min(...values), Math.max(...values)];
    // Halves, since the difference of two huge numbers may be infinite.
    const y = (own: number): number =>
      top + height * (low === high ? 0.5 : (high / 2 - own / 2) / (high / 2 - low / 2));
    const place = ([at, own]: [number, number]): string =>
      `${x(at).toFixed(1)} ${y(own).toFixed(1)}`;
    const joined = (until: number): string =>
      points
        .map((point, i) =>
          point[0] <= until && Number.isFinite(point[1])
            ? `${Number.isFinite(points[i - 1]?.[1]) ? "L" : "M"}${place(point)}`
            : "",
        )
        .join("");
    const stroke = (path: string, thickness: number, opacity = 1): SVGTemplateResult =>
      svg`<path d=${path} fill="none" stroke=${colour} stroke-width=${thickness * scale} stroke-opacity=${opacity} stroke-linejoin="round" stroke-linecap="round" />`;
    const isSparse = DOTTED * last < right - left;
    const ends = [...new Set([low, high])];
    const texts = endTexts(ends);
    return svg`${label(left, top - 0.5 * SIZES.heading * scale, name, { size: 12.5 * scale, fill: colour, bold: true })}
      ${ends.map((end, i) => svg`<path d="M${left} ${y(end)}H${right}" stroke=${look.line} stroke-opacity="0.5" />${label(left - 7 * scale, clamp(y(end), top + 3 * scale, top + height), texts[i] ?? "", { ...type, anchor: "end" })}`)}
      ${low < 0 && high > 0 ? svg`<path d="M${left} ${y(0)}H${right}" stroke=${look.muted} stroke-opacity="0.6" stroke-dasharray="2 3" />` : nothing}
      ${stroke(joined(Infinity), 1.3, 0.4)}${stroke(joined(iteration), 1.7)}
      ${isSparse ? stroke(finite.map((point) => `M${place(point)}h0`).join(""), 4, 0.7) : nothing}
      ${Number.isFinite(now) ? svg`<circle cx=${x(iteration)} cy=${y(now)} r=${4 * scale} fill=${colour} stroke=${look.paper} stroke-width=${1.5 * scale} />` : nothing}`;
  };

  let foot = -SIZES.gap * scale;
  const parts = tracks.map((track) => {
    foot += (SIZES.gap + SIZES.heading) * scale + track.height;
    return drawn(track, foot - track.height);
  });
  const [middle, room] = [foot + 0.7 * SIZES.axis * scale, 46 * scale];
  const ends = [0, last].filter((end) => Math.abs(x(end) - x(iteration)) > room);
  const now = clamp(x(iteration), left, right - 0.3 * type.size * grouped(iteration).length + 6);
  return {
    width,
    height: foot + (SIZES.axis + 2) * scale,
    left,
    right,
    body: svg`<path d="M${x(iteration)} ${SIZES.heading * scale}V${foot + 4 * scale}" stroke=${look.ink} stroke-opacity="0.45" />
      ${parts}
      ${ends.map((end) => label(x(end), middle, grouped(end), { ...type, anchor: end ? "end" : "middle" }))}
      ${label(now, middle, grouped(iteration), { ...type, fill: look.ink, bold: true, anchor: "middle" })}`,
  };
}
