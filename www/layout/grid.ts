// Where each cell of one tensor goes. The last axis runs across and the one before it down; any
// further axes repeat that block as small multiples, across and down in turn.

import { indexOf, offsetOf, range, sizeOf } from "../scene/scene.js";
import { textWidth } from "./text.js";

/** Cells print their numbers from this size. */
export const LEGIBLE = 26;

/** Smaller cells are drawn as a heat map. */
export const SMALLEST_DRAWN = 15;

export type Span = [begin: number, end: number];

export interface Axis {
  len: number;
  name?: string;
  /** Words in place of its indices. */
  labels?: string[];
}

export interface Grid {
  /** The part of each axis that is drawn. */
  ranges: Span[];
  /** The axes in the order in which they are drawn, where that is not their own. */
  order?: number[];
  /** How many of the axes that are drawn first are held at one index by a slider. */
  sliders: number;
  cellWidth: number;
  cellHeight: number;
  /** A vector breaks into rows of this many cells. */
  wrap: number;
  /** Whether the innermost repeated axis runs down, and not across. */
  stacked: boolean;
  /** The size of text, where 1 is normal. */
  textScale: number;
  /** The matrix that broadcasting stretches this one to, which ghost copies fill. */
  stretch?: { rows: number; columns: number };
  /** The pads that a window may reach, as `[before, after]` for the rows and the columns. */
  border?: { rows: Span; columns: Span; text: string };
  /** The tensor's own, in their own order. */
  axes?: Axis[];
  /** The positions on the last axis that are drawn as bars, from the top. A block is then one lane. */
  bars?: number[];
}

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** One matrix of cells. Its box leaves out the rulers. */
export interface Block extends Box {
  /** Its index on every axis that repeats it. */
  outer: number[];
}

export const extents = ({ ranges }: Pick<Grid, "ranges">): number[] =>
  ranges.map(([begin, end]) => end - begin);

/** Something for each axis, in the order in which the axes are drawn. */
export const asDrawn = <T>({ order }: Pick<Grid, "order">, each: readonly T[]): T[] =>
  order?.map((axis) => each[axis] as T) ?? each.slice();

/** The reverse of `asDrawn`. */
export const asStored = <T>({ order }: Pick<Grid, "order">, each: T[]): T[] =>
  order ? each.map((_, axis) => each[order.indexOf(axis)] as T) : each;

export const drawnAxes = (grid: Grid): number[] => grid.order ?? range(grid.ranges.length);

/** Given a value for each axis, keeps those of the axes that repeat a block, in drawing order. */
const ofOuter = <T>(grid: Grid, each: readonly T[]): T[] =>
  asDrawn(grid, each).slice(0, grid.bars ? -1 : -2);

export function labelsOf(grid: Grid): { rows?: string[]; columns?: string[] } {
  const [last, before] = asDrawn(grid, grid.axes ?? []).toReversed();
  return grid.bars ? { rows: last?.labels } : { rows: before?.labels, columns: last?.labels };
}

/** Such as `head 0`, or `[1, 0, :, :]` where an axis has no name. Axes of one cell go unsaid. */
export function captionOfBlock(grid: Grid, outer: number[]): string {
  const axes = ofOuter(grid, grid.axes ?? []);
  const parts = outer.map((i, at) => {
    const { name, labels, len } = axes[at] ?? {};
    return len === 1 ? "" : name ? `${name} ${labels?.[i] ?? i}` : labels?.[i];
  });
  if (!parts.includes(undefined)) return parts.filter(Boolean).join(", ");
  const inner = grid.bars ? [":"] : [":", ":"];
  return `[${asStored(grid, [...outer.map((i, at) => parts[at] || i), ...inner]).join(", ")}]`;
}

/** The width of the widest caption over a block. */
function captionWidth(grid: Grid): number {
  if (grid.ranges.length < (grid.bars ? 2 : 3)) return 0;
  const axes = ofOuter(grid, grid.axes ?? []);
  // It is the same wherever a slider stands, so that sliding moves nothing.
  const widest = ofOuter(grid, grid.ranges).map(([, end], at) => {
    const { labels, len = end } = axes[at] ?? {};
    return labels ? longestOf(labels) : len - 1;
  });
  return 0.9 * textWidth(captionOfBlock(grid, widest), 11 * grid.textScale);
}

