// The settings of the Sizes panel.

import * as v from "valibot";
import type { CodeOptimizer, Placement, Regime } from "./scene.js";

const REGIME = {
  optimizer: v.optional(v.picklist(["sgd", "momentum", "adam"])),
  precision: v.optional(v.picklist(["own", "mixed"])),
  zero: v.optional(v.picklist([0, 1, 2, 3])),
};

/** It holds any text that was typed, which Rust judges. */
const speed = v.optional(v.union([v.number(), v.string()]));

export const SIZES = v.object({
  ...REGIME,
  /** One device's speeds, in GB/s and TFLOP/s. */
  bandwidth: speed,
  rate: speed,
  /** A strategy whose sizes stand beside the scene's own. */
  pinned: v.optional(
    v.object({
      ...REGIME,
      mesh: v.record(v.string(), v.number()),
      placement: v.optional(
        v.custom<Record<string, Placement>>((value) => value instanceof Object),
      ),
    }),
  ),
});

export type SizesSettings = v.InferOutput<typeof SIZES>;
export type RegimeSettings = Pick<SizesSettings, keyof typeof REGIME>;

/** Unless the settings choose an optimiser, it is the code's, or else Adam. */
export function regimeOf(
  { optimizer, precision, zero = 0 }: RegimeSettings,
  inCode: CodeOptimizer | undefined,
): Regime {
  const chosen =
    inCode && !optimizer ? { states: inCode.states } : { optimizer: optimizer ?? "adam" };
  return { ...chosen, isMixed: precision === "mixed", zero };
}
