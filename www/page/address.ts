// Keeps the scene in the address bar, so that reload, back and forward all work.

import { fromFragment, toFragment } from "../scene/link.js";
import type { Scene } from "../scene/scene.js";
import { FIRST_SCENE, type Store } from "../state/store.js";

/** Browsers drop rapid history calls, so the address is written when typing pauses. */
const PAUSE_MS = 350;

export const TOO_LARGE = "This scene is too large for a link.";

export class Address {
  readonly #store: Store;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isNewEntry = false;

  constructor(store: Store) {
    this.#store = store;
  }

  follow(): void {
    addEventListener("hashchange", () => this.#read());
    void this.#read();
  }

  async #read(): Promise<void> {
    clearTimeout(this.#timer);
    this.#isNewEntry = false;
    try {
      this.#store.open((await fromFragment(location.hash)) ?? JSON.stringify(FIRST_SCENE));
    } catch (error) {
      this.#store.refuseToOpen((error as Error).message);
    }
  }

  /** An edit makes a new history entry. A change of view only updates the present one. */
  write(scene: Scene, isEdit: boolean): void {
    // In a frame, the history belongs to the page around it.
    if (window.parent !== window) return;
    // A broken link stays in the history, where it can still be copied and mended.
    this.#isNewEntry ||= isEdit || this.#store.unopened !== undefined;
    clearTimeout(this.#timer);
    const timer = setTimeout(async () => {
      const fragment = await toFragment(scene);
      if (timer !== this.#timer) return;
      if (!fragment && isEdit) {
        this.#store.notices = [...this.#store.notices, `${TOO_LARGE} Share offers it as a file.`];
        this.#store.redraw();
      }
      if ((fragment ?? "") !== location.hash) {
        history[this.#isNewEntry ? "pushState" : "replaceState"](null, "", fragment ?? "#");
      }
      this.#isNewEntry = false;
    }, PAUSE_MS);
    this.#timer = timer;
  }
}
