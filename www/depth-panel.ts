// A playground's Depth panel, which is fetched on first use.

import { html } from "lit";
import type { DepthView } from "./depth/view.js";
import type { Figure, Look } from "./figure/figure.js";
import { type Control, reason } from "./forms/form.js";
import type { Store } from "./state/store.js";
import type { Context } from "./views/context.js";
import { OnDemand } from "./views/on-demand.js";

export class DepthPanel {
  readonly #view: OnDemand<DepthView>;

  constructor(store: Store) {
    this.#view = new OnDemand(
      store,
      async () => new (await import("./depth/view.js")).DepthView(store),
    );
  }

  get isBusy(): boolean {
    return this.#view.isBusy;
  }

  render(context: Context): Control {
    if (this.#view.hasFailed) return reason("the chart could not be fetched; reload to try again");
    return this.#view.ask()?.render(context) ?? html`<div class="depth"></div>`;
  }

  /** For an export. None until it has been fetched and measured. */
  figure(look: Look): Figure | undefined {
    return this.#view.ask()?.figure(look);
  }
}
