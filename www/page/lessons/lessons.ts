// The Lessons dialog: the course, the lesson that is open, and the editor.

import { type LitElement, type TemplateResult, html, nothing } from "lit";
import { stringify } from "../../../package/json.js";
import { counted } from "../../layout/text.js";
import { type Control, choices } from "../../forms/form.js";
import { type Lesson, titleOf } from "../../lessons/lesson.js";
import type { Player } from "../../lessons/player.js";
import { readView } from "../../scene/view.js";
import type { Store } from "../../state/store.js";
import { ownLesson } from "../offline.js";
import { Course } from "./course.js";
import { Editor } from "./editor.js";
import { HandOut } from "./hand-out.js";

/** What the dialog's parts work on. */
export interface Desk {
  store: Store;
  player: Player;
  host: LitElement;
  close(): void;
}

type Tab = "course" | "open" | "editor";

export class Lessons {
  readonly #desk: Desk;
  readonly #editor: Editor;
  readonly #handOut: HandOut;
  readonly #stock: Course;
  #tab: Tab = "course";

  constructor(desk: Desk) {
    this.#desk = desk;
    this.#stock = new Course(() => desk.store.redraw());
    this.#editor = new Editor(desk);
    this.#handOut = new HandOut(desk.store);
  }

  fetchCourse(): Promise<void> {
    return this.#stock.fetch();
  }

  #choose(tab: Tab): void {
    this.#tab = tab;
    this.#desk.store.redraw();
  }

  render(): TemplateResult {
    const { lesson } = this.#desk.player;
    const tabs = {
      course: "Course",
      ...(lesson && { open: "This lesson" }),
      editor: "Write a lesson",
    };
    const tab = this.#tab in tabs ? this.#tab : "course";
    const contents = {
      course: () => this.#course(),
      open: () => lesson && this.#open(lesson),
      editor: () => this.#editor.render(),
    };
    return html`${choices<Tab>("Lessons", tabs, tab, (chosen) => this.#choose(chosen))}${contents[tab]()}`;
  }

  #course(): TemplateResult {
    const { player, close } = this.#desk;
    const own = ownLesson();
    const entry = (text: string, title: string, note: Control): TemplateResult =>
      html`<li>
        <button @click=${() => player.openLesson(text, "edit").then(close)}>
          <b>${title}</b> ${note}
        </button>
      </li>`;
    const contents = ({ pages }: Lesson): TemplateResult =>
      html`<small
        >${counted(pages.length, "page")},
        ${counted(pages.filter(({ scene }) => readView(scene.view).ask).length, "exercise")}</small
      >`;
    return html`<ol class="course">
        ${own ? entry(own, document.title, html`<small>this file’s own lesson</small>`) : nothing}
        ${this.#stock.lessons.map((lesson) => entry(stringify(lesson), lesson.title, contents(lesson)))}
      </ol>
      ${this.#stock.status()}
      <p class="hint">Page Up and Page Down turn the pages. Open… reads a lesson’s file.</p>`;
  }

  #open(lesson: Lesson): TemplateResult {
    const edit = (): void => {
      this.#editor.offer(lesson);
      this.#choose("editor");
    };
    return html`<div class="pair">
        <h3>${titleOf(lesson)}</h3>
        <button @click=${edit}>Edit a copy</button>
      </div>
      ${this.#handOut.render(lesson)}`;
  }
}
