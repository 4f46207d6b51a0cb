// Opens scenes and lessons, and turns a lesson's pages.

import { html, nothing } from "lit";
import { stringify } from "../../package/json.js";
import { type Control, iconButton } from "../forms/form.js";
import { withView } from "../scene/edits.js";
import { type Scene, clamp } from "../scene/scene.js";
import type { Cause, Store } from "../state/store.js";
import { captionOf } from "./caption.js";
import { type Lesson, looksLikeLesson, readLesson, titleOf } from "./lesson.js";

interface Playing {
  lesson: Lesson;
  page: number;
  /** What the reader made of each page, which is there again on turning back. */
  edited: Map<number, Scene>;
  /** The scene that closing the lesson returns to. */
  before: Scene;
}

export class Player {
  /** The lesson that follows another. Only the full page has a course to ask. */
  sequelOf: ((lesson: Lesson) => Lesson | undefined) | undefined;
  readonly #store: Store;
  #playing: Playing | undefined;
  #reading: Promise<Lesson> | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  get lesson(): Lesson | undefined {
    return this.#playing?.lesson;
  }

  get page(): number {
    return this.#playing?.page ?? 0;
  }

  get isBusy(): boolean {
    return this.#reading !== undefined;
  }

  /** On a lesson's last page, the lesson to go on to. */
  get #sequel(): Lesson | undefined {
    const { lesson } = this;
    return lesson && !lesson.pages[this.page + 1] ? this.sequelOf?.(lesson) : undefined;
  }

  /** Goes to the next page, or from the last to the next lesson. */
  async goOn(): Promise<void> {
    const sequel = this.#sequel;
    if (sequel) await this.openLesson(stringify(sequel), "edit");
    else this.turn(1);
  }

  /** Opens JSON from outside, whichever of the two it is. */
  async open(text: string, cause: Cause): Promise<void> {
    if (looksLikeLesson(text)) return this.openLesson(text, cause);
    this.#reading = undefined;
    this.#store.open(text, cause, { done: () => (this.#playing = undefined) });
  }

  /** Opens a scene that this page itself stored. */
  resume(scene: Scene): void {
    this.#reading = this.#playing = undefined;
    this.#store.show(scene, "open");
  }

  async openLesson(text: string, cause: Cause, page = 0): Promise<void> {
    const reading = (this.#reading = readLesson(text));
    const lesson = await reading.catch((error: Error) => error);
    if (reading !== this.#reading) return;
    this.#reading = undefined;
    if (lesson instanceof Error) return this.#store.refuseToOpen(lesson.message, text, "lesson");
    const before = this.#playing?.before ?? this.#store.authoredScene;
    this.#playing = {
      lesson,
      page: clamp(page, 0, lesson.pages.length - 1),
      edited: new Map(),
      before,
    };
    this.#show(this.#playing, cause);
  }

  /** Returns whether there is such a page. */
  turn(by: number): boolean {
    const playing = this.#playing;
    if (!playing?.lesson.pages[playing.page + by]) return false;
    if (this.#store.history.canUndo && !this.#store.problem)
      playing.edited.set(playing.page, this.#store.scene);
    playing.page += by;
    this.#show(playing, "view");
    return true;
  }

  #show({ lesson, page, edited }: Playing, cause: Cause): void {
    this.#visit(edited.get(page) ?? (lesson.pages[page]?.scene as Scene), cause);
  }

  /** The theme and the size of type belong to the room, and outlast a page. */
  #visit(scene: Scene, cause: Cause): void {
    const { theme, projector } = this.#store.view;
    const isFirst = cause === "open" && theme === "auto" && !projector;
    this.#store.show(isFirst ? scene : withView(scene, { theme, projector }), cause);
  }

  #reset(playing: Playing): void {
    playing.edited.delete(playing.page);
    this.#show(playing, "view");
  }

  /** Ends the lesson, and shows another scene. */
  leave(scene = this.#playing?.before): void {
    this.#playing = undefined;
    if (scene) this.#visit(scene, "edit");
  }

  /** `canClose` is false in an embed, which has no way to open the lesson again. */
  bar(canClose: boolean): Control {
    const playing = this.#playing;
    if (!playing) return nothing;
    const { lesson, page, edited } = playing;
    const isEdited = this.#store.history.canUndo || edited.has(page);
    // prettier-ignore
    return html`<div class="lesson" role="region" aria-label="Lesson">
      <h2>${titleOf(lesson)}</h2>
      <div class="tools">
        ${isEdited ? html`<button @click=${() => this.#reset(playing)}>Reset page</button>` : nothing}
        ${iconButton("‹", "Previous page", () => this.turn(-1), page > 0)}
        <span class="count">${page + 1} of ${lesson.pages.length}</span>
        ${iconButton("›", "Next page", () => this.turn(1), page + 1 < lesson.pages.length)}
        ${this.#sequel ? html`<button class="primary sequel" @click=${() => this.goOn()}>Next lesson</button>` : nothing}
        ${canClose ? iconButton("×", "Close the lesson", () => this.leave()) : nothing}
      </div>
      <p class="caption" dir="auto" tabindex="0" aria-live="polite">${captionOf(lesson.pages[page]?.caption ?? "")}</p>
    </div>`;
  }

  /** On a phone the bar has scrolled away by the end of a page. */
  footer(goOn: () => void): Control {
    const hasPage = this.lesson?.pages[this.page + 1];
    const next = hasPage ? `page ${this.page + 2}` : this.#sequel && `“${this.#sequel.title}”`;
    // It stays while the next lesson is fetched, or a quick tap on a new button would pass for a stray double click.
    return this.lesson
      ? html`<button class="onward primary" ?hidden=${!next} @click=${goOn}>On to ${next}</button>`
      : nothing;
  }
}
