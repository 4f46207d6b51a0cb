// The mesh's sizes, the presets and the step's shardings. In a scene without a mesh, it is the way in.

import { nothing } from "lit";
import type { Control } from "../forms/form.js";
import { wayToAMesh } from "../forms/target.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import { Fetched } from "./fetched.js";
import type { Chooser } from "./parts.js";

export class StrategyControls {
  readonly #chooser: Fetched<Chooser>;

  constructor(store: Store) {
    this.#chooser = new Fetched(store, (parts) => new parts.Chooser(store));
  }

  get isBusy(): boolean {
    return this.#chooser.isBusy;
  }

  /** It stands under the figure of the Devices panel, or of the Tiles panel. */
  render({ store, form }: Context, _width: number): Control {
    const isPlain = !form.isCurated && !store.isProjected;
    if (!store.isOnMesh) return store.scene.steps.length > 1 ? wayToAMesh(form) : nothing;
    const controls = this.#chooser.render((chooser) => chooser.ofStep(form));
    const paths = ["mesh", "presets", "placement"];
    return form.fold("mesh", "Mesh and shardings", controls, { paths, isNeeded: isPlain });
  }
}
