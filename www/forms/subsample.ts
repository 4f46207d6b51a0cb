import { html } from "lit";
import { type Fields, type StepForm, headings, inPlace } from "./step-form.js";

export function subsampleForm({ form, step, path, axes, set }: StepForm<"subsample">): Fields {
  const strides = axes.map((_, axis) => step.strides[axis] ?? 1);
  const rows = axes.map((name, axis) => {
    const own = `${path}.strides[${axis}]`;
    const field = form.number({
      path: own,
      label: `${name} stride`,
      value: strides[axis],
      set: (stride) => set({ strides: strides.with(axis, stride) }, name),
    });
    return form.row(name, [own], field);
  });
  return { usual: html`${headings("stride")}${rows}`, rare: inPlace(path, step.inPlace, set) };
}
