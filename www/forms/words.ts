// A plain box for a scene's words, so that nobody has to edit code to try their own.

import { html, nothing } from "lit";
import { split, withWords, wordsIn } from "../scene/words.js";
import type { Control, Form } from "./form.js";

export function wordsBox(form: Form): Control {
  const { store } = form;
  const [{ view }, value] = [store, wordsIn(store.scene.code, store.view)];
  if (value === undefined || store.frame?.exercise) return nothing;
  const set = (text: string): void => {
    if (text === wordsIn(store.scene.code, view)) return;
    store.edit((scene) => ({ ...scene, code: withWords(scene.code ?? "", view, text) }), {
      group: "words",
      refitFrom: 0,
    });
  };
  // An empty box is only on the way to other words, so the last ones stay.
  const read = (text: string): string =>
    split(text).length > 0
      ? text.replaceAll(/\p{Control}/gu, " ")
      : (wordsIn(store.scene.code, view) ?? "");
  const field = { path: "view.words", label: "Your words", placeholder: value, value, set };
  return html`<label class="words"><b>Your words</b>${form.text(field, read, String)}</label>`;
}
