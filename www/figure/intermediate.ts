// The tensor that one step of a lowering leaves.

import { svg } from "lit";
import { type Colouring, type Intermediate, range } from "../scene/scene.js";
import { looseCells, sideForLoose } from "./cell.js";
import { type Figure, type Look, moved, padded, paragraphs, stack } from "./figure.js";
import { LEGIBLE } from "../layout/grid.js";
import { type Grid, measure } from "../layout/grid.js";
import { scaleRamp } from "./legend.js";
import type { Lights } from "./lights.js";
import { paletteFor } from "../layout/palette.js";
import { rulers } from "./rulers.js";
import { rowsOf } from "../layout/grid.js";

interface Room {
  width: number;
  height: number;
  cellSize?: number;
}

export function intermediateFigure(
  shown: Intermediate,
  colouring: Colouring,
  lights: Lights,
  room: Room,
  look: Look,
): Figure {
  const { cells, shape, scale } = shown;
  const note = (text: string): Figure =>
    paragraphs([text], room.width - 4, { size: 12 * look.textScale, fill: look.muted });
  if (!cells?.length) return note(`${shown.caption}: ${shown.summary}`);

  const gridOf = (size: number): Grid => ({
    ranges: shape.map((len) => [0, len]),
    sliders: 0,
    cellWidth: size,
    cellHeight: size,
    wrap: 8,
    stacked: true,
    textScale: look.textScale,
  });
  const fits = (grid: Grid): boolean =>
    measure(grid).width <= room.width - 4 && measure(grid).height <= room.height;
  const palette = paletteFor(colouring === "tile" ? "tile" : "value", scale);
  const loose = cells.map(({ cell, anchors, worker }) => ({
    ...cell,
    paint: palette(cell.paint),
    light: lights.on(anchors, cell.tile),
    target: anchors[0],
    tag: worker === undefined ? `${cell.tile}` : `${cell.tile}·w${worker}`,
  }));
  const least = Math.max(LEGIBLE, sideForLoose(loose, look));
  const grid = room.cellSize
    ? gridOf(room.cellSize)
    : (range(21)
        .map((more) => gridOf(least + more))
        .findLast(fits) ?? gridOf(least));
  const drawn = rowsOf(grid, looseCells(loose, grid.cellWidth, look))
    .flat()
    .map(({ item, box }) => moved(box.x, box.y, item.body));
  const corner = cells[0]?.worker === undefined ? "tile" : "tile and worker";
  const figure = { ...measure(grid), body: svg`${rulers(grid, look)}${drawn}` };
  const key = colouring === "tile" ? [] : [scaleRamp("value", scale, look)];
  return padded(
    stack([figure, note(`${shown.caption}, with the ${corner} in each corner`), ...key], 3),
    2,
  );
}
