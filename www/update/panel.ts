// A playground's Update panel. The first load includes this file, so heavy parts are fetched on first use.

import { nothing } from "lit";
import type { Figure, Look } from "../figure/figure.js";
import type { Control } from "../forms/form.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";

export class UpdatePanel {
  readonly store: Store;

  constructor(store: Store) {
    this.store = store;
  }

  /** While a run is shown, its next iteration waits for this to be false. */
  get isBusy(): boolean {
    return false;
  }

  render(_context: Context, _width: number): Control {
    return nothing;
  }

  /** For an export. It may begin to fetch, and is asked again once the panel is no longer busy. */
  figure(_look: Look): Figure | undefined {
    return undefined;
  }
}
