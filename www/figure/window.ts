// A window where it stands: its frame, the gaps of a dilation, the kernel's weights on its taps,
// and what each channel adds.

import { type SVGTemplateResult, nothing, svg } from "lit";
import type { Picture } from "../layout/frame.js";
import { type Block, type Box, type Grid, asDrawn, blocksOf, matrixOf } from "../layout/grid.js";
import { typeSizeFor } from "../layout/lettering.js";
import { leastType, textWidth } from "../layout/text.js";
import { type Footprint, type Stop, offsetOf, range, sizeOf } from "../scene/scene.js";
import { type Look, label } from "./figure.js";

const boxAt = (
  { cellWidth, cellHeight }: Grid,
  block: Block,
  row: number,
  column: number,
): Box => ({
  x: block.x + column * cellWidth,
  y: block.y + row * cellHeight,
  width: cellWidth,
  height: cellHeight,
});

/** The cells around a tensor that its window may reach. No memory holds them. */
export function padsFigure(
  { grid, typeSize, isBlank }: Picture,
  look: Look,
): SVGTemplateResult | typeof nothing {
  const [{ border }, { rows, columns }] = [grid, matrixOf(grid)];
  if (!border) return nothing;
  const along = ([before, after]: [number, number], len: number): number[] =>
    range(before + len + after).map((i) => i - before);
  const places = along(border.rows, rows).flatMap((row) =>
    along(border.columns, columns)
      .filter((column) => row < 0 || row >= rows || column < 0 || column >= columns)
      .map((column) => [row, column] as const),
  );
  const size =
    typeSize ||
    (isBlank
      ? typeSizeFor(1, { width: grid.cellWidth, height: grid.cellHeight }, look.textScale)
      : 0);
  const pad = ({ x, y, width, height }: Box): SVGTemplateResult => svg`
    <rect x=${x + 1.5} y=${y + 1.5} width=${width - 3} height=${height - 3} rx="3" fill="none" stroke=${look.muted} stroke-width="0.75" stroke-dasharray="2 3" />
    ${border.text && size > 0 ? label(x + width / 2, y + height / 2, border.text, { size, fill: look.muted, anchor: "middle" }) : nothing}`;
  return svg`<g data-pads aria-hidden="true">${blocksOf(grid).flatMap((block) => places.map((place) => pad(boxAt(grid, block, ...place))))}</g>`;
}

export function windowFigure(
  stop: Stop | undefined,
  pictures: Picture[],
  look: Look,
): SVGTemplateResult | typeof nothing {
  const picture = pictures.find(({ info }) => info.name === stop?.tensor);
  if (!stop || !picture || picture.isBlank) return nothing;
  const { grid, x, y } = picture;
  const isWrapped = grid.ranges.length === 1 && matrixOf(grid).rows > 1;
  const frames = blocksOf(grid).flatMap((block) =>
    stop.footprints.map((footprint) => frame(footprint, grid, block, look)),
  );
  return isWrapped
    ? nothing
    : svg`<g transform="translate(${x} ${y})" pointer-events="none" aria-hidden="true">${frames}</g>`;
}

function frame(
  { taps: stored, weights, sum }: Footprint,
  grid: Grid,
  block: Block,
  look: Look,
): SVGTemplateResult | typeof nothing {
  const [taps, ranges] = [
    asDrawn(grid, stored.slice(0, grid.ranges.length)),
    asDrawn(grid, grid.ranges),
  ];
  const outer = block.outer.map((i, axis) => taps[axis]?.indexOf(i) ?? -1);
  const [columns = [], rows = [0]] = taps
    .map((along, axis) => along.map((tap) => tap - (ranges[axis]?.[0] ?? 0)))
    .toReversed();
  const [first, last] = [0, -1].map((end) =>
    boxAt(grid, block, rows.at(end) ?? 0, columns.at(end) ?? 0),
  ) as [Box, Box];
  const [right, bottom] = [last.x + last.width, last.y + last.height];
  const isInView =
    right > block.x &&
    first.x < block.x + block.width &&
    bottom > block.y &&
    first.y < block.y + block.height;
  if (outer.includes(-1) || (!isInView && !grid.border)) return nothing;

  const size = Math.max(leastType(look.textScale), 10, grid.cellWidth * 0.24);
  const counts = taps.map(({ length }) => length);
  // In a smaller cell, a weight would cover the number.
  const hasWeights = weights.length === sizeOf(counts) && grid.cellHeight >= 3.2 * size;
  const outlines: string[] = [];
  const tags = rows.flatMap((row, i) =>
    columns.map((column, j) => {
      const { x, y, width, height } = boxAt(grid, block, row, column);
      outlines.push(`M${x} ${y}h${width}v${height}h${-width}z`);
      const weight = weights[offsetOf([...outer, i, j].slice(-counts.length), counts)];
      return hasWeights ? tag(x + 1, y + size * 0.55, `×${weight}`, size, look) : nothing;
    }),
  );
  const whole = `M${first.x} ${first.y}H${right}V${bottom}H${first.x}z`;
  const isDilated =
    [rows, columns].some((along) => along.length > 2 || weights.length > 0) &&
    (right - first.x > (columns.length + 0.5) * first.width ||
      bottom - first.y > (rows.length + 0.5) * first.height);
  return svg`<g data-window>
    ${isDilated ? svg`<path d=${whole + outlines.join("")} fill=${look.paper} fill-opacity="0.72" fill-rule="evenodd" />` : nothing}
    <path d=${whole} fill="none" stroke=${look.paper} stroke-width="6" stroke-linejoin="round" />
    <path d=${whole} fill="none" stroke=${look.ink} stroke-width="3" stroke-linejoin="round" />
    ${tags}${sum && grid.cellHeight >= size ? tag(first.x, bottom + size * 0.3, `Σ ${sum}`, size * 1.15, look) : nothing}</g>`;
}

/** Light on dark, starting at `left`. */
function tag(
  left: number,
  middle: number,
  text: string,
  size: number,
  look: Look,
): SVGTemplateResult {
  const width = textWidth(text, size) + 4;
  return svg`<rect x=${left} y=${middle - size * 0.58} width=${width} height=${size * 1.16} rx="3" fill=${look.ink} />
    ${label(left + width / 2, middle, text, { size, fill: look.paper, anchor: "middle" })}`;
}
