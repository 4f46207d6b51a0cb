// Opens scenes and lessons, and turns a lesson's pages.

import { html, nothing } from "lit";
import { stringify } from "../../package/json.js";
import { type Control, iconButton } from "../forms/form.js";
import { withView } from "../scene/edits.js";
import { type Scene, clamp } from "../scene/scene.js";
import type { Cause } from "../state/draft.js";
import type { Store } from "../state/store.js";
import { lostInUpgrade } from "../state/upgrade.js";
import { type Work, hasUnread } from "../state/work.js";
import { typesetCaption } from "./caption.js";
import { PageEdits, isEdited } from "./edits.js";
import { type Lesson, looksLikeLesson, readLesson, titleOf } from "./lesson.js";

interface Playing {
  lesson: Lesson;
  page: number;
  /** The work that closing the lesson returns to. */
  before: Work;
}

export class Player {
  /** The lesson that follows another. Only the full page has a course to ask. */
  sequelOf: ((lesson: Lesson) => Lesson | undefined) | undefined;
  readonly edits = new PageEdits();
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

  get before(): Work | undefined {
    return this.#playing?.before;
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
    this.#store.open(text, cause, { done: () => this.#stop() });
  }

  /** Opens a scene that this page itself stored. */
  reopen(scene: Scene): void {
    this.#reading = undefined;
    this.#stop();
    this.#store.substitute(scene, "open");
    this.#store.notify(...lostInUpgrade(scene));
  }

  async openLesson(text: string, cause: Cause, page = 0, before?: Work): Promise<void> {
    const reading = (this.#reading = readLesson(text));
    // Every page is run, which for networks takes long enough to count as work.
    this.#store.redraw();
    const lesson = await reading.catch((error: Error) => error);
    if (reading !== this.#reading) return;
    this.#reading = undefined;
    if (lesson instanceof Error) return this.#store.refuseToOpen(lesson.message, text, "lesson");
    this.noteEdits();
    this.#playing = {
      lesson,
      page: clamp(page, 0, lesson.pages.length - 1),
      before: before ?? this.before ?? this.#store.work,
    };
    this.#show(this.#playing, cause);
  }

  /** Returns whether there is such a page. */
  turn(by: number): boolean {
    const playing = this.#playing;
    if (!playing?.lesson.pages[playing.page + by]) return false;
    this.noteEdits();
    playing.page += by;
    this.#show(playing, "view");
    return true;
  }

  get #isEdited(): boolean {
    const [{ lesson, page }, { work, history, view }] = [this, this.#store];
    if (!lesson) return false;
    // A page that nobody has touched may still differ from its lesson's, by a fresh seed.
    const isTouched =
      history.canUndo || !!view.observed || hasUnread(work) || !!this.edits.get(lesson, page);
    return isTouched && isEdited(work, lesson.pages[page]?.scene as Scene);
  }

  /** Files the work on the page that is open, as it is about to be left. */
  noteEdits(): void {
    const { lesson, page } = this;
    if (lesson) this.edits.set(lesson, page, this.#isEdited ? this.#store.work : undefined);
  }

  #stop(): void {
    this.noteEdits();
    this.#playing = undefined;
  }

  #show({ lesson, page }: Playing, cause: Cause): void {
    const scene = lesson.pages[page]?.scene as Scene;
    this.#visit(this.edits.get(lesson, page) ?? { scene, valid: scene }, cause);
  }

  /** The theme and the size of type belong to the room, and outlast a page. */
  #inRoom(scene: Scene): Scene {
    const { theme, projector } = this.#store.view;
    return withView(scene, { theme, projector });
  }

  #visit(work: Work, cause: Cause): void {
    const { theme, projector } = this.#store.view;
    const isFirst = cause === "open" && theme === "auto" && !projector;
    this.#store.show(isFirst ? work : { ...work, scene: this.#inRoom(work.scene) }, cause);
  }

  /** It is an edit like any other, so that Undo brings the reader's work back. */
  #reset({ lesson, page }: Playing): void {
    this.#store.substitute(this.#inRoom(lesson.pages[page]?.scene as Scene));
  }

  async #restore(playing: Playing): Promise<void> {
    const { lesson, page } = playing;
    await this.edits.restoreEarlier(lesson, page);
    if (this.#playing === playing && playing.page === page) this.#show(playing, "edit");
  }

  /** Takes back the edits to the page, or brings back those of an earlier visit. */
  #editsButton(playing: Playing): Control {
    if (this.#isEdited)
      return html`<button @click=${() => this.#reset(playing)}>Reset page</button>`;
    if (!this.edits.hasEarlier(playing.lesson, playing.page)) return nothing;
    return html`<button
      title="You edited this page on an earlier visit"
      @click=${() => this.#restore(playing)}
    >
      Restore my edits
    </button>`;
  }

  /** Ends any lesson, and returns to the work from before it. Undo goes back to that from `scene`. */
  leave(scene?: Scene): void {
    const { before } = this;
    this.#stop();
    if (before) this.#visit(before, "edit");
    if (scene) this.#store.substitute(this.#inRoom(scene));
  }

  /** `canClose` is false in an embed, which has no way to open the lesson again. */
  bar(canClose: boolean): Control {
    const playing = this.#playing;
    if (!playing) return nothing;
    const { lesson, page } = playing;
    // prettier-ignore
    return html`<div class="lesson" role="region" aria-label="Lesson">
      <h2>${titleOf(lesson)}</h2>
      <div class="tools">
        ${this.#editsButton(playing)}
        ${iconButton("‹", "Previous page", () => this.turn(-1), page > 0)}
        <span class="count">${page + 1} of ${lesson.pages.length}</span>
        ${iconButton("›", "Next page", () => this.turn(1), page + 1 < lesson.pages.length)}
        ${this.#sequel ? html`<button class="primary sequel" @click=${() => this.goOn()}>Next lesson</button>` : nothing}
        ${canClose ? iconButton("×", "Close the lesson", () => this.leave()) : nothing}
      </div>
      <p class="caption" dir="auto" tabindex="0" aria-live="polite">${typesetCaption(lesson.pages[page]?.caption ?? "")}</p>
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
