// Chooses how much of the scene to show and how large, for the room that there is. In order of
// preference: a whole chain, the current step, that step with sliders, and heat maps.

import { type Overview, type TensorInfo, clamp, range, sizeOf } from "../scene/scene.js";
import { type View, selectedTensor } from "../scene/view.js";
import { type Arrangement, inColumn, inRows } from "./arrange.js";
import { type Grid, LEGIBLE, type Span, asDrawn, asStored, extents } from "./grid.js";
import {
  type Lineup,
  lineupOfScene,
  lineupOfStack,
  lineupOfStep,
  plainerLineups,
  stretchOf,
} from "./lineup.js";
import { asProduct } from "./product.js";
import { widthForLetters } from "./text.js";
import { orderOf, padsAround } from "./window.js";

export interface Room {
  width: number;
  /** None on a narrow screen, where the stage grows downwards. */
  height?: number;
  textScale: number;
  /** The screen's pixels to one of the page's. */
  pixelRatio?: number;
  /** How many characters a cell must have room for, where its digits matter. */
  letters?: number;
}

const SMALLEST_DRAWN = 15;
const LARGEST = 68;
const LARGEST_IN_COLUMN = 38;
const SCROLLED = 30;
/** Room for an answer such as −17.33, under a mouse and under a finger. */
const WRITABLE = { wide: 38, narrow: 44 };
/** Cells of fewer pixels than this take a whole number each, or a fine pattern would beat into stripes. */
const SNAPPED = 8;
const MAX_DRAWN_CELLS = 4096;
const MAX_DRAWN_TENSORS = 1024;
/** No screen has room for a longer chain, so none is tried. */
export const LONGEST_CHAIN = 64;
const FEW_CELLS = 64;
/** At this power of two of a pixel for each cell, the longest axis takes one pixel. */
const LEAST_EXPONENT = -26;
/** In pixels, for a heat map's side of more than a few cells. */
const LEAST_SIDE = 72;
/** The height that a column may reach before its tensors get sliders. */
const COLUMN_HEIGHT = 1500;
/** In a column, this lets a picture and its result share a phone's screen. */
const PHOTO_HEIGHT = 230;
/** A photograph has no stripes to fear, so it is snapped to pixels too small to matter. */
const PHOTO_RATIO = 64;

export const isDrawnAsCells = (grid: Grid): boolean =>
  sizeOf(extents(grid)) <=
  (Math.min(grid.cellWidth, grid.cellHeight) >= SMALLEST_DRAWN ? MAX_DRAWN_CELLS : 0);

type Style = Pick<Grid, "stacked" | "wrap"> & { axes: number };

/** Which part of each tensor to show, when not all of it fits. */
export interface Focus {
  sliders(info: TensorInfo): number[];
  /** Across and down, from 0 to 1. */
  centre(info: TensorInfo): number[];
  labels(info: TensorInfo): Grid["labels"];
}

/** Whether every cell of these tensors can be drawn, given room to scroll. */
export const canShowAll = (tensors: TensorInfo[]): boolean =>
  tensors.length <= MAX_DRAWN_TENSORS &&
  tensors.reduce((cells, { shape }) => cells + sizeOf(shape), 0) <= MAX_DRAWN_CELLS;

/**
 * Photographs are laid out as heat maps of their first two axes are. Where room is short the
 * titles give way first, and then the operands after the first, such as a kernel.
 */
export function fitPhotos(overview: Overview, view: View, room: Room, focus: Focus): Arrangement {
  const whole = { ...lineupOfStep(overview, view.step), picture: "plain" } as const;
  const brief = { ...whole, members: whole.members.map((one) => ({ ...one, isBrief: true })) };
  const fitter = new Fitter({ ...room, pixelRatio: PHOTO_RATIO }, focus, {
    columnHeight: PHOTO_HEIGHT * whole.members.length,
    keepsProportions: true,
  });
  const hasRoom = (lineup: Lineup): boolean => fitter.hasWidthFor(lineup);
  // The last of them shows only the result, which is no way to see what a step does.
  const plainer = plainerLineups(brief, selectedTensor(view.selection)).slice(0, -1);
  return fitter.heatMaps([whole, ...plainer].find(hasRoom) ?? plainer.at(-1) ?? brief, view.zoom);
}

