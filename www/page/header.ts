// The top of the page: what this is, and its menus.

import { type TemplateResult, html, nothing } from "lit";
import { askMenu, callsField } from "../exercise/ask-menu.js";
import { setExercise } from "../exercise/check-key.js";
import { checkbox, select } from "../forms/form.js";
import { PARTS, hiddenParts, hiding } from "../scene/view.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import type { Dialogs } from "./dialogs.js";

const THEMES = { auto: "Auto theme", light: "Light", dark: "Dark" };

/** The offline file is one page, with no manual beside it. */
const HAS_MANUAL = import.meta.env.MODE !== "offline";

export function header(context: Context, dialogs: Dialogs): TemplateResult {
  const { store, player } = context;
  const tagline = html`<p class="tagline">
    See what a tensor operator does to every cell<span>, and where its gradient goes</span>.
  </p>`;
  return html`<div class="bar top">
    <h1>Tilescope</h1>
    ${player.lesson || store.isProjected ? nothing : [tagline, dialogs.networkButtons()]}
    <div class="tools">
      ${dialogs.modelButton()} ${dialogs.galleryButton()}
      ${HAS_MANUAL ? html`<a href="manual.html" target="_blank">Manual</a>` : nothing}
      ${viewMenu(store)} ${dialogs.fileMenu()} ${dialogs.render(context)}
    </div>
  </div>`;
}

function viewMenu(store: Store): TemplateResult {
  const [{ theme, ask }, hide] = [store.view, hiddenParts(store.view)];
  const show = (part: string, isShown: boolean): void => {
    const omit = store.view.omit.filter((other) => other !== part);
    const others = hide.filter((other) => other !== part && !omit.includes(other));
    store.look({ ...hiding(isShown ? others : [...others, part]), omit });
  };
  return html`<details class="menu">
    <summary>View</summary>
    <div>
      ${checkbox("Projector", store.isProjected, (projector) => store.prefer({ projector }))}
      ${checkbox("Motion", store.preferences.settings.motion, (motion) => store.prefer({ motion }))}
      ${select("Theme", THEMES, theme, (chosen) => store.look({ theme: chosen }))}
      ${askMenu("Exercise", ask, (chosen) => setExercise(store, { ask: chosen }))}
      ${ask === "code" ? callsField("calls allowed", store.view.calls, (calls) => setExercise(store, { calls })) : ""}
      <p class="hint">Show</p>
      ${Object.entries(PARTS).map(([part, name]) => checkbox(name, !hide.includes(part), (on) => show(part, on)))}
    </div>
  </details>`;
}
