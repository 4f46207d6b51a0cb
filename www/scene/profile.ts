// A network's sizes along its depth, small enough to be pinned in a view.

import * as v from "valibot";

/** What each row of the Depth panel is. */
export const GRAINS = ["layers", "steps", "weights"] as const;
export type Grain = (typeof GRAINS)[number];

export const MOST_ROWS = 512;

const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const share = v.pipe(
  v.strictTuple([count, count]),
  v.check(([part, whole]) => part <= whole && whole > 0),
);

const SPREAD = v.object({
  /** The root mean square of the finite cells. Absent if there is none. */
  size: v.optional(v.pipe(v.number(), v.finite(), v.minValue(0))),
  /** The worst that any cell is. */
  holds: v.optional(v.picklist(["nan", "inf", "-inf"])),
  /** The first half octave of the magnitudes, and then a digit in base 36 for the height of each. */
  histogram: v.optional(
    v.strictTuple([
      v.pipe(v.number(), v.integer()),
      v.pipe(v.string(), v.regex(/^[\da-z]{1,4200}$/)),
    ]),
  ),
});

const ROW = v.object({
  name: v.string(),
  values: SPREAD,
  gradient: v.optional(SPREAD),
  idle: v.optional(
    v.object({ kind: v.picklist(["dead", "saturated"]), cells: share, units: share }),
  ),
});

export const PROFILE = v.object({
  title: v.string(),
  grain: v.picklist(GRAINS),
  rows: v.pipe(v.array(ROW), v.minLength(1), v.maxLength(MOST_ROWS)),
  /** Only one row in `stride` is kept. */
  stride: v.optional(v.pipe(count, v.minValue(1))),
  /** The rows from and before which the layers are of one kind. */
  alike: v.optional(v.strictTuple([count, count])),
});

export type Spread = v.InferOutput<typeof SPREAD>;
export type ProfileRow = v.InferOutput<typeof ROW>;
export type Profile = v.InferOutput<typeof PROFILE>;
