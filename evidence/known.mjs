// Where a real library departs from its rules here, and why the rules do not follow it.

/** @typedef {import("./tilescope.mjs").Scene} Scene */
/** @typedef {import("./tilescope.mjs").Step} Step */
/** @typedef {import("./tilescope.mjs").Library} Library */
/** @typedef {{ libraries: Library[], difference: string | RegExp, words: string,
 *    applies(step: Step, input: Scene["input"], scene: Scene): boolean }} Known */

const ACCEPTS = "only Tilescope refuses";

/** @param {Scene["input"]} tensor */
const cellsOf = ({ data = [] }) =>
  [...data].map((cell) => Number(String(cell).replace("inf", "Infinity")));

/** The cells of each operand of a scene's step. @param {Scene} scene */
const operandsOf = ({ input, tensors, steps: [step] }) =>
  (step?.inputs ?? ["x"]).map((name) => {
    const tensor = name === "x" ? input : tensors?.[String(name)];
    return tensor ? cellsOf(tensor) : [Number(name)];
  });

/** Whether the step is an `op`, each of whose operands has a cell that passes its test.
 * @param {string} op @param {((cell: number) => boolean)[]} tests @returns {Known["applies"]} */
const meeting =
  (op, ...tests) =>
  (step, _, scene) =>
    step.op === op && tests.every((test, slot) => operandsOf(scene)[slot]?.some(test));

const anything = () => true;

