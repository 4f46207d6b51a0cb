// How large the numbers in cells are set. Each stays on one line, clear of its neighbours.

import { clamp } from "../scene/scene.js";
import { type Box, LEGIBLE } from "./grid.js";
import { LEAST_TYPE, leastType } from "./text.js";

type Size = Pick<Box, "width" | "height">;

/** The room between two numbers: a share of the cell, and no less than so many pixels. */
const GUTTER = { share: 0.14, least: 4.5 };
/** In pixels. Type that is smaller than it should be is still better than a heat map, down to this. */
export const BARELY_LEGIBLE = 7;
/** The fewest characters that a number needs, as in −0.05. */
const FEWEST_LETTERS = 5;

/** The width of the widest of these numbers, in units of the type size. */
export function emsOf(texts: Iterable<string>): number {
  let widest = 0;
  for (const text of texts) {
    const ems = text === "NaN" ? 2 : 0.56 * text.length - (text.includes(".") ? 0.28 : 0);
    widest = Math.max(widest, ems);
  }
  return widest;
}

const roomIn = (width: number): number => width - Math.max(GUTTER.least, GUTTER.share * width);

/** The width of a cell that holds so many ems of the least type. */
export function widthForEms(ems: number, textScale: number): number {
  const width = ems * leastType(textScale);
  return Math.ceil(Math.max(width + GUTTER.least, width / (1 - GUTTER.share)) - 0.01);
}

/** How many characters a cell holds with ease. */
export const lettersIn = (width: number, textScale: number): number =>
  Math.max(FEWEST_LETTERS, Math.floor(roomIn(width) / (0.52 * Math.max(10, leastType(textScale)))));

export const tagSize = (width: number, textScale: number): number =>
  Math.max(9, leastType(textScale), width * 0.24);

/** The height that a tag takes from a cell's number. It is 0 where there is no room for one. */
export function roomForTag({ width, height }: Size, textScale: number): number {
  const taken = tagSize(width, textScale) * 0.9;
  return Math.min(width, height) >= Math.max(LEGIBLE, 2.4 * taken) ? taken : 0;
}

/** The largest type in which numbers of so many ems fit a cell, or 0 if they could not be read. */
export function typeSizeFor(ems: number, cell: Size, textScale: number, hasTag = false): number {
  const [{ width }, height] = [cell, cell.height - (hasTag ? roomForTag(cell, textScale) : 0)];
  const usual = clamp(Math.min(width, height) * 0.44, leastType(textScale), 22 * textScale);
  const size = Math.min(usual, roomIn(width) / ems, height * 0.84);
  if (Math.min(width, cell.height) >= LEGIBLE) return size;
  // In a cell too small for its tile's tag, a number would be taken for the tag.
  return !hasTag && size >= (width >= LEGIBLE ? BARELY_LEGIBLE : LEAST_TYPE) ? size : 0;
}
