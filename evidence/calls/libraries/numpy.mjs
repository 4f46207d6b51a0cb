// How to call NumPy, SciPy and einops. JAX builds on this.

import { list, sizeOf } from "../../dice.mjs";
import { oneOf, python, tuple, word } from "../draw.mjs";
import * as common from "./common.mjs";

/** @typedef {import("../draw.mjs").Draw} Draw */

const { axis, anyAxis, flag, number, operand, product, small } = common;

/** A tensor, or now and then a plain number or a list. @param {Draw} draw */
const data = (draw) =>
  draw.rarely(0.08) ? draw.pick(["2", "-1.5", "[1, 2, 3]", "[[0.5, 2], [3, 0]]"]) : draw.tensor();
/** The first operand of a call, or a later one. @param {Draw} draw */
const next = (draw) => (draw.inputs.length ? draw.operand() : data(draw));
const nested = oneOf(
  "[1, 2]",
  "[[1.5, 2], [3, 4]]",
  "[True, False]",
  "3",
  "2.5",
  "[]",
  "[[1], [2, 3]]",
  "range(3)",
  "(1, True)",
  "[300, -1]",
);
/** @param {Draw} draw */
const matrix = (draw) => draw.shaped([2, 3], [3, 3], [3, 2], [2, 3, 2]);
/** @param {Draw} draw */
const vector = (draw) => draw.shaped([4], [5]);
/** @param {Draw} draw */
const sorted = (draw) =>
  draw.tensor([4], {
    cells: [0, 1, draw.between(1, 2), 3].map((cell) => (draw.dtype === "bool" ? cell > 0 : cell)),
  });
/** @param {Draw} draw */
const vectors = (draw) => list(draw.between(1, 3), (i) => draw.other([2 + (i % 2)])).join(", ");

/** @type {import("../libraries.mjs").Arguments} */
export const ARGUMENTS = {
  "a | b | x | y | x1 | x2 | a1 | a2 | arr | ary | array | m | v | A | ar": next,
  "a_min | a_max | min | max | values": operand,
  "keepdims | endpoint | retstep | equal_nan | copy | stable | descending | sparse | density": flag,
  "return_index | return_inverse | return_counts | rowvar | invert": flag,
  "axis1 | axis2 | source | destination": anyAxis,
  "k | offset | shift": common.offset,
  "N | M | n | ndmin | minlength": small,
  "fill_value | nan | posinf | neginf | initial | val | default | constant_values": number,
  "ddof | correction": oneOf(0, 1, 1, 2, 5),
  "rtol | atol": oneOf(0, 0.3, 1),
  "dtype | int_type | arg1": common.dtype,
  "arrays | tup": (draw) => draw.several(draw.name.startsWith("concat")),
  "condition | where": (draw) => draw.mask(draw.narrower()),
  axis: common.axes,
  axes: common.order,
  shape: common.shape,
  reps: (draw) => (draw.chance(0.3) ? small(draw) : common.counts(draw)),
  out: (draw) => (draw.chance(0.6) ? "None" : draw.other(draw.shape)),
  order: word("C", "F"),
  kind: word("stable", "quicksort"),
  side: word("left", "right"),
  indexing: word("xy", "ij"),
  decimals: oneOf(0, 1, 2, -1),
  ord: oneOf("None", 1, 2, "inf", "-inf", 0, 3, -1, '"fro"'),
  start: oneOf(0, 1, -2, 0.5, 3),
  stop: oneOf(5, 2, -3, 2.5, 1),
  step: oneOf(1, 2, -1, 0.5, 0.3),
  num: oneOf(0, 1, 2, 4, 5),
  base: oneOf(2, 10.0, 0.5),
};

const oneAxis = () => ({
  axis: (/** @type {Draw} */ draw) => (draw.rarely(0.1) ? "None" : draw.axis()),
});

