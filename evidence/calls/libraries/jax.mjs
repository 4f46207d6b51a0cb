// How to call JAX.

import { list } from "../../dice.mjs";
import { oneOf, tuple, word } from "../draw.mjs";
import { isSameLine, toleranceOf } from "../lines.mjs";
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
  stop_gradient: () => ({ x: common.tensor }),
  clamp: (draw) => ({ x: draw.tensor() }),
  "reduce_sum | reduce_prod | reduce_max | reduce_min": () => ({ axes: frontAxes }),
  "jax.lax.argmax | jax.lax.argmin | jax.lax.cumsum | jax.lax.cumprod": () => ({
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
    2: draw.sequence(
      draw.shape.map(() => tuple([draw.between(-1, 1), draw.between(0, 1), draw.between(0, 1)])),
    ),
  }),
  "dynamic_slice_in_dim | dynamic_index_in_dim": () => ({
    "start_index | index": oneOf(0, 1, 2, -1, 9),
    slice_size: oneOf(1, 2),
    axis,
  }),
  broadcast_in_dim: (draw) => ({
    0: draw.tensor([3]),
    1: oneOf("(3, 2)", "(2, 3)", "(3, 3)"),
    2: oneOf("(0,)", "(1,)"),
  }),
  dot_general: (draw) => ({
    ...common.product(
      [
        [2, 3],
        [2, 3],
      ],
      [
        [2, 3, 2],
        [2, 3],
      ],
    )(draw),
    2: oneOf(
      "(((1,), (1,)), ((), ()))",
      "(((1,), (1,)), ((0,), (0,)))",
      "(((), ()), ((1,), (1,)))",
      "(((0,), (1,)), ((), ()))",
    ),
  }),
  integer_pow: () => ({ y: oneOf(0, 2, 3, -1) }),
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
    scan | fori_loop | while_loop | cond | switch | map | isscalar | with_sharding_constraint | sharding |
    addressable_shards | addressable_data | device | devices | is_fully_replicated`,
  cases: 11,
  // prettier-ignore
  dtypes: ["float32", "float32", "float32", "float32", "float32", "float16", "bfloat16", "int32", "int32", "uint8", "bool"],
  dtype: (name) => `jax.numpy.${name}`,
  hasStrides: false,
  weakened: (tensor, shape) => `jax.numpy.full(${shape}, 0.0).at[...].set(${tensor})`,
  arguments: {
    ...ARGUMENTS,
    "reverse | is_stable | approximate | is_causal | antialias": flag,
    new_dtype: common.dtype,
    index_dtype: oneOf("int", "jax.numpy.int32", "jax.numpy.uint8", "float"),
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
  excuses: [
    {
      cause: "JAX's variance in standardize is a difference of squares, which loses digits",
      applies: ({ row, real, ours }) =>
        row.endsWith("standardize") && isSameLine(real, ours, { share: 1e-4, floor: 1 }),
    },
    {
      cause: "whether a gradient is weakly typed follows the steps of JAX's own backward rules",
      applies: ({ body, real, ours }) =>
        real.startsWith("gradient") &&
        real.split("weak").length !== ours.split("weak").length &&
        isSameLine(
          real.replaceAll("weak ", ""),
          ours.replaceAll("weak ", ""),
          toleranceOf(body, real),
        ),
    },
    {
      cause: "XLA multiplies an infinity or a NaN by the zeros that spread a convolution's input",
      applies: ({ row, body }) =>
        /conv(_general_dilated|_transpose)?$/.test(row) && /inf|nan/.test(body),
    },
    {
      cause:
        "JAX multiplies a cumprod's cells in another order, which shows in gradients beside an infinity",
      applies: ({ row, body, real }) =>
        row.endsWith("cumprod") && real.startsWith("gradient") && /inf|nan/.test(body),
    },
    {
      cause: "JAX's slope of rsqrt overflows in float16 for a variance near 0",
      applies: ({ row, real }) =>
        row.endsWith("standardize") && /^gradient: \[float16.*(nan|inf)/.test(real),
    },
  ],
};
