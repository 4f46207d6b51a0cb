// Keeps the open model in the browser as it changes, and opens it again after a reload.

import { same } from "../../scene/scene.js";
import { rememberInTab } from "../../state/storage.js";
import type { Store } from "../../state/store.js";
import type { ModelWork } from "../model/loaded.js";
import { isLinked } from "../sources.js";
import { keepModel, recoverModel } from "./models.js";
import { MODEL_OF_TAB, guarded, refusalToStore } from "./tab.js";

const filesOf = ({ file, dataFiles, reference }: ModelWork): unknown[] => [
  file,
  ...dataFiles,
  reference?.file,
  ...(reference?.dataFiles ?? []),
];

function isUnchanged(before: ModelWork, now: ModelWork): boolean {
  const [old, files] = [filesOf(before), filesOf(now)];
  const hasSameFiles = old.length === files.length && old.every((file, i) => file === files[i]);
  return hasSameFiles && before.hasRun === now.hasRun && same(before.feeds, now.feeds);
}

export class ModelKeeper {
  readonly #store: Store;
  #kept: ModelWork | undefined;
  /** Each write waits for the one before it. */
  #writing: Promise<void> = Promise.resolve();

  constructor(store: Store) {
    this.#store = store;
  }

  keep(work: ModelWork): void {
    if (this.#kept && isUnchanged(this.#kept, work)) return;
    this.#kept = work;
    // The page fetches such a model afresh, and so shows what has changed on the disk.
    if (isLinked(work.file)) return void rememberInTab(MODEL_OF_TAB, null);
    const write = (): Promise<void> =>
      keepModel(work).catch((error: unknown) =>
        this.#store.notify(
          `This browser ${refusalToStore(error)} ${work.file.name}, so after a reload you will have to open it again.`,
        ),
      );
    this.#writing = this.#store.busyWith(guarded(this.#writing.then(write)));
  }

  /** Gives nothing, and says so, if the browser no longer has it. */
  async recover(key: string): Promise<ModelWork | undefined> {
    this.#kept = await recoverModel(key).catch(() => undefined);
    if (!this.#kept)
      this.#store.notify(
        "This tab’s model is no longer kept in the browser. Open its files again.",
      );
    return this.#kept;
  }
}
