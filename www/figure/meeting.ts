// Where a product's row and column meet.

import { type SVGTemplateResult, nothing, svg } from "lit";
import type { Meeting } from "../layout/arrange.js";
import type { Picture } from "../layout/frame.js";
import { boxesOf, only } from "../layout/grid.js";
import { type Look, label } from "./figure.js";
import type { Lights } from "./lights.js";

/** Bands along the row and the column that meet at the selected cell, and a word in the corner. */
export function meetingFigure(
  { names, corner: [x, y] }: Meeting,
  words: string,
  pictures: Picture[],
  { cell }: Lights,
  look: Look,
): SVGTemplateResult {
  const [left, above, result] = names.map((name) =>
    pictures.find(({ info }) => info.name === name),
  );
  const [box] =
    result && cell?.tensor === result.info.name ? boxesOf(result.grid, only(cell.index)) : [];
  const bands =
    box && left && above && result
      ? svg`<path fill=${look.light} fill-opacity="0.4" d="M${left.x} ${result.y + box.y}H${result.x + box.x}v${box.height}H${left.x}z
          M${result.x + box.x} ${above.y}V${result.y + box.y}h${box.width}V${above.y}z" />`
      : nothing;
  return svg`${bands}${label(x, y, words, { size: 14 * look.textScale, fill: look.muted, anchor: "middle" })}`;
}
