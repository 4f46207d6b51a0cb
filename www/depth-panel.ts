// A playground's Depth panel, which is fetched on first use.

import { html } from "lit";
import type { DepthView } from "./depth/view.js";
import type { Figure, Look } from "./figure/figure.js";
import { type Control, reason } from "./forms/form.js";
import type { Store } from "./state/store.js";
import type { Context } from "./views/context.js";

export class DepthPanel {
  readonly #store: Store;
  #view: DepthView | "unasked" | "fetching" | "failed" = "unasked";

  constructor(store: Store) {
    this.#store = store;
  }

  get isBusy(): boolean {
    return typeof this.#view === "string" ? this.#view === "fetching" : this.#view.isBusy;
  }

  render(context: Context): Control {
    if (this.#view === "failed")
      return reason("the chart could not be fetched; reload to try again");
    return this.#fetched()?.render(context) ?? html`<div class="depth"></div>`;
  }

  /** For an export. None until it has been fetched and measured. */
  figure(look: Look): Figure | undefined {
    return this.#fetched()?.figure(look);
  }

  #fetched(): DepthView | undefined {
    if (this.#view === "unasked") void this.#fetch();
    return typeof this.#view === "string" ? undefined : this.#view;
  }

  async #fetch(): Promise<void> {
    this.#view = "fetching";
    this.#view = await import("./depth/view.js").then(
      ({ DepthView }) => new DepthView(this.#store),
      () => "failed" as const,
    );
    this.#store.redraw();
  }
}
