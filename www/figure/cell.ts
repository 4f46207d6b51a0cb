// One cell, its marks, and the ring that lights it. No mark depends on hue.

import { type SVGTemplateResult, nothing, svg } from "lit";
import { type Cell, type CellRef, type Mark, clamp, range } from "../scene/scene.js";
import { type Figure, type Look } from "./figure.js";
import type { Box } from "../layout/grid.js";
import { emsOf, roomForTag, tagSize, typeSizeFor, widthForEms } from "../layout/lettering.js";
import { leastType } from "../layout/text.js";
import { barShapes } from "./bars.js";
import { type Line, type Shape, asSvg } from "./shapes.js";
import type { Light } from "./lights.js";
import { MASKED_OPACITY, type Paint } from "../layout/palette.js";

/** Smaller cells come in hundreds, and square corners are several times quicker to paint. */
const ROUNDED = 34;

export const MARK_NAMES: Record<Mark, string> = {
  constant: "constant padding",
  dropped: "dropped",
  unread: "not read",
  outside: "out of range",
  repeat: "broadcast copy",
};

export const isHollow = (mark: unknown): boolean =>
  mark === "unread" || mark === "outside" || mark === "repeat";

/** What a cell shows. `tag` is a small note in the corner, such as the cell's tile. */
export interface Face extends Pick<Cell, "text" | "mark"> {
  box: Box;
  paint: Paint;
  tag?: string;
  /** Where it is drawn as a bar, its paint's number. */
  bar?: number;
}

/** The size of the numbers in cells outside the stage, which is the largest that all fit. */
export function letteringOf(faces: Pick<Face, "box" | "tag" | "text">[], look: Look): number {
  const [first] = faces;
  const ems = emsOf(new Set(faces.map(({ text }) => text)));
  return first ? typeSizeFor(ems, first.box, look.textScale, first.tag !== undefined) : 0;
}

/** `size` is that of its number, or 0 for none. */
export function shapesOf(cell: Face, size: number, look: Look): Shape[] {
  const { box, text, mark, paint, tag, bar } = cell;
  if (bar !== undefined) return barShapes(box, bar, text, size, look);
  const { x, y, width, height } = box;
  const [isFaint, side] = [isHollow(mark), Math.min(width, height)];
  const taken = tag === undefined ? 0 : roomForTag(box, look.textScale);
  const ink = isFaint || paint.isMasked ? look.muted : paint.ink;
  const shapes: Shape[] = [
    {
      kind: "box",
      box: { x: x + 1, y: y + 1, width: width - 2, height: height - 2 },
      radius: side < ROUNDED ? 0 : 4,
      fill: paint.fill,
      opacity: paint.isMasked ? MASKED_OPACITY : isFaint ? 0.14 : 1,
      border: isFaint ? look.muted : paint.isPale ? look.line : undefined,
      isDashed: isFaint,
    },
  ];
  if (mark === "constant")
    shapes.push({ kind: "lines", lines: hatching(box), stroke: ink, opacity: 0.25, width: 1 });
  if (mark === "dropped") {
    const strike: Line = [x + 3, y + height - 3, x + width - 3, y + 3];
    shapes.push({ kind: "lines", lines: [strike], stroke: ink, opacity: 0.55, width: 1.5 });
  }
  // A broken cell is worth seeing even where there is no room for numbers.
  const isBroken = !paint.isMasked && /∞|NaN/.test(text);
  const style = {
    size: size || (isBroken ? side / 2.4 : 0),
    fill: ink,
    anchor: "middle",
    bold: isBroken,
  } as const;
  if (style.size > 0 && text)
    shapes.push({ kind: "text", x: x + width / 2, y: y + (height + taken) / 2, text, style });
  if (tag && taken > 0) {
    const small = { size: tagSize(width, look.textScale), fill: ink };
    shapes.push({ kind: "text", x: x + 4, y: y + 2 + small.size * 0.6, text: tag, style: small });
  }
  return shapes;
}

/** The cells of one grid. */
export function facesFigure(
  faces: Face[],
  look: Look,
  lettering = letteringOf(faces, look),
): SVGTemplateResult {
  return svg`${faces.flatMap((face) => shapesOf(face, lettering, look)).map(asSvg)}`;
}

function hatching({ x, y, width, height }: Box): Line[] {
  const across = (share: number): number => x + 1 + share * (width - 2);
  const down = (share: number): number => y + 1 + share * (height - 2);
  return range(7).map((i) => {
    const along = (i + 1) / 4;
    const near = Math.max(0, along - 1);
    const far = Math.min(1, along);
    return [across(near), down(far), across(far), down(near)];
  });
}

/** Two tones, so that it shows on any fill. A box too small to see is drawn larger. */
export function ring(box: Box, light: Light, look: Look): SVGTemplateResult | typeof nothing {
  if (!light) return nothing;
  const [width, height] = [Math.max(box.width - 2, 7), Math.max(box.height - 2, 7)];
  const [x, y] = [box.x + (box.width - width) / 2, box.y + (box.height - height) / 2];
  const weight = clamp(Math.min(width, height) / 13, 1.75, 3) * (light === "selected" ? 1.5 : 1);
  const outline = (stroke: string, strokeWidth: number): SVGTemplateResult =>
    svg`<rect x=${x} y=${y} width=${width} height=${height} rx="3" stroke=${stroke} stroke-width=${strokeWidth} />`;
  return svg`<g data-light=${light} fill="none" pointer-events="none">
    ${outline("#1b1f27", weight * (light === "selected" ? 1.75 : 1.4))}${outline(look.light, weight)}</g>`;
}

/** A cell outside any grid, as a tile or a variable holds it. */
export interface Loose extends Omit<Face, "box"> {
  light: Light;
  /** The cell of the scene that pointing at this one selects. */
  target: CellRef | undefined;
}

/** The side that these cells need, so that their type need not shrink to fit. */
export function sideForLoose(cells: Pick<Loose, "text" | "tag">[], { textScale }: Look): number {
  const ems = emsOf(cells.flatMap(({ text, tag = "" }) => [text, tag]));
  const lines = cells.some(({ tag }) => tag !== undefined) ? 2.4 : 1.6;
  return Math.max(widthForEms(ems, textScale), lines * leastType(textScale));
}

export function looseCells(cells: Loose[], side: number, look: Look): Figure[] {
  const box = { x: 0, y: 0, width: side, height: side };
  const faces = cells.map((cell) => ({ ...cell, box }));
  const lettering = letteringOf(faces, look);
  return faces.map((face) => {
    const { target, light } = face;
    const body = svg`<g data-tensor=${target?.tensor ?? nothing} data-index=${target?.index.join() ?? nothing}>
      ${facesFigure([face], look, lettering)}${ring({ x: 1, y: 1, width: side - 2, height: side - 2 }, light, look)}</g>`;
    return { width: side, height: side, body };
  });
}