/** @type {import("../libraries.mjs").Overrides} */
export const OVERRIDES = {
  "argmax | argmin | cumsum | cumprod | concatenate | concat | unstack | size": oneAxis,
  "sort | argsort": () => ({ ...oneAxis(), order: null }),
  "array | asarray | ascontiguousarray": (draw) => ({
    0: draw.chance(0.5) ? nested : common.tensor,
    order: null,
  }),
  [`bool | bool_ | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float16 | bfloat16 |
    float32 | float64 | half | single | double | short | long | int_ | intp`]: (draw) => ({
    0: draw.chance(0.6) ? draw.number() : draw.tensor(),
  }),
  dtype: (draw) => ({
    dtype: draw.pick([draw.type(), '"f4"', "float", "int", '"uint8"']),
    copy: null,
  }),
  issubdtype: () => ({
    1: oneOf("numpy.floating", "numpy.integer", "numpy.number", "numpy.float32"),
  }),
  // Their cells are whatever the memory held.
  empty: () => ({ shape: "(0, 3)" }),
  empty_like: (draw) => ({ 0: draw.tensor([0, 3]), shape: null }),
  "full | full_like": () => ({ fill_value: operand }),
  arange: (draw) => ({ 0: oneOf(0, 1, -2, 0.5, 3)(draw) }),
  "linspace | logspace": (draw) => ({
    num: oneOf(0, 1, 2, 4, 5)(draw),
    axis: oneOf(0, -1),
    ...(draw.rarely(0.3) && { stop: draw.tensor(draw.pick([[], [2]])) }),
  }),
  where: (draw) =>
    draw.chance(0.85)
      ? { 0: draw.mask(), 1: draw.operand(), 2: draw.operand() }
      : { 0: draw.tensor(), 1: null, 2: null },
  select: (draw) => ({
    0: `[${draw.mask()}, ${draw.mask()}]`,
    1: `[${draw.tensor()}, ${draw.other()}]`,
  }),
  diff: () => ({ axis, "prepend | append": number }),
  "trace | diagonal | matrix_transpose | fliplr | tril | triu | mT": matrix,
  "diag | fill_diagonal": (draw) => draw.shaped([4], [3, 3], [2, 3]),
  "matmul | dot": common.matmul,
  "vdot | inner": product(
    [[3], [3]],
    [
      [2, 3],
      [2, 3],
    ],
    [[2, 3], [3]],
  ),
  "outer | kron": product(
    [[3], [2]],
    [[3], [2]],
    [
      [2, 2],
      [1, 2],
    ],
    [[2], [2, 2]],
  ),
  matvec: product([[2, 3], [3]], [[2, 3, 2], [2]]),
  tensordot: (draw) => ({
    ...product(
      [
        [2, 3],
        [2, 3],
      ],
      [
        [2, 3],
        [3, 2],
      ],
      [
        [3, 3],
        [3, 3],
      ],
    )(draw),
    axes: oneOf(0, 1, 2, -1, "(1, 0)", "(-1, -1)", "([0, 1], [1, 0])", "([-1], [0])"),
  }),
  einsum: (draw) => ({ ...common.einsum(draw), out: null }),
  reshape: (draw) => ({ 1: draw.sequence(draw.reshaped()) }),
  transpose: (draw) => (draw.chance(0.3) ? { 1: null } : undefined),
  "expand_dims | stack": () => ({ axis: common.newAxis }),
  squeeze: (draw) => draw.shaped([1, 4], [2, 1, 3], [1, 2, 1]),
  "atleast_1d | atleast_2d | atleast_3d": () => ({ 0: data }),
  broadcast_to: (draw) => ({ 0: draw.tensor(draw.narrower()) }),
  broadcast_shapes: (draw) => ({
    0: `${tuple(draw.shape)}, ${tuple(draw.rarely(0.2) ? [7] : draw.narrower())}`,
  }),
  append: (draw) => ({ 0: draw.tensor(), 1: draw.other(draw.shape), axis }),
  "split | array_split | hsplit | vsplit": () => ({
    1: oneOf(1, 2, 3, "[1]", "[1, 2]", "[2, 1]", "[-1]", "[9]"),
    axis,
  }),
  meshgrid: () => ({ 0: vectors }),
  roll: () => ({ shift: oneOf(1, -1, 5, 0, "(1, 2)") }),
  repeat: (draw) => ({
    1: draw.rarely(0.4) ? python(list(draw.length, () => draw.between(0, 2))) : small,
    axis,
  }),
  pad: (draw) => ({
    1: draw.rarely(0.4) ? oneOf(1, "(1, 2)", "((0, 1),)", -1) : common.pairs,
    mode: word("constant", "edge", "reflect", "symmetric", "wrap"),
    kwargs: oneOf("", "", "constant_values=2", "constant_values=(1, 2)"),
  }),
  "insert | delete": () => ({
    obj: oneOf(0, 1, -1, "[0, 1]", "[1]", "slice(0, 2)", 9),
    values: common.written,
    axis,
  }),
  unique: () => ({ axis: oneOf("None", "None", 0) }),
  unravel_index: (draw) => ({
    0: draw.chance(0.6) ? oneOf(0, 1, 3, 99) : draw.indices([2], sizeOf(draw.shape)),
  }),
  astype: (draw) => ({ 1: draw.pick([draw.type(), draw.type(), "int", "float", "bool"]) }),
  view: (draw) => ({ dtype: () => draw.library.dtype(draw.dtype) }),
  item: (draw) => {
    draw.shaped([], [1], [4]);
    return { 1: oneOf("", "", 0, -1) };
  },
  take: (draw) => ({
    1: draw.rarely(0.2) ? oneOf(0, -1, "[1, 0]") : draw.indices(draw.pick([[3], [2, 2]])),
    axis,
    mode: word("clip", "wrap"),
  }),
  take_along_axis: (draw) => ({
    0: draw.tensor(),
    1: draw.indices(draw.shape.map((len) => (draw.chance(0.3) ? 1 : len))),
    axis: draw.axis(),
  }),
  fill: () => ({ 1: number }),
  bincount: (draw) => ({
    0: draw.indices([5], 4),
    weights: () => draw.tensor([5]),
    minlength: oneOf(0, 6),
  }),
  histogram: (draw) => {
    vector(draw);
    return {
      bins: oneOf(2, 3, "[0, 1, 2.5]"),
      range: oneOf("(0, 2)", "(-3, 3)"),
      weights: () => draw.tensor(),
    };
  },
  searchsorted: (draw) => ({ 0: sorted(draw), 1: draw.operand() }),
  sliding_window_view: (draw) =>
    draw.chance(0.5) ? { 1: small, axis: draw.axis() } : { 1: common.counts, axis: null },
  "numpy.linalg.outer | jax.numpy.linalg.outer": product([[3], [2]]),
  "nanargmax | nanargmin | trapezoid": (draw) => ({ axis, x: () => draw.tensor([draw.length]) }),
  "quantile | percentile": (draw) => {
    const whole = draw.name === "quantile" ? 1 : 100;
    const cells = [0.1, 0.5, 1].map((share) => share * whole);
    const several = () => draw.constant([3], { dtype: "float32", cells });
    return { q: draw.rarely(0.3) ? several : oneOf(0, whole, 0.25 * whole, 0.9 * whole) };
  },
  average: (draw) => ({
    weights: () => draw.tensor(draw.chance(0.5) ? draw.shape : [draw.length], { mood: "positive" }),
  }),
  "cov | corrcoef": (draw) => {
    draw.shaped([4], [2, 3], [3, 2]);
    return { y: () => draw.other(draw.shape), bias: flag };
  },
  gradient: () => ({ 1: oneOf(2, 0.5) }),
  vecdot: (draw) => ({ 0: draw.tensor(), 1: draw.other(), axis }),
  cross: (draw) => ({
    ...product(
      [[3], [3]],
      [[2, 3], [3]],
      [
        [3, 3],
        [3, 3],
      ],
    )(draw),
    axis,
  }),
  "convolve | correlate": (draw) => ({
    ...product([[4], [3]], [[5], [2]], [[2], [5]], [[3], [4]], [[4], [4]])(draw),
    mode: word("full", "same", "valid"),
  }),
  polyval: (draw) => ({ 0: draw.other([3]), 1: draw.tensor() }),
  "det | inv | solve | matrix_power": (draw) => {
    draw.shaped([2, 2], [3, 3]);
    const sides = () => draw.other(draw.pick([[draw.length], [draw.length, 2]]));
    return { b: sides, n: oneOf(0, 1, 2, 3, -1) };
  },
  rot90: (draw) => {
    matrix(draw);
    return { axes: oneOf("(0, 1)", "(1, 0)", "(-1, 0)", "(1, 1)") };
  },
  isin: (draw) => ({ 1: draw.other([3]) }),
  indices: () => ({ 0: common.shape }),
  ix_: (draw) => ({ 0: `${draw.indices([2])}, ${draw.indices([3])}` }),
  "tril_indices | triu_indices | diag_indices": () => ({ "m | ndim": small }),
  digitize: (draw) => ({
    0: draw.tensor(),
    1: sorted(draw) + draw.pick(["", "[::-1]"]),
    right: flag,
  }),
  interp: (draw) => ({
    0: draw.tensor(),
    1: draw.tensor([3], { dtype: "float32", cells: [-1, 0.5, 2] }),
    2: draw.other([3]),
    "left | right": number,
  }),
  put_along_axis: (draw) => ({ 0: draw.tensor(), 1: draw.indices(draw.shape.map(() => 1)), axis }),
  logsumexp: () => ({ b: (draw) => draw.tensor(draw.shape, { mood: "positive" }) }),
};

