// A playground's Sizes panel. The first load includes this file, so heavy parts are fetched on first use.

import { nothing } from "lit";
import type { Control } from "../forms/form.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";

export class SizesPanel {
  readonly store: Store;

  constructor(store: Store) {
    this.store = store;
  }

  get isBusy(): boolean {
    return false;
  }

  render(_context: Context, _width: number): Control {
    return nothing;
  }
}
