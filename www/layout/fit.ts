// Chooses how much of the scene to show and how large, for the room that there is. In order of
// preference: a whole chain, the current step, that step with sliders, and heat maps.

import { type Overview, type TensorInfo, range, sizeOf } from "../scene/scene.js";
import { type View, selectedTensor } from "../scene/view.js";
import type { Arrangement } from "./arrange.js";
import { Fitter, type Focus, type Manner, type Room } from "./fitter.js";
import { type Axis, type Grid, LEGIBLE, SMALLEST_DRAWN, asDrawn, extents } from "./grid.js";
import { widthForEms } from "./lettering.js";
import {
  type Lineup,
  lineupOfScene,
  lineupOfStack,
  lineupOfStep,
  plainerLineups,
  withTitles,
} from "./lineup.js";
import { widthForLetters } from "./text.js";
import { orderOf } from "./window.js";

const LARGEST = 68;
const LARGEST_IN_COLUMN = 38;
const SCROLLED = 30;
/** Room for three digits, but not for a tile's tag over them. */
const UNTAGGED = 20;
/** Room for an answer such as −17.33, under a mouse and under a finger. */
const WRITABLE = { wide: 38, narrow: 44 };
const MAX_DRAWN_CELLS = 4096;
const MAX_DRAWN_TENSORS = 1024;
/** No screen has room for a longer chain, so none is tried. */
export const LONGEST_CHAIN = 64;
const FEW_CELLS = 64;
/** How far down a narrow stage the forward pass reaches, unless a first screen has room for a picture. */
const USUAL_FOLD = 440;
const LEAST_FOLD = 170;
/** A step with up to this many operands always shows them all. */
const FEW_OPERANDS = 3;
/** In a column, this lets a picture and its result share a phone's screen. */
const PHOTO_HEIGHT = 230;
/** A photograph has no stripes to fear, so it is snapped to pixels too small to matter. */
const PHOTO_RATIO = 64;

export const isDrawnAsCells = (grid: Grid): boolean =>
  !!grid.bars ||
  sizeOf(extents(grid)) <=
    (Math.min(grid.cellWidth, grid.cellHeight) >= SMALLEST_DRAWN ? MAX_DRAWN_CELLS : 0);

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
  const brief = withTitles(whole, "brief");
  // A photograph shows by itself which way is up.
  const axes = ({ shape }: TensorInfo): Axis[] => shape.map((len) => ({ len }));
  const unnamed = {
    ...focus,
    axes: (info: TensorInfo) => (info.shape.length === 2 ? axes(info) : focus.axes(info)),
  };
  const fitter = new Fitter({ ...room, pixelRatio: PHOTO_RATIO }, unnamed, {
    columnHeight: PHOTO_HEIGHT * whole.members.length,
    keepsProportions: true,
    isUsual: true,
  });
  const hasRoom = (lineup: Lineup): boolean => fitter.hasWidthFor(lineup);
  // The last of them shows only the result, which is no way to see what a step does.
  const plainer = plainerLineups(brief, selectedTensor(view.selection)).slice(0, -1);
  return fitter.heatMaps([whole, ...plainer].find(hasRoom) ?? plainer.at(-1) ?? brief, view.zoom);
}

/** Leading axes of one cell, such as a batch's, do not count. */
const rankOf = ({ members }: Lineup): number =>
  Math.max(
    2,
    ...members.map(({ info: { shape } }) => {
      const first = shape.findIndex((len) => len !== 1);
      return first < 0 ? 0 : shape.length - first;
    }),
  );

/** A product's picture has room for one matrix of each tensor. */
const withEveryAxis = (lineup: Lineup): Lineup =>
  lineup.picture === "product" && rankOf(lineup) > 2 ? { ...lineup, picture: "plain" } : lineup;

const forLetters = ({ letters = 0, ems = 0, textScale }: Room, size: number): number =>
  Math.max(size, widthForLetters(letters, textScale), widthForEms(ems, textScale));

const legibleIn = (room: Room): number => forLetters(room, LEGIBLE * Math.sqrt(room.textScale));

const largestIn = (room: Room): number =>
  forLetters(room, (room.height === undefined ? LARGEST_IN_COLUMN : LARGEST) * room.textScale);

