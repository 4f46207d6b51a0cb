// The names in a scene as it is being edited, which Rust may not have accepted yet.

import type { Placement, Scalar, Scene, Step, TensorSpec } from "./scene.js";

/** A step, and the further inputs that it brings with it. */
export interface NewStep {
  step: Step;
  tensors?: Scene["tensors"];
}

/** What the result of step `k` of `count` is called, unless the step names it. */
export const usualName = (k: number, count: number): string =>
  k + 1 === count ? "y" : `h${k + 1}`;

/** Before the first step there is x. */
export const resultName = (steps: readonly Step[], k: number): string =>
  k < 0 ? "x" : (steps[k]?.name ?? usualName(k, steps.length));

export const operandsOf = (steps: readonly Step[], k: number): readonly Scalar[] =>
  steps[k]?.inputs ?? [resultName(steps, k - 1)];

export const inputNames = ({ inputs, tensors = {} }: Scene): string[] =>
  inputs ?? ["x", ...Object.keys(tensors)];

export const resultNames = (steps: readonly Step[]): string[] =>
  steps.map((_, k) => resultName(steps, k));

export const allNames = (scene: Scene): string[] => [
  ...inputNames(scene),
  ...resultNames(scene.steps),
];

export const inputNamed = ({ input, tensors = {} }: Scene, name: string): TensorSpec | undefined =>
  name === "x" ? input : Object.hasOwn(tensors, name) ? tensors[name] : undefined;

/** Where an input stands in a scene, as errors and lessons write it. */
export const inputPath = (name: string): string => (name === "x" ? "input" : `tensors.${name}`);

/** The first operand of step `k` that is a tensor, and not a number. */
export function mainOperand(scene: Scene, k: number): string {
  const [names, operands] = [allNames(scene), operandsOf(scene.steps, k).map(String)];
  return operands.find((operand) => names.includes(operand)) ?? resultName(scene.steps, k - 1);
}

export const stepsReading = (steps: readonly Step[], name: string): number[] =>
  steps.flatMap((_, k) => (operandsOf(steps, k).includes(name) ? [k] : []));

/** `wanted`, or else that with the first number that makes it new. */
export function freeName(wanted: string, taken: string[]): string {
  let name = wanted;
  for (let number = 2; taken.includes(name); number++) name = `${wanted}${number}`;
  return name;
}

export const withTensor = (scene: Scene, name: string, tensor: TensorSpec): Scene =>
  name === "x"
    ? { ...scene, input: tensor }
    : { ...scene, tensors: { ...scene.tensors, [name]: tensor } };

type Placed = Pick<Scene, "placement">;

/** With each placement under a new name, or dropped where there is none. */
export function withPlacesRenamed<T extends Placed>(
  scene: T,
  rename: (name: string) => string | undefined,
): T {
  const kept = Object.entries(scene.placement ?? {}).flatMap(([name, placement]) => {
    const now = rename(name);
    return now === undefined ? [] : [[now, placement] as const];
  });
  return { ...scene, placement: kept.length > 0 ? Object.fromEntries(kept) : undefined };
}

export const withPlacement = <T extends Placed>(
  scene: T,
  name: string,
  placement: Placement | undefined,
): T =>
  placement
    ? { ...scene, placement: { ...scene.placement, [name]: placement } }
    : withPlacesRenamed(scene, (other) => (other === name ? undefined : other));

export function withoutTensors(scene: Scene, names: string[]): Scene {
  const kept = Object.entries(scene.tensors ?? {}).filter(([name]) => !names.includes(name));
  const rest = withPlacesRenamed(scene, (name) => (names.includes(name) ? undefined : name));
  return { ...rest, tensors: kept.length > 0 ? Object.fromEntries(kept) : undefined };
}

const reading = (step: Step, rename: (operand: Scalar) => Scalar): Step =>
  step.inputs ? { ...step, inputs: step.inputs.map(rename) } : step;

/** Renames a further input or a result, in every step that reads it too. */
export function renamed(scene: Scene, from: string, to: string): Scene {
  const rename = <T>(name: T): T | string => (name === from ? to : name);
  const steps = scene.steps.map((step, k) => {
    const name = to === usualName(k, scene.steps.length) ? undefined : to;
    return reading(resultName(scene.steps, k) === from ? { ...step, name } : step, rename);
  });
  const tensors = Object.entries(scene.tensors ?? {}).map(([name, one]) => [rename(name), one]);
  return {
    ...withPlacesRenamed(scene, rename),
    steps,
    tensors: scene.tensors && Object.fromEntries(tensors),
  };
}

/**
 * The steps in a new order, where a number stands for the old step in that place. As in a stack of
 * layers, a step that read the previous result still does. Any other operand keeps its tensor, even
 * where that gets a new name.
 */
export function reordered(scene: Scene, order: (number | Step)[]): Step[] {
  const old = scene.steps;
  const moved = order.map((one) => (typeof one === "number" ? (old[one] as Step) : one));
  const chosen = [...inputNames(scene), ...moved.flatMap(({ name }) => name ?? [])];
  const steps = moved.map((step, k) => {
    const usual = usualName(k, moved.length);
    const isTaken = step.name === undefined && chosen.includes(usual);
    return isTaken ? { ...step, name: freeName(`${usual}_`, chosen) } : step;
  });
  const oldNames = resultNames(old);
  return steps.map((step, k) => {
    const was = order[k];
    const previous = resultName(old, typeof was === "number" ? was - 1 : old.length - 1);
    const inputs = step.inputs?.map((operand) => {
      const now = order.indexOf(oldNames.indexOf(String(operand)));
      if (operand === previous) return resultName(steps, k - 1);
      return now < 0 ? operand : resultName(steps, now);
    });
    return inputs ? { ...step, inputs } : step;
  });
}
