// The copies that broadcasting pretends to make, drawn faintly beside the cells that exist.

import { type SVGTemplateResult, svg } from "lit";
import { type Cell, type TensorInfo, range, sizeOf } from "../scene/scene.js";
import { face } from "./cell.js";
import type { Look } from "./figure.js";
import { type Box, type Grid, blocksOf, matrixOf } from "./grid.js";
import type { Lineup } from "./lineup.js";
import type { Palette } from "./palette.js";

/** Past this many, ghosts would only take room from the cells. */
const MAX_GHOSTS = 400;

/** How far an operand's matrix is stretched to meet its step's result, if it is. */
export function stretchOf(
  { picture, members }: Lineup,
  { shape, subject }: TensorInfo,
): Grid["stretch"] {
  const result = members.at(-1)?.info.shape ?? [];
  const [columns = 1, rows = 1] = result.toReversed();
  const [own, whole] = [sizeOf(shape.slice(-2)), rows * columns];
  const isStretched = picture === "broadcast" && subject.role === "value" && own < whole;
  return isStretched && whole <= MAX_GHOSTS ? { rows, columns } : undefined;
}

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
