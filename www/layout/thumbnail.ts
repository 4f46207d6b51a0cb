// A tensor in small: one matrix of it, and the places where a trace lights it.

import { type Overview, type TensorInfo, type Lit, isPhotoShape, range } from "../scene/scene.js";
import type { Span } from "./grid.js";
import { orderOf } from "./window.js";

/** In pixels, at most. */
export const THUMBNAIL_SIDE = 48;

/** The axes that run down and across it. A vector has only the second. */
export type Plane = [down: number, across: number];

/** Rows and then columns, each from a beginning to an end. */
export type Ring = [number, number, number, number];

/** A picture is seen from the front, wherever its channels are. */
export function planeOf(overview: Overview, info: TensorInfo): Plane {
  const { shape } = info;
  const isPhoto = isPhotoShape(shape) && Math.min(...shape.slice(0, 2)) > 8;
  const axes = orderOf(overview, info) ?? range(isPhoto ? 2 : shape.length);
  return [axes.at(-2) ?? -1, axes.at(-1) ?? -1];
}

export interface Rings {
  rings: Ring[];
  /** Whether they hold further cells too. */
  isRough: boolean;
}

/** More would only blot a thumbnail out, so one ring goes round them all. */
const MOST_RINGS = 48;

export function ringsOf(lit: Lit | undefined, plane: Plane): Rings {
  const blocks = (lit?.blocks ?? []).map(
    (block) => plane.map((axis): Span[] => block[axis] ?? [[0, 1]]) as [Span[], Span[]],
  );
  if (
    blocks.reduce((sum, [rows, columns]) => sum + rows.length * columns.length, 0) <= MOST_RINGS
  ) {
    const rings = blocks.flatMap(([rows, columns]) =>
      rows.flatMap((down) => columns.map((across): Ring => [...down, ...across])),
    );
    return { rings, isRough: !!lit?.isWidened };
  }
  const extent = (side: 0 | 1): Span =>
    blocks
      .flatMap((block) => block[side])
      .reduce((all, own) => [Math.min(all[0], own[0]), Math.max(all[1], own[1])]);
  return { rings: [[...extent(0), ...extent(1)]], isRough: true };
}
