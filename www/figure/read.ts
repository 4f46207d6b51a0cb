// A dashed outline of all that the selection reads, where some of it is cut off and so is not lit.

import { type SVGTemplateResult, nothing, svg } from "lit";
import { type Grid, type Span, boxesOf } from "../layout/grid.js";
import type { Look } from "./figure.js";

export function readFigure(
  grid: Grid,
  blocks: Span[][][],
  look: Look,
): SVGTemplateResult | typeof nothing {
  const path = blocks
    .flatMap((block) => boxesOf(grid, block))
    .map(({ x, y, width, height }) => `M${x + 1} ${y + 1}h${width - 2}v${height - 2}h${2 - width}z`)
    .join("");
  if (!path) return nothing;
  const weight = 1.5 * Math.sqrt(look.textScale);
  return svg`<g data-read fill="none" stroke-linejoin="round" pointer-events="none">
    <path d=${path} stroke=${look.paper} stroke-width=${weight + 1} />
    <path d=${path} stroke=${look.ink} stroke-width=${weight} stroke-dasharray="${3 * weight} ${2 * weight}" /></g>`;
}
