// How to call JAX.

import { list } from "../../dice.mjs";
import { oneOf, python, tuple, word } from "../draw.mjs";
import * as common from "./common.mjs";
import { ARGUMENTS, OVERRIDES, ufuncMethods } from "./numpy.mjs";

/** @typedef {import("../draw.mjs").Draw} Draw */

const { axis, flag, number } = common;

/** `lax` counts axes from the front. @param {Draw} draw */
const frontAxis = (draw) => (draw.rarely(0.1) ? "-1" : String(draw.along % Math.max(draw.rank, 1)));
/** @param {Draw} draw */
const frontAxes = (draw) => draw.sequence(draw.someAxes());
/** @param {Draw} draw @param {(len: number) => number} make */
const eachAxis = (draw, make) => draw.sequence(draw.shape.map(make));

/** @param {Draw} draw */
function convolution(draw) {
  draw.floats();
  const isPlain = draw.name === "conv";
  const isLast = !isPlain && draw.chance(0.5);
  const layouts = isLast ? '("NHWC", "HWIO", "NHWC")' : '("NCHW", "OIHW", "NCHW")';
  const isUsual = isLast === (draw.name === "conv_transpose") && draw.chance(0.5);
  const pair = oneOf("(1, 1)", "(2, 1)", "(2, 2)");
  return {
    0: draw.tensor(isLast ? [1, 3, 3, 2] : [1, 2, 3, 3]),
    1: draw.tensor(isLast ? [2, 2, 2, 1] : [1, 2, 2, 2]),
    "window_strides | strides | lhs_dilation | rhs_dilation": pair,
    padding: oneOf('"SAME"', '"VALID"', "[(1, 0), (1, 1)]"),
    dimension_numbers: isUsual ? null : layouts,
    transpose_kernel: flag,
  };
}

/** @type {import("../libraries.mjs").Overrides} */
const LAX = {
  "jax.lax.select": (draw) => ({ 0: draw.mask(), 1: draw.tensor(), 2: draw.other(draw.shape) }),
  clamp: (draw) => ({ x: draw.tensor() }),
  "reduce_sum | reduce_prod | reduce_max | reduce_min": () => ({ axes: frontAxes }),
  "jax.lax.argmax | jax.lax.argmin | jax.lax.cumsum | jax.lax.cumprod | cummax | cummin": () => ({
    axis: frontAxis,
  }),
  "jax.lax.sort": () => ({ dimension: axis }),
  top_k: () => ({ k: common.small, axis }),
  "jax.lax.full | jax.lax.full_like": () => ({ fill_value: number }),
  "jax.lax.reshape": (draw) => ({ 1: draw.sequence(draw.reshaped()), dimensions: null }),
  "jax.lax.expand_dims": (draw) => ({ 1: `(${common.newAxis(draw)},)` }),
  "jax.lax.squeeze": (draw) => {
    draw.shaped([2, 1, 3]);
    return { 1: oneOf("(1,)", "(-2,)", "(0,)", "()") };
  },
  "jax.lax.split": (draw) => ({ 1: tuple([1, draw.length - 1]), axis: draw.axis() }),
  slice: (draw) => ({
    1: eachAxis(draw, () => draw.between(0, 1)),
    2: eachAxis(draw, (len) => len + (draw.rarely(0.1) ? 1 : 0)),
    3: common.counts,
  }),
  dynamic_slice: (draw) => ({
    1: eachAxis(draw, () => draw.between(-2, 3)),
    2: eachAxis(draw, (len) => Math.min(len, draw.between(1, 2))),
  }),
  dynamic_update_slice: (draw) => ({
    0: draw.tensor(),
    1: draw.other(draw.shape.map((len) => Math.min(len, draw.between(1, 2)))),
    2: eachAxis(draw, () => draw.between(-2, 3)),
  }),
  "jax.lax.pad": (draw) => ({
    0: draw.tensor(),
    1: draw.chance(0.5) ? draw.tensor([]) : draw.isFloat ? "0.5" : "1",
    2: python(draw.shape.map(() => [draw.between(-1, 1), draw.between(0, 1), draw.between(0, 1)])),
  }),
  "conv | conv_general_dilated | conv_transpose": convolution,
  reduce_window: (draw) => {
    draw.floats();
    const [start, op] = draw.pick([
      ["-inf", "max"],
      ["inf", "min"],
      ["0.0", "add"],
    ]);
    return {
      1: start ?? "",
      2: `jax.lax.${op}`,
      "window_dimensions | window_strides": common.counts,
      padding: word("SAME", "VALID"),
    };
  },
};

