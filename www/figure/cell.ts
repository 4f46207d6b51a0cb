// One cell, its marks, and the ring that lights it. No mark depends on hue.

import { type SVGTemplateResult, nothing, svg } from "lit";
import { type Cell, type CellRef, type Mark, clamp, range } from "../scene/scene.js";
import { type Figure, type Look } from "./figure.js";
import { type Box, LEGIBLE } from "../layout/grid.js";
import { leastType, widthForLetters } from "../layout/text.js";
import { type Line, type Shape, asSvg } from "./shapes.js";
import type { Light } from "./lights.js";
import type { Paint } from "../layout/palette.js";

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
}

/** How the numbers of one grid are set. They share a size, which is the largest that all fit. */
export interface Lettering {
  /** Zero where the cells are too small for numbers. */
  size: number;
  /** Whether an exponent goes on a line of its own. */
  breaks: boolean;
}

const tagSize = (side: number, { textScale }: Look): number =>
  Math.max(9, leastType(textScale), side * 0.24);

/** What is left for the number under a tag, if there is room for one. */
function underTag({ box, tag }: Pick<Face, "box" | "tag">, look: Look): Box {
  const taken = tagSize(box.width, look) * 0.9;
  const hasTag =
    tag !== undefined && Math.min(box.width, box.height) >= Math.max(LEGIBLE, 2.4 * taken);
  return hasTag ? { ...box, y: box.y + taken, height: box.height - taken } : box;
}

const linesOf = (text: string, breaks: boolean): string[] =>
  breaks && text.includes("e") ? text.split(/(?=e)/) : [text];

export function letteringOf(faces: Pick<Face, "box" | "tag" | "text">[], look: Look): Lettering {
  const [first] = faces;
  if (!first) return { size: 0, breaks: false };
  const [{ width, height }, least] = [underTag(first, look), leastType(look.textScale)];
  const texts = [...new Set(faces.map(({ text }) => text))];
  const set = (breaks: boolean): Lettering => {
    let [widest, lines] = [1, 1];
    for (const cell of texts.map((text) => linesOf(text, breaks))) {
      lines = Math.max(lines, cell.length);
      for (const line of cell)
        widest = Math.max(widest, line.length - (line.includes(".") ? 0.5 : 0));
    }
    const usual = clamp(Math.min(width, height) * 0.44, least, 22 * look.textScale);
    return {
      size: Math.min(usual, (width * 0.86) / (0.56 * widest), (height * 0.84) / lines),
      breaks,
    };
  };
  const [whole, broken] = [set(false), set(true)];
  const best = whole.size >= Math.max(10, least) || whole.size >= broken.size ? whole : broken;
  const isReadable = best.size >= least || (look.textScale === 1 && first.box.width >= LEGIBLE);
  return isReadable ? best : { ...best, size: 0 };
}

export function shapesOf(cell: Face, { size, breaks }: Lettering, look: Look): Shape[] {
  const { box, text, mark, paint, tag = "" } = cell;
  const { x, y, width, height } = box;
  const [isFaint, side, under] = [isHollow(mark), Math.min(width, height), underTag(cell, look)];
  const ink = isFaint ? look.muted : paint.ink;
  const shapes: Shape[] = [
    {
      kind: "box",
      box: { x: x + 1, y: y + 1, width: width - 2, height: height - 2 },
      radius: side < ROUNDED ? 0 : 4,
      fill: paint.fill,
      opacity: isFaint ? 0.14 : 1,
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
  const isGlyph = /∞|NaN/.test(text);
  const style = {
    size: size || (isGlyph ? width / 2.2 : 0),
    fill: ink,
    anchor: "middle",
    bold: isGlyph,
  } as const;
  const lines = style.size > 0 && text ? linesOf(text, breaks) : [];
  for (const [i, line] of lines.entries()) {
    const middle = under.y + under.height / 2 + (i - (lines.length - 1) / 2) * style.size;
    shapes.push({ kind: "text", x: x + width / 2, y: middle, text: line, style });
  }
  if (under !== box) {
    const small = { size: tagSize(width, look), fill: ink };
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

/** The side that these cells need on a projector, where their type cannot shrink to fit. */
export function sideForLoose(cells: Pick<Loose, "text" | "tag">[], { textScale }: Look): number {
  const letters = Math.max(
    0,
    ...cells.map(({ text, tag = "" }) => Math.max(text.length, tag.length)),
  );
  const lines = cells.some(({ tag }) => tag !== undefined) ? 2.4 : 1.6;
  return textScale > 1
    ? Math.max(widthForLetters(letters, textScale), lines * leastType(textScale))
    : 0;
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
