// Where a block of a tensor lies in a picture of it. The last axis runs across, and all the others down.

import type { Box, Span } from "../layout/grid.js";
import { indexOf, offsetOf, range, sizeOf } from "../scene/scene.js";

/** More stripes than this are drawn as one band. */
const MOST_RUNS = 32;

export const wholeBlock = (shape: number[]): Span[] => shape.map((len) => [0, len]);

export const lengthsOf = (block: Span[]): number[] => block.map(([begin, end]) => end - begin);

export function blockMatrix(block: Span[]): [rows: number, columns: number] {
  const lengths = lengthsOf(block);
  return [sizeOf(lengths.slice(0, -1)), lengths.at(-1) ?? 1];
}

export const blockHolds = (block: Span[], index: number[]): boolean =>
  block.every(([begin, end], axis) => begin <= (index[axis] ?? -1) && (index[axis] ?? end) < end);

/** The index in the whole tensor of a block's cell. */
export const indexIn = (block: Span[], offset: number): number[] =>
  indexOf(offset, lengthsOf(block)).map((i, axis) => i + (block[axis]?.[0] ?? 0));

/** `box` shows `frame`. A block that is cut along an inner axis lies in several stripes. */
export function boxesIn(box: Box, frame: Span[], block: Span[]): Box[] {
  const [[rows, columns], outer, inner] = [blockMatrix(frame), lengthsOf(frame), lengthsOf(block)];
  if (sizeOf(inner) === 0) return [];
  const corner = block.map(([begin], axis) => begin - (frame[axis]?.[0] ?? 0));
  const cut = inner.slice(0, -1).findLastIndex((len, axis) => len !== outer[axis]);
  const runs = inner.slice(0, Math.max(cut, 0));
  const length = sizeOf(inner.slice(runs.length, -1));
  const start = (run: number): number => {
    const index = indexOf(run, runs);
    return offsetOf(
      corner.map((i, axis) => i + (index[axis] ?? 0)),
      outer.slice(0, -1),
    );
  };
  const stripe = (first: number, last: number): Box => ({
    x: box.x + ((corner.at(-1) ?? 0) / columns) * box.width,
    y: box.y + (start(first) / rows) * box.height,
    width: ((inner.at(-1) ?? 1) / columns) * box.width,
    height: ((start(last) + length - start(first)) / rows) * box.height,
  });
  const count = sizeOf(runs);
  return count > MOST_RUNS ? [stripe(0, count - 1)] : range(count).map((run) => stripe(run, run));
}

export const cellIn = (box: Box, frame: Span[], index: number[]): Box =>
  boxesIn(
    box,
    frame,
    index.map((i) => [i, i + 1]),
  )[0] as Box;

const rounded = (length: number): number => Math.round(length * 100) / 100;

export const pathOf = (boxes: Box[]): string =>
  boxes
    .map(({ x, y, width, height }) => {
      const [left, top, right, bottom] = [x, y, x + width, y + height].map(rounded);
      return `M${left} ${top}H${right}V${bottom}H${left}z`;
    })
    .join("");

/** The sides that no two of these boxes share. */
export function outerSides(boxes: Box[]): string {
  const sides = new Set<string>();
  for (const { x, y, width, height } of boxes) {
    const [left, top, right, bottom] = [x, y, x + width, y + height].map((at) =>
      rounded(at + 1e-4),
    );
    const own = [
      ...[top, bottom].map((at) => `M${left} ${at}H${right}`),
      ...[left, right].map((at) => `M${at} ${top}V${bottom}`),
    ];
    for (const side of own) if (!sides.delete(side)) sides.add(side);
  }
  return [...sides].join("");
}