/** @type {import("../libraries.mjs").Overrides} */
const NN = {
  glu: (draw) => {
    draw.shaped([4], [3, 2], [2, 4]);
    return { axis };
  },
  one_hot: (draw) => ({
    0: draw.rarely(0.2) ? draw.tensor() : draw.indices(draw.shape, 3),
    axis: common.newAxis,
  }),
  standardize: (draw) => ({
    mean: () => draw.tensor([]),
    variance: () => draw.tensor([], { mood: "positive" }),
  }),
  dot_product_attention: (draw) => {
    draw.floats();
    const batch = draw.chance(0.5) ? [1] : [];
    const heads = draw.between(1, 2);
    const [key = "", value = ""] = list(2, () => draw.tensor([...batch, 3, heads, 2]));
    return {
      query: draw.tensor([...batch, 2, 2, 2]),
      key,
      value,
      bias: () => draw.tensor([1, 1, 2, 3]),
      mask: () => draw.mask([1, 1, 2, 3]),
      scale: oneOf(0.5, 2.0),
    };
  },
  resize: (draw) => ({
    shape: eachAxis(draw, (len) => draw.pick([len, len + 1, 2 * len, 2])),
    method: word("nearest", "linear", "bilinear"),
  }),
};

/** @type {import("../libraries.mjs").Library} */
export default {
  name: "jax",
  distributions: ["jax"],
  imports: "import jax, jax.scipy.special, numpy",
  modules: ["jax.numpy", "jax.numpy.linalg", "jax.lax", "jax.nn", "jax.image", "jax.scipy.special"],
  classes: ["jax.Array"],
  byPrograms: `ndarray | number | integer | floating | iinfo | finfo | set_printoptions | at | c_ | r_ | vectorize |
    scan | fori_loop | while_loop | cond | switch | map`,
  cases: 10,
  // prettier-ignore
  dtypes: ["float32", "float32", "float32", "float32", "float32", "float16", "bfloat16", "int32", "int32", "uint8", "bool"],
  dtype: (name) => `jax.numpy.${name}`,
  hasStrides: false,
  arguments: {
    ...ARGUMENTS,
    "reverse | is_stable | approximate | is_causal | antialias": flag,
    "new_dtype | index_dtype": common.dtype,
    "negative_slope | alpha | epsilon": oneOf(0.5, 0.1, 2.0),
    out: oneOf("None"),
    operands: (draw) => draw.several(draw.name === "concatenate"),
    dimension: frontAxis,
    dimensions: frontAxes,
    permutation: common.order,
    num_classes: oneOf(3, 3, 4, 1),
  },
  overrides: { ...OVERRIDES, ...LAX, ...NN },
  forms: {
    ...common.FORMS,
    ufuncs: ufuncMethods("jax.numpy"),
    updates: (draw) =>
      `${draw.tensor()}.at[${draw.subscript(draw.chance(0.5))}].${draw.pick(["set", "set", "add", "add", "subtract", "multiply", "min", "max"])}(${common.written(draw)})`,
    weak: (draw) =>
      `${draw.pick(["jax.numpy.asarray(2)", "jax.numpy.asarray(1.5)", "jax.numpy.full((1,), 2.0)"])}${draw.pick(["", ".sum()", ".reshape(1)", "[None]", ".max()", ".T"])} ${draw.pick(["+", "*", "/"])} ${draw.operand()}`,
  },
  excuses: [],
};
