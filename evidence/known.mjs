// Where a real library departs from its rules here, and why the rules do not follow it.

/** @typedef {import("./tilescope.mjs").Scene} Scene */
/** @typedef {import("./tilescope.mjs").Step} Step */
/** @typedef {import("./tilescope.mjs").Library} Library */
/** @typedef {{ libraries: Library[], difference: string | RegExp, words: string,
 *    applies(step: Step, input: Scene["input"], scene: Scene): boolean }} Known */

const ACCEPTS = "only Tilescope refuses";

/** @param {Scene["input"]} input */
const hasNaN = ({ data = [] }) => [...data].includes("nan");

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
  integers: {
    libraries: ["pytorch"],
    difference: ACCEPTS,
    words:
      "Integers pass through a dropout that draws no mask, and through a softmax that is empty or written with `exp`. Tilescope takes only floats there.",
    applies: (step, { dtype }) =>
      ["dropout", "softmax"].includes(step.op) && !dtype.includes("float"),
  },
  uninitialised: {
    libraries: ["pytorch"],
    difference: ACCEPTS,
    words:
      "A circular border wider than what cropping leaves returns uninitialised memory. Tilescope refuses it.",
    applies: (step) =>
      step.op === "pad" &&
      step.mode === "wrap" &&
      step.pads.flat().some((amount) => Number(amount) < 0),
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
      "A softmax of unsigned integers wraps when the maximum is subtracted, and gives NaN. Tilescope refuses it, and bool too.",
    applies: (step, { dtype }) => step.op === "softmax" && /^[ub][io]/.test(dtype),
  },
  unstableGradient: {
    libraries: ["jax", "pytorch"],
    difference: "dx differs",
    words:
      "The gradient of an unstable 16-bit softmax goes through the quotient rule, which overflows or rounds more than the closed form here.",
    applies: (step, { dtype }) =>
      step.op === "softmax" && step.stable === false && dtype.endsWith("float16"),
  },
  gradientOfNaN: {
    libraries: ["jax", "pytorch"],
    difference: "dx differs",
    words:
      "Where a maximum is NaN, `amax` and `jnp.max` give its whole lane a NaN gradient, and JAX's `maximum`, `minimum` and `relu` give none, and its max pool may choose another cell. Tilescope passes the gradient to the NaN.",
    applies: ({ op }, input) =>
      ["max", "maximum", "minimum", "relu", "max_pool"].includes(op) && hasNaN(input),
  },
  powerOfZero: {
    libraries: ["jax"],
    difference: "dw differs",
    words: "The gradient of a negative exponent of 0 is NaN. Tilescope gives −∞, as PyTorch does.",
    applies: ({ op }, { data = [] }) => op === "pow" && [...data].includes(0),
  },
  noIndices: {
    libraries: ["jax"],
    difference: ACCEPTS,
    words: "An empty array of floats passes for indices. Tilescope takes only integers.",
    applies: ({ op }) => op === "gather",
  },
  tensorflowNaN: {
    libraries: ["tensorflow"],
    difference: /^d[xw] differs/,
    words:
      "Where a maximum is NaN, `reduce_max` gives its whole lane a NaN gradient, `relu` gives none, and `maximum` gives it to the second operand.",
    applies: ({ op }, input, { tensors }) =>
      ["max", "maximum", "minimum", "relu"].includes(op) &&
      [input, tensors?.w].some((one) => one && hasNaN(one)),
  },
  tensorflowPower: {
    libraries: ["tensorflow"],
    difference: /^d[xw] differs/,
    words:
      "An exponent's gradient is 0 wherever the base is not positive, and the gradient of 0⁰ is NaN. Tilescope follows PyTorch.",
    applies: ({ op }, input, { tensors }) =>
      op === "pow" &&
      [input, tensors?.w].some((one) => [...(one?.data ?? [])].some((cell) => !(Number(cell) > 0))),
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
    applies: (step) => step.op === "max_pool" && step.window.length === 3,
  },
  crashingGradient: {
    libraries: ["jax"],
    difference: "the library crashes",
    words: "The process crashes on the gradient of some small strided convolutions on the CPU.",
    applies: (step) => step.op === "conv",
  },
  skippedNaN: {
    libraries: ["onnxruntime"],
    difference: "y differs",
    words: "ReduceMax can pass over a NaN. In Tilescope NaN wins, as in the other libraries.",
    applies: ({ op }, input) => op === "max" && hasNaN(input),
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
