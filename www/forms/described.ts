// The options of an array operator, from Rust's description of them.

import { type TemplateResult, html } from "lit";
import { operatorOf } from "../scene/operators.js";
import type { DType, Field, OpName } from "../scene/scene.js";
import { checkbox, located, select } from "./form.js";
import { DTYPES, type Fields, type StepForm } from "./step-form.js";

export function describedForm(given: StepForm<OpName>): Fields {
  return { usual: html`${operatorOf(given.step).fields.map((field) => control(field, given))}` };
}

function control(
  { key, label, kind, default: usual }: Field,
  { form, step, path: parent, set }: StepForm<OpName>,
): TemplateResult {
  const [path, value] = [`${parent}.${key}`, Object(step)[key] as unknown];
  const field = {
    path,
    label,
    value,
    placeholder: usual,
    set: (typed: unknown) => set({ [key]: typed }, key),
  };
  const row = (input: TemplateResult): TemplateResult => form.row(label, [path], input);
  switch (kind) {
    case "whole":
      return row(usual === undefined ? form.number(field) : form.optional(field));
    case "wholes":
      return row(usual === undefined ? form.list(field) : form.optionalList(field));
    case "text":
      return row(form.text(field, String, String));
    case "type":
      return row(
        select(`result ${label}`, DTYPES, value as DType, (dtype) => set({ [key]: dtype })),
      );
    case "flag":
      return located(
        path,
        checkbox(label, !!value, (on) => set({ [key]: on || undefined })),
      );
  }
}
