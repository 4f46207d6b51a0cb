// What to do about a model that is defined and never run.

import { html, nothing } from "lit";
import type { Control } from "../forms/form.js";
import { listOf } from "../layout/text.js";
import { withView } from "../scene/edits.js";
import { starterFor } from "../scene/starter.js";
import { LAST_STEP } from "../scene/view.js";
import type { Store } from "../state/store.js";

export function starter(store: Store): Control {
  const listing = store.frame?.listing;
  const found =
    listing && !store.problem && store.shows("code") && starterFor(listing.code, listing);
  if (!found) return nothing;
  const { name, isBuilt, lines, wanted } = found;
  const add = (): void => {
    const code = `${store.scene.code?.trimEnd()}\n\n${lines}\n`;
    store.edit((scene) => withView({ ...scene, code }, { step: LAST_STEP }), { refitFrom: 0 });
  };
  const needs = html`<p class="hint">Then give ${listOf(wanted)} small values of your own.</p>`;
  const offer = html`<pre>${lines}</pre>
    <button class="primary" @click=${add}>Add these lines</button>
    ${wanted.length > 0 ? needs : nothing}`;
  return html`<div class="starter" role="status">
    <p>
      <b>The code ${isBuilt ? "builds" : "defines"} ${name}, but never calls it.</b>
      Add lines at its end that call it on a small input${lines ? ", such as:" : "."}
    </p>
    ${lines ? offer : nothing}
  </div>`;
}
