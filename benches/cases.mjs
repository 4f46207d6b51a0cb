// The six cases, at their three sizes.

/** @typedef {[planes: number, rows: number, columns: number]} Size */
/** @typedef {import("../package/index.js").Step} Step */
/** @typedef {{ dtype: "float32" | "int32", shape: number[], step: Step }} Case */
/** @typedef {keyof ReturnType<typeof casesAt>} Name */

export const [BORDER, DEPTH, RATIO] = [2, 256, 0.5];

/** @type {Record<"small" | "base" | "large", Size>} */
export const SIZES = { small: [1, 16, 16], base: [16, 256, 256], large: [160, 256, 256] };

/** @type {[number, number][]} */
export const PADS = [
  [0, 0],
  [BORDER, BORDER],
  [BORDER, BORDER],
];

/** @param {readonly number[]} shape */
export const cellsIn = (shape) => shape.reduce((cells, len) => cells * len, 1);

/** @param {Size} size */
export function casesAt(size) {
  /** @param {Step} step @returns {Case} */
  const onFloats = (step) => ({ dtype: "float32", shape: size, step });
  /** @type {Case} */
  const oneHot = {
    dtype: "int32",
    shape: [cellsIn(size) / DEPTH],
    step: { op: "one_hot", depth: DEPTH },
  };
  return {
    pad: onFloats({ op: "pad", pads: PADS }),
    reflect: onFloats({ op: "pad", pads: PADS, mode: "reflect" }),
    subsample: onFloats({ op: "subsample", strides: [1, 2, 2] }),
    "one-hot": oneHot,
    dropout: onFloats({ op: "dropout", ratio: RATIO, seed: 1 }),
    softmax: onFloats({ op: "softmax" }),
  };
}
