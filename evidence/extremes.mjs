// Tries each operator in each library on values at the edge of their types, and writes down where
// the library followed its rules. Compare calls the rest not modelled.

import { writeFileSync } from "node:fs";
import { dice, list, sizeOf } from "./dice.mjs";
import { UNMODELLED, difference } from "./judge.mjs";
import { answers } from "./libraries.mjs";
import { randomArrayScenes } from "./random-arrays.mjs";
import { randomLayerScenes } from "./random-layers.mjs";
import { LIBRARIES, LIBRARY_NAMES, fingerprint, predict, snippet, wasm } from "./tilescope.mjs";

/** @typedef {import("./tilescope.mjs").Scene} Scene */
/** @typedef {import("./tilescope.mjs").Tensor} Tensor */
/** @typedef {import("./tilescope.mjs").Library} Library */
/** @typedef {import("../package/index.js").DType} DType */

const NOT_FINITE = { n: ["nan"], i: ["inf", "-inf"] };
/** By type, the values of each kind. The letters are those of `src/compare/extremes.rs`.
 * @type {[DType, Record<string, (number | string)[]>][]} */
const KINDS = [
  ["float32", { ...NOT_FINITE, l: [3e38, -3e38, 1e20], t: [1e-39, -3e-42] }],
  ["float64", { ...NOT_FINITE, l: [1.5e308, -1.5e308, 1e160], t: [1e-309, -3e-320] }],
  ["float16", { ...NOT_FINITE, l: [60_000, -60_000, 300], t: [3e-5, -2e-7], r: [3.3, 0.1, -0.7] }],
  ["bfloat16", { ...NOT_FINITE, l: [3e38, -3e38, 1e20], t: [1e-39, -3e-40], r: [3.3, 0.1, -0.7] }],
  ["int64", { l: ["9223372036854775807", "-9223372036854775807", "9007199254740993"] }],
  ["int32", { l: [2 ** 31 - 1, 1 - 2 ** 31, 2 ** 24 + 1] }],
  ["int8", { l: [127, -127, 100] }],
  ["uint8", { l: [255, 200, 17] }],
];
/** A long axis takes a library's vector loops, which treat NaN otherwise than its plain ones. */
const LENGTHENED = 9;

/** @param {Scene} scene @returns {Tensor[]} */
const tensorsOf = ({ input, tensors = {} }) =>
  /** @type {Tensor[]} */ ([input, ...Object.values(tensors)]);
/** @param {Tensor} tensor */
const isFloat = ({ dtype }) => dtype.includes("float");

/** Changes the tensors that are worked on, and leaves indices and conditions.
 * @param {Scene} scene @param {(tensor: Tensor) => Tensor} change @returns {Scene} */
function withData(scene, change) {
  const hasFloats = tensorsOf(scene).some(isFloat);
  const [input, ...others] = tensorsOf(scene).map((one) =>
    isFloat(one) || !hasFloats ? change(one) : one,
  );
  const tensors = Object.keys(scene.tensors ?? {}).map((name, i) => [name, others[i]]);
  return /** @type {Scene} */ ({ input, tensors: Object.fromEntries(tensors), steps: scene.steps });
}

/** @param {Scene} scene */
const isValid = (scene) =>
  tensorsOf(scene).every(({ shape }) => sizeOf(shape) > 1) &&
  !predict(scene, /** @type {Library} */ ("default")).error;

const varied = [...randomArrayScenes(2, 3000), ...randomLayerScenes(2, 20)];

/** An operator's example, the same with a long axis, and two scenes with other options.
 * @param {Scene} example */
function scenesLike(example) {
  const long = withData(example, ({ dtype, shape }) => {
    const sizes = shape.map((len, axis) => (axis + 1 === shape.length ? len * LENGTHENED : len));
    return { dtype, shape: sizes, data: Array(sizeOf(sizes)).fill(1) };
  });
  const hasOptions = (/** @type {object} */ step) => Object.keys(step).length > 2;
  const others = varied.filter(
    (scene) =>
      scene.steps.every((step) => step.op === example.steps[0]?.op && hasOptions(step)) &&
      tensorsOf(scene).some(isFloat) &&
      isValid(scene),
  );
  return [example, example, ...[long].filter(isValid), ...others.slice(0, 2)];
}

