// Where some of what the selection reads is cut off: a dashed outline of it all, and a veil over that part.

import { type SVGTemplateResult, nothing, svg } from "lit";
import { type Box, type Grid, boxesOf } from "../layout/grid.js";
import { type Lit, clamp } from "../scene/scene.js";
import type { Look } from "./figure.js";

/** In pixels. In a smaller cell, a ring that was set in would run over the number. */
const SMALLEST_SET_IN = 44;

const pathOf = (boxes: Box[], inset = 0): string =>
  boxes
    .map(({ x, y, width, height }) => {
      const [across, down] = [width - 2 * inset, height - 2 * inset];
      return `M${x + inset} ${y + inset}h${across}v${down}h${-across}z`;
    })
    .join("");

function overlap(a: Box, b: Box): Box[] {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const width = Math.min(a.x + a.width, b.x + b.width) - x;
  const height = Math.min(a.y + a.height, b.y + b.height) - y;
  return width > 0 && height > 0 ? [{ x, y, width, height }] : [];
}

/** Rings stand clear of the outline and of a window's frame, or the gap between two would look like a third. */
export function setIn(boxes: Box[], { cellWidth, cellHeight }: Grid): Box[] {
  const inset = clamp((Math.min(cellWidth, cellHeight) - SMALLEST_SET_IN) / 4, 0, 5);
  return boxes.map(({ x, y, width, height }) => ({
    x: x + inset,
    y: y + inset,
    width: width - 2 * inset,
    height: height - 2 * inset,
  }));
}

export function readFigure(
  grid: Grid,
  lit: Lit | undefined,
  look: Look,
): SVGTemplateResult | typeof nothing {
  const read = lit?.read.flatMap((block) => boxesOf(grid, block)) ?? [];
  if (!lit || read.length === 0) return nothing;
  const reached = lit.blocks.flatMap((block) => boxesOf(grid, block));
  const holes = read.flatMap((box) => reached.flatMap((other) => overlap(box, other)));
  const [outline, weight] = [pathOf(read, 1), 1.5 * Math.sqrt(look.textScale)];
  return svg`<g data-read fill="none" stroke-linejoin="round" pointer-events="none">
    <path d=${pathOf([...read, ...holes])} fill=${look.paper} fill-opacity="0.4" fill-rule="evenodd" />
    <path d=${outline} stroke=${look.paper} stroke-width=${weight + 1} />
    <path d=${outline} stroke=${look.ink} stroke-width=${weight} stroke-dasharray="${3 * weight} ${2 * weight}" /></g>`;
}
