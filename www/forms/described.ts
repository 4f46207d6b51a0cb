// The options of an operator with no form of its own, from Rust's description of them.

import { type TemplateResult, html } from "lit";
import { operatorOf } from "../scene/operators.js";
import type { DType, Field, OpName } from "../scene/scene.js";
import { checkbox, located, select } from "./form.js";
import { DTYPES, type Fields, type StepForm } from "./step-form.js";
import { kernelPresets, padsField, sizing } from "./window.js";

/** Past this many, further options are folded away. */
const USUAL_FIELDS = 3;

export function describedForm(given: StepForm<OpName>): Fields {
  const { fields } = operatorOf(given.step);
  const rare = fields.filter((_, i) => i >= USUAL_FIELDS);
  const controls = (shown: Field[]): TemplateResult =>
    html`${shown.map((field) => control(field, given))}`;
  return {
    usual: html`${kernelPresets(given)}${controls(fields.slice(0, USUAL_FIELDS))}${sizing(given)}`,
    rare: rare.length > 0 ? controls(rare) : undefined,
    rareKeys: rare.map(({ key }) => key),
  };
}

function control(described: Field, given: StepForm<OpName>): TemplateResult {
  const [{ key, label, kind, default: usual }, { form, step, path: parent, set }] = [
    described,
    given,
  ];
  const [path, value] = [`${parent}.${key}`, Object(step)[key] as unknown];
  const field = {
    path,
    label,
    value,
    placeholder: usual,
    set: (typed: unknown) => set({ [key]: typed }, key),
  };
  const row = (input: TemplateResult): TemplateResult => form.row(label, [path], input);
  if (typeof kind === "object") {
    if ("pads" in kind) return padsField(kind.pads, given);
    const choose = (word: string): void => set({ [key]: word === usual ? undefined : word });
    return row(
      select(label, [...new Set([usual ?? "", ...kind.choice])], String(value ?? usual), choose),
    );
  }
  switch (kind) {
    case "number":
      return row(form.optional(field, 0));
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