/** In pixels. */
export function borderOf({
  border,
  cellWidth,
  cellHeight,
}: Grid): Record<"left" | "right" | "top" | "bottom", number> {
  const [[top, bottom], [left, right]] = [border?.rows ?? [0, 0], border?.columns ?? [0, 0]];
  return {
    left: left * cellWidth,
    right: right * cellWidth,
    top: top * cellHeight,
    bottom: bottom * cellHeight,
  };
}

export function matrixOf(grid: Grid): { rows: number; columns: number } {
  if (grid.bars) return { rows: grid.bars.length, columns: 1 };
  const lens = asDrawn(grid, extents(grid));
  const last = lens.at(-1) ?? 1;
  if (lens.length > 1) return { rows: lens.at(-2) ?? 1, columns: last };
  return { rows: Math.ceil(last / grid.wrap), columns: Math.min(last, grid.wrap) };
}

/** The room that rulers, pads and a block's caption take, to its left and above it. */
export function margins(grid: Grid): { left: number; top: number } {
  const [{ textScale }, ranges, border] = [grid, asDrawn(grid, grid.ranges), borderOf(grid)];
  const hasRowRuler = ranges.length > 1 || matrixOf(grid).rows > 1;
  const [, end] = (grid.bars ? undefined : ranges.at(-2)) ?? ranges.at(-1) ?? [0, 1];
  const { rows } = labelsOf(grid);
  const left = rows
    ? widthOfLabels(grid, rows) + 9
    : hasRowRuler
      ? (7 + 6.5 * String(end - 1).length) * textScale
      : 0;
  const top = (captionWidth(grid) > 0 ? 15 * textScale : 0) + columnRuler(grid).height;
  return { left: left + border.left, top: top + border.top };
}

/** A vocabulary is long, and a layout is tried many times. */
const longest = new WeakMap<string[], number>();

/** The position of the longest label. */
function longestOf(labels: string[]): number {
  const at =
    longest.get(labels) ??
    labels.reduce((best, { length }, i) => (length > (labels[best]?.length ?? 0) ? i : best), 0);
  longest.set(labels, at);
  return at;
}

const widthOfLabels = ({ textScale }: Grid, labels: string[] | undefined): number =>
  labels ? textWidth(labels[longestOf(labels)] ?? "", 12 * textScale) : 0;

/** Labels that are wider than their columns are turned on end. */
export function columnRuler(grid: Grid): { height: number; isTurned: boolean } {
  if (grid.bars) return { height: 2, isTurned: false };
  const width = widthOfLabels(grid, labelsOf(grid).columns);
  const isTurned = width > grid.cellWidth;
  return { height: Math.max(16 * grid.textScale, isTurned ? width + 8 : 0), isTurned };
}

/** The size of the whole, and how far one index on each repeated axis moves a block. */
function nesting(grid: Grid): { width: number; height: number; strides: [number, number][] } {
  const [{ rows, columns }, { left, top }] = [grid.stretch ?? matrixOf(grid), margins(grid)];
  const { right, bottom } = borderOf(grid);
  if (sizeOf(extents(grid)) === 0)
    return { width: 70 * grid.textScale, height: 46 * grid.textScale, strides: [] };
  let [width, height] = [
    left + Math.max(columns * grid.cellWidth + right, captionWidth(grid)),
    top + rows * grid.cellHeight + bottom,
  ];
  const strides = ofOuter(grid, extents(grid))
    .toReversed()
    .map((len, depth): [number, number] => {
      const gap = 6 + 12 * Math.floor(depth / 2);
      const stride: [number, number] =
        (depth % 2 === 0) === grid.stacked ? [0, height + gap] : [width + gap, 0];
      width += stride[0] * (len - 1);
      height += stride[1] * (len - 1);
      return stride;
    });
  return { width, height, strides: strides.toReversed() };
}

export function measure(grid: Grid): { width: number; height: number } {
  const { width, height } = nesting(grid);
  return { width, height };
}

/** In row-major order. */
export function blocksOf(grid: Grid): Block[] {
  const [{ rows, columns }, { left, top }, { strides }] = [
    matrixOf(grid),
    margins(grid),
    nesting(grid),
  ];
  const ranges = ofOuter(grid, grid.ranges);
  const lens = extents({ ranges });
  return range(rows * columns === 0 ? 0 : sizeOf(lens)).map((block) => {
    const steps = indexOf(block, lens);
    const along = (side: 0 | 1): number =>
      steps.reduce((sum, step, axis) => sum + step * (strides[axis]?.[side] ?? 0), 0);
    return {
      outer: steps.map((step, axis) => step + (ranges[axis]?.[0] ?? 0)),
      x: left + along(0),
      y: top + along(1),
      width: columns * grid.cellWidth,
      height: rows * grid.cellHeight,
    };
  });
}

