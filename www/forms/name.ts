// A field for a tensor's name. Renaming changes every step that reads it, so it waits for Enter.

import { type TemplateResult, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { rename } from "../state/authoring.js";
import type { Store } from "../state/store.js";
import { reason } from "./form.js";

export class NameField {
  readonly #store: Store;
  #draft: { of: string; text: string; error?: string } | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  render(label: string, name: string): TemplateResult {
    const draft = this.#draft?.of === name ? this.#draft : undefined;
    const input = ({ target }: Event): void => {
      this.#draft = { of: name, text: (target as HTMLInputElement).value };
    };
    return html`<label class="row"
        ><span class="name">name</span
        ><input
          type="text"
          aria-label=${label}
          aria-invalid=${!!draft?.error}
          autocomplete="off"
          autocapitalize="off"
          spellcheck="false"
          .value=${live(draft?.text ?? name)}
          @input=${input}
          @change=${() => this.#commit()}
      /></label>
      ${draft?.error ? reason(draft.error) : nothing}`;
  }

  async #commit(): Promise<void> {
    const draft = this.#draft;
    if (!draft) return;
    draft.error = await rename(this.#store, draft.of, draft.text.trim());
    if (!draft.error && this.#draft === draft) this.#draft = undefined;
    this.#store.redraw();
  }
}
