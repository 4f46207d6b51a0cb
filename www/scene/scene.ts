// A scene as the page holds it. Fields may hold any text that was typed: Rust judges them.

import type { SceneJSON } from "../../package/types.js";
import type { Step } from "../../package/wasm/tilescope.js";

export type { Target, TensorSpec } from "../../package/types.js";
export type * from "../../package/wasm/tilescope.js";

export interface Scene extends SceneJSON {
  steps: readonly Step[];
}

export type OpName = Step["op"];
export type StepOf<Op extends OpName> = Extract<Step, { op: Op }>;

export const sizeOf = (shape: readonly number[]): number =>
  shape.reduce((size, len) => size * len, 1);

export const offsetOf = (index: readonly number[], shape: readonly number[]): number =>
  shape.reduce((offset, len, axis) => offset * len + (index[axis] ?? 0), 0);

export function indexOf(offset: number, shape: readonly number[]): number[] {
  return shape.map((len, axis) => Math.floor(offset / sizeOf(shape.slice(axis + 1))) % len);
}

export const range = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

export const clamp = (value: number, least: number, greatest: number): number =>
  Math.max(least, Math.min(value, greatest));

export const same = (a: unknown, b: unknown): boolean =>
  a === b || JSON.stringify(a) === JSON.stringify(b);

/** How far across and down its matrix a cell lies, from 0 to 1. A wrapped vector runs both ways. */
export function positionOf(index: readonly number[], shape: readonly number[]): number[] {
  const [across = 0.5, down = across] = shape
    .map((len, axis) => ((index[axis] ?? 0) + 0.5) / len)
    .toReversed();
  return [across, down];
}
