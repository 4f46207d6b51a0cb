// A playground's Update panel, which is fetched on first use.

import { html } from "lit";
import type { Figure, Look } from "../figure/figure.js";
import { type Control, reason } from "../forms/form.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import type { UpdateView } from "./view.js";

export class UpdatePanel {
  readonly #store: Store;
  #view: UpdateView | "unasked" | "fetching" | "failed" = "unasked";

  constructor(store: Store) {
    this.#store = store;
  }

  /** While a run is shown, its next iteration waits for this to be false. */
  get isBusy(): boolean {
    return typeof this.#view === "string" ? this.#view === "fetching" : this.#view.isBusy;
  }

  render(context: Context, width: number): Control {
    if (this.#view === "failed")
      return reason("the panel could not be fetched; reload to try again");
    return this.#fetched()?.render(context, width) ?? html`<div class="update"></div>`;
  }

  /** For an export. None until it has been fetched, and the worker has answered. */
  figure(look: Look): Figure | undefined {
    return this.#fetched()?.figure(look);
  }

  #fetched(): UpdateView | undefined {
    if (this.#view === "unasked") void this.#fetch();
    return typeof this.#view === "string" ? undefined : this.#view;
  }

  async #fetch(): Promise<void> {
    this.#view = "fetching";
    this.#view = await import("./view.js").then(
      ({ UpdateView }) => new UpdateView(this.#store),
      () => "failed" as const,
    );
    this.#store.redraw();
  }
}
