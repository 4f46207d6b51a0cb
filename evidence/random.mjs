// Seeded random scenes of the first six operators. Every option is one that a call can hold, but many are out of range.

import { FLOATS, OTHERS, dice, list, sizeOf } from "./dice.mjs";

/** @typedef {import("./tilescope.mjs").Scene} Scene */
/** @typedef {import("./tilescope.mjs").Step} Step */
/** @typedef {import("../package/index.js").DType} DType */

const FAR = ["9223372036854775807", "-9223372036854775808", 2147483647, 100, -100];

/** @param {number} seed @param {number} count @returns {Scene[]} */
export function randomScenes(seed, count) {
  const { between, pick, chance, someAxes, anyAxis } = dice(seed);

  /** @type {Record<string, (shape: number[], dtype: DType) => Step>} */
  const STEPS = {
    pad(shape, dtype) {
      const [least, most] = [chance(0.3) ? -3 : 0, shape.length < 3 && chance(0.3) ? 7 : 2];
      const isPadded = (/** @type {number} */ axis) => axis >= shape.length - 2 || chance(0.25);
      return {
        op: "pad",
        pads: shape.map((_, axis) =>
          isPadded(axis) ? [between(least, most), between(least, most)] : [0, 0],
        ),
        mode: pick(["constant", "constant", "edge", "reflect", "reflect", "symmetric", "wrap"]),
        value: pick(FLOATS.includes(dtype) ? [0, 0, 0.1, -2, "-inf", "nan"] : [0, 1]),
        flips: chance(0.1) ? someAxes(shape.length) : [],
      };
    },
    slice(shape) {
      const axes = someAxes(shape.length);
      const bound = () => (chance(0.15) ? pick(FAR) : between(-6, 6));
      const steps = axes.map(() => (chance(0.02) ? 0 : pick([1, 1, 1, 2, 3, -1, -1, -2, 100])));
      const starts = steps.map((step) => (chance(0.5) ? bound() : step < 0 ? -1 : between(0, 1)));
      const ends = steps.map((step) => (chance(0.5) ? bound() : step < 0 ? -100 : 100));
      return { op: "slice", starts, ends, axes, steps };
    },
    subsample: (shape) => ({
      op: "subsample",
      strides: list(between(0, shape.length), () => between(1, 4)),
    }),
    one_hot(shape) {
      const dtype = pick(chance(0.6) ? FLOATS : OTHERS.concat("int64", "int64", "int32"));
      const values = FLOATS.includes(dtype)
        ? { off: pick([0.05, "-inf"]), on: 0.75 }
        : { off: 1, on: 0 };
      const axis = chance(0.5) ? -1 : anyAxis(shape.length + 1);
      return { op: "one_hot", depth: between(0, 7), axis, dtype, ...(chance(0.3) && values) };
    },
    dropout: (shape) => ({
      op: "dropout",
      ratio: pick([0, 0.1, 0.25, 0.5, 0.5, 0.9, 1, 1.5, -0.5]),
      seed: between(0, 999),
      training: chance(0.8),
      ...(chance(0.25) && { shape: shape.map((len) => (chance(0.5) ? 1 : len)) }),
    }),
    softmax: (shape) => ({ op: "softmax", axis: anyAxis(shape.length), stable: chance(0.9) }),
  };

  /** @param {string} op @param {DType} dtype */
  function cell(op, dtype) {
    if (dtype === "bool") return chance(0.5);
    const isFloat = FLOATS.includes(dtype);
    if (isFloat && chance(0.02)) return pick(["inf", "-inf", "nan"]);
    const least = dtype.startsWith("u") ? 0 : -9;
    if (op !== "one_hot") return isFloat ? between(-24, 24) / 4 : between(least, 9);
    return (chance(0.85) ? between(0, 2) : between(least, 9)) + (isFloat && chance(0.2) ? 0.5 : 0);
  }

  return list(count, () => {
    const op = pick([
      "pad",
      "pad",
      "pad",
      "slice",
      "slice",
      "subsample",
      "one_hot",
      "one_hot",
      "dropout",
      "softmax",
      "softmax",
    ]);
    const rank = pick([0, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5]);
    const shape = list(rank, () => (chance(0.03) ? 0 : between(1, rank > 2 ? 3 : 5)));
    const usual = op === "one_hot" ? pick(["int64", "int64", "int32"]) : pick(FLOATS);
    const isOdd = chance(op === "dropout" || op === "softmax" ? 0.05 : 0.3);
    const dtype = /** @type {DType} */ (isOdd ? pick([...OTHERS, "float32", "float16"]) : usual);
    const data = list(sizeOf(shape), () => cell(op, dtype));
    const ops =
      op !== "dropout" && op !== "one_hot" && chance(0.15)
        ? [op, pick(["slice", "subsample"])]
        : [op];
    return {
      input: { dtype, shape, data },
      steps: ops.map((name) => /** @type {Step} */ (STEPS[name]?.(shape, dtype))),
      upstream: { kind: "count" },
      opset: chance(0.6) ? 21 : between(7, 23),
    };
  });
}
