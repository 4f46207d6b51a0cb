// A part of the mesh's controls, which are all fetched on first use.

import { html } from "lit";
import { type Control, reason } from "../forms/form.js";
import type { Store } from "../state/store.js";
import type * as Parts from "./parts.js";

export class Fetched<Part extends { isBusy: boolean }> {
  readonly #store: Store;
  readonly #make: (parts: typeof Parts) => Part;
  #part: Part | "unasked" | "fetching" | "failed" = "unasked";

  constructor(store: Store, make: (parts: typeof Parts) => Part) {
    [this.#store, this.#make] = [store, make];
  }

  get isBusy(): boolean {
    return typeof this.#part === "string" ? this.#part === "fetching" : this.#part.isBusy;
  }

  render(draw: (part: Part) => Control): Control {
    if (this.#part === "failed") return reason("this could not be fetched; reload to try again");
    if (this.#part === "unasked") void this.#fetch();
    return typeof this.#part === "string" ? html`` : draw(this.#part);
  }

  async #fetch(): Promise<void> {
    this.#part = "fetching";
    this.#part = await import("./parts.js").then(this.#make, () => "failed" as const);
    this.#store.redraw();
  }
}
