// Finds things in Rust's list of a scene's tensors. x has id 0, and each step gives its result's.

import { type Overview, type StepInfo, type TensorInfo, around } from "./scene.js";

export const isGradient = ({ subject }: TensorInfo): boolean =>
  subject.role === "gradient" || subject.role === "parameters";

/** A scene may have thousands of steps, so each list is gone through once. */
function indexed<Item, Key>(
  keysOf: (item: Item) => Key[],
): (items: readonly Item[], key: Key) => number[] {
  const indices = new WeakMap<readonly Item[], Map<Key, number[]>>();
  return (items, key) => {
    let index = indices.get(items);
    if (!index) {
      indices.set(items, (index = new Map()));
      for (const [i, item] of items.entries())
        for (const own of keysOf(item)) if (!index.get(own)?.push(i)) index.set(own, [i]);
    }
    return index.get(key) ?? [];
  };
}

const byName = indexed<TensorInfo, unknown>(({ name }) => [name]);
const byId = indexed<TensorInfo, unknown>(({ subject }) => [subject.id]);
const byResult = indexed<StepInfo, number>(({ result }) => [result]);
const byInput = indexed<StepInfo, number>(({ inputs }) => inputs);

export const named = (overview: Overview | undefined, name: unknown): TensorInfo | undefined =>
  overview?.tensors[byName(overview.tensors, name)[0] ?? -1];

/** A value, with its gradient and whatever else goes by its id. */
const allWithId = ({ tensors }: Overview, id: number | undefined): TensorInfo[] =>
  byId(tensors, id).map((i) => tensors[i] as TensorInfo);

export const withId = (
  overview: Overview,
  id: number | undefined,
  role: TensorInfo["subject"]["role"] = "value",
): TensorInfo | undefined => allWithId(overview, id).find(({ subject }) => subject.role === role);

/** The ids of what so many steps around this one read and make. */
export const idsNear = ({ steps }: Overview, step: number, count: number): number[] => [
  ...new Set(around(steps, step, count).flatMap(({ inputs, result }) => [...inputs, result])),
];

/** A list of more would be slow to open and of no use. */
export const MAX_CHOICES = 200;

/** The tensors that a list offers: all, or else those of the steps around this one, and the one that is chosen. */
export function tensorChoices(overview: Overview, step: number, chosen?: string): TensorInfo[] {
  if (overview.tensors.length <= MAX_CHOICES || overview.steps.length === 0)
    return overview.tensors;
  const near = idsNear(overview, step, MAX_CHOICES / 4).flatMap((id) => allWithId(overview, id));
  return [...new Set([...near, named(overview, chosen) ?? []].flat())];
}

const lastId = ({ steps }: Overview): number => steps.at(-1)?.result ?? 0;

/** The id of a step's result, if there is such a step. */
export const resultOf = ({ steps }: Overview, step: number): number | undefined =>
  steps[step]?.result;

export const lastResult = (overview: Overview | undefined): TensorInfo | undefined =>
  overview && withId(overview, lastId(overview));

/** The gradient that arrives at the last result. */
export const upstreamOf = (overview: Overview | undefined): TensorInfo | undefined =>
  overview && withId(overview, lastId(overview), "gradient");

/** The step that makes a tensor, unless it is an input. */
export const producerOf = ({ steps }: Overview, id: number): number | undefined =>
  byResult(steps, id)[0];

export const isInput = (overview: Overview, { subject }: TensorInfo): boolean =>
  subject.role === "value" && producerOf(overview, subject.id) === undefined;

export const readersOf = ({ steps }: Overview, id: number): readonly number[] => byInput(steps, id);

/** Whether a step reads or makes this tensor, or the value whose gradient it is. */
export function isOfStep({ steps }: Overview, { subject }: TensorInfo, step: number): boolean {
  const canBeRead = subject.role === "value" || subject.role === "gradient";
  return (
    subject.id === steps[step]?.result ||
    (canBeRead && (steps[step]?.inputs ?? [0]).includes(subject.id))
  );
}

export const hasBackwardPass = (overview: Overview, step: number): boolean =>
  (overview.steps[step]?.inputs ?? []).some((id) => withId(overview, id, "gradient")) ||
  !!withId(overview, resultOf(overview, step), "parameters");
