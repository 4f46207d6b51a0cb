// The words over a tensor. A long title takes two lines, so that its end is never cut.

import type { TensorInfo } from "../scene/scene.js";
import { textWidth } from "./text.js";

/** Of one line. */
export const TITLE_HEIGHT = 22;
export const SMALL_LINE = 14;
export const SMALL_TYPE = 12;
/** In letters. A longer title is set smaller, and may stand on a line of its own. */
const SHORT_TITLE = 12;
const LONGEST_PLACE = 44;

export interface Heading {
  /** The start of its path, or its module, on a line above. */
  place: string;
  size: number;
  /** Whether the subtitle stands under the title, and not beside it. */
  isBroken: boolean;
  width: number;
  height: number;
}

/** `room` is the width of its cells. With `hasNamesake`, its module tells it from another on the stage. */
export function headingOf(
  { title, brief, within }: TensorInfo,
  subtitle: string,
  { room, hasNamesake = false }: { room: number; hasNamesake?: boolean },
): Heading {
  const whole = title !== brief ? `${within}.` : hasNamesake && within ? `in ${within}` : "";
  const place = whole.length > LONGEST_PLACE ? `…${whole.slice(1 - LONGEST_PLACE)}` : whole;
  const isLong = brief.length > SHORT_TITLE;
  const size = isLong ? 15 : 17;
  const [main, rest] = [textWidth(brief, size), textWidth(` ${subtitle}`, SMALL_TYPE) + 4];
  const above = textWidth(place, SMALL_TYPE);
  const isBroken = (isLong || !!place) && main + rest > Math.max(room, above);
  return {
    place,
    size,
    isBroken,
    width: Math.max(above, isBroken ? Math.max(main + 4, rest) : main + rest),
    height: TITLE_HEIGHT + SMALL_LINE * (Number(!!place) + Number(isBroken)),
  };
}
