// Where a row does not give what ONNX Runtime gives, and why. Each has a single cause.

import { VERDICTS, isAlike, toNumber } from "./judge.mjs";

/** @typedef {import("./judge.mjs").Case} Case */
/** @typedef {import("../tilescope.mjs").Tensor} Tensor */
/** `ours` is the first output, and `theirs` the runtime's, or else the reference evaluator's.
 * @typedef {Case & { x: Tensor, ours?: Tensor, theirs?: Tensor }} Seen */
/** @typedef {{ operators: string, verdicts: string[], applies(seen: Seen): unknown }} Known */

const { refused, onlyReference, different } = VERDICTS;
const DEPARTS = [onlyReference, different];

/** @param {Tensor | undefined} tensor @param {(cell: number) => boolean} isIt */
const has = (tensor, isIt) => [...(tensor?.data ?? [])].map(toNumber).some(isIt);
/** @param {number} cell */
const isInfinite = (cell) => Math.abs(cell) === Infinity;
/** @param {{ dtype: string } | undefined} tensor */
const isInteger = (tensor) => tensor?.dtype.includes("int");

/** @type {Record<string, Known>} */
const KNOWN = {
  "refused here: a float that its integer type cannot hold": {
    operators: "Cast CastLike QuantizeLinear ReduceLogSum ReduceL2",
    verdicts: [refused],
    applies: ({ op, x, theirs }) =>
      isInteger(theirs ?? x) &&
      has(x, (cell) => (op === "QuantizeLinear" ? Number.isNaN(cell) : !(cell > 0 && cell < 128))),
  },
  "refused here: arithmetic in floats on integers": {
    operators: "Erf Gemm",
    verdicts: [refused],
    applies: ({ x, runtime }) => isInteger(x) && runtime.hasNoKernel,
  },
  "refused here: a linear resize to a fraction of a cell": {
    operators: "Resize Upsample",
    verdicts: [refused],
    applies: ({ attributes, feeds }) =>
      attributes.mode === "linear" && !Object.values(feeds).some(isInteger),
  },
  "refused here: auto_pad where a stride leaves gaps": {
    operators: "ConvTranspose",
    verdicts: [refused],
    applies: ({ attributes: { auto_pad, strides }, feeds }) =>
      auto_pad &&
      Array.from(Object(strides)).some((by, i) => Number(by) > Number(feeds.i1?.shape[2 + i])),
  },
  "refused here: an invalid node that the reference evaluator lets pass": {
    operators: "Conv ConvTranspose",
    verdicts: [refused],
    applies: ({ runtime, theirs }) => runtime.hasNoKernel && !theirs?.data.length,
  },
  "the runtime can pass over a NaN": {
    operators: "ReduceMax ReduceMin ArgMax ArgMin MaxPool GlobalMaxPool LogSoftmax TopK",
    verdicts: DEPARTS,
    applies: ({ x }) => has(x, Number.isNaN),
  },
  "the runtime keeps some cells of a lane with an infinity": {
    operators: "LogSoftmax SoftmaxCrossEntropyLoss",
    verdicts: DEPARTS,
    applies: ({ x }) => has(x, isInfinite),
  },
  "the runtime's max pool starts from the lowest finite number": {
    operators: "MaxPool GlobalMaxPool",
    verdicts: DEPARTS,
    applies: ({ ours }) => has(ours, (cell) => cell === -Infinity),
  },
  "the runtime drops the fractions of integers' exponentials": {
    operators: "ReduceLogSumExp",
    verdicts: [different],
    applies: ({ x }) => isInteger(x),
  },
  "the runtime reduces integers in float64, and saturates": {
    operators: "ReduceSum ReduceMean ReduceProd ReduceL1 ReduceSumSquare",
    verdicts: DEPARTS,
    applies: ({ x, runtime }) =>
      runtime.outputs && isInteger(x) && has(x, (cell) => Math.abs(cell) > 2 ** 24),
  },
  "the runtime folds the mean into the bias, which a lane with no variance then loses": {
    operators: "InstanceNormalization BatchNormalization",
    verdicts: [onlyReference],
    applies: ({ attributes }) => Number(attributes.epsilon) < 1e-6,
  },
  "the runtime aligns a causal mask with the last key, and ONNX with the last cached one": {
    operators: "Attention",
    verdicts: DEPARTS,
    applies: ({ attributes, x, feeds }) =>
      attributes.is_causal && feeds.i4 && x.shape.at(-2) !== feeds.i1?.shape.at(-2),
  },
  "part of their float64 is worked out in float32": {
    operators: "Erf Gelu HardSwish GroupNormalization Attention",
    verdicts: DEPARTS,
    applies: ({ ours, theirs }) => ours?.dtype === "float64" && isAlike(ours, theirs, "float32"),
  },
  "the reference evaluator widens or overflows integers": {
    operators: "ReduceL2 ReduceSumSquare Gemm",
    verdicts: [different],
    applies: ({ x, runtime }) => runtime.hasNoKernel && isInteger(x),
  },
  "the reference evaluator does not saturate an infinity": {
    operators: "QuantizeLinear",
    verdicts: [different],
    applies: ({ x, runtime }) => runtime.hasNoKernel && has(x, isInfinite),
  },
  "the reference evaluator leaves NaN out of an average": {
    operators: "AveragePool",
    verdicts: [different],
    applies: ({ x, runtime }) => runtime.hasNoKernel && has(x, Number.isNaN),
  },
  "the reference evaluator mixes up a transposed convolution's groups": {
    operators: "ConvTranspose",
    verdicts: [different],
    applies: ({ attributes, runtime }) => runtime.hasNoKernel && Number(attributes.group) > 1,
  },
  "the reference evaluator drops the pads of a max pool with no stride": {
    operators: "MaxPool",
    verdicts: [different],
    applies: ({ attributes: { strides = [] }, runtime }) =>
      runtime.hasNoKernel && Array.from(Object(strides)).every((by) => by === 1),
  },
};

/** The stated reason for a verdict, if there is one.
 * @param {Case} one @param {string} verdict @param {string | [number, Tensor][]} outputs */
export function excuse(one, verdict, outputs) {
  const seen = {
    ...one,
    x: /** @type {Tensor} */ (one.feeds.i0),
    ours: typeof outputs === "string" ? undefined : outputs[0]?.[1],
    theirs: (one.runtime.outputs ?? one.reference?.outputs)?.[0],
  };
  const fits = (/** @type {Known} */ { operators, verdicts, applies }) =>
    operators.split(" ").includes(one.op) && verdicts.includes(verdict) && applies(seen);
  return Object.entries(KNOWN).find(([, known]) => fits(known))?.[0];
}
