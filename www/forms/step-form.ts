// What each operator's form is given, and the parts that several share.

import { type TemplateResult, html } from "lit";
import type { DType, OpName, StepOf } from "../scene/scene.js";
import { type Form, checkbox, located } from "./form.js";

export interface StepForm<Op extends OpName> {
  form: Form;
  step: StepOf<Op>;
  /** Such as `steps[0]`. */
  path: string;
  /** A name for each axis of the step's input. */
  axes: string[];
  /** `key` says which control is being used, so that typing in it undoes as one edit. */
  set(changes: Partial<StepOf<Op>>, key?: string): void;
}

/** An operator's fields. The rare ones are folded away. */
export interface Fields {
  usual: TemplateResult;
  rare?: TemplateResult;
  /** The options behind the fold, which opens when one of them is set. */
  rareKeys?: string[];
}

export const DTYPES: DType[] = [
  "float32",
  "float16",
  "bfloat16",
  "float64",
  "int8",
  "int16",
  "int32",
  "int64",
  "uint8",
  "uint16",
  "uint32",
  "uint64",
  "bool",
];

export const headings = (...names: string[]): TemplateResult =>
  html`<div class="row headings" aria-hidden="true">
    <span class="name"></span>${names.map((name) => html`<span>${name}</span>`)}
  </div>`;

export const inPlace = (
  path: string,
  checked: boolean | undefined,
  set: (changes: { inPlace?: boolean }) => void,
): TemplateResult =>
  located(
    `${path}.inPlace`,
    html`${checkbox("in place", checked ?? false, (on) => set({ inPlace: on || undefined }))}
      <p class="hint">The result shares its input’s storage, and is not a copy.</p>`,
  );
