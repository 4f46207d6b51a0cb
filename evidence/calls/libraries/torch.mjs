// How to call PyTorch.

import { list, sizeOf } from "../../dice.mjs";
import { oneOf, tuple, word } from "../draw.mjs";
import * as common from "./common.mjs";

/** @typedef {import("../draw.mjs").Draw} Draw */

const { anyAxis, axis, flag, number, operand, product, small } = common;

/** @param {Draw} draw */
const other = (draw) => draw.other();
/** A shape as one argument, or as several. @param {Draw} draw @param {number[]} sizes */
const spread = (draw, sizes) =>
  sizes.length && draw.chance(0.5) ? sizes.join(", ") : draw.sequence(sizes);
/** A batch with two channels, and as many further axes as the row's name says. @param {Draw} draw */
function images(draw) {
  const count = Number(/(\d)d/.exec(draw.name)?.[1] ?? 2);
  draw.floats();
  draw.shaped([1, 2, ...([[5], [4, 3], [2, 3, 2]][count - 1] ?? [])]);
  return count;
}
/** @param {Draw} draw */
function channels(draw) {
  draw.floats();
  // A group of one cell would show only rounding, made large.
  draw.shaped([2, 2, 3], draw.name === "group_norm" ? [1, 2, 4] : [3, 2]);
  const each = () => draw.tensor([2]);
  return {
    "weight | bias": each,
    "running_mean | running_var": () => draw.constant([2], { mood: "positive" }),
    num_groups: oneOf(1, 2),
  };
}