/** The tensor has shape (2, 3, 4). @param {string[]} patterns Each with any lengths after a semicolon. */
const einops =
  (...patterns) =>
  (/** @type {Draw} */ draw) => {
    draw.shaped([2, 3, 4]);
    const [pattern, lengths = ""] = draw.pick(patterns).split("; ");
    const reduction = word("sum", "mean", "max", "min", "prod", "any");
    return { 0: draw.tensor(), pattern: python(pattern), reduction, axes_lengths: () => lengths };
  };

/** @type {import("../libraries.mjs").Overrides} */
// prettier-ignore
const EINOPS = {
  "einops.rearrange": einops(
    "a b c -> c a b", "a b c -> (a b) c", "a b c -> (c a) 1 b", "a b (c d) -> a d b c; d=2", "... c -> c ...",
    "a ... -> a (...)", "a b c -> a b c", "a b c -> a b", "a b (c d) -> a b c d", "a b c -> a () b c; b=3",
  ),
  "einops.repeat": einops("a b c -> a b c d; d=2", "a b c -> (a 2) b c", "a b c -> (r a) c b; r=2", "... -> 1 ...", "a b c -> a b c d"),
  "einops.reduce": einops("a b c -> a", "a b (c 2) -> a b c", "a b c -> a 1 c", "... c -> ...", "a b c -> ", "a b c -> c b a", "a b (c d) -> d a; d=2"),
  "einops.einsum": (draw) => ({
    0: `${draw.tensor([2, 3])}, ${draw.other([3, 2])}, ${word("i j, j k -> i k", "row mid, mid row -> row", "... j, j k -> ... k", "i j, j k ->", "i j, j k")(draw)}`,
  }),
};

