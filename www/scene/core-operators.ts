// The six operators that have a tab and a form of their own: a name, an example and starting options.

import { type Scene, type Step, type StepOf, clamp, isPhotoShape, range, sizeOf } from "./scene.js";

export const CORE_NAMES = ["pad", "slice", "subsample", "one_hot", "dropout", "softmax"] as const;
export type CoreName = (typeof CORE_NAMES)[number];

interface CoreOperator<Op extends CoreName> {
  title: string;
  summary: string;
  /** Written on the arrow between two tensors. */
  label(step: StepOf<Op>): string;
  /** A scene that shows it well. */
  example: Scene;
  /** Options that do something to any input of this shape. */
  start(shape: number[]): StepOf<Op>;
  /** The nearest options that suit a new input shape. */
  refit(step: StepOf<Op>, shape: number[]): StepOf<Op>;
}

const counting = (...shape: number[]): Scene["input"] => ({
  dtype: "float32",
  shape,
  fill: { kind: "count", start: 1, step: 1 },
});
const selecting = (tensor: string, ...index: number[]): object => ({
  selection: { tensor, index },
});
const isAxis = (axis: unknown, rank: number): boolean =>
  Number(axis) >= -rank && Number(axis) < rank;
/** Tall and wide enough to be a picture, and not a small batch of matrices. */
const isPhoto = (shape: number[]): boolean =>
  isPhotoShape(shape) && shape.slice(0, 2).every((len) => len >= 16);
const isSpatial = (axis: number, shape: number[]): boolean =>
  isPhoto(shape) ? axis < 2 : axis >= shape.length - 2;

/** The cells that a result may have, and that leave room for its gradient too. */
export const ROOMY_CELLS = 42e6;

/** A quarter of each spatial axis, or less where that would make the result too large. */
function borderFor(shape: number[], most = 256): number[] {
  const amounts = shape.map((len, axis) =>
    isSpatial(axis, shape) ? Math.min(most, Math.max(1, len >> 2)) : 0,
  );
  const cells = sizeOf(shape.map((len, axis) => Math.max(1, len + 2 * (amounts[axis] ?? 0))));
  return cells <= ROOMY_CELLS || most === 0 ? amounts : borderFor(shape, most >> 1);
}

export const CORE: { [Op in CoreName]: CoreOperator<Op> } = {
  pad: {
    title: "Pad",
    summary: "adds a border around a tensor",
    label: (step) => `pad ${step.mode ?? "constant"}`,
    example: {
      input: counting(3, 4),
      steps: [
        {
          op: "pad",
          pads: [
            [1, 1],
            [2, 2],
          ],
          mode: "reflect",
        },
      ],
      view: selecting("dx", 1, 1),
    },
    start: (shape) => ({ op: "pad", pads: borderFor(shape).map((amount) => [amount, amount]) }),
    // Aligned from the right, as the picture is.
    refit: (step, { length }) => ({
      ...step,
      pads: range(length).map((axis) => step.pads.at(axis - length) ?? [0, 0]),
      flips: step.flips?.filter((axis) => isAxis(axis, length)),
    }),
  },
  slice: {
    title: "Slice",
    summary: "takes a range of each axis, as x[1:4, ::2] does",
    label: () => "slice",
    example: {
      input: counting(4, 7),
      steps: [{ op: "slice", starts: [1, 5], ends: [4, 0], steps: [1, -2] }],
      upstream: { kind: "count" },
      view: selecting("y", 1, 1),
    },
    start: ({ length }) => ({
      op: "slice",
      starts: length ? [1] : [],
      ends: length ? ["inf"] : [],
    }),
    refit(step, { length }) {
      const kept = <T>(list: T[]): T[] =>
        list.filter((_, i) => isAxis(step.axes?.[i] ?? i, length));
      const { starts, ends, axes, steps } = step;
      return {
        ...step,
        starts: kept(starts),
        ends: kept(ends),
        axes: axes && kept(axes),
        steps: steps && kept(steps),
      };
    },
  },
  subsample: {
    title: "Subsample",
    summary: "keeps every nth cell, as a stride does",
    label: () => "subsample",
    example: {
      input: counting(6, 6),
      steps: [{ op: "subsample", strides: [2, 3] }],
      upstream: { kind: "count" },
      view: selecting("y", 1, 1),
    },
    start: (shape) => ({
      op: "subsample",
      strides: shape.map((_, axis) => (isSpatial(axis, shape) ? 2 : 1)),
    }),
    refit: (step, { length }) => ({ ...step, strides: step.strides.slice(0, length) }),
  },
  one_hot: {
    title: "One-hot",
    summary: "turns indices into rows of 0s and a 1",
    label: () => "one-hot",
    example: {
      input: { dtype: "int32", shape: [4], data: [2, 0, 4, 2] },
      steps: [{ op: "one_hot", depth: 5 }],
      upstream: { kind: "count" },
      view: selecting("y", 2, 4),
    },
    start: (shape) => ({
      op: "one_hot",
      depth: clamp(Math.floor(ROOMY_CELLS / sizeOf(shape)), 1, 4),
    }),
    refit: (step, { length }) =>
      isAxis(step.axis ?? -1, length + 1) ? step : { ...step, axis: -1 },
  },
  dropout: {
    title: "Dropout",
    summary: "zeroes cells at random, and scales the rest up",
    label: () => "dropout",
    example: {
      input: counting(5, 4),
      steps: [{ op: "dropout", ratio: 0.5, shape: [5, 1], seed: 11 }],
      view: selecting("y", 3, 1),
    },
    start: (shape) => ({
      op: "dropout",
      ratio: 0.5,
      seed: 9,
      shape: isPhoto(shape) ? shape.slice(2) : undefined,
    }),
    refit(step, shape) {
      const mask = step.shape?.slice(Math.max(0, step.shape.length - shape.length));
      return {
        ...step,
        shape: mask?.map((len, i) => (Number(len) === 1 ? 1 : (shape.at(i - mask.length) ?? 1))),
      };
    },
  },
  softmax: {
    title: "Softmax",
    summary: "turns scores into probabilities",
    label: () => "softmax",
    example: {
      input: { dtype: "float32", shape: [3, 4], data: [2, 1, 0, -1, 1, 1, 1, 1, -2, 3, 0.5, 1] },
      steps: [{ op: "softmax" }],
      upstream: { kind: "cross_entropy", label: 1 },
      view: selecting("y", 0, 1),
    },
    start: () => ({ op: "softmax" }),
    refit: (step, { length }) =>
      isAxis(step.axis ?? -1, length || 1) ? step : { ...step, axis: -1 },
  },
};

export const isCore = (op: string): op is CoreName => Object.hasOwn(CORE, op);

/** TypeScript cannot see that a step's `op` picks the entry of the matching type. */
export const coreOperatorOf = ({ op }: Step): CoreOperator<CoreName> | undefined =>
  isCore(op) ? (CORE[op] as CoreOperator<CoreName>) : undefined;