/** @type {import("../libraries.mjs").Library} */
export default {
  name: "torch",
  distributions: ["torch"],
  imports: "import numpy, torch",
  modules: ["torch", "torch.linalg", "torch.special", "torch.nn.functional"],
  classes: ["torch.Tensor"],
  byPrograms: `Tensor | torch.dtype | torch.device | finfo | iinfo | set_default_dtype | set_printoptions | Generator |
    manual_seed | seed | rand | rand_like | randn | randn_like | randint | randint_like | randperm | normal | bernoulli | multinomial |
    uniform_ | normal_ | bernoulli_ | no_grad | enable_grad | inference_mode | set_grad_enabled | compile | backward | retain_grad | cuda | data_ptr |
    default_generator | initial_seed | use_deterministic_algorithms | gumbel_softmax | exponential_ | random_ |
    register_hook | new | save | load | polar | view_as_complex | view_as_real | lstsq | solve | inv | inverse | cholesky | upsample | multi_head_attention_forward |
    pairwise_distance | margin_ranking_loss | triplet_margin_loss`,
  cases: 16,
  // prettier-ignore
  dtypes: ["float32", "float32", "float32", "float32", "float64", "float16", "bfloat16", "int64", "int64", "int32", "uint8", "bool"],
  dtype: (name) => `torch.${name}`,
  hasStrides: true,
  arguments: {
    "other | exponent | min | max | weight": operand,
    "tensor1 | tensor2 | x2 | target | src": other,
    test_elements: other,
    "value | fill_value | alpha | beta | nan | posinf | neginf": number,
    [`keepdim | unbiased | descending | stable | largest | equal_nan | as_tuple | return_inverse | return_counts | right | out_int32 | invert | accumulate | include_self |
      inplace | ceil_mode | count_include_pad | return_indices | is_causal | log_target | requires_grad`]:
      flag,
    "dim0 | dim1 | dim2 | axis0 | axis1 | source | destination | start_dim | end_dim": anyAxis,
    "k | n | m | chunks | length | steps | repeats | correction | decimals | row | col | minlength":
      small,
    "diagonal | offset | shifts": common.offset,
    "rtol | atol | eps | negative_slope | delta | threshold | momentum | label_smoothing | scale | lambd":
      oneOf(0.1, 0.5, 1.0),
    "p | ord": oneOf(1, 2, 2.0, 3, "inf", 0),
    "mask | condition": (draw) => draw.mask(draw.narrower()),
    "kernel_size | output_size": oneOf(1, 2, 2, 3),
    "stride | dilation": oneOf(1, 2),
    "padding | output_padding": oneOf(0, 1),
    dim: axis,
    dims: (draw) => draw.sequence(draw.someAxes()),
    dtype: common.dtype,
    size: common.shape,
    tensors: (draw) => draw.several(draw.name.includes("cat")),
    start: oneOf(0, 1, -2, 0.5),
    end: oneOf(5, 2, -3, 2.5),
    step: oneOf(1, 2, -1, 0.5),
    rounding_mode: oneOf("None", '"floor"', '"trunc"'),
    reduction: word("mean", "sum", "none"),
    approximate: word("none", "tanh"),
    "type1 | type2": common.dtype,
    memory_format: oneOf("torch.contiguous_format", "torch.preserve_format"),
    side: word("left", "right"),
    indexing: word("ij", "xy"),
  },
  overrides: {
    [`sum | mean | amax | amin | any | all | var | std | var_mean | std_mean | nansum | nanmean | logsumexp | count_nonzero |
      norm | vector_norm`]: () => ({ dim: common.axes }),
    "zeros | ones | new_zeros | new_ones": (draw) => ({
      sizes: spread(draw, draw.shape),
      size: null,
    }),
    "empty | new_empty": () => ({ sizes: "0, 3", size: null }),
    empty_like: (draw) => ({ 0: draw.tensor([0, 3]) }),
    "tensor | as_tensor | asarray | new_tensor": () => ({
      "data | obj": oneOf("[1, 2]", "[[1.5], [2]]", "True", "[]", "numpy.arange(3.0)"),
    }),
    "FloatTensor | DoubleTensor | HalfTensor | LongTensor | IntTensor | ByteTensor | BoolTensor | Size":
      () => ({ 0: "[1, 0, 2]" }),
    from_numpy: () => ({ 0: "numpy.arange(3)" }),
    arange: (draw) => ({ end: oneOf(5, 2, -3, 2.5)(draw) }),
    "torch.where": (draw) => ({ 1: draw.operand(), 2: draw.operand() }),
    "dist | fmax | fmin | vecdot": () => ({ 1: other }),
    "kthvalue | topk": (draw) => ({
      k: String(draw.between(draw.rarely(0.1) ? 0 : 1, draw.length)),
    }),
    quantile: (draw) => {
      draw.floats();
      return {
        q: draw.chance(0.7) ? oneOf(0, 0.25, 0.5, 0.9, 1) : draw.constant([2], { mood: "unit" }),
      };
    },
    "searchsorted | bucketize": (draw) => ({
      input: draw.operand(),
      "sorted_sequence | boundaries": `${draw.tensor([4])}.sort().values`,
    }),
    bincount: (draw) => ({ 0: draw.indices([5], 4), weights: () => draw.tensor([5]) }),
    histc: () => ({ bins: oneOf(1, 3, 4), min: oneOf(0, -2), max: oneOf(0, 2, 3) }),
    logit: (draw) => {
      if (!draw.rarely(0.3)) draw.mood = "unit";
      return { eps: oneOf(0.1, 0.3) };
    },
    "matrix_power | fill_diagonal": (draw) => draw.shaped([3, 3], [2, 2]),
    matrix_norm: (draw) => ({
      ord: oneOf('"fro"', 1, -1, "inf"),
      dim: draw.sequence(draw.someAxes(2)),
    }),
    cross: product(
      [[3], [3]],
      [
        [2, 3],
        [2, 3],
      ],
      [
        [3, 3],
        [1, 3],
      ],
    ),
    cdist: product(
      [
        [2, 3],
        [3, 3],
      ],
      [
        [2, 1, 3],
        [2, 3],
      ],
    ),
    addmv: (draw) => ({ 0: draw.tensor([2]), 1: draw.other([2, 3]), 2: draw.other([3]) }),
    rot90: (draw) => ({ k: common.offset, dims: () => draw.sequence(draw.someAxes(2)) }),
    as_strided: () => ({
      size: "(2, 2)",
      stride: oneOf("(1, 1)", "(2, 1)", "(0, 2)"),
      storage_offset: oneOf(0, 1),
    }),
    "atleast_1d | atleast_2d | atleast_3d": () => ({ 0: common.tensor }),
    broadcast_shapes: (draw) => ({ 0: `${tuple(draw.shape)}, ${tuple(draw.narrower())}` }),
    repeat_interleave: (draw) => ({
      repeats: draw.rarely(0.4) ? draw.indices([draw.length], 3) : small(draw),
    }),
    index_put: (draw) => ({
      0: draw.tensor(),
      indices: `(${draw.chance(0.7) ? draw.indices([2], draw.shape[0]) : draw.mask()},)`,
      values: draw.other(draw.pick([[], [1], draw.shape.slice(1)])),
    }),
    masked_scatter: (draw) => ({ source: () => draw.other(draw.shape) }),
    prelu: (draw) => ({ weight: () => draw.other(draw.pick([[], [1], draw.shape.slice(1, 2)])) }),
    "pixel_shuffle | pixel_unshuffle": (draw) => {
      draw.shaped([4, 2, 2], [1, 4, 2, 2]);
      return { 1: oneOf(2, 2, 1, 3) };
    },
    "torch.nn.functional.unfold": (draw) => void images(draw),
    fold: (draw) => {
      draw.floats();
      draw.shaped([4, 4], [1, 8, 4]);
      const [size, more] = draw.pick([
        [3, {}],
        [4, { stride: "2" }],
        [4, { dilation: "2" }],
        [1, { padding: "1" }],
      ]);
      return {
        ...more,
        output_size: `(${size}, ${size})`,
        kernel_size: "2",
        "stride | dilation | padding": null,
      };
    },
    "elu | celu": () => ({ alpha: oneOf(0.5, 1, 2.0) }),
    detach_: (draw) => ({ 0: `${draw.tensor()}${draw.rarely(0.2) ? "" : ".clone()"}` }),
    "max | min": (draw) => (draw.chance(0.3) ? { other: null, 1: other } : { other: null }),
    copy: () => ({ 1: other }),
    narrow: () => ({ start: oneOf(0, 1, -1), length: oneOf(1, 1, 2) }),
    bilinear: (draw) => ({
      0: draw.tensor([2, 3]),
      1: draw.other([2, 1]),
      weight: draw.other([2, 3, 1]),
      bias: () => draw.tensor([2]),
    }),
    lerp: () => ({ end: other }),
    matmul: common.matmul,
    mm: product([
      [2, 3],
      [3, 2],
    ]),
    mv: product([[2, 3], [3]]),
    bmm: product([
      [2, 1, 3],
      [2, 3, 2],
    ]),
    "dot | inner | outer | kron": product(
      [[3], [3]],
      [[3], [3]],
      [
        [2, 3],
        [2, 3],
      ],
    ),
    addmm: (draw) => ({ 0: draw.tensor([2]), 1: draw.other([2, 3]), 2: draw.other([3, 2]) }),
    baddbmm: (draw) => ({
      0: draw.tensor([2]),
      1: draw.other([2, 1, 3]),
      2: draw.other([2, 3, 2]),
    }),
    tensordot: (draw) => ({
      ...product([
        [3, 3],
        [3, 3],
      ])(draw),
      dims: oneOf(0, 1, 2, "([-1], [0])"),
    }),
    einsum: common.einsum,
    "torch.reshape": (draw) => ({ 1: draw.sequence(draw.reshaped()) }),
    "reshape | view": (draw) => ({ 1: spread(draw, draw.reshaped()) }),
    "view_as | reshape_as": (draw) => ({ 0: draw.tensor(), 1: draw.other([sizeOf(draw.shape)]) }),
    "expand | broadcast_to": (draw) => ({ 0: draw.tensor(draw.narrower()), 1: tuple(draw.shape) }),
    expand_as: (draw) => ({ 0: draw.tensor(draw.narrower()), 1: draw.tensor() }),
    "broadcast_tensors | meshgrid | cartesian_prod": (draw) => ({
      0: `${draw.tensor([3])}, ${draw.other([1])}`,
    }),
    unflatten: () => ({ sizes: oneOf("(1, -1)", "(-1, 2)") }),
    "unsqueeze | stack": () => ({ dim: common.newAxis }),
    permute: () => ({ 1: common.order }),
    "tile | repeat": () => ({ 1: common.counts }),
    "split | tensor_split": () => ({ 1: oneOf(1, 2, "[1, 2]", "[1, 1]") }),
    unfold: () => ({ 1: axis, 2: small, 3: small }),
    select: () => ({ index: common.offset }),
    "gather | take_along_dim | scatter | scatter_add | scatter_reduce": (draw) => ({
      reduce: draw.name.includes("reduce")
        ? word("sum", "mean", "prod", "amax", "amin")
        : word("add"),
      0: draw.tensor(),
      "index | indices": draw.indices(draw.shape),
      dim: draw.axis(),
      src: draw.other(draw.shape),
      value: null,
    }),
    "take | index_select | index_fill": (draw) => ({ index: draw.indices([2]) }),
    "index_add | index_copy": (draw) => ({
      0: draw.tensor(),
      index: draw.indices([draw.length]),
      source: draw.other(draw.shape),
    }),
    item: (draw) => draw.shaped([], [1]),
    "to | type": () => ({ 1: common.dtype, copy: flag }),
    "type_as | result_type": () => ({ 1: other }),
    pad: (draw) => ({
      pad: tuple(list(2, () => draw.between(-1, 2))),
      mode: word("constant", "reflect", "replicate", "circular"),
    }),
    "conv1d | conv2d | conv3d | conv_transpose1d | conv_transpose2d | conv_transpose3d": (draw) => {
      const count = images(draw);
      return {
        0: draw.tensor(),
        weight: draw.tensor([2, 2, ...list(count, () => 2)]),
        bias: () => draw.tensor([2]),
      };
    },
    [["max_pool", "avg_pool", "adaptive_max_pool", "adaptive_avg_pool"]
      .flatMap((name) => list(3, (i) => `${name}${i + 1}d`))
      .join("|")]: (draw) => void images(draw),
    interpolate: (draw) => {
      images(draw);
      const size = draw.chance(0.5) ? { size: "(3, 5)" } : { size: null, scale_factor: "1.5" };
      return /** @type {import("../libraries.mjs").Arguments} */ ({
        ...size,
        mode: word("nearest", "bilinear"),
        align_corners: flag,
      });
    },
    linear: (draw) => ({
      ...product(
        [
          [2, 3],
          [2, 3],
        ],
        [[3], [2, 3]],
      )(draw),
      weight: "b",
      bias: () => draw.tensor([2]),
    }),
    embedding: (draw) => ({
      "input | indices": draw.indices([2, 2], 3),
      weight: draw.tensor([3, 2]),
      padding_idx: small,
    }),
    one_hot: (draw) => ({ 0: draw.indices(draw.shape, 3), num_classes: oneOf(-1, 3, 4) }),
    "dropout | dropout1d | dropout2d | dropout3d": () => ({
      p: oneOf(0.5, 0.0),
      "training | train": "False",
    }),
    "layer_norm | rms_norm": (draw) => ({
      1: tuple(draw.shape.slice(-1)),
      "weight | bias": () => draw.tensor(draw.shape.slice(-1)),
    }),
    "batch_norm | instance_norm | group_norm": (draw) => ({
      ...channels(draw),
      "training | use_input_stats": flag,
    }),
    glu: (draw) => draw.shaped([4], [2, 4]),
    scaled_dot_product_attention: (draw) => {
      draw.floats();
      return {
        0: draw.tensor([1, 2, 2]),
        "key | value": () => draw.tensor([1, 3, 2]),
        attn_mask: () => draw.mask([2, 3]),
      };
    },
    "nll_loss | cross_entropy": (draw) => {
      draw.floats();
      return {
        0: draw.tensor([2, 3]),
        target: draw.indices([2], 3),
        weight: () => draw.constant([3], { mood: "positive" }),
        ignore_index: small,
      };
    },
    "binary_cross_entropy | binary_cross_entropy_with_logits | kl_div": (draw) => {
      draw.floats();
      if (!draw.rarely(0.3)) draw.mood = "unit";
      return { target: () => draw.tensor(), "weight | pos_weight": () => draw.constant() };
    },
  },
  forms: { ...common.FORMS, assignment: common.assignment },
  excuses: [
    {
      cause:
        "the gradient of these activations at NaN differs between PyTorch's own vector and scalar loops",
      applies: ({ row, body, real }) =>
        /\.(relu6|hardtanh|hardsigmoid|[sc]?elu)$/.test(row) &&
        body.includes("nan") &&
        real.startsWith("gradient: ["),
    },
    {
      cause: "for an empty list of axes, PyTorch's gradient of a spread divides by 0",
      applies: ({ row, body, real }) =>
        /\.(var|std)(_mean)?$/.test(row) &&
        /[ =(](\[\]|\(\))[,)]/.test(body.split("check(")[0] ?? "") &&
        real.startsWith("gradient: ["),
    },
    {
      cause: "a cell that rounds to nearly 0 in PyTorch, and to 0 here, makes it print exponents",
      applies: ({ real, ours }) =>
        real.startsWith("text:") && /e-(0[5-9]|1\d)/.test(real) && !/e-(0[5-9]|1\d)/.test(ours),
    },
  ],
};
