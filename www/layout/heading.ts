// The words over a tensor. A long title takes two lines, so that its end is never cut.

import type { Placed } from "./arrange.js";
import { MAX_BARS, RANKED_BARS } from "./bars.js";
import { asDrawn, margins, measure } from "./grid.js";
import { elidedInside, grouped, textWidth } from "./text.js";

/** The height of one line of a title. */
export const TITLE_HEIGHT = 22;
export const SMALL_LINE = 14;
export const SMALL_TYPE = 12;
/** In letters. A longer title is set smaller, and may stand on a line of its own. */
const SHORT_TITLE = 12;
const LONGEST_PLACE = 44;
/** Where room is short a heading may still be this wide, however narrow its tensor is. */
const SHORT_WIDTHS = { brief: 170, bare: 96 };

export interface Heading {
  /** The start of its path, or its module, on a line above. */
  place: string;
  name: string;
  subtitle: string;
  size: number;
  /** Whether the subtitle stands under the title, and not beside it. */
  isBroken: boolean;
  width: number;
  height: number;
}

/** Such as `query ↓ key →`. */
function directionsOf({ grid }: Placed): string {
  const [last, before] = asDrawn(grid, grid.axes ?? [])
    .map(({ name, len }) => len > 1 && name)
    .toReversed();
  const [down, across] = grid.bars ? [last] : [before, last];
  return [down && `${down} ↓`, across && `${across} →`].filter(Boolean).join(" ");
}

/** A gradient has the shape of its value, so its heading can say what it is instead. */
function subtitleOf(placed: Placed): string {
  const [{ info, grid, brevity }, len = 0] = [placed, placed.info.shape.at(-1)];
  const part = grid.bars && len > MAX_BARS ? `top ${RANKED_BARS} of ${grouped(len)}` : "";
  if (brevity === "bare") return part;
  if (info.subject.role === "gradient") return brevity ? "" : "gradient";
  const caption = brevity ? info.caption.replace(` ${info.dtype}`, "") : info.caption;
  return [part || caption, directionsOf(placed)].filter(Boolean).join(", ");
}

/** At the normal size of text. With `hasNamesake`, a tensor's module tells it from another on the stage. */
export function headingOf(placed: Placed, width = measure(placed.grid).width): Heading {
  const { info, grid, brevity, hasNamesake } = placed;
  const [{ title, brief, within }, subtitle] = [info, subtitleOf(placed)];
  const room = (width - margins(grid).left) / grid.textScale;
  const lettersOf = (size: number): number =>
    brevity ? Math.max(room, SHORT_WIDTHS[brevity]) / textWidth(" ", size) : Infinity;
  const whole = title !== brief ? `${within}.` : hasNamesake && within ? `in ${within}` : "";
  const most = Math.floor(Math.min(LONGEST_PLACE, lettersOf(SMALL_TYPE)));
  const place = brevity === "bare" ? "" : whole.length > most ? `…${whole.slice(1 - most)}` : whole;
  const isLong = brief.length > SHORT_TITLE;
  const size = brevity ? 14 : isLong ? 15 : 17;
  const name = elidedInside(brief, lettersOf(size));
  const [main, rest] = [textWidth(name, size), textWidth(` ${subtitle}`, SMALL_TYPE) + 4];
  const above = textWidth(place, SMALL_TYPE);
  const isBroken =
    !!subtitle && (isLong || !!place || !!brevity) && main + rest > Math.max(room, above);
  return {
    place,
    name,
    subtitle,
    size,
    isBroken,
    width: Math.max(above, isBroken ? Math.max(main + 4, rest) : main + rest),
    height: TITLE_HEIGHT + SMALL_LINE * (Number(!!place) + Number(isBroken)),
  };
}
