// A playground's Sizes panel.

import { html } from "lit";
import type { Control } from "../forms/form.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import { Fetched } from "./fetched.js";
import type { SizesView } from "./parts.js";

export class SizesPanel {
  readonly #view: Fetched<SizesView>;

  constructor(store: Store) {
    this.#view = new Fetched(store, (parts) => new parts.SizesView(store));
  }

  get isBusy(): boolean {
    return this.#view.isBusy;
  }

  render({ form }: Context, _width: number): Control {
    return html`<div class="sizes">${this.#view.render((view) => view.render(form))}</div>`;
  }
}
