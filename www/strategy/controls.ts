// The mesh's sizes, the presets and the step's shardings. In a scene without a mesh, it is the way in.

import { nothing } from "lit";
import type { Control } from "../forms/form.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";

export class StrategyControls {
  readonly store: Store;

  constructor(store: Store) {
    this.store = store;
  }

  get isBusy(): boolean {
    return false;
  }

  /** It stands under the figure of the Devices panel, or of the Tiles panel. */
  render(_context: Context, _width: number): Control {
    return nothing;
  }
}
