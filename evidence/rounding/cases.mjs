// Seeded scenes on which rounding matters, most with a twin that has a slip.

import { randomLcg, randomNormal } from "d3-random";
import { dice, list, sizeOf } from "../dice.mjs";

/** @typedef {import("../../package/index.js").DType} DType */
/** @typedef {{ dtype: DType, shape: number[], data: Float64Array }} Tensor */
/** @typedef {{ tensors: Record<string, Tensor>, steps: Record<string, unknown>[] }} Graph */
/** A slip's `cause` is what "What I got" should say of it, if it has a name.
 * @typedef {Graph & { slip?: Partial<Graph> & { cause?: string } }} Drawn */
/** @typedef {Drawn & { kind: string, dtype: DType }} Case */

/** @type {DType[]} */
const TYPES = ["float32", "float16", "float32", "bfloat16", "float32", "float64"];

/** @param {string} op @param {(string | number)[]} inputs @param {object} [options] */
const step = (op, inputs, options) => ({ op, inputs, ...options });
/** @param {number} before @param {number} [after] */
const square = (before, after = before) => list(2, () => [before, after]);

/** @param {number} seed @param {DType} dtype */
function kinds(seed, dtype) {
  const { between, pick } = dice(seed);
  const normal = randomNormal.source(randomLcg(seed + 1))();
  /** @param {number[]} shape @param {(i: number) => number} cell @returns {Tensor} */
  const of = (shape, cell, type = dtype) => ({
    dtype: type,
    shape,
    data: Float64Array.from(list(sizeOf(shape), cell)),
  });
  /** @param {number[]} shape */
  const gaussian = (shape, scale = 1) => of(shape, () => scale * normal());
  /** @param {number[]} shape */
  const positive = (shape) => of(shape, () => Math.exp(normal()));
  /** Cells that cancel, pile up, span magnitudes or repeat. @param {number[]} shape */
  const any = (shape) =>
    of(
      shape,
      pick([
        normal,
        normal,
        () => Math.max(0, normal()),
        () => 3 + normal(),
        () => normal() * Math.exp(normal()),
        (/** @type {number} */ i) => Math.sin(i / 200),
        (/** @type {number} */ i) => (i % 17) - 8,
        () => 0.1,
      ]),
    );
  /** @param {number[]} shape @param {number} least @param {number} most */
  const ids = (shape, least, most) => of(shape, () => between(least, most), "int64");
  /** @param {Tensor} tensor */
  const plusOne = (tensor) => ({ ...tensor, data: tensor.data.map((id) => id + 1) });
  const image = (channels = pick([1, 3, 16])) => [1, channels, between(6, 12), between(6, 12)];
  /** The same steps with an option, and with another in its place.
   * @template T @param {Graph["tensors"]} tensors @param {(option: T) => Graph["steps"]} steps
   * @param {[right: T, wrong: T]} options @param {string} [cause] @returns {Drawn} */
  const twins = (tensors, steps, [right, wrong], cause) => ({
    tensors,
    steps: steps(right),
    slip: { steps: steps(wrong), cause },
  });
  const epsilons = () => /** @type {[number, number]} */ ([1e-5, pick([1e-3, 3e-4, 2.5e-3])]);

  /** @type {Record<string, () => Drawn>} */
  const makers = {
    function: () => ({
      tensors: { x: gaussian([pick([100, 3000])], pick([0.1, 1, 2])) },
      steps: [{ op: pick(["sigmoid", "tanh", "sin", "cos", "erf", "exp"]) }],
    }),
    "wide function": () => ({
      tensors: { x: gaussian([2000], 10) },
      steps: [{ op: pick(["sigmoid", "tanh", "sin", "cos", "erf", "gelu"]) }],
    }),
    "root or logarithm": () => ({
      tensors: { x: positive([pick([100, 3000])]) },
      steps: [{ op: pick(["sqrt", "log"]) }],
    }),
    arithmetic: () => ({
      tensors: { x: positive([pick([4, 60]), 40]), w: gaussian([40]) },
      steps: [
        step(pick(["add", "sub", "mul", "div", "pow"]), ["x", pick(["w", 0.3, 3])]),
        step(pick(["add", "sub", "mul", "maximum"]), ["h1", pick(["w", "x", 1.7])]),
      ],
    }),
    gelu: () =>
      twins(
        { x: gaussian([150], 2) },
        (approximate) => [{ op: "gelu", approximate }],
        [false, true],
        "by tanh",
      ),
    sum: () => {
      const [terms, axis] = [pick([5, 100, 1000, 4000]), between(0, 1)];
      return {
        tensors: { x: any(axis ? [6, terms] : [terms, 6]) },
        steps: [{ op: pick(["sum", "mean"]), axes: [axis] }],
      };
    },
    product: () => {
      const terms = pick([3, 64, 768, 4608]);
      const tensors = { x: any([pick([1, 8]), terms]), w: pick([any, gaussian])([terms, 8]) };
      return { tensors, steps: [step("matmul", ["x", "w"])] };
    },
    einsum: () => ({
      tensors: { x: any([6, 40]), w: gaussian([40, 30]), v: gaussian([6, 30]) },
      steps: [step("einsum", ["x", "w", "v"], { equation: "bi,ij,bj->b" })],
    }),
    convolution: () => {
      const channels = pick([1, 3, 64, 256]);
      const w = gaussian([4, channels, 3, 3], 1 / Math.sqrt(channels));
      const tensors = { x: gaussian([1, channels, 8, 8]), w, v: gaussian([4]) };
      const conv = (/** @type {number[][]} */ pads) => [
        step("conv", ["x", "w", "v"], { pads, strides: [2] }),
      ];
      return twins(
        tensors,
        conv,
        [square(1), pick([square(0, 1), square(2, 0), square(2)])],
        "pad",
      );
    },
    "transposed convolution": () => ({
      tensors: { x: any(image(16)), w: gaussian([16, 3, 3, 3]) },
      steps: [step("conv_transpose", ["x", "w"], { strides: [2] })],
    }),
    "max pool": () =>
      twins(
        { x: gaussian([1, 3, 8, 8]) },
        (pads) => [{ op: "tanh" }, { op: "max_pool", window: [3, 3], strides: [2, 2], pads }],
        [square(1), pick([square(0, 1), square(0)])],
        "pad",
      ),
    "average pool": () =>
      twins(
        { x: any(image()) },
        (countPads) => [
          { op: "avg_pool", window: [3, 3], strides: [1, 1], pads: square(1), countPads },
        ],
        [false, true],
        "counted",
      ),
    resize: () => {
      const shape = [between(13, 40), between(13, 40)];
      const resize = (/** @type {string} */ coordinates) => [
        { op: "resize", mode: "linear", shape, coordinates },
      ];
      return twins(
        { x: gaussian(image(2)) },
        resize,
        ["half_pixel", "align_corners"],
        "align_corners",
      );
    },
    softmax: () =>
      twins(
        { x: gaussian([4, pick([5, 40, 3000])], pick([0.3, 3, 10])) },
        (axis) => [{ op: "softmax", axis }],
        [1, 0],
        "Axis 0",
      ),
    "layer norm": () => {
      const [scale, mean, options] = [pick([0.05, 0.3]), pick([0, 0.5]), epsilons()];
      const x = of([4, pick([8, 768])], () => mean + scale * normal());
      return twins({ x }, (epsilon) => [{ op: "normalize", epsilon }], options, "epsilon");
    },
    "cross-entropy": () => {
      const [rows, classes] = [pick([1, 8, 64]), pick([3, 300])];
      const tensors = { x: gaussian([rows, classes], 3), w: ids([rows], 0, classes - 2) };
      const slip = { tensors: { ...tensors, w: plusOne(tensors.w) }, cause: "off by one" };
      return { tensors, steps: [step("cross_entropy", ["x", "w"])], slip };
    },
    embedding: () => {
      const tensors = { x: gaussian([50, 16]), w: ids([6], 0, 48) };
      const slip = { tensors: { ...tensors, w: plusOne(tensors.w) }, cause: "off by one" };
      return { tensors, steps: [step("gather", ["x", "w"]), { op: "normalize" }], slip };
    },
    "pad, then convolution": () =>
      twins(
        { x: gaussian(image(3)), w: gaussian([2, 3, 3, 3]) },
        (pads) => [{ op: "pad", pads: [[0, 0], [0, 0], ...pads] }, step("conv", ["h1", "w"])],
        [
          [
            [1, 2],
            [0, 3],
          ],
          [
            [0, 3],
            [1, 2],
          ],
        ],
        "in the order of",
      ),
    "RMS norm": () =>
      twins(
        { x: gaussian([4, pick([16, 512])], pick([0.05, 0.3])) },
        (epsilon) => [
          step("mul", ["x", "x"]),
          { op: "mean", axes: [1], keepDims: true },
          step("add", ["h2", epsilon]),
          { op: "sqrt" },
          step("div", ["x", "h4"]),
        ],
        epsilons(),
        "epsilon",
      ),
    "masked attention": () => {
      const [tokens, width, low] = [
        pick([4, 24]),
        pick([8, 64]),
        dtype === "float16" ? -1e4 : -1e9,
      ];
      const mask = of([tokens, tokens], (i) => (i % tokens > i / tokens ? low : 0));
      const tensors = {
        x: gaussian([tokens, width]),
        k: gaussian([width, tokens]),
        v: gaussian([tokens, width]),
        mask,
      };
      const until = pick([3, 4, 5]);
      const steps = (/** @type {number} */ scale) =>
        [
          step("matmul", ["x", "k"]),
          step("div", ["h1", scale]),
          step("add", ["h2", "mask"]),
          { op: "softmax" },
          step("matmul", ["h4", "v"]),
        ].slice(0, until);
      return twins(tensors, steps, [Math.sqrt(width), Math.sqrt(2 * width)]);
    },
    "residual block": () => {
      const [kernel, byChannel] = [() => gaussian([16, 16, 3, 3], 0.1), [16, 1, 1]];
      const tensors = {
        x: any(image(16)),
        w: kernel(),
        v: kernel(),
        mean: gaussian(byChannel),
        deviation: positive(byChannel),
      };
      const steps = (/** @type {string} */ op) => [
        step("conv", ["x", "w"], { pads: square(1) }),
        step("sub", ["h1", "mean"]),
        step("div", ["h2", "deviation"]),
        { op },
        step("conv", ["h4", "v"], { pads: square(1) }),
        step("add", ["h5", "x"]),
        { op: "relu" },
      ];
      return twins(tensors, steps, ["relu", "gelu"]);
    },
    "deep network": () => {
      const layers = list(pick([4, 12]), (i) => i);
      const weights = layers.map((i) => [`w${i}`, gaussian([48, 48], 0.1)]);
      const steps = (/** @type {number} */ scale) =>
        layers.flatMap((i) => [
          step("normalize", [i ? `h${5 * i}` : "x"]),
          step("matmul", [`h${5 * i + 1}`, `w${i}`]),
          { op: "tanh" },
          step("mul", [`h${5 * i + 3}`, i === 1 ? scale : 0.9]),
          step("add", [`h${5 * i + 4}`, i ? `h${5 * i}` : "x"]),
        ]);
      return twins({ x: gaussian([4, 48]), ...Object.fromEntries(weights) }, steps, [0.9, 0.7]);
    },
  };
  return makers;
}

/** This many of each kind. @param {number} seed @param {number} count @returns {Case[]} */
export function cases(seed, count) {
  return list(count, (i) => {
    const dtype = /** @type {DType} */ (TYPES[i % TYPES.length]);
    const makers = Object.entries(kinds(dice(seed).between(0, 1 << 30) + 7919 * i, dtype));
    return makers.map(([kind, make]) => ({ kind, dtype, ...make() }));
  }).flat();
}
