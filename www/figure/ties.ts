// A dot on each cell that the selected one's arithmetic names, and a line to it. In a sum of
// products, only the largest terms have lines.

import { type SVGTemplateResult, nothing, svg } from "lit";
import type { Point } from "../layout/boxes.js";
import type { Picture } from "../layout/frame.js";
import { type Box, boxesOf, only } from "../layout/grid.js";
import { cellName } from "../layout/text.js";
import { type CellRef, clamp, same } from "../scene/scene.js";
import type { Look } from "./figure.js";
import type { Lights } from "./lights.js";

const MAX_LINED_TERMS = 3;
/** In pixels. On smaller cells the dots would run together. */
const LEAST_DOTTED = 7;

function boxOf({ tensor, index }: CellRef, pictures: Picture[]): Box | undefined {
  const picture = pictures.find(({ info }) => info.name === tensor);
  const [box] = picture
    ? boxesOf(picture.grid, only(index.slice(0, picture.info.shape.length)))
    : [];
  return picture && box && { ...box, x: picture.x + box.x, y: picture.y + box.y };
}

/** The corner of a cell that faces another, so that a line from there leaves its number clear. */
function cornerOf({ x, y, width, height }: Box, other: Box): Point {
  const inset = Math.min(width, height, 6) / 2;
  return [
    other.x >= x ? x + width - inset : x + inset,
    other.y > y + height / 2 ? y + height - inset : y + inset,
  ];
}

function arc([x1, y1]: Point, [x2, y2]: Point): string {
  const bow = clamp(Math.hypot(x2 - x1, y2 - y1) / 7, 6, 40);
  const [across, up] = Math.abs(x2 - x1) < Math.abs(y2 - y1) ? [bow, 0] : [0, bow];
  return `M${x1} ${y1}Q${(x1 + x2) / 2 + across} ${(y1 + y2) / 2 - up} ${x2} ${y2}`;
}

/** Without `hasLines` there are only the dots, for a picture that shows the way by itself. */
export function tiesFigure(
  pictures: Picture[],
  { cell, trace }: Lights,
  hasLines: boolean,
  look: Look,
): SVGTemplateResult | typeof nothing {
  const start = cell && boxOf(cell, pictures);
  if (!start) return nothing;
  const weight = Math.sqrt(look.textScale);
  const largest = trace?.termsBySize.slice(0, MAX_LINED_TERMS) ?? [];
  const ties = (trace?.terms[0] ?? []).flatMap(({ cell: named, tie }) => {
    const box = named && !same(named, cell) && boxOf(named, pictures);
    if (!named || !box) return [];
    const hasLine = hasLines && (largest.length === 0 || largest.includes(tie));
    if (!hasLine && Math.max(box.width, box.height) < LEAST_DOTTED) return [];
    // Dots alone all take the same corner, so that those of neighbours stay apart.
    const end = cornerOf(box, hasLine ? start : { ...box, y: box.y + box.height });
    const [colour, path] = [
      look.ties[tie % look.ties.length],
      hasLine ? arc(cornerOf(start, box), end) : "",
    ];
    return svg`<g data-tie=${cellName(named.tensor, named.index)}>
      <path d=${path} stroke=${colour} stroke-width=${1.6 * weight} stroke-opacity="0.85" />
      <circle cx=${end[0]} cy=${end[1]} r=${Math.min(4.5 * weight, Math.max(3, box.height / 7))} fill=${colour} stroke=${look.paper} stroke-width="1.5" /></g>`;
  });
  return svg`<g fill="none" stroke-linecap="round" pointer-events="none" aria-hidden="true">${ties}</g>`;
}
