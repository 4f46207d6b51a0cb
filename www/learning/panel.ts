// A playground's Learning panel, which is fetched on first use.

import { html } from "lit";
import type { Figure, Look } from "../figure/figure.js";
import { type Control, reason } from "../forms/form.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import { OnDemand } from "../views/on-demand.js";
import type { LearningView } from "./view.js";

export class LearningPanel {
  readonly #view: OnDemand<LearningView>;

  constructor(store: Store) {
    this.#view = new OnDemand(
      store,
      async () => new (await import("./view.js")).LearningView(store),
    );
  }

  /** While a run is shown, its next iteration waits for this to be false. */
  get isBusy(): boolean {
    return this.#view.isBusy;
  }

  render(context: Context, width: number): Control {
    if (this.#view.hasFailed)
      return reason("the pictures could not be fetched; reload to try again");
    return this.#view.ask()?.render(context, width) ?? html`<div class="learning"></div>`;
  }

  /** For an export. It may begin to fetch, and is asked again once the panel is no longer busy. */
  figure(look: Look): Figure | undefined {
    return this.#view.ask()?.figure(look);
  }
}
