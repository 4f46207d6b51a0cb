// Seeded random scenes of convolutions, pools and the other layers, as many of each.

import { dice, list, sizeOf } from "./dice.mjs";

/** @typedef {import("./tilescope.mjs").Scene} Scene */
/** @typedef {import("./tilescope.mjs").Step} Step */
/** @typedef {import("./tilescope.mjs").Tensor} Tensor */
/** @typedef {import("../package/index.js").DType} DType */
/** @typedef {[options: object, ...operands: Tensor[]]} Call */

export const LAYERS = /** @type {const} */ ([
  "conv",
  "conv_transpose",
  "max_pool",
  "avg_pool",
  "resize",
  "normalize",
  "cross_entropy",
]);

/** @param {number} seed @param {number} each @returns {Scene[]} */
export function randomLayerScenes(seed, each) {
  const { between, pick, chance } = dice(seed);

  /** Values are few, so that ties are common. @param {DType} dtype @param {number[]} shape */
  const tensor = (dtype, shape, cell = () => between(-4, 6) / 2) => ({
    dtype,
    shape,
    data: list(sizeOf(shape), cell),
  });
  const anyRank = () => pick([1, 1, 2, 2, 2, 3]);
  /** @param {number} count */
  const sizes = (count) => list(count, () => between(3, [8, 6, 3][count - 1] ?? 3));
  /** @param {number[]} taps */
  const amounts = (taps) =>
    taps.map((len) =>
      chance(0.6) ? Array(2).fill(between(0, len >> 1)) : list(2, () => between(0, len - 1)),
    );
  /** @param {number[]} taps */
  const anyPads = (taps) =>
    chance(0.5) ? pick(["valid", "same", "same", "same_lower"]) : amounts(taps);

  /** Puts up to two further axes around the spatial ones. @param {number[]} spatial */
  function image(spatial) {
    const [before, after] = pick([
      [0, 0],
      [1, 0],
      [0, 1],
      [1, 1],
      [2, 0],
      [2, 0],
    ]);
    const others = (count = 0) => list(count, () => between(1, 2));
    return {
      shape: [...others(before), ...spatial, ...others(after)],
      axes: spatial.map((_, i) => i + (before ?? 0)),
    };
  }

  /** @param {DType} dtype @param {boolean} isTransposed @returns {Call} */
  function convolution(dtype, isTransposed) {
    const [count, channels] = [anyRank(), pick(["none", "first", "last"])];
    const some = () => (channels === "none" ? 1 : between(1, 2));
    const [groups, inner, outer] = [channels !== "none" && chance(0.15) ? 2 : 1, some(), some()];
    const [taps, strides] = [
      list(count, () => between(1, 3)),
      list(count, () => pick([1, 1, 2, 3])),
    ];
    const spatial = isTransposed ? list(count, () => between(1, 3)) : sizes(count);
    const [given, made] = (isTransposed ? [outer, inner] : [inner, outer]).map(
      (len) => len * groups,
    );
    const shapes = {
      none: [spatial, taps],
      first: [
        [some(), given, ...spatial],
        [outer * groups, inner, ...taps],
      ],
      last: [
        [some(), ...spatial, given],
        [...taps, inner, outer * groups],
      ],
    }[channels];
    const options = {
      channels,
      groups,
      strides,
      dilations: chance(0.25) ? list(count, () => between(1, 2)) : [1],
      pads: isTransposed ? amounts(taps) : anyPads(taps),
      ...(isTransposed && {
        outputPadding: strides.map((stride) => (chance(0.03) ? stride : between(0, stride - 1))),
      }),
    };
    return [
      options,
      ...[...(shapes ?? []), ...(chance(0.4) ? [[made]] : [])].map((shape) =>
        tensor(dtype, /** @type {number[]} */ (shape)),
      ),
    ];
  }

  /** @param {DType} dtype @param {object} more @returns {Call} */
  function pool(dtype, more) {
    const count = anyRank();
    const [{ shape, axes }, window] = [image(sizes(count)), list(count, () => between(1, 3))];
    const strides = chance(0.6) && { strides: list(count, () => between(1, 3)) };
    return [
      { window, axes, ...strides, pads: anyPads(window), ceil: chance(0.3), ...more },
      tensor(dtype, shape),
    ];
  }

  /** @type {Record<(typeof LAYERS)[number], (dtype: DType) => Call>} */
  const CALLS = {
    conv: (dtype) => convolution(dtype, false),
    conv_transpose: (dtype) => convolution(dtype, true),
    max_pool: (dtype) => pool(dtype, {}),
    avg_pool: (dtype) => pool(dtype, { countPads: chance(0.5) }),
    resize(dtype) {
      const count = pick([1, 1, 2, 2, 2, 2, 2, 2, 3]);
      const { shape, axes } = image(list(count, () => between(1, 5)));
      const coordinates = pick([...Array(5).fill("half_pixel"), "align_corners", "asymmetric"]);
      return [
        {
          shape: list(count, () => between(1, 7)),
          axes,
          mode: pick(["nearest", "linear"]),
          coordinates,
        },
        tensor(dtype, shape),
      ];
    },
    normalize(dtype) {
      const shape = list(between(1, 4), () => between(1, 3));
      const axes = shape.map((_, axis) => axis).filter(() => chance(0.5));
      return [
        { axes: axes.length ? axes : [-1], epsilon: pick([1e-5, 1e-3, 0.5]) },
        tensor(dtype, shape),
      ];
    },
    cross_entropy(dtype) {
      const [rows, classes] = [list(pick([0, 1, 1, 1, 2, 3]), () => between(1, 3)), between(1, 5)];
      const label = () => (chance(0.01) ? classes : between(0, classes - 1));
      return [
        {},
        tensor(dtype, [...rows, classes]),
        tensor(chance(0.85) ? "int64" : "int32", rows, label),
      ];
    },
  };

  return list(each * LAYERS.length, (i) => {
    const op = LAYERS[i % LAYERS.length] ?? "conv";
    const [options, input, ...others] = CALLS[op](chance(0.92) ? "float32" : "float64");
    const tensors = Object.fromEntries(others.map((other, k) => ["wv"[k], other]));
    const step = /** @type {Step} */ ({ op, inputs: ["x", ...Object.keys(tensors)], ...options });
    return /** @type {Scene} */ ({ input, tensors, steps: [step], upstream: { kind: "count" } });
  });
}