/** The index of the cell in a row and column of a block, if there is one. */
export function indexAt(
  grid: Grid,
  block: Block,
  row: number,
  column: number,
): number[] | undefined {
  const ranges = asDrawn(grid, grid.ranges);
  const [across, down] = [ranges.at(-1), ranges.at(-2)];
  if (!across) return [];
  if (grid.bars) return [...block.outer, grid.bars[row] ?? 0];
  if (down) return asStored(grid, [...block.outer, down[0] + row, across[0] + column]);
  const position = across[0] + row * grid.wrap + column;
  return position < across[1] ? [position] : undefined;
}

/** The rectangles that cover a set of cells, given as runs on each axis. */
export function boxesOf(grid: Grid, cells: Span[][]): Box[] {
  const runs = asDrawn(grid, cells);
  const visible = asDrawn(grid, grid.ranges).map(([first, last], axis) =>
    (runs[axis] ?? [])
      .map(([begin, end]): Span => [Math.max(begin, first) - first, Math.min(end, last) - first])
      .filter(([begin, end]) => begin < end),
  );
  const across = visible.at(-1) ?? [[0, 1]];
  const bars = grid.bars?.flatMap((at, row): [Span, Span][] =>
    contains(runs.slice(-1), [at])
      ? [
          [
            [row, row + 1],
            [0, 1],
          ],
        ]
      : [],
  );
  const patches: [rows: Span, columns: Span][] =
    bars ??
    (visible.length > 1
      ? (visible.at(-2) ?? []).flatMap((rows) =>
          across.map((columns): [Span, Span] => [rows, columns]),
        )
      : across.flatMap((run) => wrapped(run, grid.wrap)));
  return blocksOf(grid)
    .filter(({ outer }) => contains(runs, outer))
    .flatMap((block) =>
      patches.map(([[top, bottom], [left, right]]) => ({
        x: block.x + left * grid.cellWidth,
        y: block.y + top * grid.cellHeight,
        width: (right - left) * grid.cellWidth,
        height: (bottom - top) * grid.cellHeight,
      })),
    );
}

/** A run of a vector as the end of one row, some whole rows, and the start of another. */
function wrapped([begin, end]: Span, wrap: number): [Span, Span][] {
  const [first, last] = [Math.floor(begin / wrap), Math.floor((end - 1) / wrap)];
  const [from, to] = [begin - first * wrap, end - last * wrap];
  if (first === last)
    return [
      [
        [first, first + 1],
        [from, to],
      ],
    ];
  const parts: [Span, Span][] = [
    [
      [first, first + 1],
      [from, wrap],
    ],
    [
      [first + 1, last],
      [0, wrap],
    ],
    [
      [last, last + 1],
      [0, to],
    ],
  ];
  return parts.filter(([[top, bottom]]) => top < bottom);
}

export const contains = (runs: Span[][], index: number[]): boolean =>
  index.every((i, axis) => runs[axis]?.some(([begin, end]) => begin <= i && i < end));

export const only = (index: number[]): Span[][] => index.map((i) => [[i, i + 1]]);

export interface Slot<T> {
  item: T;
  index: number[];
  box: Box;
}

/** A grid's rows, each with its share of `items`, which are in row-major order. */
export function rowsOf<T>(grid: Grid, items: T[]): Slot<T>[][] {
  const { rows, columns } = matrixOf(grid);
  const { cellWidth: width, cellHeight: height } = grid;
  let next = 0;
  const itemAt = (index: number[]): T => {
    const within = (): number[] => index.map((i, axis) => i - (grid.ranges[axis]?.[0] ?? 0));
    return items[grid.order ? offsetOf(within(), extents(grid)) : next++] as T;
  };
  const rowOf = (block: Block, row: number): Slot<T>[] => {
    const slots = [];
    for (let column = 0; column < columns; column++) {
      const index = indexAt(grid, block, row, column);
      const box = { x: block.x + column * width, y: block.y + row * height, width, height };
      if (index) slots.push({ item: itemAt(index), index, box });
    }
    return slots;
  };
  return blocksOf(grid).flatMap((block) => range(rows).map((row) => rowOf(block, row)));
}
