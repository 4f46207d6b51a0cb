// What each cell of a tensor on the stage shows, and where.

import type { Picture } from "../layout/frame.js";
import { type Grid, blocksOf, matrixOf, rowsOf } from "../layout/grid.js";
import { type Palette, paletteFor } from "../layout/palette.js";
import { type Cell, type Colouring, range } from "../scene/scene.js";
import type { Face } from "./cell.js";

export interface GridFace extends Face {
  /** None for a ghost copy. */
  index?: number[];
  origin?: number;
}

export function facesOf(
  { info, grid, cells, isOfTiles }: Picture,
  colouring: Colouring,
): GridFace[] {
  if (!cells) return [];
  const palette = paletteFor(colouring, info.scale);
  const own = rowsOf(grid, cells)
    .flat()
    .map(({ item: { text, mark, paint, tile, origin }, index, box }): GridFace => {
      const tag = colouring === "tile" && !isOfTiles ? `${tile}` : undefined;
      return {
        text,
        mark,
        paint: palette(paint),
        tag,
        bar: grid.bars && paint,
        box,
        index,
        origin,
      };
    });
  return grid.stretch ? [...own, ...ghostsOf(grid, cells, palette)] : own;
}

/** The copies that broadcasting pretends to make, which are drawn faintly. */
function ghostsOf(grid: Grid, cells: Cell[], palette: Palette): GridFace[] {
  const { cellWidth: width, cellHeight: height, stretch } = grid;
  const { rows, columns } = matrixOf(grid);
  const places = range(stretch?.rows ?? 0)
    .flatMap((row) => range(stretch?.columns ?? 0).map((column) => [row, column] as const))
    .filter(([row, column]) => row >= rows || column >= columns);
  return blocksOf(grid).flatMap((block, i) =>
    places.map(([row, column]) => {
      const { text, paint } = cells[
        (i * rows + (row % rows)) * columns + (column % columns)
      ] as Cell;
      const box = { x: block.x + column * width, y: block.y + row * height, width, height };
      return { text, mark: "repeat", paint: palette(paint), box };
    }),
  );
}
