// A probability as a bar, with its number after it.

import { NUMBER_SHARE } from "../layout/bars.js";
import { LAST_PAINT, PALETTES } from "../layout/palette.js";
import type { Box } from "../layout/grid.js";
import type { Look } from "./figure.js";
import type { Shape } from "./shapes.js";

const BAR = PALETTES.sequential(Math.round(0.7 * LAST_PAINT));

/** `paint` is how far along its scale the number lies, or else says that it is broken. */
export function barShapes(
  box: Box,
  paint: number,
  text: string,
  size: number,
  look: Look,
): Shape[] {
  const [isBroken, room] = [paint > LAST_PAINT, box.width * (1 - NUMBER_SHARE) - 4];
  const bar = (share: number, fill: string): Shape => ({
    kind: "box",
    box: { x: box.x + 3, y: box.y + 3, width: share * room, height: box.height - 6 },
    radius: 2,
    fill,
    opacity: 1,
    isDashed: false,
  });
  const style = { size, fill: look.ink, anchor: "end", bold: isBroken } as const;
  return [
    // The longest bar is the largest number, and not 1, so there is no track for it to fill.
    {
      kind: "lines",
      lines: [[box.x + 3, box.y, box.x + 3, box.y + box.height]],
      stroke: look.line,
      opacity: 1,
      width: 1,
    },
    isBroken ? bar(1, PALETTES.sequential(paint).fill) : bar(paint / LAST_PAINT, BAR.fill),
    { kind: "text", x: box.x + box.width - 4, y: box.y + box.height / 2, text, style },
  ];
}
