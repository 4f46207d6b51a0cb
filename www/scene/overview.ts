// Finds things in Rust's list of a scene's tensors. x has id 0, and step k's result has id k + 1.

import type { Overview, TensorInfo } from "./scene.js";

export const isGradient = ({ subject }: TensorInfo): boolean =>
  subject.role === "gradient" || subject.role === "parameters";

export const named = (overview: Overview | undefined, name: unknown): TensorInfo | undefined =>
  overview?.tensors.find((info) => info.name === name);

export const withId = (
  { tensors }: Overview,
  id: number,
  role: TensorInfo["subject"]["role"] = "value",
): TensorInfo | undefined =>
  tensors.find(({ subject }) => subject.id === id && subject.role === role);

export const lastResult = (overview: Overview | undefined): TensorInfo | undefined =>
  overview && withId(overview, overview.steps.length);

/** The gradient that arrives at the last result. */
export const upstreamOf = (overview: Overview | undefined): TensorInfo | undefined =>
  overview && withId(overview, overview.steps.length, "gradient");

/** The step that makes a tensor, unless it is an input. */
export const producerOf = ({ steps }: Overview, id: number): number | undefined =>
  id >= 1 && id <= steps.length ? id - 1 : undefined;

export const isInput = (overview: Overview, { subject }: TensorInfo): boolean =>
  subject.role === "value" && producerOf(overview, subject.id) === undefined;

export const readersOf = ({ steps }: Overview, id: number): number[] =>
  steps.flatMap(({ inputs }, step) => (inputs.includes(id) ? [step] : []));

/** Whether a step reads or makes this tensor, or the value whose gradient it is. */
export function isOfStep({ steps }: Overview, { subject }: TensorInfo, step: number): boolean {
  const canBeRead = subject.role === "value" || subject.role === "gradient";
  return (
    subject.id === step + 1 || (canBeRead && (steps[step]?.inputs ?? [0]).includes(subject.id))
  );
}

export const hasBackwardPass = (overview: Overview, step: number): boolean =>
  (overview.steps[step]?.inputs ?? []).some((id) => withId(overview, id, "gradient")) ||
  !!withId(overview, step + 1, "parameters");
