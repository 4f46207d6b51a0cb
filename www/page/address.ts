// Keeps the scene or the lesson in the address bar, so that reload, back and forward all work.

import { stringify } from "../../package/json.js";
import { type Lesson, looksLikeLesson } from "../lessons/lesson.js";
import type { Player } from "../lessons/player.js";
import { atPage, fromFragment, toFragment } from "./link.js";
import type { Scene } from "../scene/scene.js";
import { FIRST_SCENE, type Store } from "../state/store.js";
import { keep, recover } from "./kept.js";
import { ownLesson, ownScene } from "./offline.js";

/** Browsers drop rapid history calls, so the address is written when typing pauses. */
const PAUSE_MS = 350;

const KEPT = "#kept=";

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
      if (fragment.startsWith(KEPT)) return await this.#reopen(fragment, Number(page) - 1);
      const text =
        (await fromFragment(fragment)) ?? ownLesson() ?? ownScene() ?? JSON.stringify(FIRST_SCENE);
      await (isLesson || looksLikeLesson(text)
        ? this.#player.openLesson(text, "open", Number(page) - 1)
        : this.#player.open(text, "open"));
    } catch (error) {
      this.#store.refuseToOpen((error as Error).message, undefined, isLesson ? "lesson" : "scene");
    }
  }

  async #reopen(fragment: string, page: number): Promise<void> {
    const kept = await recover(fragment.slice(KEPT.length));
    if (!("pages" in kept)) this.#player.resume(kept);
    else await this.#player.openLesson(stringify(kept), "open", page);
  }

  async #fragment(scene: Scene): Promise<string | undefined> {
    const { lesson, page } = this.#player;
    if (!lesson) return this.#linkOrKeep(scene);
    if (stringify(lesson) === ownLesson()) return `#page=${page + 1}`;
    const fragment = await this.#linkOrKeep(lesson);
    return fragment && atPage(fragment, page);
  }

  async #linkOrKeep(linked: Scene | Lesson): Promise<string | undefined> {
    return (
      (await toFragment(linked)) ??
      keep(linked, !this.#isNewEntry).then(
        (key) => KEPT + key,
        () => undefined,
      )
    );
  }

  /** Says once that the address no longer holds the whole. */
  #warn(fragment: string | undefined): void {
    const noun = this.#player.lesson ? "lesson" : "scene";
    const isNewlyKept = fragment?.startsWith(KEPT) && !location.hash.startsWith(KEPT);
    const fate = !fragment
      ? "and this browser will not keep it"
      : isNewlyKept && "so this browser keeps it";
    const notice = `This ${noun} is too large for a link, ${fate}. Share offers it as a file.`;
    if (fate) this.#store.notify(notice);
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
      if (this.#isNewEntry) this.#warn(fragment);
      if ((fragment ?? "") !== location.hash) {
        history[this.#isNewEntry ? "pushState" : "replaceState"](null, "", fragment ?? "#");
      }
      this.#isNewEntry = false;
    }, PAUSE_MS);
    this.#timer = timer;
  }
}
