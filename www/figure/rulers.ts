// The indices beside a grid, and the caption over each of its blocks.

import { type SVGTemplateResult, nothing, svg } from "lit";
import { range } from "../scene/scene.js";
import { type Look, label } from "./figure.js";
import {
  type Grid,
  asDrawn,
  blocksOf,
  borderOf,
  captionOfBlock,
  columnRuler,
  labelsOf,
  margins,
  matrixOf,
} from "../layout/grid.js";
import { textWidth } from "../layout/text.js";

/** The positions to label: round indices, at least `room` pixels apart. */
function ticks(first: number, count: number, pitch: number, room: number): number[] {
  const round = range(9).flatMap((power) => [1, 2, 5].map((lead) => lead * 10 ** power));
  const every = round.find((step) => step * pitch >= room) ?? count;
  const start = Math.ceil(first / every) * every - first;
  return range(Math.max(0, Math.ceil((count - start) / every))).map((i) => start + i * every);
}

export function rulers(grid: Grid, look: Look): SVGTemplateResult {
  const { cellWidth, cellHeight, wrap } = grid;
  const [ranges, border] = [asDrawn(grid, grid.ranges), borderOf(grid)];
  const { rows, columns } = matrixOf(grid);
  const style = { size: 11 * look.textScale, fill: look.muted };
  const [begin, isVector] = [ranges.at(-1)?.[0] ?? 0, ranges.length === 1];
  // A wrapped vector is read like a table: the row's first index, plus the column.
  const firstColumn = isVector && rows > 1 ? 0 : begin;
  const firstRow = ranges.at(-2)?.[0] ?? 0;
  const widest = textWidth(`${firstColumn + columns}`, style.size);
  const staysInside = (i: number): boolean => (columns - i - 0.5) * cellWidth + 6 >= widest / 2;
  const { rows: rowWords, columns: columnWords } = labelsOf(grid);
  const { height, isTurned } = columnRuler(grid);
  const across = grid.bars
    ? []
    : columnWords
      ? ticks(firstColumn, columns, cellWidth, style.size)
      : ticks(firstColumn, ranges.length ? columns : 0, cellWidth, widest + 8).filter(staysInside);
  const down =
    grid.bars?.map((_, i) => i) ??
    (margins(grid).left > border.left ? ticks(firstRow, rows, cellHeight, style.size + 3) : []);
  const wordStyle = { size: 12 * look.textScale, fill: look.ink };
  const columnMark = (x: number, y: number, at: number): SVGTemplateResult => {
    // The columns of a wrapped vector stand for several positions each.
    const word = isVector && rows > 1 ? undefined : columnWords?.[at];
    return word !== undefined && isTurned
      ? svg`<g transform="translate(${x} ${y - 4}) rotate(-90)">${label(0, 0, word, wordStyle)}</g>`
      : label(x, y - 8 * look.textScale, word ?? `${at}`, {
          ...(word === undefined ? style : wordStyle),
          anchor: "middle",
        });
  };
  const rowMark = (x: number, y: number, at: number): SVGTemplateResult =>
    label(x - 5, y, rowWords?.[at] ?? `${at}`, {
      ...(rowWords ? wordStyle : style),
      anchor: "end",
    });
  const caption = (x: number, y: number, text: string): unknown =>
    text ? label(x, y, text, { ...style, fill: look.ink }) : nothing;
  return svg`<g aria-hidden="true">${blocksOf(grid).map(
    ({ x, y, outer }) => svg`
      ${caption(x, y - border.top - height - 6 * look.textScale, captionOfBlock(grid, outer))}
      ${across.map((i) => columnMark(x + (i + 0.5) * cellWidth, y - border.top, firstColumn + i))}
      ${down.map((i) => rowMark(x - border.left, y + (i + 0.5) * cellHeight, grid.bars?.[i] ?? (isVector ? begin + i * wrap : firstRow + i)))}`,
  )}</g>`;
}
