// Every operator, as Rust describes it.

import catalog from "../wasm/catalog.json" with { type: "json" };
import type { About, CatalogEntry, Family, OpName, Scene, Step } from "./scene.js";

export const FAMILIES: Record<Family, string> = {
  core: "Lowered as on the IPU",
  product: "Products",
  window: "Convolutions and pools",
  arithmetic: "Arithmetic",
  activation: "Activations",
  rearranging: "Rearranging",
  indexing: "Indexing and sorting",
  reduction: "Reductions",
  comparison: "Comparisons",
  function: "Exponentials and angles",
  rounding: "Rounding and remainders",
  logic: "Logic and bits",
};

export interface Operator extends About, Pick<CatalogEntry, "addedAxes"> {
  op: OpName;
  /** A scene that shows it well. */
  example: Scene;
}

export const OPERATORS = (catalog as CatalogEntry[]).map(
  ({ about, ...entry }) => Object.assign(about, entry) as Operator,
);

export const operatorOf = ({ op }: Pick<Step, "op">): Operator =>
  OPERATORS.find((operator) => operator.op === op) as Operator;

/** Whether it is one of the six that have a tab and a form of their own. */
export const isCore = (step: Pick<Step, "op">): boolean => operatorOf(step).family === "core";

/** What it means to leave an option out, as a form writes it. */
export const usualOption = <Own extends Step>(step: Own, key: keyof Own): string =>
  operatorOf(step).fields.find((field) => field.key === key)?.default ?? "";

/** Whether a switch is on, be it set or left out. */
export const isOn = <Own extends Step>(step: Own, key: keyof Own): boolean =>
  Boolean(step[key] ?? JSON.parse(usualOption(step, key)));

/** What is written on the arrow between two tensors. */
export function labelOf(step: Step): string {
  const name = isCore(step) ? operatorOf(step).title.toLowerCase() : step.op.replace("_", " ");
  return step.op === "pad" ? `${name} ${step.mode ?? usualOption(step, "mode")}` : name;
}
