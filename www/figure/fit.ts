// Chooses how much of the chain to show and how large, for the room that there is. In order of
// preference: the whole chain, the current step, that step with sliders, and heat maps.

import { type TensorInfo, clamp, range, sizeOf } from "../scene/scene.js";
import type { View } from "../scene/view.js";
import { type Arrangement, inColumn, inRows } from "./arrange.js";
import { type Grid, type Span, extents } from "./grid.js";

export interface Room {
  width: number;
  /** None on a narrow screen, where the stage grows downwards. */
  height?: number;
  type: number;
  /** How many characters a cell must have room for, where its digits matter. */
  letters?: number;
}

/** Cells print their numbers from this size. */
export const LEGIBLE = 26;
const SMALLEST_DRAWN = 15;
const LARGEST = 68;
const LARGEST_IN_COLUMN = 44;
const SCROLLED = 30;
const WRITABLE = 40;
/** The width that a cell needs for each character, to show it in 10-pixel type. */
const LETTER_WIDTH = 6.5;
const MAX_DRAWN_CELLS = 4096;
/** The height that a column may reach before its tensors get sliders. */
const COLUMN_HEIGHT = 1500;
/** In a column, this lets a picture and its result share a phone's screen. */
const PHOTO_HEIGHT = 230;

export const isDrawnAsCells = (grid: Grid): boolean =>
  sizeOf(extents(grid)) <=
  (Math.min(grid.cellWidth, grid.cellHeight) >= SMALLEST_DRAWN ? MAX_DRAWN_CELLS : 0);

type Style = Pick<Grid, "stacked" | "wrap"> & { axes: number };

/** Which part of each tensor to show, when not all of it fits. */
export interface Focus {
  sliders(info: TensorInfo): number[];
  /** Across and down, from 0 to 1. */
  centre(info: TensorInfo): number[];
}

/** Whether every cell of these tensors can be drawn, given room to scroll. */
export const canShowAll = (tensors: TensorInfo[]): boolean =>
  tensors.reduce((cells, { shape }) => cells + sizeOf(shape), 0) <= MAX_DRAWN_CELLS;

export const tensorsOfStep = (tensors: TensorInfo[], step: number): TensorInfo[] =>
  tensors.filter(
    ({ subject: { role, level } }) =>
      level === step + 1 || (level === step && (role === "value" || role === "gradient")),
  );

/** Photographs are laid out as heat maps of their first two axes are. */
export const fitPhotos = (
  tensors: TensorInfo[],
  view: View,
  room: Room,
  focus: Focus,
): Arrangement =>
  new Fitter(room, focus, PHOTO_HEIGHT * tensors.length).heatMaps(tensors, view.zoom);

const forLetters = ({ letters = 0 }: Room, size: number): number =>
  Math.max(size, Math.ceil(letters * LETTER_WIDTH));

const largestIn = (room: Room): number =>
  forLetters(room, (room.height === undefined ? LARGEST_IN_COLUMN : LARGEST) * room.type);

/** Every cell of every tensor, large enough to write in, even if that needs scrolling. */
export function fitForWriting(tensors: TensorInfo[], room: Room, focus: Focus): Arrangement {
  const [fitter, axes] = [
    new Fitter(room, focus),
    Math.max(2, ...tensors.map(({ shape }) => shape.length)),
  ];
  // A mouse needs less room than a finger does.
  const least = forLetters(room, room.height === undefined ? WRITABLE : SCROLLED);
  return (
    fitter.largest(tensors, axes, least, largestIn(room)) ??
    fitter.at(tensors, { axes, stacked: true, wrap: 8 }, forLetters(room, WRITABLE))
  );
}

export function fit(tensors: TensorInfo[], view: View, room: Room, focus: Focus): Arrangement {
  const ofStep = tensorsOfStep(tensors, view.step);
  const rank = (shown: TensorInfo[]): number =>
    Math.max(2, ...shown.map(({ shape }) => shape.length));
  const fitter = new Fitter(room, focus);
  const legible = view.cellSize ?? forLetters(room, LEGIBLE);
  const largest = view.cellSize ?? largestIn(room);
  const attempts: [TensorInfo[], axes: number, least: number][] = [
    [tensors, rank(tensors), legible],
    ...range(rank(ofStep) - 1).map((fewer): [TensorInfo[], number, number] => [
      ofStep,
      rank(ofStep) - fewer,
      legible,
    ]),
  ];
  if (view.showAll && canShowAll(tensors)) {
    const style = { axes: rank(tensors), stacked: true, wrap: 16 };
    return (
      fitter.largest(tensors, style.axes, legible, largest) ??
      fitter.at(tensors, style, view.cellSize ?? forLetters(room, SCROLLED * room.type))
    );
  }
  for (const [shown, axes, least] of attempts) {
    const found = fitter.largest(shown, axes, least, largest);
    if (found) return found;
  }
  const matrixSize = ({ shape }: TensorInfo): number => sizeOf(shape.slice(-2));
  if (view.cellSize && ofStep.every((info) => matrixSize(info) <= MAX_DRAWN_CELLS)) {
    return fitter.at(ofStep, { axes: 2, stacked: false, wrap: 16 }, view.cellSize);
  }
  return fitter.heatMaps(ofStep, view.zoom);
}

