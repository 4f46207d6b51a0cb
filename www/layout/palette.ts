// What Rust's paint numbers look like.

import { lab, rgb } from "d3-color";
import {
  interpolateBlues,
  interpolateRdBu,
  interpolateViridis,
  interpolatePRGn,
  schemeTableau10,
} from "d3-scale-chromatic";
import { type Colouring, type Scale, range } from "../scene/scene.js";

/** These match `explain/scale.rs`. */
export const LAST_PAINT = 252;
export const MASKED_PAINT = 253;
const BLANK_PAINT = 254;
export const BROKEN_PAINT = 255;

/** The paper shows through a masked cell, in either theme. */
export const MASKED_OPACITY = 0.13;

export interface Paint {
  fill: string;
  /** Black or white, whichever reads better on the fill. */
  ink: string;
  /** Whether it needs a border to stand out from white. */
  isPale: boolean;
  isMasked: boolean;
}

export type Palette = (paint: number) => Paint;

function palette(colour: (paint: number) => string): Palette {
  const special: Record<number, string> = {
    [MASKED_PAINT]: "#8a94a3",
    [BLANK_PAINT]: "#e4e6ea",
    [BROKEN_PAINT]: "#e0009d",
  };
  const paints = range(256).map((paint) => {
    const fill = rgb(special[paint] ?? colour(paint)).formatHex();
    return {
      fill,
      ink: lab(fill).l > 50 ? "#000000" : "#ffffff",
      isPale: lab(fill).l > 88,
      isMasked: paint === MASKED_PAINT,
    };
  });
  return (paint) => paints[paint] as Paint;
}

/** The darkest ends are left out, since marks and rings must show on every fill. */
const ramp = (interpolate: (t: number) => string, from: number, to: number): Palette =>
  palette((paint) => interpolate(from + ((to - from) * paint) / LAST_PAINT));

function lighter(colour: string): string {
  const { l, a, b } = lab(colour);
  return lab(l + (100 - l) * 0.35, a * 0.75, b * 0.75).formatHex();
}

export const PALETTES = {
  diverging: ramp(interpolateRdBu, 0.08, 0.92),
  gradient: ramp(interpolatePRGn, 0.08, 0.92),
  sequential: ramp(interpolateBlues, 0.02, 0.9),
  origin: ramp(interpolateViridis, 0.12, 0.95),
  tile: palette((paint) => lighter(schemeTableau10[paint % schemeTableau10.length] ?? "")),
  bytes: ramp(interpolateBlues, 0.25, 0.9),
};

export function paletteFor(colouring: Colouring, scale: Scale): Palette {
  if (colouring !== "value") return PALETTES[colouring];
  return PALETTES[scale.sequential ? "sequential" : scale.gradient ? "gradient" : "diverging"];
}

const packed = new Map<Palette, Uint8Array>();

/** The palette as Rust's rasteriser takes it. */
export function toRgba(colours: Palette): Uint8Array {
  const channels = (paint: number): number[] => {
    const { r, g, b } = rgb(colours(paint).fill);
    return [r, g, b, Math.round(255 * (paint === MASKED_PAINT ? MASKED_OPACITY : 1))];
  };
  const bytes = packed.get(colours) ?? Uint8Array.from(range(256).flatMap(channels));
  packed.set(colours, bytes);
  return bytes;
}
