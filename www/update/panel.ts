// A playground's Update panel, which is fetched on first use.

import { html } from "lit";
import type { Figure, Look } from "../figure/figure.js";
import { type Control, reason } from "../forms/form.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import { OnDemand } from "../views/on-demand.js";
import type { UpdateView } from "./view.js";

export class UpdatePanel {
  readonly #view: OnDemand<UpdateView>;

  constructor(store: Store) {
    this.#view = new OnDemand(store, async () => new (await import("./view.js")).UpdateView(store));
  }

  /** While a run is shown, its next iteration waits for this to be false. */
  get isBusy(): boolean {
    return this.#view.isBusy;
  }

  render(context: Context, width: number): Control {
    if (this.#view.hasFailed) return reason("the panel could not be fetched; reload to try again");
    return this.#view.ask()?.render(context, width) ?? html`<div class="update"></div>`;
  }

  /** For an export. None until it has been fetched, and the worker has answered. */
  figure(look: Look): Figure | undefined {
    return this.#view.ask()?.figure(look);
  }
}
