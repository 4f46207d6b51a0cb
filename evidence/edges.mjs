// Edge cases by topic. Each is a row of the page on disagreements.

/** @typedef {import("./tilescope.mjs").Scene} Scene */
/** @typedef {import("./tilescope.mjs").Step} Step */
/** @typedef {import("../package/index.js").DType} DType */
/** @typedef {[name: string, scene: Scene]} Case */

/** A topic's table shows the cells of y, unless it names something else.
 * @typedef {{ title: string, note: string, cases: Case[], shown?: "dx" | "dtype" }} Topic */

const [MAX, MIN] = ["9223372036854775807", "-9223372036854775808"];

/** @param {(number | string)[]} data @param {DType} dtype @param {number[]} shape */
const tensor = (data, dtype = "float32", shape = [data.length]) => ({ dtype, shape, data });
/** @param {number} length */
const upTo = (length) => tensor(Array.from({ length }, (_, i) => i + 1));
/** @param {Scene["input"]} input */
const show = ({ dtype, shape, data }) =>
  `${dtype === "float32" ? "" : `${dtype} `}${shape.length === 1 && data ? `[${data.join(", ")}]` : shape.join("×") || "scalar"}`;

/** @param {Scene["input"]} input @param {string} words @param {Step} step @returns {Case} */
const edge = (input, words, step, opset = 21) => [
  `${show(input)}, ${words}${opset === 21 ? "" : `, opset ${opset}`}`,
  { input, steps: [step], opset },
];

/** @param {Scene["input"]} input @param {[number, number]} amounts
 * @param {import("../package/index.js").PadOptions["mode"]} mode @param {number | string} [value] */
const pad = (input, amounts, mode, value) =>
  edge(input, `${mode} (${amounts.join(", ")})${value ? ` with ${value}` : ""}`, {
    op: "pad",
    pads: [amounts],
    mode,
    value,
  });

/** @param {(number | string)[]} bounds */
const slice = (...bounds) => {
  const [start = 0, end = 0, step = 1] = bounds;
  const written = bounds.join(":").replace(MIN, "INT64_MIN").replace(MAX, "INT64_MAX");
  return edge(upTo(5), written, { op: "slice", starts: [start], ends: [end], steps: [step] });
};

/** @param {Scene["input"]} input */
const oneHot = (input, depth = 3, opset = 21) =>
  edge(input, `depth ${depth}`, { op: "one_hot", depth }, opset);

/** @param {Scene["input"]} input */
const softmax = (input, axis = -1, opset = 21) =>
  edge(input, `axis ${axis}`, { op: "softmax", axis }, opset);

/** @param {number} ratio @param {boolean} training */
const dropout = (ratio, training, input = tensor([1, -2]), opset = 21) =>
  edge(
    input,
    `ratio ${ratio}, ${training ? "training" : "inference"}`,
    { op: "dropout", ratio, training, seed: 1 },
    opset,
  );

const cube = tensor([0, 1, 2, 3], "float32", [1, 2, 2]);
/** @param {number[]} shape @returns {Scene["input"]} */
const zeros = (...shape) => ({ dtype: "float16", shape, fill: { kind: "constant" } });

/** @param {Scene["input"]} input @param {string} words @param {Step} step @returns {Case} */
const layer = (input, words, step) => [
  `${show(input)}, ${words}`,
  { input, tensors: { w: tensor([1, 10, 100]) }, steps: [{ ...step, inputs: ["x", "w"] }] },
];

/** A step on x and a second operand. @param {Step["op"]} op @param {Scene["input"]} input
 * @param {Scene["input"] | number} other @returns {Case} */
function pair(op, input, other) {
  const isNumber = typeof other === "number";
  const steps = [/** @type {Step} */ ({ op, inputs: ["x", isNumber ? other : "w"] })];
  return [
    `${op} ${show(input)}, ${isNumber ? other : show(other)}`,
    { input, steps, ...(!isNumber && { tensors: { w: other } }) },
  ];
}

