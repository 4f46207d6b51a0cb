// A few cells of one framework's result, with those that differ marked.

import { nothing, svg } from "lit";
import { type Comparison, type Elsewhere, type Excerpt, clamp } from "../scene/scene.js";
import { facesFigure, sideForLoose } from "./cell.js";
import { type Figure, type Look, flow, padded, paragraphs, stack } from "./figure.js";
import { type Box, type Grid, margins, matrixOf, measure } from "../layout/grid.js";
import { paletteFor } from "../layout/palette.js";
import { rulers } from "./rulers.js";
import { rowsOf } from "../layout/grid.js";

export function excerptFigure(excerpt: Excerpt, width: number, look: Look): Figure {
  const { ranges, cells, differs, scale } = excerpt;
  if (cells.length === 0)
    return paragraphs(["no cells"], width, { size: 12 * look.textScale, fill: look.muted });
  const unsized = {
    ranges,
    sliders: 0,
    cellWidth: 0,
    cellHeight: 0,
    wrap: 10,
    stacked: true,
    textScale: look.textScale,
  };
  const size = clamp(
    (width - margins(unsized).left - 4) / matrixOf(unsized).columns,
    Math.max(18, sideForLoose(cells, look)),
    38 * look.textScale,
  );
  const grid: Grid = { ...unsized, cellWidth: size, cellHeight: size };
  const [palette, slots] = [paletteFor("value", scale), rowsOf(grid, cells).flat()];
  const body = svg`${rulers(grid, look)}
    ${facesFigure(
      slots.map(({ item, box }) => ({ ...item, box, paint: palette(item.paint) })),
      look,
    )}
    ${slots.map(({ box }, i) => (differs[i] ? flag(box, look) : nothing))}`;
  return padded({ ...measure(grid), body }, 2);
}

/** A frame and a folded corner, so that it does not rest on hue. */
function flag({ x, y, width, height }: Box, look: Look): Figure["body"] {
  const fold = width * 0.3;
  return svg`<g data-differs stroke=${look.wrong}>
    <rect x=${x + 1.5} y=${y + 1.5} width=${width - 3} height=${height - 3} rx="2" fill="none" stroke-width="2.5" />
    <path d="M${x + width - 2 - fold} ${y + 2}h${fold}v${fold}z" fill=${look.wrong} /></g>`;
}

export const spoken = ({ cells, differs }: Excerpt): string =>
  cells.map(({ exact }, i) => `${exact}${differs[i] ? " (differs)" : ""}`).join(", ") || "no cells";

export function comparisonFigure(comparison: Comparison, width: number, look: Look): Figure {
  const { why, groups, refusals, elsewhere, usual } = comparison;
  const text = (lines: string[], bold = false): Figure =>
    paragraphs(lines, width, { size: 12 * look.textScale, fill: look.ink, bold });
  const results = groups.map(({ members, excerpt }) =>
    stack(
      [
        text([members.map(({ name }) => name).join(", ")], true),
        ...(excerpt ? [excerptFigure(excerpt, width, look)] : []),
      ],
      2,
    ),
  );
  const refused = text(refusals.map(({ name, refusal }) => `${name}: ${refusal}.`));
  const table = ({ title, readings }: Elsewhere): Figure =>
    stack(
      [
        text([title], true),
        ...readings.map(({ name, meaning, outcome }) => text([`${name}: ${meaning} → ${outcome}`])),
      ],
      4,
    );
  const tables = [usual, elsewhere].flatMap((one) => (one ? [table(one)] : []));
  return stack([text([why]), flow(results, width, [12, 8]), refused, ...tables], 8);
}
