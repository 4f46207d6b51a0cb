import { html } from "lit";
import { isOn, usualOption } from "../scene/operators.js";
import { checkbox, located } from "./form.js";
import type { Fields, StepForm } from "./step-form.js";

export function softmaxForm({ form, step, path, set }: StepForm<"softmax">): Fields {
  const axis = form.optional({
    path: `${path}.axis`,
    label: "axis",
    value: step.axis,
    placeholder: usualOption(step, "axis"),
    set: (value) => set({ axis: value }, "axis"),
  });
  const usual = html` ${form.row("axis", [`${path}.axis`], axis)}
  ${located(
    `${path}.stable`,
    checkbox("stable: subtract the maximum", isOn(step, "stable"), (stable) => set({ stable })),
  )}`;
  return { usual };
}
