// Words for a tensor's rows and columns.

import { type TemplateResult, html } from "lit";
import { withView } from "../scene/edits.js";
import { range } from "../scene/scene.js";
import type { Form } from "./form.js";

/** Commas part them if there are any, so that a label can have a space in it. */
export const words = (text: string): string[] =>
  text.trim() ? text.trim().split(text.includes(",") ? /\s*,\s*/ : /\s+/) : [];

export function labelFields(form: Form, name: string): TemplateResult {
  const { store } = form;
  const { labels } = store.view;
  const [rank, own] = [
    store.tensor(name)?.shape.length ?? 0,
    Object.hasOwn(labels, name) ? labels[name] : [],
  ];
  const field = (axis: number): TemplateResult => {
    const side = axis === rank - 1 ? "columns" : "rows";
    const set = (typed: string[]): void => {
      const axes = range(rank).map((other) => (other === axis ? typed : (own?.[other] ?? [])));
      const all = Object.entries({ ...labels, [name]: axes });
      const kept = Object.fromEntries(
        all.filter(([, lists]) => lists.some((list) => list?.length)),
      );
      store.edit((scene) => withView(scene, { labels: kept }), { group: given.path });
    };
    const given = {
      path: `view.labels.${name}[${axis}]`,
      label: `labels of the ${side} of ${store.title(name)}`,
      value: own?.[axis] ?? [],
      placeholder: "labels",
      set,
    };
    return form.row(
      side,
      [],
      form.text(given, words, (value) => (value as string[]).join(", ")),
    );
  };
  return html`${range(rank).slice(-2).map(field)}`;
}
