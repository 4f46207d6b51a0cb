// The layers and networks of the speed benchmark. Each is a scene, whose work grows with `times`.

/** @typedef {import("../package/index.js").Step} Step */
/** The first input is x. Those named `ids…` hold integers below `bound`. @typedef {{ shapes: Record<string, number[]>, steps: Step[], bound?: number }} Graph */
/** @typedef {keyof ReturnType<typeof layersAt> | keyof ReturnType<typeof lookupsAt>} Layer */
/** @typedef {keyof ReturnType<typeof networksAt>} Network */

export const HEADS = 4;
/** @type {[number, number][]} */
const BORDER = [
  [1, 1],
  [1, 1],
];

/** @param {Graph["shapes"]} shapes @param {Step} step @param {number} [bound] @returns {Graph} */
const layer = (shapes, step, bound) => ({
  shapes,
  steps: [{ ...step, inputs: Object.keys(shapes) }],
  bound,
});

/** The cases that are all multiplications and additions, with how many of the two they make. @type {Partial<Record<string, number>>} */
export const OPERATIONS = {
  matmul: 2 * 512 ** 3,
  "batched matmul": 2 * 12 * 128 * 64 * 128,
  convolution: 2 * 64 * 64 * 9 * 56 * 56,
};

export function layersAt(times = 1) {
  const [x, image] = [
    [1024 * times, 1024],
    [times, 64, 56, 56],
  ];
  return {
    matmul: layer({ x: [512 * times, 512], w: [512, 512] }, { op: "matmul" }),
    "batched matmul": layer(
      { x: [12 * times, 128, 64], w: [12 * times, 64, 128] },
      { op: "matmul" },
    ),
    convolution: layer({ x: image, w: [64, 64, 3, 3] }, { op: "conv", pads: BORDER }),
    depthwise: layer({ x: image, w: [64, 1, 3, 3] }, { op: "conv", pads: BORDER, groups: 64 }),
    "broadcast add": layer({ x, b: [1024] }, { op: "add" }),
    gelu: layer({ x }, { op: "gelu" }),
    transpose: layer({ x }, { op: "transpose" }),
    "sum, axis 0": layer({ x }, { op: "sum", axes: [0] }),
    "sum, axis 1": layer({ x }, { op: "sum", axes: [1] }),
    "layer norm": layer({ x }, { op: "normalize" }),
    "max pool": layer({ x: [times, 64, 128, 128] }, { op: "max_pool", window: [2, 2] }),
    resize: layer(
      { x: [times, 16, 128, 128] },
      { op: "resize", shape: [256, 256], axes: [2, 3], mode: "linear" },
    ),
    gather: layer({ x: [8192, 256], ids: [4096 * times] }, { op: "gather" }, 8192),
  };
}

/** The index, scatter and scan operators. The scans' lanes grow, so that more than linear time would show. */
export function lookupsAt(times = 1) {
  const [table, cells, lanes] = [[1024, 1024], 2 ** 20 * times, [1024, 1024 * times]];
  return {
    "take along": layer({ x: table, ids: lanes }, { op: "take_along" }, 1024),
    index: layer({ x: table, ids: [cells], ids2: [cells] }, { op: "index" }, 1024),
    "scatter add": layer(
      { x: [2 ** 20], ids: [cells], values: [cells] },
      { op: "scatter", combine: "add" },
      2 ** 20,
    ),
    cumsum: layer({ x: lanes }, { op: "cumsum", axis: 1 }),
    argmax: layer({ x: lanes }, { op: "argmax", axis: 1 }),
    sort: layer({ x: [128, 1024 * times] }, { op: "sort", descending: true }),
  };
}

export function networksAt(times = 1) {
  /** @param {string} input @param {string} kernel @param {string} name @returns {Step[]} */
  const block = (input, kernel, name) => [
    { op: "conv", inputs: [input, kernel], pads: BORDER },
    { op: "relu" },
    { op: "max_pool", window: [2, 2], name },
  ];
  /** @param {string} name @returns {Step[]} */
  const heads = (name) => [
    { op: "matmul", inputs: ["x", `w${name}`] },
    { op: "reshape", shape: [-1, 128, HEADS, 64] },
    { op: "transpose", axes: name === "k" ? [0, 2, 3, 1] : [0, 2, 1, 3], name },
  ];
  const square = [256, 256];
  /** @type {Record<"convolutional network" | "attention block", Graph>} */
  const networks = {
    "convolutional network": {
      shapes: { x: [8 * times, 3, 32, 32], w1: [16, 3, 3, 3], w2: [32, 16, 3, 3], w3: [2048, 10] },
      steps: [
        ...block("x", "w1", "first"),
        ...block("first", "w2", "second"),
        { op: "reshape", shape: [-1, 2048], name: "flat" },
        { op: "matmul", inputs: ["flat", "w3"] },
      ],
    },
    "attention block": {
      shapes: { x: [times, 128, 256], wq: square, wk: square, wv: square, wo: square },
      steps: [
        ...["q", "k", "v"].flatMap(heads),
        { op: "matmul", inputs: ["q", "k"], name: "scores" },
        { op: "mul", inputs: ["scores", 0.125] },
        { op: "softmax", name: "weights" },
        { op: "matmul", inputs: ["weights", "v"] },
        { op: "transpose", axes: [0, 2, 1, 3] },
        { op: "reshape", shape: [-1, 128, 256], name: "joined" },
        { op: "matmul", inputs: ["joined", "wo"], name: "mixed" },
        { op: "add", inputs: ["mixed", "x"] },
      ],
    },
  };
  return networks;
}

/** @param {Layer | Network} name */
export const graphAt = (name, times = 1) =>
  ({ ...layersAt(times), ...lookupsAt(times), ...networksAt(times) })[name];

/** A graph's inputs, with seeded cells. Weights are small, as trained ones are.
 * @param {Graph} graph @returns {[string, import("../package/index.js").TensorSpec][]} */
export const inputsOf = ({ shapes, bound: high }) =>
  Object.entries(shapes).map(([name, shape], seed) => {
    const bound = name === "x" ? 2 : 0.1;
    return name.startsWith("ids")
      ? [name, { dtype: "int32", shape, fill: { kind: "uniform", seed, high } }]
      : [
          name,
          { dtype: "float32", shape, fill: { kind: "uniform", seed, low: -bound, high: bound } },
        ];
  });
