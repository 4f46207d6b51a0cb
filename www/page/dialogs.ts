// Share, Embed and Export.

import { type TemplateResult, html, nothing } from "lit";
import { ref } from "lit/directives/ref.js";
import { until } from "lit/directives/until.js";
import { type Control, reason } from "../forms/form.js";
import { toFragment } from "../scene/link.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import { TOO_LARGE } from "./address.js";
import { copyable } from "./copyable.js";
import { Embed } from "./embed.js";
import { FigureExport } from "./export.js";

const NAMES = ["Share", "Embed", "Export"] as const;
type Name = (typeof NAMES)[number];

const showModal = (dialog: Element | undefined): void =>
  queueMicrotask(() => (dialog as HTMLDialogElement | undefined)?.showModal());

export class Dialogs {
  readonly #store: Store;
  readonly #embed: Embed;
  readonly #export = new FigureExport();
  #open: Name | undefined;

  constructor(store: Store) {
    this.#store = store;
    this.#embed = new Embed(store);
  }

  render(context: Context): TemplateResult {
    const contents = {
      Share: () => until(this.#share()),
      Embed: () => this.#embed.render(),
      Export: () => this.#export.render(context),
    };
    const name = this.#open;
    return html`${NAMES.map((one) => html`<button aria-haspopup="dialog" @click=${() => this.#show(one)}>${one}</button>`)}
    ${
      name
        ? html`<dialog aria-label=${name} ${ref(showModal)} @close=${() => this.#show(undefined)}>
            <div class="pair">
              <h2>${name}</h2>
              <form method="dialog"><button class="icon" aria-label="Close">×</button></form>
            </div>
            ${contents[name]()}
          </dialog>`
        : nothing
    }`;
  }

  #show(name: Name | undefined): void {
    this.#open = name;
    this.#store.wantsEveryPanel = name === "Export";
  }

  async #share(): Promise<Control> {
    const fragment = await toFragment(this.#store.validScene);
    if (!fragment) return reason(TOO_LARGE.slice(0, -1));
    return html`<p class="hint">
        The link holds the whole scene, with its selection and dropout masks. Nothing is sent
        anywhere.
      </p>
      ${copyable("link", new URL(fragment, location.href).href, 4)}`;
  }
}