/** The scene in a type, with some of `values` among its cells, or else as its last operand.
 * @param {Scene} scene @param {number} seed @param {DType} dtype @param {string} letter
 * @param {(number | string)[]} values @returns {Scene} */
function planted(scene, seed, dtype, letter, values) {
  const { between, pick, chance } = dice(seed);
  const plain = () => (dtype.includes("float") ? between(-40, 60) / 16 : between(1, 5));
  const share = letter === "r" ? 0 : seed === 1 ? 0.5 : 0.12;
  const changed = withData(scene, ({ shape }) => {
    const sure = share && between(0, sizeOf(shape) - 1);
    const cell = (/** @type {number} */ i) =>
      (share && i === sure) || chance(share) ? pick(values) : plain();
    return { dtype, shape, data: list(sizeOf(shape), cell) };
  });
  if (letter !== "r") return changed;
  const steps = scene.steps.map((step) => ({
    ...step,
    inputs: (step.inputs ?? ["x"]).toSpliced(-1, 1, values[seed % values.length] ?? 0),
  }));
  return { ...changed, steps };
}

/** Undefined if the trial says nothing. The usual tolerance would hide a flush to 0, or a last digit.
 * @param {Scene} scene @param {Library} library @param {string} letter
 * @param {import("./tilescope.mjs").Answer} real */
function isFollowed(scene, library, letter, { y, error }) {
  const ours = predict(scene, library).y;
  if (!ours) return undefined;
  const found = difference(scene, library, { y, error });
  if (found) return found === UNMODELLED ? undefined : false;
  const seen = (/** @type {unknown} */ cell) =>
    letter === "r" ? String(cell) : letter === "t" && Number(cell) === 0;
  return [...(y?.data ?? [])].every((cell, i) => seen(cell) === seen(ours.data[i]));
}

const FIRST_SIX = ["pad", "slice", "subsample", "one_hot", "dropout", "softmax"];
const operators = wasm.catalog().filter(({ op }) => !FIRST_SIX.includes(op));
const trials = operators.flatMap(({ op, about, example }) =>
  scenesLike(/** @type {Scene} */ (example)).flatMap((scene, seed) =>
    KINDS.flatMap(([dtype, kinds]) =>
      Object.entries(kinds)
        .filter(([letter]) => letter !== "r" || about.arity.numbers)
        .map(([letter, values]) => ({
          key: `${op} ${dtype} ${letter}`,
          letter,
          scene: planted(scene, seed, dtype, letter, values),
        })),
    ),
  ),
);

/** @param {Library} library */
function rowsOf(library) {
  const written = trials.flatMap((trial) => {
    const code = predict(trial.scene, library).y && snippet(trial.scene, library);
    return code ? [{ ...trial, code }] : [];
  });
  const { known } = answers(
    library,
    written.map(({ code }) => code),
  );
  /** @type {Map<string, boolean>} */
  const followed = new Map();
  for (const { key, letter, scene, code } of written) {
    const isRight = isFollowed(scene, library, letter, known.get(fingerprint(code)) ?? {});
    if (isRight !== undefined) followed.set(key, isRight && followed.get(key) !== false);
  }
  const right = [...followed.values()].filter(Boolean).length;
  console.log(
    `${LIBRARIES[library].title}: ${written.length} trials, right on ${right} of ${followed.size} kinds`,
  );
  return operators.flatMap(({ op }) => {
    const columns = KINDS.map(([dtype, kinds]) =>
      Object.keys(kinds)
        .filter((letter) => followed.get(`${op} ${dtype} ${letter}`))
        .join(""),
    );
    return columns.some(Boolean)
      ? [[op, LIBRARIES[library].title, ...columns.map((letters) => letters || "-")]]
      : [];
  });
}

const heading = ["operator", "library", ...KINDS.map(([dtype]) => dtype)];
const rows = [heading, ...LIBRARY_NAMES.flatMap(rowsOf)].map((row) => `${row.join("\t")}\n`);
writeFileSync(new URL("../src/compare/extremes.txt", import.meta.url), rows.join(""));
