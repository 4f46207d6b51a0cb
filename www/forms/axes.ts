// Names for a tensor's axes, and labels for the positions along them.

import { type TemplateResult, html, nothing } from "lit";
import { axesOf } from "../layout/axes.js";
import { withView } from "../scene/edits.js";
import { type TensorInfo, range } from "../scene/scene.js";
import { type View, axisNamesOf, namingAxes, selectedTensor } from "../scene/view.js";
import type { Store } from "../state/store.js";
import { type Control, type Form, select } from "./form.js";

/** Commas part them if there are any, so that a label can have a space in it. */
const words = (text: string): string[] =>
  text.trim() ? text.trim().split(text.includes(",") ? /\s*,\s*/ : /\s+/) : [];

const written = (value: unknown): string => (value as string[]).join(", ");

const change = (store: Store, changes: Partial<View>, group: string): void =>
  store.edit((scene) => withView(scene, changes), { group });

function labelField(form: Form, name: string, axis: number, label: string, placeholder: string) {
  const { store } = form;
  const { labels } = store.view;
  const own = Object.hasOwn(labels, name) ? labels[name] : [];
  const path = `view.labels.${name}[${axis}]`;
  const set = (typed: string[]): void => {
    const axes = range(store.tensor(name)?.shape.length ?? 0).map((other) =>
      other === axis ? typed : (own?.[other] ?? []),
    );
    const all = Object.entries({ ...labels, [name]: axes });
    const kept = all.filter(([, lists]) => lists.some((list) => list?.length));
    change(store, { labels: Object.fromEntries(kept) }, path);
  };
  return form.text({ path, label, value: own?.[axis] ?? [], placeholder, set }, words, written);
}

/** In a form: a tensor's axes' names, and the labels of its rows and columns. */
export function axisFields(form: Form, name: string): TemplateResult {
  const { store } = form;
  const rank = store.tensor(name)?.shape.length ?? 0;
  const path = name === "x" ? "view.axisNames" : `view.axes.${name}`;
  const names = {
    path,
    label: name === "x" ? "axis names" : `axis names of ${store.title(name)}`,
    value: axisNamesOf(store.view, name),
    placeholder: "such as N, H, W",
    set: (typed: string[]) => change(store, namingAxes(store.view, name, typed), path),
  };
  const labels = (axis: number): TemplateResult => {
    const side = axis === rank - 1 ? "columns" : "rows";
    const label = `labels of the ${side} of ${store.title(name)}`;
    return form.row(side, [], labelField(form, name, axis, label, "labels"));
  };
  return html`${form.row("axes", [], form.text(names, words, written))}
  ${range(rank).slice(-2).map(labels)}`;
}

/** For any tensor on the stage. What an axis takes from earlier tensors shows faintly. */
export class AxesMenu {
  #chosen: string | undefined;
  #isOpen = false;

  render(form: Form): Control {
    const { store } = form;
    const values = (store.frame?.stage.pictures ?? [])
      .flatMap(({ info }) => store.tensor(info.name) ?? [])
      .filter(({ subject, shape }) => subject.role === "value" && shape.length > 0);
    const [info = values.at(-1)] = [this.#chosen, selectedTensor(store.view.selection)].flatMap(
      (name) => values.find((value) => value.name === name) ?? [],
    );
    if (!info) return nothing;
    const choose = (name: string): void => {
      this.#chosen = name;
      store.redraw();
    };
    const toggle = ({ target }: Event): void => {
      [this.#isOpen, this.#chosen] = [(target as HTMLDetailsElement).open, undefined];
      store.redraw();
    };
    const names = Object.fromEntries(values.map(({ name, title }) => [name, title]));
    return html`<details class="menu axes" @toggle=${toggle}>
      <summary>Axes</summary>
      <div>
        ${this.#isOpen ? [select("tensor whose axes are named", names, info.name, choose), rows(form, info)] : nothing}
        <p class="hint">Names and labels pass on to the results of later steps.</p>
      </div>
    </details>`;
  }
}

function rows(form: Form, info: TensorInfo): TemplateResult[] {
  const [{ store }, { name }] = [form, info];
  const own = range(info.shape.length).map((axis) => axisNamesOf(store.view, name)[axis] ?? "");
  const axes = store.frame ? axesOf(info, store.frame.overview, store.view) : [];
  return axes.map(({ len, name: carried, labels }, axis) => {
    const path = `view.axes.${name}[${axis}]`;
    const field = {
      path,
      label: `name of axis ${axis}`,
      value: own[axis],
      placeholder: carried || "name",
      set: (typed: string) =>
        change(store, namingAxes(store.view, name, own.with(axis, typed)), path),
    };
    const sample = labels
      ? written(labels.slice(0, 8))
      : `${len} ${len === 1 ? "label" : "labels"}`;
    return html`<div class="row">
      <span class="name" aria-hidden="true">axis ${axis}</span>
      ${form.text(field, (text) => text.trim(), String)}
      ${labelField(form, name, axis, `labels of axis ${axis}`, sample)}
    </div>`;
  });
}
