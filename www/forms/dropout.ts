import { html, nothing } from "lit";
import { isOn, usualOption } from "../scene/operators.js";
import { checkbox, located } from "./form.js";
import type { Fields, StepForm } from "./step-form.js";

export function dropoutForm({ form, step, path, set }: StepForm<"dropout">): Fields {
  const ratio = form.optional(
    {
      path: `${path}.ratio`,
      label: "ratio",
      value: step.ratio,
      placeholder: usualOption(step, "ratio"),
      set: (value) => set({ ratio: value }, "ratio"),
    },
    0.1,
  );
  const shape = form.optionalList({
    path: `${path}.shape`,
    label: "mask shape",
    value: step.shape,
    placeholder: usualOption(step, "shape"),
    set: (value) => set({ shape: value }, "shape"),
  });
  const seed = form.number({
    path: `${path}.seed`,
    label: "seed",
    value: step.seed,
    set: (value) => set({ seed: value }, "seed"),
  });
  // In code, the mask follows from the code's own seed.
  const reseed = html`<button @click=${() => set({ seed: undefined })}>New seed</button>`;
  const usual = html` ${form.row("ratio", [`${path}.ratio`], ratio)}
  ${form.row("mask", [`${path}.shape`], shape)}
  ${form.store.isCoded ? nothing : form.row("seed", [`${path}.seed`], seed, reseed)}
  ${located(
    `${path}.training`,
    checkbox("training", isOn(step, "training"), (training) => set({ training })),
  )}`;
  return { usual };
}
