// Keeps the scene or the lesson in the address bar, so that reload, back and forward all work.

import { stringify } from "../../package/json.js";
import { looksLikeLesson } from "../lessons/lesson.js";
import type { Player } from "../lessons/player.js";
import { fromFragment, toFragment } from "../scene/link.js";
import type { Scene } from "../scene/scene.js";
import { FIRST_SCENE, type Store } from "../state/store.js";
import { ownLesson } from "./offline.js";

/** Browsers drop rapid history calls, so the address is written when typing pauses. */
const PAUSE_MS = 350;

export const TOO_LARGE = "This scene is too large for a link.";

export class Address {
  readonly #store: Store;
  readonly #player: Player;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isNewEntry = false;

  constructor(store: Store, player: Player) {
    this.#store = store;
    this.#player = player;
  }

  follow(): void {
    addEventListener("hashchange", () => this.#read());
    void this.#read();
  }

  async #read(): Promise<void> {
    clearTimeout(this.#timer);
    this.#isNewEntry = false;
    const [, fragment = "", page = "1"] = /^(.*?)(?:[#&]page=(\d+))?$/s.exec(location.hash) ?? [];
    const isLesson = fragment.startsWith("#lesson=");
    try {
      const text = (await fromFragment(fragment)) ?? ownLesson() ?? JSON.stringify(FIRST_SCENE);
      await (isLesson || looksLikeLesson(text)
        ? this.#player.openLesson(text, "open", Number(page) - 1)
        : this.#player.open(text, "open"));
    } catch (error) {
      this.#store.refuseToOpen((error as Error).message, undefined, isLesson ? "lesson" : "scene");
    }
  }

  async #fragment(scene: Scene): Promise<string | undefined> {
    const { lesson, page } = this.#player;
    if (!lesson) return toFragment(scene);
    if (stringify(lesson) === ownLesson()) return `#page=${page + 1}`;
    const fragment = await toFragment(lesson);
    return fragment && `${fragment}&page=${page + 1}`;
  }

  /** An edit makes a new history entry. A change of view only updates the present one. */
  write(scene: Scene, isEdit: boolean): void {
    // In a frame, the history belongs to the page around it.
    if (window.parent !== window) return;
    // A broken link stays in the history, where it can still be copied and mended.
    this.#isNewEntry ||= isEdit || this.#store.unopened !== undefined;
    clearTimeout(this.#timer);
    const timer = setTimeout(async () => {
      const fragment = await this.#fragment(scene);
      if (timer !== this.#timer) return;
      if (!fragment && isEdit && !this.#player.lesson) {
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
