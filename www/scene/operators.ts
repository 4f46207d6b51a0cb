// Every operator, as the picker lists it. All but the first six are described by Rust.

import catalog from "../wasm/catalog.json" with { type: "json" };
import { CORE, CORE_NAMES, coreOperatorOf } from "./core-operators.js";
import type { About, CatalogEntry, Family, OpName, Scene, Step } from "./scene.js";

export const FAMILIES: Record<Family | "core", string> = {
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

export interface Operator extends Omit<About, "family"> {
  op: OpName;
  family: keyof typeof FAMILIES;
  /** A scene that shows it well. */
  example: Scene;
}

const UNARY = { operands: ["input"], arity: { least: 1, most: 1, numbers: false }, fields: [] };

export const OPERATORS: Operator[] = [
  ...CORE_NAMES.map((op): Operator => ({ ...CORE[op], ...UNARY, op, family: "core" })),
  ...(catalog as CatalogEntry[]).map(
    ({ op, about, example }) => Object.assign(about, { op, example }) as Operator,
  ),
];

export const operatorOf = ({ op }: Pick<Step, "op">): Operator =>
  OPERATORS.find((operator) => operator.op === op) as Operator;

/** What is written on the arrow between two tensors. */
export const labelOf = (step: Step): string =>
  coreOperatorOf(step)?.label(step as never) ?? step.op.replace("_", " ");
