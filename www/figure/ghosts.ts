// The copies that broadcasting pretends to make, drawn faintly beside the cells that exist.

import { type SVGTemplateResult, svg } from "lit";
import { type Cell, range } from "../scene/scene.js";
import { face } from "./cell.js";
import type { Look } from "./figure.js";
import { type Box, type Grid, blocksOf, matrixOf } from "../layout/grid.js";
import type { Palette } from "../layout/palette.js";

export function ghostsFigure(
  grid: Grid,
  cells: Cell[],
  palette: Palette,
  look: Look,
): SVGTemplateResult {
  const { cellWidth: width, cellHeight: height, stretch } = grid;
  const { rows, columns } = matrixOf(grid);
  const places = range(stretch?.rows ?? 0)
    .flatMap((row) => range(stretch?.columns ?? 0).map((column) => [row, column] as const))
    .filter(([row, column]) => row >= rows || column >= columns);
  const ghosts = blocksOf(grid).flatMap((block, i) =>
    places.map(([row, column]) => {
      const { text, paint } = cells[
        (i * rows + (row % rows)) * columns + (column % columns)
      ] as Cell;
      const box: Box = { x: block.x + column * width, y: block.y + row * height, width, height };
      return face(box, { text, mark: "repeat" }, palette(paint), look);
    }),
  );
  return svg`<g aria-hidden="true" data-ghosts>${ghosts}</g>`;
}
