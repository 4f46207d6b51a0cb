// One cell, its marks, and the ring that lights it. No mark depends on hue.

import { type SVGTemplateResult, nothing, svg } from "lit";
import { type Cell, type CellRef, type Mark, clamp, range } from "../scene/scene.js";
import { type Figure, type Look, label } from "./figure.js";
import { type Box, LEGIBLE } from "../layout/grid.js";
import type { Light } from "./lights.js";
import type { Paint } from "../layout/palette.js";

/** A short number still shows in a cell that is too small for most. */
const SMALLEST_TYPE = 8;

export const MARK_NAMES: Record<Mark, string> = {
  constant: "constant padding",
  dropped: "dropped",
  unread: "not read",
  outside: "out of range",
  repeat: "broadcast copy",
};

export const isHollow = (mark: unknown): boolean =>
  mark === "unread" || mark === "outside" || mark === "repeat";

/** `tag` is a small note in the corner, such as the cell's tile. */
export function face(
  box: Box,
  cell: Pick<Cell, "text" | "mark">,
  paint: Paint,
  look: Look,
  tag?: string,
): SVGTemplateResult {
  const { x, y, width, height } = box;
  const isFaint = isHollow(cell.mark);
  const ink = isFaint ? look.muted : paint.ink;
  const side = Math.min(width, height);
  const tagSize = Math.max(8, side * 0.24);
  const hasTag = tag !== undefined && side >= LEGIBLE;
  const under = hasTag ? { x, y: y + height * 0.24, width, height: height * 0.76 } : box;
  return svg`
    <rect x=${x + 0.75} y=${y + 0.75} width=${width - 1.5} height=${height - 1.5} rx=${Math.min(3, side / 10)}
      fill=${paint.fill} fill-opacity=${isFaint ? 0.14 : 1} stroke=${isFaint ? look.muted : look.line} stroke-width="0.75"
      stroke-dasharray=${isFaint ? "2 3" : nothing} />
    ${cell.mark === "constant" ? hatching(box, ink) : nothing}
    ${cell.mark === "dropped" ? svg`<path d="M${x + 3} ${y + height - 3}L${x + width - 3} ${y + 3}" stroke=${ink} stroke-opacity="0.55" stroke-width="1.5" />` : nothing}
    ${number(under, cell.text, ink, look)}
    ${hasTag ? label(x + 4, y + 2 + tagSize * 0.6, tag, { size: tagSize, fill: ink }) : nothing}`;
}

/** As large as it fits, with an exponent on a line of its own if need be, or else not at all. */
function number(
  { x, y, width, height }: Box,
  text: string,
  fill: string,
  { textScale }: Look,
): SVGTemplateResult[] {
  const side = Math.min(width, height);
  const sizeOf = (lines: string[]): number => {
    const widest = Math.max(
      1,
      ...lines.map((line) => line.length - (line.includes(".") ? 0.5 : 0)),
    );
    return Math.min(
      side * 0.47 * textScale,
      side * 0.22 + 9 * textScale ** 2,
      (width * 0.82) / (0.56 * widest),
      (height * 0.8) / lines.length,
    );
  };
  const lines = sizeOf([text]) < 10 ? text.split(/(?=e)/) : [text];
  const [size, isGlyph] = [sizeOf(lines), /∞|NaN/.test(text)];
  if (size < SMALLEST_TYPE && side < LEGIBLE && !isGlyph) return [];
  const style = { size, fill, anchor: "middle", bold: isGlyph } as const;
  return lines.map((line, i) =>
    label(x + width / 2, y + height / 2 + (i - (lines.length - 1) / 2) * size, line, style),
  );
}

function hatching({ x, y, width, height }: Box, ink: string): SVGTemplateResult {
  const strokes = range(7).map((i) => {
    const along = (i + 1) / 4;
    const [near, far] = [Math.max(0, along - 1), Math.min(1, along)];
    const point = (u: number, v: number): string =>
      `${x + 1 + u * (width - 2)} ${y + 1 + v * (height - 2)}`;
    return `M${point(near, far)}L${point(far, near)}`;
  });
  return svg`<path d=${strokes.join("")} stroke=${ink} stroke-opacity="0.25" />`;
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

interface Loose {
  size: number;
  paint: Paint;
  light: Light;
  /** The cell of the scene that pointing at this one selects. */
  target: CellRef | undefined;
  tag?: string;
}

/** A cell outside any grid, as a tile or a variable holds it. */
export function looseCell(
  cell: Pick<Cell, "text" | "mark">,
  { size, paint, light, target, tag }: Loose,
  look: Look,
): Figure {
  const box = { x: 0, y: 0, width: size, height: size };
  const body = svg`<g data-tensor=${target?.tensor ?? nothing} data-index=${target?.index.join() ?? nothing}>
    ${face(box, cell, paint, look, tag)}${ring({ x: 1, y: 1, width: size - 2, height: size - 2 }, light, look)}</g>`;
  return { width: size, height: size, body };
}
