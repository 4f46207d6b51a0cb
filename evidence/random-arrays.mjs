// Seeded random scenes of the array operators. Most shapes fit, and most types are alike.

import { FLOATS, OTHERS, dice, list, sizeOf } from "./dice.mjs";

/** @typedef {import("./tilescope.mjs").Scene} Scene */
/** @typedef {import("./tilescope.mjs").Step} Step */
/** @typedef {import("./tilescope.mjs").Tensor} Tensor */
/** @typedef {import("../package/index.js").DType} DType */
/** An operand is a tensor or a number. @typedef {[options: object, ...operands: (Tensor | number | string)[]]} Call */

const BINARY = [
  "add",
  "sub",
  "mul",
  "div",
  "pow",
  "maximum",
  "minimum",
  "less",
  "greater",
  "equal",
];
const UNARY = ["relu", "sigmoid", "tanh", "erf", "exp", "log", "sqrt"];
const EQUATIONS = [
  "ii",
  "ii->i",
  "ij->j",
  "ji",
  "i,i",
  "i,j",
  "ij,jk",
  "ij,kj->ik",
  "ij,ij->i",
  "bij,bjk->bik",
  "...i,...i->...",
  "i,ij,j",
  "ij,jk->kk",
];

/** @param {number} seed @param {number} count @returns {Scene[]} */
export function randomArrayScenes(seed, count) {
  const { between, pick, chance, someAxes, anyAxis } = dice(seed);
  const anyType = () => pick(chance(0.7) ? FLOATS : OTHERS.concat("int32", "int64"));
  const anyShape = () =>
    list(pick([0, 1, 1, 2, 2, 2, 3]), () => (chance(0.02) ? 0 : between(1, 3)));
  /** @param {DType} dtype */
  const like = (dtype) => (chance(0.75) ? dtype : anyType());
  /** @param {number} len */
  const nearly = (len) => (chance(0.04) ? len + 1 : len);
  /** @param {number[]} shape */
  const stretchable = (shape) =>
    shape
      .slice(chance(0.6) ? 0 : between(0, shape.length))
      .map((len) => (chance(0.25) ? 1 : nearly(len)));

  /** Values are few, so that ties and zeros are common. @param {DType} dtype */
  function cell(dtype) {
    if (dtype === "bool") return chance(0.5);
    if (!FLOATS.includes(dtype)) return between(dtype.startsWith("u") ? 0 : -3, 5);
    return chance(0.02) ? pick(["inf", "-inf", "nan"]) : between(-4, 6) / 2;
  }
  /** @param {DType} dtype @param {number[]} shape @param {(dtype: DType) => number | string | boolean} fill */
  const tensor = (dtype, shape, fill = cell) => ({
    dtype,
    shape,
    data: list(sizeOf(shape), () => fill(dtype)),
  });
  /** @param {Tensor} x */
  const partner = ({ dtype, shape }) =>
    chance(0.25) ? pick([0, 2, -1, 0.5, 3]) : tensor(like(dtype), stretchable(shape));

  /** @param {Tensor} x @returns {Call} */
  const reduction = (x) => [
    { ...(chance(0.75) && { axes: someAxes(x.shape.length) }), keepDims: chance(0.4) },
    x,
  ];

  /** @type {Record<string, (x: Tensor) => Call>} */
  const CALLS = {
    ...Object.fromEntries(
      BINARY.map((op) => [
        op,
        (/** @type {Tensor} */ x) => (chance(0.8) ? [{}, x, partner(x)] : [{}, partner(x), x]),
      ]),
    ),
    ...Object.fromEntries(UNARY.map((op) => [op, (/** @type {Tensor} */ x) => [{}, x]])),
    gelu: (x) => [{ approximate: chance(0.5) }, x],
    where: (x) => [{}, tensor(like("bool"), stretchable(x.shape)), x, partner(x)],
    cast: (x) => [{ dtype: anyType() }, x],
    reshape: (x) => [
      { shape: pick([[-1], [1, -1], [-1, 2], [nearly(sizeOf(x.shape)), 1], x.shape.toReversed()]) },
      x,
    ],
    transpose(x) {
      const axes = x.shape.map((_, axis) => (axis + 1) % x.shape.length);
      return [
        chance(0.3)
          ? {}
          : { axes: axes.map((axis) => (chance(0.1) ? axis - axes.length : nearly(axis))) },
        x,
      ];
    },
    broadcast: ({ dtype, shape }) => [{ shape }, tensor(dtype, stretchable(shape))],
    concat(x) {
      const axis = anyAxis(x.shape.length);
      const isJoined = (/** @type {number} */ i) => i === axis || i === axis + x.shape.length;
      const other = () =>
        tensor(
          like(x.dtype),
          x.shape.map((len, i) => (isJoined(i) ? between(1, 2) : nearly(len))),
        );
      return [{ axis }, x, ...list(between(0, 2), other)];
    },
    gather(x) {
      const axis = anyAxis(x.shape.length);
      const len = x.shape.at(axis) ?? 1;
      const index = () =>
        chance(0.05) ? pick([len, -len - 1]) : between(chance(0.3) ? -len : 0, len - 1);
      return [
        { axis },
        x,
        tensor(pick(["int64", "int64", "int32", "int8", "float32"]), anyShape().slice(0, 2), index),
      ];
    },
    sum: reduction,
    mean: reduction,
    max: reduction,
    matmul(x) {
      const inner = nearly(x.shape.at(-1) ?? 1);
      const shape = chance(0.2)
        ? [inner]
        : [...stretchable(x.shape.slice(0, -2)), inner, between(1, 3)];
      return [{}, x, tensor(like(x.dtype), shape)];
    },
    einsum({ dtype }) {
      const equation = pick(EQUATIONS);
      const sizes = new Map([..."ijkb."].map((letter) => [letter, between(1, 3)]));
      const terms = equation.replace(/->.*/, "").replaceAll("...", ".").split(",");
      return [
        { equation },
        ...terms.map((term) =>
          tensor(
            like(dtype),
            [...term].map((letter) => nearly(sizes.get(letter) ?? 1)),
          ),
        ),
      ];
    },
  };

  return list(count, () => {
    const op = pick([...Object.keys(CALLS), "matmul", "gather", "max"]);
    const [options, ...operands] = CALLS[op]?.(tensor(anyType(), anyShape())) ?? [{}];
    const [input, ...others] = operands.filter((operand) => typeof operand === "object");
    const tensors = Object.fromEntries(others.map((other, i) => ["wv"[i], other]));
    const names = ["x", ...Object.keys(tensors)];
    const inputs = operands.map((operand) =>
      typeof operand === "object" ? names.shift() : operand,
    );
    return /** @type {Scene} */ ({
      input,
      tensors,
      steps: [/** @type {Step} */ ({ op, inputs, ...options })],
      upstream: { kind: "count" },
    });
  });
}