/** Every cell of every tensor, large enough to write in, even if that needs scrolling. */
export function fitForWriting(overview: Overview, room: Room, focus: Focus): Arrangement {
  const [fitter, whole] = [
    new Fitter(room, focus, { isUsual: true }),
    withEveryAxis(lineupOfScene(overview)),
  ];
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

const foldOf = ({ height, fold = 0 }: Room): number =>
  height === undefined ? (fold >= LEAST_FOLD ? fold : USUAL_FOLD) : Infinity;

/** The same room with ever smaller text, down to `least`. */
function withSmallerText(room: Room, least: number): Room[] {
  const count = Math.ceil(Math.log(room.textScale / least) / Math.log(1.1) - 1e-9);
  const smaller = range(count).map((i) => least * (room.textScale / least) ** (i / count));
  return [room, ...smaller.toReversed().map((textScale) => ({ ...room, textScale }))];
}

/** With numbers in every cell, if there is room. On a projector, type gives way before any number does. */
function withNumbers(step: Lineup, view: View, room: Room, focus: Focus): Arrangement | undefined {
  const { overview } = step;
  const attempt = (
    lineup: Lineup,
    axes: number,
    manner: Manner,
    least = room.magnification ?? 1,
  ) => {
    for (const tried of withSmallerText(room, Math.min(least, room.textScale))) {
      const sizes = [view.cellSize ?? legibleIn(tried), view.cellSize ?? largestIn(tried)] as const;
      const found = new Fitter(tried, focus, manner).largest(lineup, axes, ...sizes);
      if (found) return found;
    }
    return undefined;
  };
  if (overview.steps.length > 1 && overview.steps.length <= LONGEST_CHAIN) {
    const chain = overview.isChain ? lineupOfScene(overview) : undefined;
    for (const whole of [lineupOfStack(overview, view.step), chain]) {
      const found = whole && attempt(whole, rankOf(whole), { isUsual: true });
      if (found) return found;
    }
  }
  const mostAxes = step.picture === "product" ? 2 : rankOf(step);
  // A window's taps and a tile's tag need square cells.
  const canBeFlat =
    !view.cellSize && view.colouring !== "tile" && !overview.steps[view.step]?.sliding;
  // A projector is wide and low, so there a product stands in a row before its type gives way.
  const inRow: Lineup | undefined =
    room.textScale > 1 && step.picture === "product" ? { ...step, picture: "plain" } : undefined;
  for (const lineup of inRow ? [step, inRow] : []) {
    const found = attempt(lineup, 2, { fold: foldOf(room) }, room.textScale);
    if (found) return found;
  }
  // After the type, the tiles' tags give way, since the colours say the same.
  const untagged = (axes: number): Arrangement | undefined => {
    if (view.colouring !== "tile" || room.textScale === 1 || view.cellSize || view.zoom > 1)
      return undefined;
    const usual = { ...room, textScale: 1 };
    const [least, most] = [forLetters(usual, UNTAGGED), largestIn(usual)];
    return (
      new Fitter(usual, focus).largest(step, axes, least, most) ??
      new Fitter(usual, focus, { isFlat: true }).largest(step, axes, least, most)
    );
  };
  for (const fold of new Set([foldOf(room), Infinity])) {
    for (let axes = mostAxes; axes >= 2; axes--) {
      const found = attempt(step, axes, { fold }, axes === 2 ? 1 : undefined) ?? untagged(axes);
      if (found) return found;
    }
    const flat = canBeFlat && attempt(step, 2, { fold, isFlat: true }, 1);
    if (flat) return flat;
  }
  const small = inRow && view.colouring !== "tile" && attempt(inRow, 2, {}, 1);
  if (small) return small;
  if (step.picture !== "product" || view.zoom > 1 || !canBeFlat) return undefined;
  const manner = { mayShrinkGradients: true };
  return attempt(step, 2, manner, 1) ?? attempt(step, 2, { ...manner, isFlat: true }, 1);
}

function bestFit(overview: Overview, view: View, room: Room, focus: Focus): Arrangement {
  const step = lineupOfStep(overview, view.step);
  const fitter = new Fitter(room, focus, {
    fold: foldOf(room),
  });
  const legible = view.cellSize ?? legibleIn(room);
  if (view.showAll && canShowAll(overview.tensors)) {
    const whole = withEveryAxis(lineupOfScene(overview));
    const style = { axes: rankOf(whole), stacked: true, wrap: 16 };
    const usual = new Fitter(room, focus, { isUsual: true });
    return (
      usual.largest(whole, style.axes, legible, view.cellSize ?? largestIn(room)) ??
      usual.at(whole, style, view.cellSize ?? forLetters(room, SCROLLED * room.textScale))
    );
  }
  const numbered = withNumbers(step, view, room, focus);
  if (numbered) return numbered;
  const matrixSizes = step.members.map(({ info }) =>
    sizeOf(asDrawn({ order: orderOf(overview, info) }, info.shape).slice(-2)),
  );
  const sliced = { axes: 2, stacked: false, wrap: 16 };
  if (view.cellSize && matrixSizes.every((size) => size <= MAX_DRAWN_CELLS))
    return fitter.at(step, sliced, view.cellSize);
  // A room cannot read a small heat map, so on a projector a few cells keep their numbers, and
  // scroll. Coloured by tile, they say more by being seen all at once.
  const keepsNumbers = room.textScale > 1 && view.zoom === 1 && view.colouring !== "tile";
  if (keepsNumbers && matrixSizes.every((size) => size <= FEW_CELLS)) {
    const usual = { ...room, textScale: 1 };
    const scrolled = new Fitter(usual, focus).at(step, sliced, legibleIn(usual));
    if (scrolled.width <= room.width) return scrolled;
  }
  // A window needs its pads drawn, which a heat map does without.
  const { sliding, inputs = [] } = overview.steps[view.step] ?? {};
  const plainer =
    inputs.length > FEW_OPERANDS ? plainerLineups(step, selectedTensor(view.selection)) : [];
  return (
    (sliding && view.zoom === 1 && fitter.largest(step, 2, SMALLEST_DRAWN, legible)) ||
    fitter.heatMaps(plainer.find((tried) => fitter.hasWidthFor(tried)) ?? step, view.zoom)
  );
}
