// The edits that build a graph. Some need the worker, and some are declined with a notice.

import { ask } from "../engine/engine.js";
import { listOf } from "../layout/text.js";
import {
  isUntouched,
  withExample,
  withStepAdded,
  withStepRemoved,
  withStepReplaced,
  withView,
} from "../scene/edits.js";
import {
  type NewStep,
  allNames,
  freeName,
  mainOperand,
  operandsOf,
  renamed,
  resultName,
  stepsReading,
  usualName,
  withMentionsRenamed,
  withPlacement,
  withTensor,
  withoutTensors,
} from "../scene/graph.js";
import { operatorOf } from "../scene/operators.js";
import type { OpName, Scene, Step, TensorSpec } from "../scene/scene.js";
import type { Store } from "./store.js";

const stepList = (steps: number[]): string =>
  `${steps.length > 1 ? "steps" : "step"} ${listOf(steps.map((k) => `${k + 1}`))}`;

/** A step of `op`, to stand at `at`, with options and operands that suit the tensor that it reads. */
async function newStep(store: Store, op: OpName, at: number): Promise<NewStep | undefined> {
  const { scene } = store;
  const input = mainOperand(scene, at);
  const shape = store.tensor(input)?.shape ?? [];
  const taken = [...allNames(scene), usualName(at - 1, at + 1)];
  const made = (await ask((api) => api.firstStep(op, input, shape, taken)))?.value;
  const readsPrevious = input === resultName(scene.steps, at - 1);
  return made && (readsPrevious ? made : { ...made, step: { inputs: [input], ...made.step } });
}

export async function addStep(store: Store, op: OpName): Promise<void> {
  await store.idle();
  await store.prepare(async () => {
    const at = store.scene.steps.length;
    const made = await newStep(store, op, at);
    if (made) store.edit((scene) => withStepAdded(scene, made), { refitFrom: at });
  });
}

/** An untouched example gives way to the operator's own. Anyone's own data and steps are kept. */
export const replaceStep = (store: Store, op: OpName): Promise<void> =>
  store.prepare(() => replace(store, op));

async function replace(store: Store, op: OpName): Promise<void> {
  const [{ scene }, at] = [store, store.view.step];
  const old = scene.steps[at];
  if (old?.op === op && !store.isCoded) return;
  if (store.isCoded || isUntouched(scene)) return store.edit(() => withExample(scene, op));
  const [before, after] = [old && operatorOf(old), operatorOf({ op })];
  const keepsOperands =
    before?.family === after.family &&
    after.fields.length === 0 &&
    after.arity.least > 1 &&
    after.arity.least === operandsOf(scene.steps, at).length;
  const made = keepsOperands
    ? { step: { op, inputs: old?.inputs } as Step }
    : await newStep(store, op, at);
  if (made) store.edit((now) => withStepReplaced(now, at, made), { refitFrom: at });
}

/** The next step reads the previous result instead. Any later reader would be left with nothing. */
export function removeStep(store: Store, at: number): void {
  const { steps } = store.scene;
  const name = resultName(steps, at);
  const later = stepsReading(steps, name).filter((k) => k !== at + 1);
  if (later.length > 0) return declineRemoval(store, name, later);
  store.edit((scene) => withStepRemoved(scene, at), { refitFrom: at });
  if (steps[at + 1]?.inputs?.includes(name))
    store.notify(
      `Step ${at + 1} now reads ${store.title(resultName(steps, at - 1))}, in place of the result that was removed.`,
    );
}

function declineRemoval(store: Store, name: string, readers: number[]): void {
  store.notify(
    `${store.title(name)} is read by ${stepList(readers)}, so it stays. Choose another tensor there first.`,
  );
}

export function removeInput(store: Store, name: string): void {
  const readers = stepsReading(store.scene.steps, name);
  if (readers.length > 0) declineRemoval(store, name, readers);
  else store.edit((scene) => withoutTensors(scene, [name]));
}

/** `use` points a step at the new input. */
export function addInput(
  store: Store,
  shape: number[],
  use: (scene: Scene, name: string) => Scene = (scene) => scene,
): void {
  const taken = allNames(store.scene);
  const name = ["a", "b", "c"].find((letter) => !taken.includes(letter)) ?? freeName("t", taken);
  const tensor: TensorSpec = {
    dtype: "float32",
    shape,
    fill: { kind: "count", start: 1, step: 1 },
  };
  store.edit((scene) => withView(use(withTensor(scene, name, tensor), name), { input: name }), {
    refitFrom: 0,
  });
}

/** Resolves to why it cannot be done, if it cannot. */
export async function rename(store: Store, from: string, to: string): Promise<string | undefined> {
  if (from === to) return undefined;
  const outcome = await ask((api) => api.checkName(to, allNames(store.scene)));
  if (outcome?.problem) return outcome.problem.reason;
  store.edit((scene) => renamed(scene, from, to));
  return undefined;
}

/** Writes the steps as code on the same inputs, which then follows the rules of its library. */
export async function turnIntoCode(store: Store): Promise<void> {
  await store.idle();
  if (store.isCoded) return;
  const outcome = await ask((api) => api.asCode(store.request()));
  if (outcome?.problem)
    store.notify(`This scene cannot be written as code: ${outcome.problem.reason}.`);
  if (!outcome?.value) return;
  const { code, renamed: names, unplaced, sharded, changes } = outcome.value;
  store.edit((scene) => {
    const placed = unplaced.reduce((own, name) => withPlacement(own, name, undefined), scene);
    const now = new Map(names);
    return {
      ...withMentionsRenamed(placed, (name) => now.get(name) ?? name),
      ...(sharded && { mesh: undefined, placement: undefined }),
      code,
      rules: undefined,
      titles: undefined,
      weights: undefined,
    };
  });
  if (changes.length > 0)
    store.notify(`As code, ${changes.join("; ")}. Undo brings back the forms.`);
}
