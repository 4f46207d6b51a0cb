// How to call TensorFlow.

import { list } from "../../dice.mjs";
import { oneOf, python, word } from "../draw.mjs";
import * as common from "./common.mjs";

/** @typedef {import("../draw.mjs").Draw} Draw */

const { axis, flag, number, operand, product, small } = common;

/** A batch with two channels last, and as many further axes as the row's name says. @param {Draw} draw */
function images(draw) {
  const count = Number(/(\d)d/.exec(draw.name)?.[1] ?? 2);
  draw.floats();
  draw.shape = [1, ...([[5], [4, 3], [2, 3, 2]][count - 1] ?? []), 2];
  return count;
}

/** @type {import("../libraries.mjs").Library} */
export default {
  name: "tensorflow",
  distributions: ["tensorflow-cpu"],
  imports: "import numpy, tensorflow",
  // prettier-ignore
  modules: ["tensorflow", "tensorflow.math", "tensorflow.linalg", "tensorflow.nn", "tensorflow.image", "tensorflow.compat.v1.image"],
  classes: ["tensorflow.Tensor", "tensorflow.Variable"],
  byPrograms:
    "Tensor | TensorShape | DType | Variable | GradientTape | function | print | tensorflow.Tensor.shape | tensorflow.Variable.shape | get_shape",
  cases: 16,
  // prettier-ignore
  dtypes: ["float32", "float32", "float32", "float32", "float64", "float16", "bfloat16", "int32", "int32", "int64", "uint8", "bool"],
  dtype: (name) => `tensorflow.${name}`,
  hasStrides: false,
  arguments: {
    "y | clip_value_min | clip_value_max": operand,
    "keepdims | exclusive | reverse | stable | approximate | transpose_a | transpose_b": flag,
    "dtype | out_type | output_type": common.dtype,
    "on_value | off_value | constant_values": number,
    "num_rows | num_columns | num_lower | num_upper | repeats | depth": small,
    "k | shift": common.offset,
    "alpha | beta | epsilon | variance_epsilon": oneOf(0.1, 0.5, 2.0),
    "shape | dims": common.shape,
    "stride | strides | dilations | ksize": oneOf(1, 2),
    "condition | mask": (draw) => draw.mask(),
    axis,
    axes: common.axes,
    perm: common.order,
    multiples: common.counts,
    paddings: common.pairs,
    padding: word("SAME", "VALID"),
    direction: word("ASCENDING", "DESCENDING"),
    ord: oneOf(1, 2, "inf", '"euclidean"'),
    start: oneOf(0, 1, -2, 0.5),
    "limit | stop": oneOf(5, 2, -3, 2.5),
    delta: oneOf(1, 2, -1, 0.5),
  },
  overrides: {
    [["sum", "prod", "mean", "max", "min", "any", "all", "logsumexp", "variance", "std"]
      .map((name) => `reduce_${name}`)
      .join("|")]: () => ({ axis: common.axes }),
    "constant | convert_to_tensor": () => ({
      0: oneOf("[1, 2]", "[[1.5], [2]]", "True", "[]", "numpy.arange(3.0)"),
    }),
    fill: () => ({ value: number }),
    linspace: (draw) => ({
      ...(draw.rarely(0.4) && { start: draw.tensor([]), stop: draw.tensor(draw.pick([[], [2]])) }),
      num: oneOf(1, 2, 4),
      axis: null,
    }),
    atan2: (draw) => ({ y: draw.tensor(), x: operand }),
    top_k: () => ({ k: small }),
    add_n: (draw) => ({ 0: draw.several(false) }),
    sequence_mask: (draw) => ({ 0: draw.indices(draw.shape, 4), maxlen: small }),
    scatter_nd: (draw) => ({
      indices: draw.indices([2, 1], draw.shape[0]),
      updates: draw.tensor([2, ...draw.shape.slice(1)]),
    }),
    one_hot: (draw) => ({ 0: draw.indices(draw.shape, 3), axis: common.newAxis }),
    matmul: common.matmul,
    matvec: product([[2, 3], [3]], [[3, 3], [3]]),
    tensordot: (draw) => ({
      ...product([
        [3, 3],
        [3, 3],
      ])(draw),
      axes: oneOf(0, 1, 2, "[[-1], [0]]"),
    }),
    einsum: common.einsum,
    reshape: (draw) => ({ shape: draw.sequence(draw.reshaped()) }),
    expand_dims: () => ({ axis: common.newAxis }),
    broadcast_to: (draw) => ({ 0: draw.tensor(draw.narrower()) }),
    "concat | stack": (draw) => ({ 0: draw.several(draw.name === "concat") }),
    split: () => ({ 1: oneOf(1, 2, 3, "[1, -1]") }),
    slice: (draw) => ({
      begin: python(draw.shape.map(() => draw.between(0, 1))),
      size: python(draw.shape.map(() => draw.pick([1, -1]))),
    }),
    reverse: (draw) => ({ axis: python(draw.someAxes()) }),
    meshgrid: (draw) => ({
      0: `${draw.tensor([3])}, ${draw.other([2])}`,
      indexing: word("xy", "ij"),
    }),
    pad: () => ({ mode: word("CONSTANT", "REFLECT", "SYMMETRIC") }),
    "gather | embedding_lookup": (draw) => ({ "indices | ids": draw.indices([3], 2) }),
    "gather_nd | tensor_scatter_nd_update | tensor_scatter_nd_add": (draw) => ({
      indices: draw.indices([2, 1], draw.shape[0]),
      updates: () => draw.other([2, ...draw.shape.slice(1)]),
    }),
    boolean_mask: () => ({ axis: oneOf(0) }),
    where: (draw) =>
      draw.chance(0.8) ? { x: draw.tensor(), y: draw.operand() } : { x: null, y: null },
    "assign | assign_add | assign_sub": (draw) => ({ 0: draw.tensor(), 1: draw.other(draw.shape) }),
    bias_add: (draw) => ({ bias: draw.other(draw.shape.slice(-1)) }),
    dropout: () => ({ rate: "0.0" }),
    moments: () => ({ shift: null }),
    batch_normalization: () => ({
      "mean | offset | scale": (draw) => draw.other(),
      variance: (draw) => draw.tensor([], { mood: "positive" }),
    }),
    sparse_softmax_cross_entropy_with_logits: (draw) => ({
      labels: draw.indices([2], 3),
      logits: draw.tensor([2, 3]),
    }),
    "softmax_cross_entropy_with_logits | sigmoid_cross_entropy_with_logits": (draw) => ({
      labels: draw.tensor(draw.shape, { mood: "unit" }),
      logits: draw.tensor(),
    }),
    "conv1d | conv2d | conv3d | convolution | conv1d_transpose | conv2d_transpose | conv3d_transpose":
      (draw) => {
        const count = images(draw);
        const filters = draw.tensor([...list(count, () => 2), 2, 2]);
        return {
          filters,
          output_shape: python(draw.shape),
          ...(count === 3 && { strides: "[1, 1, 1, 1, 1]" }),
        };
      },
    "max_pool | max_pool1d | max_pool2d | max_pool3d | avg_pool | avg_pool1d | avg_pool2d | avg_pool3d":
      (draw) => void images(draw),
    "resize | resize_bilinear": (draw) => {
      images(draw);
      return {
        size: oneOf("(2, 5)", "[6, 3]"),
        method: word("bilinear", "nearest"),
        "align_corners | half_pixel_centers": flag,
      };
    },
  },
  forms: common.FORMS,
  excuses: [
    {
      cause:
        "in a convolution's gradient, it depends on the kernel whether padding meets an infinity and makes NaN",
      applies: ({ row, body, real }) =>
        row.includes(".conv") && /inf|nan/.test(body) && real.startsWith("gradient: ["),
    },
    {
      cause: "a remainder of 0 has the dividend's sign in TensorFlow, and the divisor's here",
      applies: ({ body, real, ours }) =>
        /mod\(|%/.test(body) &&
        real.replaceAll(/-0(?![.\d])/g, "0") === ours.replaceAll(/-0(?![.\d])/g, "0"),
    },
  ],
};
