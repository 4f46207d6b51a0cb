// The names in a scene as it is being edited, which Rust may not have accepted yet.

import {
  type Placement,
  type Scalar,
  type Scene,
  type Step,
  type TensorSpec,
  givenTensors,
} from "./scene.js";
import { readView, selectedTensor, writeView } from "./view.js";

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

/** The input whose fields are shown. Tensors that code makes have none. */
export function inputOnShow(scene: Scene): string | undefined {
  const { input } = readView(scene.view);
  return inputNamed(scene, input) ? input : givenTensors(scene)[0]?.[0];
}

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

/** Gives a tensor's new name, or nothing if it is gone. */
type Renaming = (name: string) => string | undefined;

const withKeysRenamed = <T>(byName: Record<string, T>, rename: Renaming): Record<string, T> =>
  Object.fromEntries(
    Object.entries(byName).flatMap(([name, value]) => {
      const now = rename(name);
      return now === undefined ? [] : [[now, value]];
    }),
  );

const unlessEmpty = <T extends object>(record: T): T | undefined =>
  Object.keys(record).length > 0 ? record : undefined;

const without =
  (names: string[]): Renaming =>
  (name) =>
    names.includes(name) ? undefined : name;

/** Whatever points at a tensor by its name follows it, or goes with it. Call it before the names change. */
export function withMentionsRenamed(scene: Scene, rename: Renaming): Scene {
  const { input, selection, tilesOf, form, weight, labels, axes, pinned, sizes } = readView(
    scene.view,
  );
  const values = allNames(scene);
  const follow = (name: string | undefined): string | undefined => {
    if (name === undefined || values.includes(name)) return name && rename(name);
    const value = values.find((own) => name === `d${own}`);
    const now = value && rename(value);
    return value ? now && `d${now}` : name;
  };
  const [tensor, formed, updated] = [selectedTensor(selection), form?.tensor, weight?.tensor].map(
    follow,
  );
  const view = writeView(scene.view, {
    input: rename(input) ?? "x",
    tilesOf: follow(tilesOf),
    form: form && formed !== undefined ? { ...form, tensor: formed } : undefined,
    weight: weight && updated !== undefined ? { ...weight, tensor: updated } : undefined,
    labels: withKeysRenamed(labels, rename),
    axes: withKeysRenamed(axes, rename),
    pinned: pinned && withKeysRenamed(pinned, rename),
    sizes: sizes?.pinned?.placement
      ? {
          ...sizes,
          pinned: { ...sizes.pinned, placement: withKeysRenamed(sizes.pinned.placement, rename) },
        }
      : sizes,
    selection:
      selection && "tensor" in selection
        ? tensor === undefined
          ? undefined
          : { ...selection, tensor }
        : selection && { ...selection, of: tensor },
  });
  return {
    ...scene,
    view,
    placement: unlessEmpty(withKeysRenamed(scene.placement ?? {}, rename)),
    titles: unlessEmpty(withKeysRenamed(scene.titles ?? {}, rename)),
    weights: unlessEmpty(scene.weights?.flatMap((name) => rename(name) ?? []) ?? []),
  };
}

export const withPlacement = <T extends Placed>(
  scene: T,
  name: string,
  placement: Placement | undefined,
): T => ({
  ...scene,
  placement: placement
    ? { ...scene.placement, [name]: placement }
    : unlessEmpty(withKeysRenamed(scene.placement ?? {}, without([name]))),
});

export const withoutTensors = (scene: Scene, names: string[]): Scene => ({
  ...withMentionsRenamed(scene, without(names)),
  tensors: unlessEmpty(withKeysRenamed(scene.tensors ?? {}, without(names))),
});

const reading = (step: Step, rename: (operand: Scalar) => Scalar): Step =>
  step.inputs ? { ...step, inputs: step.inputs.map(rename) } : step;

/** Renames a further input or a result, wherever the scene mentions it. People then see that name too. */
export function renamed(scene: Scene, from: string, to: string): Scene {
  const rename = <T>(name: T): T | string => (name === from ? to : name);
  const titles = withKeysRenamed(scene.titles ?? {}, without([from]));
  const steps = scene.steps.map((step, k) => {
    const name = to === usualName(k, scene.steps.length) ? undefined : to;
    return reading(resultName(scene.steps, k) === from ? { ...step, name } : step, rename);
  });
  // Otherwise a model's result would keep the title of its node.
  if (steps[resultNames(scene.steps).indexOf(from)]?.scope) titles[from] = to;
  return {
    ...withMentionsRenamed({ ...scene, titles }, rename),
    steps,
    tensors: scene.tensors && withKeysRenamed(scene.tensors, rename),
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
