// What each hidden unit gives over the same ground as the whole network: blue above 0, orange below.

import { svg } from "lit";
import type { Figure, Look } from "../figure/figure.js";
import type { Point } from "../layout/boxes.js";
import { type HiddenLayer, clamp } from "../scene/scene.js";
import { colourOf } from "./marks.js";
import { clipped, lineThrough, regionsOf } from "./plot.js";

/** Shares of the unit's own greatest size. */
const LEVELS = [0.02, 0.2, 0.4, 0.6, 0.8];
export const UNIT_GAP = 3;

export function layerTitle({ place, width, units }: HiddenLayer, depth: number): string {
  const count =
    units.length < width
      ? `${units.length} of ${width} units`
      : `${width} unit${width === 1 ? "" : "s"}`;
  return `Layer ${depth + 1}: ${place.title}, ${count}`;
}

/** The side at which the widest layer fills whole rows, and all of them fit the height if they can. */
export function unitSide(layers: HiddenLayer[], width: number, height: number, look: Look): number {
  const [least, most] = [26, 56 * look.textScale];
  const sideAt = (columns: number): number => Math.floor((width + UNIT_GAP) / columns - UNIT_GAP);
  const fits = (columns: number): boolean => {
    const rows = layers.reduce((sum, { units }) => sum + Math.ceil(units.length / columns), 0);
    return sideAt(columns) <= most && rows * (sideAt(columns) + UNIT_GAP) <= height;
  };
  const counts = [4, 6, 8, 10, 12, 16, 32].filter((columns) => sideAt(columns) >= least);
  return Math.floor(clamp(sideAt(counts.find(fits) ?? counts.at(-1) ?? 4), least, most));
}

export function unitFigure(values: number[], columns: number, side: number, look: Look): Figure {
  const box = { width: side, height: side };
  const limit = Math.max(Number.MIN_VALUE, ...values.filter(Number.isFinite).map(Math.abs));
  const shares = values.map((value) => value / limit);
  const [below, above] = [colourOf(0, look), colourOf(1, look)];
  const shade = (own: number[], fill: string): unknown =>
    own.some((share) => share > 0)
      ? regionsOf(own, LEVELS, box).map(
          (path) => svg`<path d=${path} fill=${fill} fill-opacity="0.24" fill-rule="evenodd" />`,
        )
      : [];
  const curve = (own: number[]): string =>
    lineThrough(
      own.map((share, i): Point => [(i / (own.length - 1)) * side, (0.5 - 0.42 * share) * side]),
    );
  const area = (own: number[], fill: string): unknown =>
    svg`<path d="M0 ${side / 2}${curve(own).replace("M", "L")}L${side} ${side / 2}Z" fill=${fill} fill-opacity="0.4" />`;
  const body =
    columns === 2
      ? [
          shade(shares, above),
          shade(
            shares.map((share) => -share),
            below,
          ),
        ]
      : [
          area(
            shares.map((share) => Math.max(share, 0)),
            above,
          ),
          area(
            shares.map((share) => Math.min(share, 0)),
            below,
          ),
          svg`<path d=${curve(shares)} fill="none" stroke=${look.ink} stroke-width=${1.1 * look.textScale} />`,
        ];
  return {
    ...box,
    body: svg`<rect width=${side} height=${side} fill=${look.paper} />${clipped(box, body)}<rect x="0.5" y="0.5" width=${side - 1} height=${side - 1} fill="none" stroke=${look.line} />`,
  };
}
