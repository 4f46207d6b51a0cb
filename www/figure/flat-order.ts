// The path through a tensor's cells in row-major order, which a reshape leaves as it is.

import { type SVGTemplateResult, nothing, svg } from "lit";
import type { Look } from "./figure.js";
import type { Picture } from "../layout/frame.js";
import type { Box } from "../layout/grid.js";
import { LEGIBLE, rowsOf } from "../layout/grid.js";

const MAX_CELLS = 256;

export function flatOrderFigure(
  { grid, cells, x, y }: Picture,
  look: Look,
): SVGTemplateResult | typeof nothing {
  if (
    !cells?.length ||
    cells.length > MAX_CELLS ||
    Math.min(grid.cellWidth, grid.cellHeight) < LEGIBLE
  )
    return nothing;
  // It runs under the numbers, and not through them.
  const point = (box: Box | undefined, across: number): string =>
    box ? `${x + box.x + across * box.width} ${y + box.y + 0.86 * box.height}` : "";
  const rows = rowsOf(grid, cells).map((row) => [
    point(row[0]?.box, 0.2),
    point(row.at(-1)?.box, 0.8),
  ]);
  const along = rows.map(([start, end]) => `M${start}L${end}m-5 -3l5 3l-5 3`).join("");
  const back = rows
    .slice(1)
    .map(([start], i) => `M${rows[i]?.[1]}L${start}`)
    .join("");
  return svg`<g data-order fill="none" stroke-linecap="round" stroke-linejoin="round" pointer-events="none">
    <path d=${along} stroke=${look.paper} stroke-width="3.5" stroke-opacity="0.8" />
    <path d=${along} stroke=${look.ink} stroke-width="1.25" />
    <path d=${back} stroke=${look.ink} stroke-opacity="0.35" stroke-dasharray="1 4" /></g>`;
}
