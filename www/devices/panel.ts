// A playground's Devices panel, which is fetched on first use.

import { html } from "lit";
import type { Figure, Look } from "../figure/figure.js";
import type { Lights } from "../figure/lights.js";
import { type Control, reason } from "../forms/form.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import type * as Parts from "./view.js";

type Fetched = { view: Parts.DevicesView; exported: typeof Parts.exported };

export class DevicesPanel {
  readonly #store: Store;
  #parts: Fetched | "unasked" | "fetching" | "failed" = "unasked";

  constructor(store: Store) {
    this.#store = store;
  }

  get isBusy(): boolean {
    return this.#parts === "fetching";
  }

  pause(): void {
    if (typeof this.#parts !== "string") this.#parts.view.pause();
  }

  /** `height` is that of the panel's column, unless that grows with what it holds. */
  render(context: Context, width: number, height: number | undefined): Control {
    if (this.#parts === "failed")
      return reason("the panel could not be fetched; reload to try again");
    return (
      this.#fetched()?.view.render(context, width, height) ?? html`<div class="devices"></div>`
    );
  }

  /** For an export. None until it has been fetched. */
  figure(lights: Lights, look: Look): Figure | undefined {
    const { frame } = this.#store;
    return frame && this.#fetched()?.exported(frame, lights, look);
  }

  #fetched(): Fetched | undefined {
    if (this.#parts === "unasked") void this.#fetch();
    return typeof this.#parts === "string" ? undefined : this.#parts;
  }

  async #fetch(): Promise<void> {
    this.#parts = "fetching";
    this.#parts = await import("./view.js").then(
      ({ DevicesView, exported }) => ({ view: new DevicesView(this.#store), exported }),
      () => "failed" as const,
    );
    this.#store.redraw();
  }
}
