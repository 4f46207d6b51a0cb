// A tensor in small: one matrix of it, and the places where a trace lights it.

import { type Overview, type TensorInfo, type Trace, isPhotoShape, range } from "../scene/scene.js";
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

export const ringsOf = (blocks: Trace["lit"][number]["blocks"], [down, across]: Plane): Ring[] =>
  blocks.flatMap((block) =>
    (block[down] ?? [[0, 1]])
      .slice(0, THUMBNAIL_SIDE)
      .flatMap((rows) =>
        (block[across] ?? [[0, 1]])
          .slice(0, THUMBNAIL_SIDE)
          .map((columns) => [...rows, ...columns] as Ring),
      ),
  );