/** @type {Record<string, Known>} */
export const KNOWN = {
  wrappedValue: {
    libraries: ["numpy", "jax", "tensorflow"],
    difference: ACCEPTS,
    words:
      "A pad value outside an integer type's range wraps around: 300 becomes 44 in uint8. Tilescope refuses it.",
    applies: (step, { dtype }) =>
      step.op === "pad" && dtype === "uint8" && Number(step.value) > 255,
  },
  maskIndices: {
    libraries: ["numpy"],
    difference: ACCEPTS,
    words:
      "`np.eye(depth)[x]` takes bool indices as a mask, which is no one-hot. Tilescope refuses them.",
    applies: (step, { dtype }) => step.op === "one_hot" && dtype === "bool",
  },
  inferredDepth: {
    libraries: ["pytorch"],
    difference: ACCEPTS,
    words:
      "A depth of −1 is inferred from the largest index. In Tilescope no shape depends on values.",
    applies: (step) => step.op === "one_hot" && step.depth === -1,
  },
  idleDropout: {
    libraries: ["pytorch"],
    difference: ACCEPTS,
    words: "Integers pass through a dropout that draws no mask. Tilescope takes only floats there.",
    applies: (step, input) =>
      step.op === "dropout" &&
      !input.dtype.includes("float") &&
      (step.training === false || [0, 1].includes(Number(step.ratio)) || input.shape.includes(0)),
  },
  emptySoftmax: {
    libraries: ["pytorch"],
    difference: ACCEPTS,
    words:
      "An empty tensor of integers passes through a softmax. Tilescope takes only floats there.",
    applies: ({ op }, { dtype, shape }) =>
      op.endsWith("softmax") && !dtype.includes("float") && shape.includes(0),
  },
  softmaxByExp: {
    libraries: ["pytorch"],
    difference: ACCEPTS,
    words:
      "An unstable softmax is written with `exp`, which takes integers. Tilescope takes only floats there.",
    applies: (step, { dtype }) =>
      step.op === "softmax" && step.stable === false && !dtype.includes("float"),
  },
  uninitialised: {
    libraries: ["pytorch"],
    difference: ACCEPTS,
    words:
      "A circular border wider than what cropping leaves returns uninitialised memory. Tilescope refuses it.",
    applies: (step, { shape }) =>
      step.op === "pad" &&
      step.mode === "wrap" &&
      step.pads.some((pair, axis) => {
        const [cropped = 0, added = 0] = pair.map(Number).toSorted((a, b) => a - b);
        return cropped < 0 && added > Number(shape[axis]) + cropped;
      }),
  },
  lowestStep: {
    libraries: ["jax"],
    difference: "only the library refuses",
    words: "A slice step of −2^63 overflows. Tilescope takes one cell, as NumPy does.",
    applies: (step) => step.op === "slice" && !!step.steps?.some((by) => Number(by) === -(2 ** 63)),
  },
  unsigned: {
    libraries: ["jax"],
    difference: ACCEPTS,
    words:
      "A softmax of unsigned integers wraps when the maximum is subtracted, and gives NaN. Tilescope refuses it.",
    applies: (step, { dtype }) => step.op === "softmax" && dtype.startsWith("uint"),
  },
  softmaxOfTruths: {
    libraries: ["jax"],
    difference: ACCEPTS,
    words:
      "An unstable softmax is written with `exp`, which takes truth values. Tilescope refuses them.",
    applies: (step, { dtype }) =>
      step.op === "softmax" && step.stable === false && dtype === "bool",
  },
  unstableGradient: {
    libraries: ["jax", "pytorch"],
    difference: "dx differs",
    words:
      "The gradient of an unstable 16-bit softmax goes through the quotient rule, which overflows or rounds more than the closed form here.",
    applies: (step, { dtype }) =>
      step.op === "softmax" && step.stable === false && dtype.endsWith("float16"),
  },
  poolOfNaN: {
    libraries: ["jax"],
    difference: "dx differs",
    words:
      "Where a window holds NaN, a max pool may give the gradient to another cell. Tilescope passes it to the NaN.",
    applies: meeting("max_pool", Number.isNaN),
  },
  powerOfZero: {
    libraries: ["jax"],
    difference: /^d[xw] differs/,
    words: "The gradient of a negative exponent of 0 is NaN. Tilescope gives −∞, as PyTorch does.",
    applies: meeting(
      "pow",
      (base) => base === 0,
      (exponent) => exponent < 0,
    ),
  },
  noIndices: {
    libraries: ["jax"],
    difference: ACCEPTS,
    words: "An empty array of floats passes for indices. Tilescope takes only integers.",
    applies: ({ op }, _, { tensors }) =>
      op === "gather" && !!tensors?.w?.dtype.includes("float") && tensors.w.shape.includes(0),
  },
  narrowConstant: {
    libraries: ["tensorflow"],
    difference: /^(y|dx) differs/,
    words: "A float64 GELU has its constants in float32, and so is off from the eighth digit.",
    applies: ({ op }, { dtype }) => op === "gelu" && dtype === "float64",
  },
  everyTie: {
    libraries: ["tensorflow"],
    difference: "dx differs",
    words:
      "A 3-D max pool gives the whole gradient to each of several equal maxima. Tilescope gives it to the first, as every other pool does.",
    applies: (step, input) =>
      step.op === "max_pool" &&
      step.window.length === 3 &&
      new Set(cellsOf(input)).size < cellsOf(input).length,
  },
  crashingGradient: {
    libraries: ["jax"],
    difference: "the library crashes",
    words: "The process crashes on the gradient of some small strided convolutions on the CPU.",
    applies: (step) => step.op === "conv" && !!step.strides?.some((stride) => Number(stride) > 1),
  },
  dividedProduct: {
    libraries: ["pytorch", "tensorflow"],
    difference: "dx differs",
    words:
      "A running product is divided by a cell to find its gradient, which is NaN where that cell is not finite. Tilescope multiplies the other cells.",
    applies: meeting("cumprod", (cell) => !Number.isFinite(cell)),
  },
  scatteredNaN: {
    libraries: ["pytorch", "jax"],
    difference: /^d[xv] differs/,
    words:
      "Where a scatter's maximum or minimum is NaN, no value equals it, and their gradients are NaN or 0. Tilescope passes the gradient to the NaN.",
    applies: (step, _, scene) =>
      step.op === "scatter" &&
      ["max", "min"].includes(step.combine ?? "") &&
      operandsOf(scene).flat().some(Number.isNaN),
  },
  besideInfinity: {
    libraries: ["jax"],
    difference: /^d[xw] differs/,
    words:
      "Beside +∞, `logaddexp` gives the other operand its own exponential as a slope. Tilescope gives 0, as PyTorch does.",
    applies: ({ op }, _, scene) =>
      op === "logaddexp" && operandsOf(scene).flat().includes(Infinity),
  },
  straightThrough: {
    libraries: ["pytorch", "jax", "tensorflow"],
    difference: "y differs",
    words:
      "A gradient goes straight through to b by adding b − b, which is NaN where b is not finite. Tilescope adds nothing.",
    applies: meeting("stop_gradient", anything, (cell) => !Number.isFinite(cell)),
  },
};

/** The name of the stated reason for a difference, if there is one.
 * @param {Scene} scene @param {Library} library @param {string} difference */
export function excuse(scene, library, difference) {
  const [step] = scene.steps;
  const fits = (/** @type {Known} */ known) =>
    known.libraries.includes(library) &&
    difference.match(known.difference) &&
    step &&
    known.applies(step, scene.input, scene);
  return Object.entries(KNOWN).find(([, known]) => fits(known))?.[0];
}