const rankOf = ({ members }: Lineup): number =>
  Math.max(2, ...members.map(({ info }) => info.shape.length));

/** A product's picture has room for one matrix of each tensor. */
const withEveryAxis = (lineup: Lineup): Lineup =>
  lineup.picture === "product" && rankOf(lineup) > 2 ? { ...lineup, picture: "plain" } : lineup;

const forLetters = ({ letters = 0, textScale }: Room, size: number): number =>
  Math.max(size, widthForLetters(letters, textScale));

const largestIn = (room: Room): number =>
  forLetters(room, (room.height === undefined ? LARGEST_IN_COLUMN : LARGEST) * room.textScale);

/** Every cell of every tensor, large enough to write in, even if that needs scrolling. */
export function fitForWriting(overview: Overview, room: Room, focus: Focus): Arrangement {
  const [fitter, whole] = [new Fitter(room, focus), withEveryAxis(lineupOfScene(overview))];
  const axes = rankOf(whole);
  const least = forLetters(
    room,
    WRITABLE[room.height === undefined ? "narrow" : "wide"] * Math.max(1, 0.85 * room.textScale),
  );
  return (
    fitter.largest(whole, axes, least, largestIn(room)) ??
    fitter.at(whole, { axes, stacked: true, wrap: 8 }, least)
  );
}

/** What is too wide at any size stands in a column, and scrolls downwards. */
export function fit(overview: Overview, view: View, room: Room, focus: Focus): Arrangement {
  const best = bestFit(overview, view, room, focus);
  const isTooWide = best.width > room.width && !view.showAll && !view.cellSize;
  return isTooWide ? bestFit(overview, view, { ...room, height: undefined }, focus) : best;
}

function bestFit(overview: Overview, view: View, room: Room, focus: Focus): Arrangement {
  const step = lineupOfStep(overview, view.step);
  const fitter = new Fitter(room, focus);
  const legible = view.cellSize ?? forLetters(room, LEGIBLE * Math.sqrt(room.textScale));
  const largest = view.cellSize ?? largestIn(room);
  if (view.showAll && canShowAll(overview.tensors)) {
    const whole = withEveryAxis(lineupOfScene(overview));
    const style = { axes: rankOf(whole), stacked: true, wrap: 16 };
    return (
      fitter.largest(whole, style.axes, legible, largest) ??
      fitter.at(whole, style, view.cellSize ?? forLetters(room, SCROLLED * room.textScale))
    );
  }
  const mostAxes = step.picture === "product" ? 2 : rankOf(step);
  const attempts = range(mostAxes - 1).map((fewer): [Lineup, number] => [step, mostAxes - fewer]);
  if (overview.steps.length > 1 && overview.steps.length <= LONGEST_CHAIN) {
    const chain = overview.isChain ? lineupOfScene(overview) : undefined;
    for (const whole of [chain, lineupOfStack(overview, view.step)])
      if (whole) attempts.unshift([whole, rankOf(whole)]);
  }
  for (const [lineup, axes] of attempts) {
    const found = fitter.largest(lineup, axes, legible, largest);
    if (found) return found;
  }
  const matrixSizes = step.members.map(({ info }) =>
    sizeOf(asDrawn({ order: orderOf(overview, info) }, info.shape).slice(-2)),
  );
  if (view.cellSize && matrixSizes.every((size) => size <= MAX_DRAWN_CELLS)) {
    return fitter.at(step, { axes: 2, stacked: false, wrap: 16 }, view.cellSize);
  }
  // A room cannot read a small heat map, so on a projector a few cells keep their numbers, packed
  // tightly or else scrolling. Coloured by tile, they say more by being seen all at once.
  const keepsNumbers = room.textScale > 1 && view.zoom === 1 && view.colouring !== "tile";
  if (keepsNumbers && matrixSizes.every((size) => size <= FEW_CELLS)) {
    const numbered =
      fitter.largest(step, 2, forLetters(room, SMALLEST_DRAWN * room.textScale), legible) ??
      fitter.at(step, { axes: 2, stacked: false, wrap: 16 }, legible);
    if (numbered.width <= room.width) return numbered;
  }
  // A window needs its pads drawn, which a heat map does without.
  const hasWindow = overview.steps[view.step]?.sliding && view.zoom === 1;
  return (
    (hasWindow && fitter.largest(step, 2, SMALLEST_DRAWN, legible)) ||
    fitter.heatMaps(
      plainerLineups(step, selectedTensor(view.selection)).find((tried) =>
        fitter.hasWidthFor(tried),
      ) ?? step,
      view.zoom,
    )
  );
}

