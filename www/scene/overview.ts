// Finds things in Rust's list of a scene's tensors. x has id 0, and each step gives its result's.

import type { Overview, TensorInfo } from "./scene.js";

export const isGradient = ({ subject }: TensorInfo): boolean =>
  subject.role === "gradient" || subject.role === "parameters";

export const named = (overview: Overview | undefined, name: unknown): TensorInfo | undefined =>
  overview?.tensors.find((info) => info.name === name);

export const withId = (
  { tensors }: Overview,
  id: number | undefined,
  role: TensorInfo["subject"]["role"] = "value",
): TensorInfo | undefined =>
  tensors.find(({ subject }) => subject.id === id && subject.role === role);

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
export function producerOf({ steps }: Overview, id: number): number | undefined {
  const step = steps.findIndex(({ result }) => result === id);
  return step < 0 ? undefined : step;
}

export const isInput = (overview: Overview, { subject }: TensorInfo): boolean =>
  subject.role === "value" && producerOf(overview, subject.id) === undefined;

export const readersOf = ({ steps }: Overview, id: number): number[] =>
  steps.flatMap(({ inputs }, step) => (inputs.includes(id) ? [step] : []));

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
