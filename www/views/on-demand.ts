// A part of the page whose code is fetched on first use.

import type { Store } from "../state/store.js";

export class OnDemand<Part extends { isBusy: boolean }> {
  readonly #store: Store;
  readonly #make: () => Promise<Part>;
  #part: Part | "unasked" | "fetching" | "failed" = "unasked";

  constructor(store: Store, make: () => Promise<Part>) {
    [this.#store, this.#make] = [store, make];
  }

  get isBusy(): boolean {
    return typeof this.#part === "string" ? this.#part === "fetching" : this.#part.isBusy;
  }

  get hasFailed(): boolean {
    return this.#part === "failed";
  }

  /** The part, once it is here. The first call begins to fetch it, and the page is drawn again when that ends. */
  ask(): Part | undefined {
    if (this.#part === "unasked") void this.#fetch();
    return typeof this.#part === "string" ? undefined : this.#part;
  }

  async #fetch(): Promise<void> {
    this.#part = "fetching";
    this.#part = await this.#make().catch(() => "failed" as const);
    this.#store.redraw();
  }
}
