// A tensor cut into pieces that each fit on a sheet of paper, so that no page breaks through a grid.

import { sizeWithTitle, titleHeight } from "../layout/arrange.js";
import type { Picture } from "../layout/frame.js";
import { type Grid, type Span, blocksOf, extents, margins, rowsOf } from "../layout/grid.js";
import { type Colouring, offsetOf, range } from "../scene/scene.js";
import { type Figure, type Look, padded } from "./figure.js";
import type { Lights } from "./lights.js";
import { tensorFigure } from "./tensor.js";

export interface PaperSize {
  width: number;
  height: number;
}

const MARGIN = 4;

/** Runs of nearly equal length, of at most `most` each. */
function cut([begin, end]: Span, most: number): Span[] {
  const count = Math.ceil((end - begin) / Math.max(1, most));
  const edge = (part: number): number => begin + Math.ceil((part * (end - begin)) / count);
  return range(count).map((part) => [edge(part), edge(part + 1)]);
}

/** A grid for each matrix, or for each part of one that is too large. */
function grids(picture: Picture, sheet: PaperSize): Grid[] {
  const { grid } = picture;
  const { left, top } = margins({ ...grid, wrap: 1 });
  const columns = Math.floor((sheet.width - 2 * MARGIN - left) / grid.cellWidth);
  const rows = Math.floor(
    (sheet.height - 2 * MARGIN - top - titleHeight(picture)) / grid.cellHeight,
  );
  const [across, down] = grid.ranges.toReversed();
  if (!across || extents(grid).includes(0)) return [grid];
  const wrap = Math.min(columns, 10);
  if (!down) return cut(across, wrap * rows).map((span) => ({ ...grid, wrap, ranges: [span] }));
  return blocksOf(grid).flatMap(({ outer }) =>
    cut(down, rows).flatMap((rowSpan) =>
      cut(across, columns).map((columnSpan) => ({
        ...grid,
        ranges: [...outer.map((i): Span => [i, i + 1]), rowSpan, columnSpan],
      })),
    ),
  );
}

/** For a picture that holds every cell of its tensor. */
export function pieces(
  picture: Picture,
  sheet: PaperSize,
  colouring: Colouring,
  lights: Lights,
  look: Look,
): Figure[] {
  return grids(picture, sheet).map((grid) => {
    const offsets = rowsOf(grid, []).flatMap((row) =>
      row.map(({ index }) => offsetOf(index, picture.info.shape)),
    );
    const cells = picture.cells && offsets.flatMap((offset) => picture.cells?.[offset] ?? []);
    const piece = { ...picture, grid, cells, x: 0, y: titleHeight({ ...picture, grid }) };
    return padded(
      { ...sizeWithTitle(piece), body: tensorFigure(piece, colouring, lights, look) },
      MARGIN,
    );
  });
}
