import { type TemplateResult, html } from "lit";
import { usualOption } from "../scene/operators.js";
import type { DType } from "../scene/scene.js";
import { select } from "./form.js";
import { DTYPES, type Fields, type StepForm } from "./step-form.js";

export function oneHotForm({ form, step, path, set }: StepForm<"one_hot">): Fields {
  const optional = (key: "axis" | "off" | "on", by = 1): TemplateResult =>
    form.optional(
      {
        path: `${path}.${key}`,
        label: key,
        value: step[key],
        placeholder: usualOption(step, key),
        set: (value) => set({ [key]: value }, key),
      },
      by,
    );
  const depth = form.number({
    path: `${path}.depth`,
    label: "depth",
    value: step.depth,
    set: (value) => set({ depth: value }, "depth"),
  });
  const usual = html` ${form.row("depth", [`${path}.depth`], depth)}
  ${form.row("axis", [`${path}.axis`], optional("axis"))}
  ${form.row("off, on", [`${path}.off`, `${path}.on`], optional("off", 0.1), optional("on", 0.1))}
  ${form.row(
    "type",
    [`${path}.dtype`],
    select("result type", DTYPES, step.dtype ?? (usualOption(step, "dtype") as DType), (dtype) =>
      set({ dtype }),
    ),
  )}`;
  return { usual };
}
