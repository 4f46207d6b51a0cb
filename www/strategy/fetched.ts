// A part of the mesh's controls, which are all fetched on first use.

import { html } from "lit";
import { type Control, reason } from "../forms/form.js";
import type { Store } from "../state/store.js";
import { OnDemand } from "../views/on-demand.js";
import type * as Parts from "./parts.js";

export class Fetched<Part extends { isBusy: boolean }> extends OnDemand<Part> {
  constructor(store: Store, make: (parts: typeof Parts) => Part) {
    super(store, () => import("./parts.js").then(make));
  }

  render(draw: (part: Part) => Control): Control {
    if (this.hasFailed) return reason("this could not be fetched; reload to try again");
    const part = this.ask();
    return part ? draw(part) : html``;
  }
}
