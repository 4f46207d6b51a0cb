// The scene's input: its shape, type, fill, numbers and axis names.

import { type TemplateResult, html, nothing } from "lit";
import { ask } from "../engine/engine.js";
import type { Fill, TensorSpec, TypedTensor } from "../scene/scene.js";
import { type Control, type Form, select } from "./form.js";
import type { Numbers } from "./numbers.js";
import { DTYPES } from "./step-form.js";

const FILLS = {
  count: { kind: "count", start: 1, step: 1 },
  constant: { kind: "constant", value: 1 },
  uniform: { kind: "uniform", seed: 1, low: -1, high: 1 },
} satisfies Record<Fill["kind"], Fill>;

const FILL_NAMES = { count: "count", constant: "constant", uniform: "random" };

const names = (text: string): string[] =>
  text.trim() ? text.trim().split(text.includes(",") ? /\s*,\s*/ : /\s+/) : [];

export function inputSection(form: Form, numbers: Numbers): TemplateResult {
  const { store } = form;
  const { input } = store.scene;
  const set = (changes: object, key?: string): void =>
    store.edit(
      (scene) => ({ ...scene, input: { ...store.scene.input, ...changes } as TensorSpec }),
      { group: key && `input ${key}`, refitFrom: 0 },
    );
  const adopt = ({ implied, shape, data, notes = [] }: TypedTensor): void => {
    set({ ...(implied && { dtype: implied }), shape, data, fill: undefined }, "numbers");
    store.notices = notes;
  };
  const written = store.frame?.inputText;
  const chooseFill = async (kind: Fill["kind"] | "typed"): Promise<void> => {
    if (kind !== "typed") return set({ data: undefined, fill: FILLS[kind] });
    const read = await ask((api) => api.readText(written ?? ""));
    if (read?.value)
      set({ data: read.value.data, shape: store.valueAt(0)?.shape, fill: undefined });
  };
  const fills = {
    ...FILL_NAMES,
    ...((written !== undefined || !input.fill) && { typed: "typed numbers" }),
  } as Record<Fill["kind"] | "typed", string>;
  const isMiscounted = store.problem?.path === "input.data";
  const shapeField = form.list({
    path: "input.shape",
    label: "shape",
    value: input.shape,
    placeholder: "scalar",
    set: (value) => set({ shape: value }, "shape"),
  });
  const axisNames = form.text(
    {
      path: "view.axisNames",
      label: "axis names",
      value: store.view.axisNames,
      placeholder: "such as N, H, W",
      set: (value) => store.look({ axisNames: value }),
    },
    names,
    (value) => (value as string[]).join(", "),
  );
  return html`<section aria-label="Input">
    <h2>Input x</h2>
    ${form.row("shape", isMiscounted ? ["input.data"] : ["input.shape"], shapeField)}
    ${isMiscounted ? html`<button @click=${() => chooseFill("count")}>Fill the new shape with a count</button>` : nothing}
    ${form.row(
      "type",
      ["input.dtype"],
      select("element type", DTYPES, input.dtype, (dtype) => set({ dtype })),
    )}
    ${form.row("fill", [], select("fill", fills, input.fill?.kind ?? "typed", chooseFill))}
    ${input.fill ? fillFields(form, input.fill, set) : nothing}
    ${numbers.render("numbers", written, adopt)} ${form.error("input")}
    ${form.row("names", [], axisNames)}
  </section>`;
}

function fillFields(form: Form, fill: Fill, set: (changes: object, key: string) => void): Control {
  const keys = Object.keys(FILLS[fill.kind]).slice(1);
  const field = (key: string): TemplateResult =>
    html`<label class="inline"
      >${key}${form.optional({
        path: `input.fill.${key}`,
        label: `fill ${key}`,
        value: Object(fill)[key],
        placeholder: key === "step" || key === "high" ? "1" : "0",
        set: (value) => set({ fill: { ...fill, [key]: value } }, key),
      })}</label
    >`;
  return html`<div class="row">${keys.map(field)}</div>
    ${form.error("input.fill")}`;
}
