// Where a product's row and column meet.

import { type SVGTemplateResult, nothing, svg } from "lit";
import type { Meeting } from "../layout/arrange.js";
import type { Picture } from "../layout/frame.js";
import { boxesOf, measure, only } from "../layout/grid.js";
import { textWidth } from "../layout/text.js";
import { type Look, label } from "./figure.js";
import type { Lights } from "./lights.js";

/** Rails along the row and the column that meet at the selected cell, and a word in the corner. */
export function meetingFigure(
  { names, corner: [x, y], width }: Meeting,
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
  const rails =
    box && left && above && result
      ? svg`<path fill="none" stroke=${look.light} stroke-width="2" stroke-dasharray="5 3"
          d="M${left.x + measure(left.grid).width} ${result.y + box.y}H${result.x + box.x}m0 ${box.height}H${left.x + measure(left.grid).width}
          M${result.x + box.x} ${above.y + measure(above.grid).height}V${result.y + box.y}m${box.width} 0V${above.y + measure(above.grid).height}" />`
      : nothing;
  const style = { size: 14 * look.textScale, fill: look.muted, anchor: "middle" } as const;
  const fitting = [words, "row × column"].find(
    (text) => text !== result?.info.title && textWidth(text, style.size) <= width + 12,
  );
  return svg`${rails}${fitting ? label(x, y, fitting, style) : nothing}`;
}
