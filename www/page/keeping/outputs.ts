// What a scene is compared with, such as a dropped file or a model's values, outlasts a reload of its tab.

import { delMany, getMany, setMany } from "idb-keyval";
import type { ReactiveController } from "lit";
import { stringify } from "../../../package/json.js";
import type { Observed } from "../../compare/observed.js";
import type { Carried } from "../../compare/outputs.js";
import { same } from "../../scene/scene.js";
import { recallInTab, rememberInTab } from "../../state/storage.js";
import type { Store } from "../../state/store.js";
import { database, newPartKey } from "./database.js";
import { tidyUp } from "./kept.js";
import { OUTPUTS_OF_TAB, guarded, refusalToStore } from "./tab.js";
import { withStubs } from "./tensors.js";

/** The outputs may be large and seldom change, so the scene that they are for is stored apart. */
type Keys = [outputs: string, scene: string];

/** Outputs are restored only to a scene with the same inputs and operators. */
function fingerprintOf({ validScene, frame }: Store): string {
  const { input, tensors, code } = withStubs(validScene);
  return stringify([input, tensors, code, frame?.steps.map(({ op }) => op)]);
}

export class KeptOutputs implements ReactiveController {
  readonly #store: Store;
  readonly #observed: Observed;
  #keys = recallInTab(OUTPUTS_OF_TAB) as Keys | null;
  /** What the last visit left. It waits for its scene, which is not the first to be drawn. */
  #left: { outputs: Carried; scene: string } | undefined;
  #stored: Carried = {};
  /** What the last draw had, so that a moving pointer compares nothing. */
  #seen: unknown[] = [];

  constructor(store: Store, observed: Observed) {
    [this.#store, this.#observed] = [store, observed];
  }

  hostConnected(): void {
    if (this.#keys) void this.#store.busyWith(this.#read(this.#keys));
  }

  async #read(keys: Keys): Promise<void> {
    const [outputs, scene] = await getMany(keys, database).catch(() => []);
    [this.#left, this.#seen] = [outputs && { outputs, scene }, []];
  }

  hostUpdated(): void {
    const [store, observed] = [this.#store, this.#observed];
    const seen = [store.frame?.stamp, observed.revision];
    if (store.isBusy || same(seen, this.#seen)) return;
    const outputs = observed.carried;
    if (!outputs) return;
    this.#seen = seen;
    if (outputs.given || outputs.model) void store.busyWith(guarded(this.#write(outputs)));
    else if (this.#left?.scene === fingerprintOf(store)) this.#restore(this.#left.outputs);
    else if (this.#stored.given || this.#stored.model) this.#forget();
  }

  #restore(outputs: Carried): void {
    [this.#left, this.#stored] = [undefined, outputs];
    this.#observed.restore(outputs);
    this.#store.redraw();
  }

  async #write(outputs: Carried): Promise<void> {
    const keys = (this.#keys ??= [newPartKey(), newPartKey()]);
    const entries: [string, unknown][] = [[keys[1], fingerprintOf(this.#store)]];
    const isNew = !same(outputs, this.#stored);
    if (isNew) entries.push([keys[0], outputs]);
    [this.#left, this.#stored] = [undefined, outputs];
    rememberInTab(OUTPUTS_OF_TAB, keys);
    try {
      await tidyUp();
      await setMany(entries, database);
    } catch (error) {
      this.#forget();
      this.#stored = outputs;
      const name = outputs.given?.name ?? outputs.model?.name;
      if (isNew)
        this.#store.notify(
          `This browser ${refusalToStore(error)} the values of ${name}, so a reload will lose them.`,
        );
    }
  }

  #forget(): void {
    if (this.#keys) delMany(this.#keys, database).catch(() => {});
    [this.#keys, this.#stored] = [null, {}];
    rememberInTab(OUTPUTS_OF_TAB, null);
  }
}