/** A ufunc's own methods. @param {string} module @returns {import("../libraries.mjs").Drawer} */
export const ufuncMethods = (module) => (draw) => {
  const ufunc = `${module}.${draw.pick(["add", "multiply", "maximum", "minimum", "subtract"])}`;
  return draw.chance(0.7)
    ? `${ufunc}.${draw.pick(["reduce", "accumulate"])}(${draw.tensor()}${draw.chance(0.5) ? `, ${draw.axes()}` : ""})`
    : `${ufunc}.outer(${draw.tensor()}, ${draw.other([2])})`;
};

/** @type {import("../libraries.mjs").Library} */
export default {
  name: "numpy",
  distributions: ["numpy", "scipy", "einops"],
  imports: "import einops, numpy, scipy.special",
  modules: ["numpy", "numpy.linalg", "numpy.lib.stride_tricks", "scipy.special", "einops"],
  classes: ["numpy.ndarray"],
  byPrograms: `ndarray | generic | number | integer | floating | iinfo | finfo | set_printoptions | vectorize |
    load | save | c_ | r_ | errstate | printoptions | apply_along_axis | ndindex | ndenumerate |
    shares_memory | LinAlgError | EinopsError`,
  cases: 24,
  // prettier-ignore
  dtypes: ["float64", "float64", "float64", "float32", "float32", "float16", "int64", "int64", "int32", "int8", "uint8", "bool"],
  dtype: (name) => `numpy.${name}`,
  hasStrides: true,
  arguments: ARGUMENTS,
  overrides: { ...OVERRIDES, ...EINOPS },
  forms: {
    ...common.FORMS,
    assignment: common.assignment,
    ufuncs: ufuncMethods("numpy"),
    at: (draw) =>
      `numpy.${draw.pick(["add", "subtract", "maximum"])}.at(${draw.tensor()}, ${draw.indices([3], draw.shape[0])}, ${common.written(draw)})`,
  },
  excuses: [],
};
