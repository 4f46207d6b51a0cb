// Changes to a scene's steps and inputs.

import {
  type NewStep,
  reordered,
  resultNames,
  stepsReading,
  withMentionsRenamed,
  withoutTensors,
} from "./graph.js";
import { OPERATORS, operatorOf } from "./operators.js";
import {
  type OpName,
  type Scene,
  type Step,
  type TensorSpec,
  VERSION,
  isBulk,
  range,
} from "./scene.js";
import { type View, namingAxes, preferences, readView, writeView } from "./view.js";

/** The upstream gradient of new work: ones, or one cell where they would come to nothing. */
export const AUTOMATIC = { kind: "auto" } as const;

export const isAutomatic = ({ upstream }: Scene): boolean => Object(upstream).kind === "auto";

export function withView(scene: Scene, changes: Partial<View>): Scene {
  return { ...scene, view: writeView(scene.view, changes) };
}

/** New steps, with `current` as the step on show. */
export function withSteps(scene: Scene, steps: readonly Step[], current: number): Scene {
  const [before, after] = [scene.steps, steps].map((chain) => chain.at(-1)?.op === "softmax");
  let { upstream } = scene;
  const pick = upstream ? ("kind" in upstream ? upstream.kind : "typed") : "auto";
  // Ones give a softmax a gradient of zero, and cross-entropy suits nothing else.
  if (after && !before && (pick === "auto" || pick === "count"))
    upstream = { kind: "cross_entropy", label: 0 };
  if (before && !after && pick === "cross_entropy") upstream = undefined;
  return withView(
    { ...scene, steps, upstream },
    { step: Math.max(0, current), action: 0, sliders: [] },
  );
}

/** Whether two pieces of JSON are the same but for the order of their keys. */
function areAlike(a: unknown, b: unknown): boolean {
  if (!(a instanceof Object && b instanceof Object) || isBulk(a) || isBulk(b)) return a === b;
  if (Array.isArray(a) || Array.isArray(b))
    return (
      Array.isArray(a) &&
      Array.isArray(b) &&
      a.length === b.length &&
      a.every((item, i) => areAlike(item, b[i]))
    );
  return Object.keys({ ...a, ...b }).every((key) => areAlike(Object(a)[key], Object(b)[key]));
}

/** Whether the scene is still an operator's example, so that replacing it loses nothing. */
export function isUntouched(scene: Scene): boolean {
  const { labels, axes, pinned } = readView(scene.view);
  const hasTypedUpstream = scene.upstream && !("kind" in scene.upstream);
  const hasItsInputs = ({ input, tensors }: Scene): boolean =>
    areAlike(input, scene.input) && areAlike(tensors, scene.tensors);
  return (
    scene.code === undefined &&
    !scene.placement &&
    !pinned &&
    Object.keys({ ...labels, ...axes }).length === 0 &&
    scene.steps.length <= 1 &&
    !hasTypedUpstream &&
    OPERATORS.some(({ example }) => hasItsInputs(example))
  );
}

export function withExample({ target, mesh, rules, view }: Scene, op: OpName): Scene {
  return withView(
    { version: VERSION, ...operatorOf({ op }).example, target, mesh, rules },
    preferences(readView(view)),
  );
}

/** Inputs that came with a step and have not been edited since. They go when no step reads them. */
const suggested = new WeakSet<TensorSpec>();

function withSuggested(scene: Scene, tensors: Scene["tensors"] = {}): Scene {
  for (const tensor of Object.values(tensors)) suggested.add(tensor);
  const all = { ...scene.tensors, ...tensors };
  const unread = Object.entries(all).filter(
    ([name, tensor]) => suggested.has(tensor) && stepsReading(scene.steps, name).length === 0,
  );
  return withoutTensors(
    { ...scene, tensors: all },
    unread.map(([name]) => name),
  );
}

/** A result may have another name in its new place. */
function withOrder(scene: Scene, order: (number | Step)[], current: number): Scene {
  const [steps, before] = [reordered(scene, order), resultNames(scene.steps)];
  const rename = (name: string): string | undefined =>
    before.includes(name) ? resultNames(steps)[order.indexOf(before.indexOf(name))] : name;
  return withSteps(withMentionsRenamed(scene, rename), steps, current);
}

export function withStepAdded(scene: Scene, { step, tensors }: NewStep): Scene {
  const { length } = scene.steps;
  return withSuggested(withOrder(scene, [...range(length), step], length), tensors);
}

/** A step that takes the place of a model's stays in its modules, as a node of its own. */
export function scopeInPlaceOf(old: Step | undefined, step: Step): Step["scope"] {
  if (!old?.scope?.length || old.op === step.op) return old?.scope;
  return [...old.scope.slice(0, -1), step.op];
}

/** The result keeps its name. */
export function withStepReplaced(scene: Scene, at: number, { step, tensors }: NewStep): Scene {
  const old = scene.steps[at];
  const steps = scene.steps.toSpliced(at, 1, {
    ...step,
    name: old?.name,
    scope: scopeInPlaceOf(old, step),
  });
  return withSuggested(withSteps(scene, steps, at), tensors);
}

/** Several steps in the place of one. The last takes over its result's name and its readers. */
export function withStepExpanded(
  scene: Scene,
  at: number,
  steps: readonly Step[],
  tensors: Scene["tensors"],
): Scene {
  const count = steps.length - Number(at < scene.steps.length);
  // They make room without their inputs, which `reordered` would take for those of a last step.
  const blanks = steps.slice(0, count).map((step) => ({ ...step, inputs: undefined }));
  const order: (number | Step)[] = range(scene.steps.length);
  const roomy = withOrder(scene, order.toSpliced(at, 0, ...blanks), at);
  const scope = scopeInPlaceOf(scene.steps[at], steps.at(-1) as Step);
  const named = steps.map((step, i) => ({ ...step, name: roomy.steps[at + i]?.name, scope }));
  const all = roomy.steps.toSpliced(at, steps.length, ...named);
  return withSuggested(withSteps(roomy, all, at + steps.length - 1), tensors);
}

export function withStepRemoved(scene: Scene, at: number): Scene {
  const order = range(scene.steps.length).toSpliced(at, 1);
  return withSuggested(withOrder(scene, order, Math.min(at, order.length - 1)));
}

export function withStepMoved(scene: Scene, from: number, to: number): Scene {
  const order = range(scene.steps.length).toSpliced(from, 1).toSpliced(to, 0, from);
  return withOrder(scene, order, to);
}

/** The same steps on another input. */
export function withInput(scene: Scene, input: TensorSpec): Scene {
  const { x: _ofOldCells, ...labels } = readView(scene.view).labels;
  return withView(
    { ...scene, input },
    { ...namingAxes(readView(scene.view), "x", []), labels, sliders: [], zoom: 1, picture: false },
  );
}

/** Another scene, on the same machine and looked at in the same way. */
export function withScene({ target, mesh, view }: Scene, other: Scene): Scene {
  const upstream =
    other.steps.at(-1)?.op === "softmax"
      ? ({ kind: "cross_entropy", label: 0 } as const)
      : AUTOMATIC;
  const [old, own] = [readView(view), readView(other.view)];
  // Exchange and the examples with a mesh turn on the tiles' colours, which would hide the next scene's values.
  const isImposed = old.colouring === "tile" && (old.exchange || !!mesh);
  const { colouring } = isImposed || own.colouring !== "value" ? own : old;
  return withView({ upstream, ...other, target }, { ...preferences(old), colouring });
}
