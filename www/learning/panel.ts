// A playground's Learning panel, which is fetched on first use.

import { html } from "lit";
import type { Figure, Look } from "../figure/figure.js";
import { type Control, reason } from "../forms/form.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import type { LearningView } from "./view.js";

export class LearningPanel {
  readonly #store: Store;
  #view: LearningView | "unasked" | "fetching" | "failed" = "unasked";

  constructor(store: Store) {
    this.#store = store;
  }

  /** While a run is shown, its next iteration waits for this to be false. */
  get isBusy(): boolean {
    return typeof this.#view === "string" ? this.#view === "fetching" : this.#view.isBusy;
  }

  render(context: Context, width: number): Control {
    if (this.#view === "failed")
      return reason("the pictures could not be fetched; reload to try again");
    return this.#fetched()?.render(context, width) ?? html`<div class="learning"></div>`;
  }

  /** For an export. It may begin to fetch, and is asked again once the panel is no longer busy. */
  figure(look: Look): Figure | undefined {
    return this.#fetched()?.figure(look);
  }

  #fetched(): LearningView | undefined {
    if (this.#view === "unasked") void this.#fetch();
    return typeof this.#view === "string" ? undefined : this.#view;
  }

  async #fetch(): Promise<void> {
    this.#view = "fetching";
    this.#view = await import("./view.js").then(
      ({ LearningView }) => new LearningView(this.#store),
      () => "failed" as const,
    );
    this.#store.redraw();
  }
}
