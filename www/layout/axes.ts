// Names for axes, such as "head", and labels for their positions, such as tokens. A result takes its
// operands' names along every axis that it continues, and their labels where the positions stay too.
// A gradient takes its value's.

import type { Overview, TensorInfo } from "../scene/scene.js";
import { type View, axisNamesOf } from "../scene/view.js";
import type { Axis } from "./grid.js";
import { elided } from "./text.js";

const MAX_NAME = 16;
const MAX_LABEL = 14;

type Words = Omit<Axis, "len">;

/** The words along each axis that has any, by the tensor's id. */
type Carried = Map<number, (Words | undefined)[]>;

const known = new WeakMap<Overview["steps"], { key: unknown[]; carried: Carried }>();

function carry(overview: Overview, view: View): Carried {
  const carried: Carried = new Map();
  // What an axis has already stays.
  const offer = (id: number, axis: number, { name, labels }: Words = {}): void => {
    if (!name && !labels) return;
    const axes = carried.get(id) ?? [];
    axes[axis] = { name: axes[axis]?.name || name, labels: axes[axis]?.labels ?? labels };
    carried.set(id, axes);
  };
  const offerNames = (id: number, names: string[]): void =>
    names.forEach((name, axis) => offer(id, axis, { name: elided(name, MAX_NAME) }));
  for (const { name, subject } of overview.tensors) {
    if (subject.role !== "value") continue;
    offerNames(subject.id, axisNamesOf(view, name));
    (Object.hasOwn(view.labels, name) ? view.labels[name] : [])?.forEach((words, axis) => {
      if (words?.length)
        offer(subject.id, axis, { labels: words.map((word) => elided(word, MAX_LABEL)) });
    });
  }
  for (const [id, names] of overview.commentedAxes) offerNames(id, names);
  for (const { inputs, result, axes, sliding } of overview.steps) {
    // A convolution knows what its own axes are.
    for (const [slot, names] of sliding?.axisNames.entries() ?? [])
      for (const [axis, name] of names) offer(inputs[slot] ?? -1, axis, { name });
    for (const { axis, input, from, linesUp } of axes) {
      const { name, labels } = carried.get(input)?.[from] ?? {};
      offer(result, axis, { name, labels: linesUp ? labels : undefined });
    }
  }
  return carried;
}

export function axesOf({ subject, shape }: TensorInfo, overview: Overview, view: View): Axis[] {
  if (subject.role === "parameters") return shape.map((len) => ({ len }));
  // An exercise leaves out tensors, and with them their words.
  const key = [JSON.stringify([view.axisNames, view.axes, view.labels]), overview.tensors.length];
  let memory = known.get(overview.steps);
  if (!memory?.key.every((part, i) => part === key[i]))
    known.set(overview.steps, (memory = { key, carried: carry(overview, view) }));
  const words = memory.carried.get(subject.id);
  return shape.map((len, axis) => ({ len, ...words?.[axis] }));
}
