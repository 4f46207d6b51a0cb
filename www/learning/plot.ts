// A box with two axes, and the lines and regions that go in it.

import { ticks } from "d3-array";
import { contours } from "d3-contour";
import { type SVGTemplateResult, svg } from "lit";
import { type Figure, type Look, label } from "../figure/figure.js";
import type { Point } from "../layout/boxes.js";
import { elided, shortNumber } from "../layout/text.js";
import { type LearningAxis, clamp } from "../scene/scene.js";

export type Size = { width: number; height: number };
type Axis = Pick<LearningAxis, "title" | "range">;

/** A browser draws nothing of a path that strays much further than this. */
const FARTHEST = 1e5;
const HUGE = 1e30;
/** A click chooses the nearest point within so many pixels. */
const REACH = 24;

export const typeSize = (look: Look): number => 11 * look.textScale;

/** Around the box, for its axes. They are fixed, so that nothing moves as the numbers change. */
export function marginsOf(look: Look): {
  left: number;
  top: number;
  right: number;
  bottom: number;
} {
  const size = typeSize(look);
  return { left: Math.round(4 * size), top: 4, right: 6, bottom: Math.round(2.8 * size) };
}

const fixed = (number: number): number => Math.round(number * 10) / 10;

export const written = ([x, y]: Point): string => `${fixed(x)} ${fixed(y)}`;

/** A line through the points, with a gap wherever one is NaN. */
export function lineThrough(points: Point[]): string {
  const isSound = (point: Point | undefined): boolean => !!point?.every(Number.isFinite);
  const part = (point: Point, i: number): string =>
    isSound(point) ? `${isSound(points[i - 1]) ? "L" : "M"}${written(point)}` : "";
  return points.map(part).join("");
}

/** For each level, where a square grid's values reach it. Its first row is at the bottom. */
export function regionsOf(values: number[], levels: number[], { width, height }: Size): string[] {
  const side = Math.round(Math.sqrt(values.length));
  const [tracer, bounded] = [
    contours().size([side, side]),
    values.map((value) => (Number.isNaN(value) ? -HUGE : clamp(value, -HUGE, HUGE))),
  ];
  // The tracer puts each value in the middle of a cell, so regions close just outside the box.
  const at = ([x, y]: Point): string =>
    written([((x - 0.5) / (side - 1)) * width, (1 - (y - 0.5) / (side - 1)) * height]);
  return levels.map((level) =>
    tracer
      .contour(bounded, level)
      .coordinates.flat()
      .map((ring) => `M${ring.map(at).join("L")}Z`)
      .join(""),
  );
}

export const clipped = (
  { width, height }: Size,
  body: unknown,
  [x, y]: Point = [0, 0],
): SVGTemplateResult =>
  svg`<svg x=${x} y=${y} width=${width} height=${height} overflow="hidden">${body}</svg>`;

export class Plot {
  readonly box: Size;
  readonly origin: Point;
  readonly #axes: readonly [Axis, Axis];
  readonly #look: Look;

  constructor(axes: readonly [Axis, Axis], box: Size, look: Look) {
    const { left, top } = marginsOf(look);
    [this.#axes, this.box, this.origin, this.#look] = [axes, box, [left, top], look];
  }

  /** Within the box. A point that is very far away is brought nearer, in the same direction. */
  at([x = NaN, y = NaN]: readonly number[]): Point {
    const [[left, right], [bottom, top]] = [this.#axes[0].range, this.#axes[1].range];
    const [across, down] = [
      ((x - left) / (right - left)) * this.box.width,
      ((top - y) / (top - bottom)) * this.box.height,
    ];
    const shrink = Math.min(1, FARTHEST / Math.hypot(across, down));
    return [across * shrink, down * shrink];
  }

  /** The item nearest to a click on the plot, if any is near enough. */
  nearest<T>(all: T[], placeOf: (one: T) => Point, event: MouseEvent): T | undefined {
    // Shares of the box hold even where a slide scales the whole playground.
    const { left, top, width } = (event.currentTarget as Element).getBoundingClientRect();
    const scale = (this.origin[0] + this.box.width + marginsOf(this.#look).right) / width;
    const x = (event.clientX - left) * scale - this.origin[0];
    const y = (event.clientY - top) * scale - this.origin[1];
    let [found, least]: [T | undefined, number] = [undefined, REACH];
    for (const one of all) {
      const [a, b] = placeOf(one);
      if (Math.hypot(a - x, b - y) < least) [found, least] = [one, Math.hypot(a - x, b - y)];
    }
    return found;
  }

  holds([x, y]: Point): boolean {
    return x >= 0 && x <= this.box.width && y >= 0 && y <= this.box.height;
  }

  /** Through values at even steps from end to end of the first axis. */
  curve(values: number[]): string {
    const [low, high] = this.#axes[1].range;
    const point = (value: number, i: number): Point => [
      (i / (values.length - 1)) * this.box.width,
      clamp((high - value) / (high - low), -100, 100) * this.box.height,
    ];
    return lineThrough(values.map(point));
  }

  /** With `hasGrid`, a faint line runs across at each tick. */
  figure(body: unknown, hasGrid = false): Figure {
    const [look, { width, height }, [x, y]] = [this.#look, this.box, this.#axes];
    const [{ left, top, right, bottom }, size] = [marginsOf(look), typeSize(look)];
    const small = { size, fill: look.muted };
    const marks = ({ range: [low, high] }: Axis, room: number): [string, number][] => {
      const values = ticks(low, high, Math.max(2, room / size));
      const isClear = new Set(values.map(shortNumber)).size === values.length;
      const text = (value: number): string =>
        isClear ? shortNumber(value) : String(value).replace("-", "−");
      return values.map((value) => [text(value), (value - low) / (high - low)]);
    };
    const across = marks(x, width / 5.5).map(
      ([text, share]) => [text, left + share * width] as const,
    );
    const up = marks(y, height / 4.5).map(
      ([text, share]) => [text, top + (1 - share) * height] as const,
    );
    const lines = (long: boolean): string =>
      [
        ...across.map(([, at]) => `M${fixed(at)} ${top + height}v${long ? -height : 3}`),
        ...up.map(([, at]) => `M${left} ${fixed(at)}h${long ? width : -3}`),
      ].join("");
    const title = (axis: Axis, room: number): SVGTemplateResult =>
      label(0, 0, elided(axis.title, Math.floor(room / size / 0.55)), {
        size,
        fill: look.ink,
        anchor: "middle",
      });
    const fits = ([text, at]: readonly [string, number]): boolean =>
      at + text.length * size * 0.25 <= left + width + right;
    return {
      width: left + width + right,
      height: top + height + bottom,
      body: svg`<rect x=${left} y=${top} width=${width} height=${height} fill=${look.paper} />
        <path d=${hasGrid ? lines(true) : ""} stroke=${look.line} stroke-opacity="0.4" fill="none" />
        ${clipped(this.box, body, this.origin)}
        <rect x=${left} y=${top} width=${width} height=${height} fill="none" stroke=${look.line} />
        <path d=${lines(false)} stroke=${look.muted} fill="none" />
        ${across.filter(fits).map(([text, at]) => label(at, top + height + 0.95 * size, text, { ...small, anchor: "middle" }))}
        ${up.map(([text, at]) => label(left - 5, at, text, { ...small, anchor: "end" }))}
        <g transform="translate(${left + width / 2} ${top + height + 2.1 * size})">${title(x, width)}</g>
        <g transform="translate(${0.55 * size} ${top + height / 2}) rotate(-90)">${title(y, height)}</g>`,
    };
  }
}
