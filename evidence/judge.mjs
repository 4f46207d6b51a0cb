// Whether a real library's answer is the one that its rules predict.

import { RESULTS, predict } from "./tilescope.mjs";

/** @typedef {import("./tilescope.mjs").Scene} Scene */
/** @typedef {import("./tilescope.mjs").Library} Library */
/** @typedef {import("./tilescope.mjs").Answer} Answer */
/** @typedef {import("./tilescope.mjs").Tensor} Tensor */

/** The gap between 1 and the next number. */
const EPSILONS = new Map([
  ["bfloat16", 2 ** -7],
  ["float16", 2 ** -10],
  ["float32", 2 ** -23],
  ["float64", 2 ** -52],
]);
const ROUNDING =
  `softmax dropout div pow sigmoid tanh sin cos erf exp log sqrt reciprocal rsqrt log1p expm1 log2
  log10 tan asin acos atan atan2 sinh cosh asinh acosh atanh softplus silu norm prod cumprod`.split(
    /\s+/,
  );
/** Their terms can cancel, so their error does not shrink with the result. */
const SUMMING = "gelu sum mean matmul einsum cumsum logaddexp logsumexp log_softmax".split(" ");
/** These round several times on the way to each cell. */
const COMPOUND = ["avg_pool", "resize", "normalize", "cross_entropy"];
/** Enough for every cell to be both kept and dropped. */
const MASKS = 200;

/** @param {unknown} cell */
const toNumber = (cell) => Number(String(cell).replace("inf", "Infinity"));

/** The offsets at which two tensors differ by more than `units` of rounding, or all of them.
 * @param {Tensor} real @param {Tensor | undefined} ours @param {number} units @param {number} least */
function mismatches(real, ours, units, least) {
  if (real.dtype !== ours?.dtype || real.shape.join() !== ours.shape.join()) return [-1];
  const slack = units * (EPSILONS.get(real.dtype) ?? 0);
  return [...real.data.keys()].filter((i) => {
    const [a, b] = [toNumber(real.data[i]), toNumber(ours.data[i])];
    const isClose =
      slack > 0 && Number.isFinite(a) && Math.abs(a - b) <= slack * Math.max(Math.abs(a), least);
    return String(real.data[i]) !== String(ours.data[i]) && !isClose;
  });
}

/** The rules say that they do not know, which is neither agreement nor a difference. */
export const UNMODELLED = "not modelled";

/** The units of rounding that a result may be off by, and the least size that they are units of.
 * @param {string[]} ops @returns {[number, number]} */
function roundingOf(ops) {
  if (ops.some((op) => COMPOUND.includes(op))) return [16, 1];
  if (ops.some((op) => SUMMING.includes(op))) return [4, 1];
  return [ops.some((op) => ROUNDING.includes(op)) ? 4 : 0, 1e-4];
}

/** A normalization divides its rounding errors by a deviation as small as √ε. @param {Scene} scene */
const gainOf = ({ steps: [step] }) =>
  step?.op === "normalize" ? Number(step.epsilon ?? 1e-5) ** -0.5 : 1;

/** A gradient is a sum, whose rounding goes by its terms. The upstream counts up to the size.
 * @param {Scene} scene @param {Answer} real */
const largestTerm = (scene, real) => (real.y?.data.length ?? 0) * gainOf(scene);

/** How the answers differ, if they do. @param {Scene} scene @param {Library} library @param {Answer} real */
export function difference(scene, library, real) {
  const ours = predict(scene, library);
  if (ours.isUnmodelled) return UNMODELLED;
  if (real.error || ours.error) {
    if (real.error && ours.error) return undefined;
    if (real.error === "the process crashed") return "the library crashes";
    return real.error ? "only the library refuses" : "only Tilescope refuses";
  }
  if (real.backwardError) return "the library has no gradient";
  const ops = scene.steps.map(({ op }) => op);
  const rounding = roundingOf(ops);
  for (const name of RESULTS) {
    const tensor = real[name];
    if (!tensor) continue;
    const [units, least] =
      name === "y"
        ? [rounding[0], rounding[1] * gainOf(scene)]
        : [Math.max(4, rounding[0]), largestTerm(scene, real)];
    let wrong = mismatches(tensor, ours[name], units, least);
    for (let seed = 0; ops.includes("dropout") && wrong.length > 0 && seed < MASKS; seed++) {
      const steps = scene.steps.map((step) => (step.op === "dropout" ? { ...step, seed } : step));
      const still = mismatches(tensor, predict({ ...scene, steps }, library)[name], units, least);
      wrong = wrong.filter((i) => still.includes(i));
    }
    if (wrong.length > 0) return `${name} differs`;
  }
  return undefined;
}