class Fitter {
  readonly #room: Room;
  readonly #focus: Focus;
  readonly #height: number;
  readonly #keepsProportions: boolean;

  constructor(
    room: Room,
    focus: Focus,
    { columnHeight = COLUMN_HEIGHT, keepsProportions = false } = {},
  ) {
    this.#keepsProportions = keepsProportions;
    this.#height = room.height ?? columnHeight;
    this.#room = room;
    this.#focus = focus;
  }

  #arrange(
    { overview, members, picture }: Lineup,
    gridFor: (info: TensorInfo) => Grid,
  ): Arrangement {
    const placed = members.map((member) => ({ ...member, grid: gridFor(member.info), x: 0, y: 0 }));
    const [isNarrow, { textScale }] = [this.#room.height === undefined, this.#room];
    if (picture === "product") return asProduct(placed, isNarrow);
    return (isNarrow ? inColumn : inRows)(overview, placed, textScale);
  }

  #fits({ width, height }: Arrangement): boolean {
    return width <= this.#room.width && height <= this.#height;
  }

  #grid(
    { overview }: Lineup,
    info: TensorInfo,
    { axes, stacked, wrap }: Style,
    size: number,
  ): Grid {
    const sliders = sizeOf(info.shape) === 0 ? 0 : Math.max(0, info.shape.length - axes);
    const [held, order] = [this.#focus.sliders(info), orderOf(overview, info)];
    const ranges = info.shape.map((len, axis): Span => {
      const at = clamp(held[axis] ?? 0, 0, len - 1);
      return (order?.indexOf(axis) ?? axis) < sliders ? [at, at + 1] : [0, len];
    });
    return {
      ranges,
      order,
      sliders,
      cellWidth: size,
      cellHeight: size,
      wrap,
      stacked,
      textScale: this.#room.textScale,
      labels: order ? undefined : this.#focus.labels(info),
    };
  }

  at(shown: Lineup, style: Style, size: number): Arrangement {
    return this.#arrange(shown, (info) => {
      const [grid, stretch] = [this.#grid(shown, info, style, size), stretchOf(shown, info)];
      // A wrapped vector would not line up with its copies, or its pads.
      if (stretch) return { ...grid, stretch, wrap: stretch.columns };
      const isWrapped = info.shape.length === 1 && sizeOf(info.shape) > style.wrap;
      return isWrapped
        ? grid
        : { ...grid, border: padsAround(shown.overview, shown.steps, info, grid.order) };
    });
  }

  /** The arrangement with the largest cells, if any fits with cells of at least `least`. */
  largest(shown: Lineup, axes: number, least: number, most: number): Arrangement | undefined {
    // A vector wraps only if it would not be legible on one line.
    const hasVector = shown.members.some(({ info }) => info.shape.length === 1);
    for (const wrap of hasVector ? [2 ** 26, 16, 10, 8, 5] : [2 ** 26]) {
      // Stacking moves only the axes that repeat a matrix.
      const stackings = rankOf(shown) > 2 ? [false, true] : [false];
      const fitting = (size: number): Arrangement | undefined =>
        stackings
          .map((stacked) => this.at(shown, { axes, stacked, wrap }, size))
          .find((tried) => this.#fits(tried));
      if (fitting(least))
        return fitting(
          Math.max(least, Math.floor(bisect(least, most, 0.5, (size) => !!fitting(size)))),
        );
    }
    return undefined;
  }

  #snapped(size: number): number {
    const { pixelRatio = 1 } = this.#room;
    const pixels = size * pixelRatio;
    return (
      (pixels >= SNAPPED ? pixels : pixels >= 1 ? Math.floor(pixels) : 1 / Math.ceil(1 / pixels)) /
      pixelRatio
    );
  }

  hasWidthFor(shown: Lineup): boolean {
    return this.#heatMapsAt(shown, 1, 2 ** LEAST_EXPONENT).width <= this.#room.width;
  }

  heatMaps(shown: Lineup, zoom: number): Arrangement {
    const at = (exponent: number): Arrangement => this.#heatMapsAt(shown, zoom, 2 ** exponent);
    // Below this scale every side has stopped shrinking.
    const longest = Math.max(1, ...shown.members.flatMap(({ info }) => info.shape));
    const least = Math.log2(Math.min(LEAST_SIDE / longest, LEGIBLE / 2));
    // Where titles and rulers overflow at any scale, the maps still fill the room that those take.
    const smallest = at(least);
    const fits = (exponent: number): boolean => {
      const { width, height } = at(exponent);
      return (
        width <= Math.max(this.#room.width, smallest.width) &&
        height <= Math.max(this.#height, smallest.height)
      );
    };
    return at(bisect(least, Math.log2(LEGIBLE), 0.02, fits));
  }

  /** All share one scale, except that no side shrinks to a sliver. Zooming keeps each one's box. */
  #heatMapsAt(shown: Lineup, zoom: number, scale: number): Arrangement {
    return this.#arrange(shown, (info): Grid => {
      const grid = this.#grid(shown, info, { axes: 2, stacked: false, wrap: 1 }, LEGIBLE);
      const [columns, rows] = asDrawn(grid, info.shape).toReversed();
      const [across = 0.5, down = 0.5] = this.#focus.centre(info);
      if (columns === undefined || sizeOf(info.shape) === 0) return grid;
      const side = (len: number): number =>
        Math.max(len * scale, len <= 8 ? len * (len <= 3 ? 32 : 20) : LEAST_SIDE);
      if (rows === undefined) {
        const box = side(Math.ceil(Math.sqrt(columns)));
        const span = zoomed(columns, zoom ** 2, Math.max(1, Math.floor(box / 32)) ** 2, down);
        const wrap = Math.ceil(Math.sqrt(span[1] - span[0]));
        return {
          ...grid,
          ranges: [span],
          wrap,
          cellWidth: this.#snapped(box / wrap),
          cellHeight: this.#snapped(box / wrap),
        };
      }
      const longer = Math.max(rows, columns);
      const [width = 0, height = 0] = [columns, rows].map((len) =>
        this.#keepsProportions && Math.min(rows, columns) > 8
          ? (side(longer) * len) / longer
          : side(len),
      );
      const window = [
        zoomed(rows, zoom, height / 40, down),
        zoomed(columns, zoom, width / 40, across),
      ];
      const [shownRows = 1, shownColumns = 1] = extents({ ranges: window });
      return {
        ...grid,
        ranges: asStored(grid, [...asDrawn(grid, grid.ranges).slice(0, -2), ...window]),
        cellWidth: this.#snapped(width / shownColumns),
        cellHeight: this.#snapped(height / shownRows),
      };
    });
  }
}

/** A window onto `len` cells around `centre`, of no fewer than `fewest`. */
function zoomed(len: number, zoom: number, fewest: number, centre: number): Span {
  const count = clamp(Math.ceil(Math.max(len / zoom, fewest)), 1, len);
  const begin = clamp(Math.round(centre * len - count / 2), 0, len - count);
  return [begin, begin + count];
}

/** Nearly the greatest value that passes, where `least` is taken to pass. */
function bisect(
  least: number,
  most: number,
  precision: number,
  passes: (value: number) => boolean,
): number {
  if (passes(most)) return most;
  let [low, high] = [least, most];
  while (high - low > precision) {
    const middle = (low + high) / 2;
    if (passes(middle)) low = middle;
    else high = middle;
  }
  return low;
}
