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
const RARER_UNARY =
  `sin cos neg abs sign floor ceil round trunc reciprocal rsqrt log1p expm1 log2 log10 tan
  asin acos atan sinh cosh asinh acosh atanh softplus silu is_nan`.split(/\s+/);
const RARER_BINARY =
  `atan2 logaddexp floor_div mod fmod trunc_div less_equal greater_equal not_equal`.split(" ");
const OF_BITS = ["and", "or", "xor", "shift_left", "shift_right"];
/** Each rarer operator gets one scene for this many of the common ones. */
const RARITY = 40;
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

/** @param {string[]} ops @param {(x: Tensor) => Call} call */
const each = (ops, call) => Object.fromEntries(ops.map((op) => [op, call]));

/** `count` scenes of the common operators, and then some of each rarer one.
 * @param {number} seed @param {number} count @returns {Scene[]} */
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

  /** @param {Tensor} x @returns {Call} */
  const binary = (x) => (chance(0.8) ? [{}, x, partner(x)] : [{}, partner(x), x]);
  /** Mostly not floats. @param {Tensor} x */
  const ofBits = (x) => (chance(0.1) ? x : tensor(pick(OTHERS.concat("bool", "int32")), x.shape));
  /** Mostly with this many axes or more. @param {Tensor} x @param {number} rank */
  const ofRank = (x, rank) =>
    x.shape.length >= rank || chance(0.1)
      ? x
      : tensor(
          x.dtype,
          list(between(rank, 3), () => between(2, 3)),
        );
  /** Into an axis of `len` cells, and now and then outside it. @param {number} len @param {number[]} shape */
  const indices = (len, shape) =>
    tensor(chance(0.85) ? "int64" : pick(["int32", "int8", "float32"]), shape, () =>
      chance(0.02) ? pick([len, -len - 1]) : between(chance(0.1) ? -len : 0, len - 1),
    );
  /** @param {() => object} options @returns {(x: Tensor) => Call} */
  const alongAnAxis = (options) => (given) => {
    const x = ofRank(given, 1);
    return [{ axis: anyAxis(x.shape.length), ...options() }, x];
  };

  /** @type {Record<string, (x: Tensor) => Call>} */
  const CALLS = {
    ...each(BINARY, binary),
    ...each(UNARY, (x) => [{}, x]),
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

  /** @type {Record<string, (x: Tensor) => Call>} */
  const RARER_CALLS = {
    ...each(RARER_UNARY, (x) => [{}, x]),
    ...each(RARER_BINARY, binary),
    ...each(OF_BITS, (x) => binary(ofBits(x))),
    not: (x) => [{}, ofBits(x)],
    clamp: (x) =>
      chance(0.4)
        ? [{}, x, pick([-1, 0, 0.5, 2]), pick([0, 1, 2])]
        : [{}, x, partner(x), partner(x)],
    stop_gradient: (x) => (chance(0.3) ? [{}, x] : [{}, x, tensor(x.dtype, x.shape)]),
    ...each(["min", "prod", "logsumexp", "norm"], reduction),
    ...each(["any", "all"], (x) => reduction(chance(0.5) ? x : tensor("bool", x.shape))),
    ...each(
      ["argmax", "argmin"],
      alongAnAxis(() => ({ keepDims: chance(0.4) })),
    ),
    ...each(
      ["cumsum", "cumprod"],
      alongAnAxis(() => ({ reverse: chance(0.4) })),
    ),
    ...each(
      ["sort", "argsort"],
      alongAnAxis(() => ({ descending: chance(0.5) })),
    ),
    log_softmax: alongAnAxis(() => ({})),
    flip: (x) => [chance(0.3) ? {} : { axes: someAxes(x.shape.length) }, x],
    roll(given) {
      const x = ofRank(given, 1);
      const axes = list(between(1, 2), () => anyAxis(x.shape.length));
      return [{ shifts: axes.map(() => between(-4, 4)), axes }, x];
    },
    triangle: (x) => [{ upper: chance(0.5), diagonal: between(-2, 2) }, ofRank(x, 2)],
    take_along(given) {
      const x = ofRank(given, 1);
      const [rank, axis] = [x.shape.length, anyAxis(x.shape.length)];
      const shape = x.shape.map((len, i) =>
        i === axis || i === axis + rank ? between(1, 3) : chance(0.15) ? 1 : nearly(len),
      );
      return [{ axis }, x, indices(x.shape.at(axis) ?? 1, shape)];
    },
    index(given) {
      const x = ofRank(given, 2);
      const [axis, shape] = [chance(0.6) ? 0 : anyAxis(x.shape.length), anyShape().slice(0, 2)];
      const of = (/** @type {number} */ i) =>
        indices(x.shape.at(axis + i) ?? 1, stretchable(shape));
      return [{ axis }, x, ...list(between(1, 2), of)];
    },
    scatter(x) {
      const offsets = indices(sizeOf(x.shape), anyShape().slice(0, 2));
      const values = chance(0.2) ? pick([0, 2]) : tensor(x.dtype, stretchable(offsets.shape));
      return [{ combine: pick(["set", "set", "add", "mul", "max", "min"]) }, x, offsets, values];
    },
  };

  /** @param {string} op */
  function sceneOf(op) {
    const [options, ...operands] = (CALLS[op] ?? RARER_CALLS[op])?.(
      tensor(anyType(), anyShape()),
    ) ?? [{}];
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
  }

  const common = [...Object.keys(CALLS), "matmul", "gather", "max"];
  const rarer = [...Object.keys(RARER_CALLS), "scatter", "scatter", "clamp", "index"];
  return [
    ...list(count, () => sceneOf(pick(common))),
    ...rarer.flatMap((op) => list(Math.ceil(count / RARITY), () => sceneOf(op))),
  ];
}
