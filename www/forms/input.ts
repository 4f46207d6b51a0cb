// One of the scene's inputs: its shape, type, fill, numbers and axis names.

import { type TemplateResult, html, nothing } from "lit";
import { ask } from "../engine/engine.js";
import { inputNamed, inputOnShow, inputPath, withTensor } from "../scene/graph.js";
import { MAX_CHOICES } from "../scene/overview.js";
import {
  type Fill,
  type TensorSpec,
  type TypedTensor,
  around,
  givenTensors,
  shapeText,
} from "../scene/scene.js";
import { isOvershadowed } from "../scene/supplanting.js";
import { addInput, removeInput } from "../state/authoring.js";
import type { Store } from "../state/store.js";
import { axisFields } from "./axes.js";
import { once } from "./double-click.js";
import { type Control, type Form, choices, iconButton, select } from "./form.js";
import type { NameField } from "./name.js";
import type { Numbers } from "./numbers.js";
import { DTYPES } from "./step-form.js";

const FILLS = {
  count: { kind: "count", start: 1, step: 1 },
  constant: { kind: "constant", value: 1 },
  uniform: { kind: "uniform", seed: 1, low: -1, high: 1 },
} satisfies Record<Fill["kind"], Fill>;

const MAX_TABS = 12;

const FILL_NAMES = { count: "count", constant: "constant", uniform: "random" };

export function inputSection(form: Form, numbers: Numbers, nameField: NameField): Control {
  const { store } = form;
  const name = inputOnShow(store.scene);
  if (name === undefined) return nothing;
  const listing = store.problem ? undefined : store.frame?.listing;
  if (listing && isOvershadowed(store.scene, listing, name))
    return html`<section aria-label="Input">
      ${tabs(store, name)}
      <p class="hint">The code makes its own ${name}, so change it there.</p>
    </section>`;
  const [input, path] = [inputNamed(store.scene, name) as TensorSpec, inputPath(name)];
  const set = (changes: object, key?: string): void =>
    store.edit(
      (scene) =>
        withTensor(scene, name, { ...inputNamed(store.scene, name), ...changes } as TensorSpec),
      { group: key && `${path} ${key}`, refitFrom: 0 },
    );
  const adopt = ({ implied, shape, data, notes = [] }: TypedTensor): void => {
    set({ ...(implied && { dtype: implied }), shape, data, fill: undefined }, "numbers");
    store.notify(...notes);
  };
  const written = numbers.ofInput(name);
  const chooseFill = async (kind: Fill["kind"] | "typed"): Promise<void> => {
    if (kind !== "typed") return set({ data: undefined, fill: FILLS[kind] });
    const read = await ask((api) => api.readText(written ?? ""));
    if (read?.value) set({ data: read.value.data, fill: undefined });
  };
  const fills = {
    ...FILL_NAMES,
    ...((written !== undefined || !input.fill) && { typed: "typed numbers" }),
  } as Record<Fill["kind"] | "typed", string>;
  const isMiscounted = store.problem?.path === `${path}.data`;
  const shapeField = form.list({
    path: `${path}.shape`,
    label: "shape",
    value: input.shape,
    placeholder: "scalar",
    set: (value) => set({ shape: value }, "shape"),
  });
  const add = (): void => addInput(store, store.tensor(name)?.shape ?? []);
  const fields = html`${tabs(store, name)}
  ${name === "x" || store.isCoded ? nothing : nameField.render("input name", name)}
  ${form.row("shape", [`${path}.${isMiscounted ? "data" : "shape"}`], shapeField)}
  ${isMiscounted ? html`<button @click=${() => chooseFill("count")}>Fill the new shape with a count</button>` : nothing}
  ${form.row(
    "type",
    [`${path}.dtype`],
    select("element type", DTYPES, input.dtype, (dtype) => set({ dtype })),
  )}
  ${form.row("fill", [], select("fill", fills, input.fill?.kind ?? "typed", chooseFill))}
  ${input.fill ? fillFields(form, `${path}.fill`, input.fill, set) : nothing}
  ${numbers.render("numbers", written, adopt)} ${form.error(path)} ${axisFields(form, name)}
  ${store.shows("chain") ? html`<button @click=${once(add)}>Add an input</button>` : nothing}`;
  const title = html`<b>Input ${store.isCoded ? name : store.title(name)}</b>
    <small>${shapeText(input.shape)}</small>`;
  const isNeeded = form.isCurated || (name !== "x" && !store.isCoded) || !!numbers.error;
  return html`<section aria-label="Input">
    ${form.fold("input", title, fields, { paths: ["input", "tensors"], isNeeded })}
  </section>`;
}

function tabs(store: Store, name: string): Control {
  const all = givenTensors(store.scene).map(([own]) => own);
  if (all.length === 1) return nothing;
  const choose = (input: string): void => store.look({ input });
  // Code reads the scene's tensors by their names.
  const titleOf = (own: string): string => (store.isCoded ? own : store.title(own));
  const near = around(all, all.indexOf(name), MAX_CHOICES);
  const titles = Object.fromEntries(near.map((own) => [own, titleOf(own)]));
  const isList = all.length > MAX_TABS || all.some((own) => titleOf(own) !== own);
  return html`<div class="heading">
    ${isList ? select("Inputs", titles, name, choose) : choices("Inputs", titles, name, choose)}
    ${
      name === "x"
        ? nothing
        : iconButton(
            "×",
            `Remove ${titleOf(name)}`,
            once(() => removeInput(store, name)),
          )
    }
  </div>`;
}

function fillFields(
  form: Form,
  path: string,
  fill: Fill,
  set: (changes: object, key: string) => void,
): Control {
  const keys = Object.keys(FILLS[fill.kind]).slice(1);
  const field = (key: string): TemplateResult =>
    html`<label class="inline"
      >${key}${form.optional({
        path: `${path}.${key}`,
        label: `fill ${key}`,
        value: Object(fill)[key],
        placeholder: key === "step" || key === "high" ? "1" : "0",
        set: (value) => set({ fill: { ...fill, [key]: value } }, key),
      })}</label
    >`;
  return html`<div class="row">${keys.map(field)}</div>
    ${form.error(path)}`;
}
