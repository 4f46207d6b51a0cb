// A scene as the page holds it. Fields may hold any text that was typed: Rust judges them.

import type { Program, SceneJSON, Step, TensorSpec } from "../../package/types.js";

export type { Step, Target, TensorSpec } from "../../package/types.js";
export type * from "../wasm/page.js";

/** The version of the format of scenes and lessons. */
export const VERSION = 2;

export interface Scene extends Omit<SceneJSON, "input">, Partial<Program> {
  /** Only a scene of code can do without an input. */
  input?: TensorSpec;
  /** While code is being edited, these and `inputs` are what it has become. Neither is stored. */
  steps: readonly Step[];
  inputs?: string[];
}

/** One of a run's iterations, from 0, or the steps after the last. */
export type Iteration = NonNullable<Scene["iteration"]>;

/** The scene as links and files hold it. */
export const asStoredScene = (scene: Scene): Scene =>
  scene.code === undefined ? scene : { ...scene, steps: [], inputs: undefined };

/** The scene's own tensors, by name. */
export const givenTensors = ({ input, tensors = {} }: Scene): [string, TensorSpec][] =>
  Object.entries({ ...(input && { x: input }), ...tensors });

export type OpName = Step["op"];
export type StepOf<Op extends OpName> = Extract<Step, { op: Op }>;

export const sizeOf = (shape: readonly number[]): number =>
  shape.reduce((size, len) => size * len, 1);

export const offsetOf = (index: readonly number[], shape: readonly number[]): number =>
  shape.reduce((offset, len, axis) => offset * len + (index[axis] ?? 0), 0);

export function indexOf(offset: number, shape: readonly number[]): number[] {
  return shape.map((len, axis) => Math.floor(offset / sizeOf(shape.slice(axis + 1))) % len);
}

/** Layout calls it thousands of times an edit, and `Array.from` takes ten times as long as a loop. */
export function range(count: number): number[] {
  const numbers = [];
  for (let i = 0; i < Math.floor(count); i++) numbers.push(i);
  return numbers;
}

export const clamp = (value: number, least: number, greatest: number): number =>
  Math.max(least, Math.min(value, greatest));

/** Where a stretch of `count` of `length` items begins and ends, with `at` as near its middle as can be. */
export function stretchAround(length: number, at: number, count: number): [number, number] {
  const begin = clamp(at - Math.floor(count / 2), 0, length - count);
  return [begin, Math.min(length, begin + count)];
}

export const around = <T>(items: readonly T[], at: number, count: number): T[] =>
  items.slice(...stretchAround(items.length, at, count));

/** Whether a tensor's cells are a typed array from a file, and so too many to treat as JSON. */
export const isBulk = (tensor: object): boolean => ArrayBuffer.isView(Object(tensor).data);

/** With a long list of numbers as a typed array, which an edit can pass on without copying it. */
export function compact(tensor: TensorSpec): TensorSpec {
  const { data, fill } = tensor;
  const isLong = !fill && Array.isArray(data) && data.length > 1 << 18;
  return isLong && data.every((cell) => typeof cell === "number")
    ? { ...tensor, fill, data: Float64Array.from(data) }
    : tensor;
}

/** The cells that a scene holds one by one, and not as a fill. */
export const writtenCells = (scene: Scene): number =>
  givenTensors(scene).reduce(
    (sum, [, { data, shape }]) => sum + (data ? sizeOf(shape.map(Number)) : 0),
    0,
  );

export const hasBulk = (scene: Scene): boolean =>
  givenTensors(scene).some(([, tensor]) => isBulk(tensor));

export function same(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  return JSON.stringify(a, byIdentity) === JSON.stringify(b, byIdentity);
}

const identities = new WeakMap<object, number>();
let serial = 0;

/** A typed array is too long to compare cell by cell. */
function byIdentity(_key: string, value: unknown): unknown {
  if (!ArrayBuffer.isView(value)) return value;
  if (!identities.has(value)) identities.set(value, serial++);
  return { array: identities.get(value) };
}

/** Height × width × grey, RGB or RGBA. */
export const isPhotoShape = (shape: readonly number[]): boolean =>
  shape.length === 3 && [1, 3, 4].includes(shape[2] ?? 0) && sizeOf(shape) > 0;

/** How far across and down its matrix a cell lies, from 0 to 1. A wrapped vector runs both ways. */
export function positionOf(index: readonly number[], shape: readonly number[]): number[] {
  const [across = 0.5, down = across] = shape
    .map((len, axis) => ((index[axis] ?? 0) + 0.5) / len)
    .toReversed();
  return [across, down];
}

/** Such as `3×4`. */
export const shapeText = (shape: readonly unknown[]): string => shape.join("×") || "scalar";