/** @type {Topic[]} */
export const TOPICS = [
  {
    title: "Pad modes and wide borders",
    note: "PyTorch calls edge `replicate`, and wrap `circular`.",
    cases: [
      pad(upTo(3), [2, 1], "reflect"),
      pad(upTo(3), [2, 1], "symmetric"),
      pad(upTo(3), [3, 0], "reflect"),
      pad(upTo(1), [1, 1], "reflect"),
      pad(upTo(3), [3, 0], "wrap"),
      pad(upTo(3), [4, 0], "wrap"),
      pad(upTo(0), [1, 1], "edge"),
    ],
  },
  {
    title: "Negative pads",
    note: "ONNX Runtime crops first. PyTorch lays a reflect or replicate border first.",
    cases: [
      pad(upTo(5), [-1, 2], "constant"),
      pad(upTo(5), [-1, 2], "wrap"),
      pad(upTo(5), [-3, 3], "reflect"),
      pad(upTo(5), [-3, 3], "wrap"),
      pad(upTo(5), [-5, 2], "edge"),
      pad(upTo(5), [-6, 3], "constant"),
      pad(upTo(5), [-5, 0], "constant"),
    ],
  },
  {
    title: "Pad values and types",
    note: "PyTorch passes the value through float64.",
    cases: [
      pad(tensor([1], "int64"), [1, 0], "constant", "9007199254740993"),
      pad(tensor([1], "int32"), [1, 0], "constant", 1.5),
      pad(tensor([1], "uint8"), [1, 0], "constant", 300),
      pad(tensor([1], "float16"), [1, 0], "constant", -1e9),
      pad(tensor([1, 2], "int16"), [1, 0], "edge"),
      pad(tensor([1, 2], "uint32"), [1, 0], "edge"),
    ],
  },
  {
    title: "Slices",
    note: "ONNX Runtime moves an early start onto the axis, and takes an end of `INT_MAX` to be open.",
    cases: [
      slice(-1, MIN, -1),
      slice(-1, MAX, -1),
      slice(-1, 2147483647, -1),
      slice(-100, MIN, -1),
      slice(0, 5, 0),
      slice(0, 5, MAX),
      slice(4, MIN, MIN),
    ],
  },
  {
    title: "One-hot",
    note: "NumPy's is `np.eye(depth)[x]`.",
    cases: [
      oneHot(tensor([-1], "int64")),
      oneHot(tensor([-1], "int64"), 3, 9),
      oneHot(tensor([-4], "int64")),
      oneHot(tensor([3], "int64")),
      oneHot(tensor([4294967297], "int64")),
      oneHot(tensor([1], "int32")),
      oneHot(tensor([1.7])),
      oneHot(tensor([-0.5])),
      oneHot(tensor(["nan"])),
      oneHot(tensor([1], "int64", [])),
      oneHot(tensor([0], "int64"), 0),
      oneHot(tensor([1], "int64"), -1),
    ],
  },
  {
    title: "Softmax",
    note: "NumPy's is `e / e.sum()`, after the maximum is subtracted. The 1×2×2 input is 0, 1, 2, 3, and the long ones are zeros.",
    cases: [
      softmax(cube, 1, 13),
      softmax(cube, 1, 11),
      softmax(tensor([12, 11], "float16")),
      softmax(zeros(2560)),
      softmax(zeros(2560, 1), 0),
      softmax(zeros(2047, 2), 0),
      softmax(tensor(["inf", 0])),
      softmax(tensor([])),
      softmax(tensor([5], "float32", [])),
      softmax(tensor([1, 2], "int32")),
    ],
  },
  {
    title: "Dropout",
    note: "NumPy and JAX have none, so theirs is a product with a random mask.",
    cases: [
      dropout(1, true),
      dropout(1, false),
      dropout(1.5, true),
      dropout(0.999, true, tensor(["inf", "nan", -2])),
      dropout(0.999, true, tensor([1, -2]), 11),
      dropout(0.5, false, tensor([1, 2], "int32")),
    ],
  },
  {
    title: "Types of results",
    note: "ONNX promotes nothing. JAX runs with 64-bit types switched on.",
    shown: "dtype",
    cases: [
      pair("add", tensor([1], "int32"), tensor([1])),
      pair("add", tensor([1], "int64"), tensor([1], "float16")),
      pair("add", tensor([1], "float16"), tensor([1], "float64", [])),
      pair("mul", tensor([1], "int32"), 0.5),
      pair("div", tensor([7], "int32"), tensor([2], "int32")),
      pair("matmul", tensor([1]), tensor([1], "float64")),
      edge(tensor([1], "int32"), "sum", { op: "sum" }),
      edge(tensor([1], "int32"), "mean", { op: "mean" }),
      edge(tensor([1], "int8"), "exp", { op: "exp" }),
    ],
  },
  {
    title: "Gathers, reductions and arithmetic",
    note: "A gather is `take`, or a subscript in PyTorch.",
    cases: [
      pair("gather", tensor([10, 20, 30]), tensor([-1], "int64")),
      pair("gather", tensor([10, 20, 30]), tensor([3], "int64")),
      pair("div", tensor([7, -7], "int32"), tensor([2], "int32")),
      pair("pow", tensor([2], "int32"), tensor([-1], "int32")),
      pair("maximum", tensor(["nan", 1]), tensor([0, "nan"])),
      edge(tensor([1, 2]), "sum over no axes", { op: "sum", axes: [] }),
      edge(tensor([1, "nan", 2]), "max", { op: "max" }),
      edge(tensor([0, 1, "inf"]), "sin", { op: "sin" }),
      edge(tensor([0, 1, "inf"]), "cos", { op: "cos" }),
      edge(tensor([]), "max", { op: "max" }),
      edge(tensor([-1.5, 300]), "cast to uint8", { op: "cast", dtype: "uint8" }),
    ],
  },
  {
    title: "Convolutions, pools and resizing",
    note: "The kernel is [1, 10, 100]. Where a library has no one call for a case, it runs the idiom that Copy as code gives.",
    cases: [
      layer(upTo(4), "stride 2, same", { op: "conv", strides: [2], pads: "same" }),
      layer(upTo(4), "stride 2, pads (1, 1)", { op: "conv", strides: [2], pads: [[1, 1]] }),
      layer(upTo(4), "dilation 2, same", { op: "conv", dilations: [2], pads: "same" }),
      layer(upTo(2), "transposed, stride 2", { op: "conv_transpose", strides: [2] }),
      layer(upTo(2), "transposed, stride 2, pads (0, 1)", {
        op: "conv_transpose",
        strides: [2],
        pads: [[0, 1]],
      }),
      edge(tensor([6, 6, 6]), "average of 3, same", {
        op: "avg_pool",
        window: [3],
        strides: [1],
        pads: "same",
      }),
      edge(tensor([6, 6, 6]), "the same, pads counted", {
        op: "avg_pool",
        window: [3],
        strides: [1],
        pads: "same",
        countPads: true,
      }),
      edge(upTo(5), "max of 2, ceil", { op: "max_pool", window: [2], ceil: true }),
      edge(tensor(["nan", 1, 2, "nan"]), "max of 2", { op: "max_pool", window: [2] }),
      .../** @type {const} */ (["half_pixel", "align_corners", "asymmetric"]).flatMap(
        (coordinates) => [
          edge(tensor([10, 20, 30, 40]), `nearest to 2, ${coordinates}`, {
            op: "resize",
            shape: [2],
            coordinates,
          }),
          edge(tensor([0, 12]), `linear to 4, ${coordinates}`, {
            op: "resize",
            shape: [4],
            mode: "linear",
            coordinates,
          }),
        ],
      ),
    ],
  },
  {
    title: "Gradients at ties and kinks",
    note: "These are dx, where dy is all ones.",
    shown: "dx",
    cases: [
      edge(tensor([5, 5, 1]), "max", { op: "max" }),
      edge(tensor([5, 5, 1]), "max pool of 3", { op: "max_pool", window: [3] }),
      edge(tensor([0, "nan"]), "relu", { op: "relu" }),
      pair("maximum", tensor([0, "nan"]), 0),
      pair("pow", tensor([0]), 0),
      edge(tensor([0]), "sqrt", { op: "sqrt" }),
    ],
  },
];
