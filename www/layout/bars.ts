// Probabilities as bars, which run down the last axis. Of a long one, only the largest are drawn.

import { type TensorInfo, clamp, sizeOf } from "../scene/scene.js";
import type { Grid } from "./grid.js";
import type { Lineup } from "./lineup.js";

/** Up to this many cells all have a bar, in their own order. */
export const MAX_BARS = 12;
/** How many of the largest are drawn otherwise. */
export const RANKED_BARS = 10;

/** In a product they are a factor, whose rows must meet the other's columns. */
export const canBeBars = ({ picture }: Lineup, { scale, subject, shape }: TensorInfo): boolean =>
  scale.sequential &&
  subject.role === "value" &&
  picture === "plain" &&
  sizeOf(shape) > 0 &&
  (shape.at(-1) ?? 0) > 1;

/** The size of a bar's row, among cells of this size. */
export function barSize(size: number, textScale: number): Pick<Grid, "cellWidth" | "cellHeight"> {
  return {
    cellWidth: clamp(4.5 * size, 130 * textScale, 240 * textScale),
    cellHeight: Math.round(clamp(0.7 * size, 20 * textScale, 34 * textScale)),
  };
}

/** The part of a row that its number takes. */
export const NUMBER_SHARE = 0.28;
