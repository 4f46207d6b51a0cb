// What the makers of random scenes share.

import { randomInt, randomLcg } from "d3-random";

/** @typedef {import("../package/index.js").DType} DType */

/** @type {DType[]} */
export const FLOATS = ["float32", "float32", "float32", "float16", "bfloat16", "float64"];
/** @type {DType[]} */
export const OTHERS = [
  "bool",
  "int8",
  "int16",
  "int32",
  "int64",
  "uint8",
  "uint16",
  "uint32",
  "uint64",
];

/** @template T @param {number} length @param {(i: number) => T} make */
export const list = (length, make) => Array.from({ length }, (_, i) => make(i));

/** @param {number[]} shape */
export const sizeOf = (shape) => shape.reduce((size, len) => size * len, 1);

/** @param {number} seed */
export function dice(seed) {
  const unit = randomLcg(seed);
  /** Both ends are included. @param {number} least @param {number} most */
  const between = (least, most) => randomInt.source(unit)(least, most + 1)();
  /** @template T @param {readonly T[]} items */
  const pick = (items) => /** @type {T} */ (items[between(0, items.length - 1)]);
  /** @param {number} share */
  const chance = (share) => unit() < share;
  /** @param {number} rank */
  const someAxes = (rank) =>
    list(rank, (i) => (chance(0.2) ? i - rank : i)).filter(() => chance(0.7));
  /** @param {number} rank */
  const anyAxis = (rank) =>
    chance(0.04) ? rank + 1 : between(-Math.max(rank, 1), Math.max(rank, 1) - 1);
  return { between, pick, chance, someAxes, anyAxis };
}
