// The usual strategies as buttons, with what the chosen one does or why it does not fit.

import { type TemplateResult, html, nothing } from "lit";
import type { Control } from "../forms/form.js";
import { type Preset, same } from "../scene/scene.js";
import type { Store } from "../state/store.js";
import { holdStill } from "./hold-still.js";

export class Presets {
  readonly #store: Store;
  /** A preset that was pressed although it does not fit, and the scene's placement at that time. */
  #refused: { title: string; placement: unknown } | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  render(presets: Preset[]): TemplateResult {
    const store = this.#store;
    if (!same(this.#refused?.placement, store.scene.placement)) this.#refused = undefined;
    const button = ({ title, placement, notes, isApplied }: Preset): TemplateResult => {
      const press = (event: Event): void => {
        holdStill(event);
        this.#refused = placement ? undefined : { title, placement: store.scene.placement };
        if (!placement) return store.redraw();
        store.edit((scene) => ({ ...scene, placement: isApplied ? undefined : placement }));
      };
      return html`<button
        class=${placement ? "" : "unfit"}
        title=${notes[0] ?? nothing}
        aria-pressed=${isApplied}
        @click=${press}
      >
        ${title}
      </button>`;
    };
    const refused = presets.find((own) => !own.placement && own.title === this.#refused?.title);
    return html`<div class="presets" role="group" aria-label="Strategies" data-path="presets">
        ${presets.map(button)}
      </div>
      ${refused ? html`<p class="hint why-not" role="status">${refused.notes[0]}</p>` : nothing}`;
  }
}

/** What the preset in use does, and where it falls short. A wall has room for only the second. */
export function presetNotes(presets: Preset[] = []): Control {
  const { title, notes: [summary, ...shortfalls] = [] } =
    presets.find((own) => own.isApplied) ?? {};
  if (!summary) return nothing;
  return html`<p class="hint preset-notes ${shortfalls.length > 0 ? "" : "aside"}">
    <b>${title}.</b> <span class="aside">${summary}</span> ${shortfalls.join(" ")}
  </p>`;
}