class Fitter {
  readonly #room: Room;
  readonly #focus: Focus;
  readonly #height: number;

  constructor(room: Room, focus: Focus, columnHeight = COLUMN_HEIGHT) {
    this.#height = room.height ?? columnHeight;
    this.#room = room;
    this.#focus = focus;
  }

  #arrange(shown: TensorInfo[], gridFor: (info: TensorInfo) => Grid): Arrangement {
    const placed = shown.map((info) => ({ info, grid: gridFor(info), x: 0, y: 0 }));
    return (this.#room.height === undefined ? inColumn : inRows)(placed, this.#room.type);
  }

  #fits({ width, height }: Arrangement): boolean {
    return width <= this.#room.width && height <= this.#height;
  }

  #grid(info: TensorInfo, { axes, stacked, wrap }: Style, size: number): Grid {
    const sliders = sizeOf(info.shape) === 0 ? 0 : Math.max(0, info.shape.length - axes);
    const held = this.#focus.sliders(info);
    const ranges = info.shape.map((len, axis): Span => {
      const at = clamp(held[axis] ?? 0, 0, len - 1);
      return axis < sliders ? [at, at + 1] : [0, len];
    });
    return {
      ranges,
      sliders,
      cellWidth: size,
      cellHeight: size,
      wrap,
      stacked,
      type: this.#room.type,
    };
  }

  at(shown: TensorInfo[], style: Style, size: number): Arrangement {
    return this.#arrange(shown, (info) => this.#grid(info, style, size));
  }

  /** The arrangement with the largest cells, if any fits with cells of at least `least`. */
  largest(shown: TensorInfo[], axes: number, least: number, most: number): Arrangement | undefined {
    // A vector wraps only if it would not be legible on one line.
    for (const wrap of [2 ** 26, 16, 10, 8, 5]) {
      const styles = [false, true].map((stacked) => ({ axes, stacked, wrap }));
      const fitting = (size: number): Arrangement | undefined =>
        styles.map((style) => this.at(shown, style, size)).find((tried) => this.#fits(tried));
      if (fitting(least))
        return fitting(Math.max(least, Math.floor(bisect(least, most, (size) => !!fitting(size)))));
    }
    return undefined;
  }

  /** All share one scale, except that no side shrinks to a sliver. Zooming keeps each one's box. */
  heatMaps(shown: TensorInfo[], zoom: number): Arrangement {
    const gridFor = (info: TensorInfo, scale: number): Grid => {
      const grid = this.#grid(info, { axes: 2, stacked: false, wrap: 1 }, LEGIBLE);
      const [columns, rows] = info.shape.toReversed();
      const [across = 0.5, down = 0.5] = this.#focus.centre(info);
      if (columns === undefined || sizeOf(info.shape) === 0) return grid;
      const side = (len: number): number =>
        Math.max(len * scale, len <= 8 ? len * (len <= 3 ? 32 : 20) : 72);
      if (rows === undefined) {
        const box = side(Math.ceil(Math.sqrt(columns)));
        const span = zoomed(columns, zoom ** 2, Math.max(1, Math.floor(box / 32)) ** 2, down);
        const wrap = Math.ceil(Math.sqrt(span[1] - span[0]));
        return { ...grid, ranges: [span], wrap, cellWidth: box / wrap, cellHeight: box / wrap };
      }
      const [width, height] = [side(columns), side(rows)];
      const window = [
        zoomed(rows, zoom, height / 40, down),
        zoomed(columns, zoom, width / 40, across),
      ];
      const [shownRows = 1, shownColumns = 1] = extents({ ranges: window });
      return {
        ...grid,
        ranges: [...grid.ranges.slice(0, -2), ...window],
        cellWidth: width / shownColumns,
        cellHeight: height / shownRows,
      };
    };
    const at = (exponent: number): Arrangement =>
      this.#arrange(shown, (info) => gridFor(info, 2 ** exponent));
    return at(bisect(-26, Math.log2(LEGIBLE), (exponent) => this.#fits(at(exponent))));
  }
}

/** A window onto `len` cells around `centre`, of no fewer than `fewest`. */
function zoomed(len: number, zoom: number, fewest: number, centre: number): Span {
  const count = clamp(Math.ceil(Math.max(len / zoom, fewest)), 1, len);
  const begin = clamp(Math.round(centre * len - count / 2), 0, len - count);
  return [begin, begin + count];
}

/** Nearly the greatest value that passes, where `least` is taken to pass. */
function bisect(least: number, most: number, passes: (value: number) => boolean): number {
  if (passes(most)) return most;
  let [low, high] = [least, most];
  for (let round = 0; round < 12; round++) {
    const middle = (low + high) / 2;
    if (passes(middle)) low = middle;
    else high = middle;
  }
  return low;
}
