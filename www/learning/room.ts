// Shares the panel's room between its pictures.

import type { Look } from "../figure/figure.js";
import { type LearningPictures, clamp } from "../scene/scene.js";
import { type Size, marginsOf, typeSize } from "./plot.js";
import { UNIT_GAP, unitSide } from "./units.js";

export const GAP = 10;
/** A scroll bar may come and take so much of the width. */
const SLACK = 12;
/** Limits on the side of a picture's box. The panel scrolls rather than make one smaller. */
const [LEAST_SIDE, MOST_SIDE] = [130, 620];
/** How much wider than tall a box may be, and how much of the height its units may take from it. */
const [WIDEST, UNITS_SHARE] = [1.5, 0.3];
/** A picture's share of the width beside the units, and of the height above the loss. */
const [SHARE_BESIDE, SHARE_ABOVE] = [0.62, 0.4];

export interface Shares {
  /** Whether the second picture, or the units, stand beside the first. */
  isAbreast: boolean;
  /** The width of a picture with its words. */
  across: number;
  fit: Size;
  landscape: Size;
  unitSide: number;
}

export function sharesOf({ fit, landscape }: LearningPictures, room: Size, look: Look): Shares {
  const [{ left, top, right, bottom }, line] = [marginsOf(look), 1.5 * typeSize(look)];
  const [layers, isPair, whole] = [fit?.layers ?? [], !!fit && !!landscape, room.width - SLACK];
  const isAbreast = (isPair || layers.length > 0) && whole > Math.max(440, 1.1 * room.height);
  const across = isAbreast ? (whole - GAP) * (isPair ? 0.5 : SHARE_BESIDE) : whole;
  const boxOf = (down: number, lines: number, widest: number): Size => {
    const width = Math.floor(across - left - right);
    const tall = clamp(down - top - bottom - lines * line, LEAST_SIDE, MOST_SIDE);
    const height = Math.floor(Math.min(tall, width));
    return { width: Math.min(width, Math.floor(widest * height)), height };
  };

  const titles = layers.length * (line + UNIT_GAP);
  const side = isAbreast
    ? unitSide(layers, whole - GAP - across, room.height - titles, look)
    : unitSide(layers, whole, UNITS_SHARE * room.height - titles, look);
  const rows = layers.map(({ units }) =>
    Math.ceil((units.length * (side + UNIT_GAP)) / (whole + UNIT_GAP)),
  );
  const under = isAbreast
    ? 0
    : titles + rows.reduce((sum, own) => sum + own * (side + UNIT_GAP), 0);
  const above = isPair && !isAbreast ? SHARE_ABOVE * room.height : 0;
  const fitLines = 1.3 + (fit ? fit.groups.length + fit.notes.length : 0);
  return {
    isAbreast,
    across,
    fit: boxOf(above || room.height - under, fitLines, above ? 2.5 : WIDEST),
    landscape: boxOf(room.height - above, 3.8, landscape?.axes.length === 2 ? 1 : WIDEST),
    unitSide: side,
  };
}
