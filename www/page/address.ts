// Keeps the scene or the lesson in the address bar, so that reload, back and forward all work.

import { stringify } from "../../package/json.js";
import { type Lesson, looksLikeLesson } from "../lessons/lesson.js";
import type { Player } from "../lessons/player.js";
import type { Scene } from "../scene/scene.js";
import { FIRST_SCENE } from "../state/draft.js";
import type { Store } from "../state/store.js";
import { hasUnread, scenesOf } from "../state/work.js";
import { keep, recover } from "./keeping/kept.js";
import { earlierLessonEdits, keepLessonEdits } from "./keeping/lesson-edits.js";
import { isWriting } from "./keeping/tab.js";
import { storeTensors } from "./keeping/tensors.js";
import { type Unlinked, leaveBehind, pickUp } from "./keeping/unlinked.js";
import { KEPT, atPage, fromFragment, toFragment } from "./link.js";
import { ownLesson, ownScene } from "./offline.js";

/** Browsers drop rapid history calls, so the address is written when typing pauses. */
const PAUSE_MS = 350;

/** In a frame, the history belongs to the page around it. */
const IS_FRAMED = window.parent !== window;

export const TOO_LARGE = "This scene is too large for a link.";

export class Address {
  readonly #store: Store;
  readonly #player: Player;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isNewEntry = false;
  /** The last two fragments, and the lesson that the newer one holds. */
  #fragments: string[] = [];
  #linkedLesson: Lesson | undefined;
  #isReading = false;
  /** Whether the scene fits neither a link nor the browser's database. */
  #isLost = false;

  constructor(store: Store, player: Player) {
    this.#store = store;
    this.#player = player;
  }

  follow(): void {
    addEventListener("hashchange", () => this.#read());
    if (!IS_FRAMED) {
      this.#player.edits.earlier = earlierLessonEdits();
      addEventListener("pagehide", () => this.#leave());
      // A phone may drop a hidden tab without another word.
      document.addEventListener("visibilitychange", () => document.hidden && this.#leave());
      addEventListener(
        "beforeunload",
        (event) => (this.#leave() && !isWriting()) || event.preventDefault(),
      );
    }
    void this.#read({ isArrival: !IS_FRAMED });
  }

  /** Call after each draw. Large tensors take too long to store as the page is being left. */
  updated(): void {
    const { isBusy, history, work } = this.#store;
    if (IS_FRAMED || isBusy || !history.canUndo) return;
    // If the browser will not store them, it asks before the page is left.
    for (const scene of scenesOf(work)) storeTensors(scene).catch(() => {});
  }

  /** Returns whether nothing would be lost. */
  #leave(): boolean {
    if (this.#isReading) return true;
    const [store, player] = [this.#store, this.#player];
    player.noteEdits();
    const { work } = store;
    const isLinked =
      !this.#timer && !store.isBusy && !store.problem && !hasUnread(work) && !this.#isLost;
    const place = player.lesson
      ? {
          work: player.before,
          page: player.page,
          lesson: player.lesson === this.#linkedLesson ? undefined : stringify(player.lesson),
        }
      : { work: isLinked || store.isOpening ? undefined : work };
    const edits = [...player.edits.byKey];
    keepLessonEdits(edits);
    return leaveBehind({ fragments: this.#fragments, ...place, edits });
  }

  async #read({ isArrival = false } = {}): Promise<void> {
    clearTimeout(this.#timer);
    [this.#timer, this.#isNewEntry, this.#isLost] = [undefined, false, false];
    this.#isReading = true;
    // If the database cannot be read, the address still can.
    const left: Partial<Unlinked> = isArrival ? await pickUp(this.#player).catch(() => ({})) : {};
    this.#fragments = [location.hash];
    const [, fragment = "", page = "1"] = /^(.*?)(?:[#&]page=(\d+))?$/s.exec(location.hash) ?? [];
    try {
      if (left.lesson) await this.#player.openLesson(left.lesson, "edit", left.page, left.work);
      else if (left.work && left.page === undefined) this.#store.show(left.work, "view");
      else await this.#open(fragment, { page: left.page ?? Number(page) - 1, work: left.work });
    } catch (error) {
      const noun = fragment.startsWith("#lesson=") ? "lesson" : "scene";
      this.#store.refuseToOpen((error as Error).message, undefined, noun);
    }
    [this.#linkedLesson, this.#isReading] = [left.lesson ? undefined : this.#player.lesson, false];
  }

  async #open(fragment: string, { page, work }: Pick<Unlinked, "page" | "work">): Promise<void> {
    const player = this.#player;
    if (fragment.startsWith(KEPT)) {
      const kept = await recover(fragment.slice(KEPT.length));
      if ("pages" in kept) return player.openLesson(stringify(kept), "open", page, work);
      return player.reopen(kept);
    }
    const text =
      (await fromFragment(fragment)) ?? ownLesson() ?? ownScene() ?? JSON.stringify(FIRST_SCENE);
    await (fragment.startsWith("#lesson=") || looksLikeLesson(text)
      ? player.openLesson(text, "open", page, work)
      : player.open(text, "open"));
  }

  async #fragment(scene: Scene): Promise<string | undefined> {
    const { lesson, page } = this.#player;
    if (!lesson) return this.#linkOrKeep(scene);
    if (stringify(lesson) === ownLesson()) return `#page=${page + 1}`;
    // A lesson that is kept stays under its key from page to page.
    const [linked = ""] = location.hash.split("&");
    const isKept = lesson === this.#linkedLesson && linked.startsWith(KEPT);
    const fragment = isKept ? linked : await this.#linkOrKeep(lesson);
    return fragment && atPage(fragment, page);
  }

  async #linkOrKeep(linked: Scene | Lesson): Promise<string | undefined> {
    return (
      (await toFragment(linked)) ??
      keep(
        linked,
        this.#isNewEntry || !location.hash.startsWith(KEPT)
          ? undefined
          : location.hash.slice(KEPT.length),
      ).then(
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
      : isNewlyKept && "so this browser keeps it, under Open";
    const notice = `This ${noun} is too large for a link, ${fate}. Share offers it as a file.`;
    if (fate) this.#store.notify(notice);
  }

  /** An edit makes a new history entry. A change of view only updates the present one. */
  write(scene: Scene, isEdit: boolean): void {
    if (IS_FRAMED) return;
    // A broken link stays in the history, where it can still be copied and mended.
    this.#isNewEntry ||= isEdit || this.#store.unopened !== undefined;
    clearTimeout(this.#timer);
    const timer = setTimeout(
      async () => {
        const fragment = await this.#fragment(scene);
        if (timer !== this.#timer) return;
        [this.#timer, this.#linkedLesson] = [undefined, this.#player.lesson];
        this.#isLost = !fragment;
        if (this.#isNewEntry) this.#warn(fragment);
        if ((fragment ?? "") !== location.hash) {
          history[this.#isNewEntry ? "pushState" : "replaceState"](null, "", fragment ?? "#");
          this.#fragments = [...this.#fragments.slice(-1), location.hash];
        }
        this.#isNewEntry = false;
      },
      this.#player.lesson === this.#linkedLesson ? PAUSE_MS : 0,
    );
    this.#timer = timer;
  }
}
