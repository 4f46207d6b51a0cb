// The Gallery dialog: the course and the examples, the lesson that is open, and the editor.

import { type TemplateResult, html } from "lit";
import type { Look } from "../../figure/figure.js";
import { choices } from "../../forms/form.js";
import { type Lesson, titleOf } from "../../lessons/lesson.js";
import { courseCards, exampleCards } from "../gallery.js";
import { Course } from "./course.js";
import type { Desk } from "./desk.js";
import { LessonEditor } from "./editor.js";
import { HandOut } from "./hand-out.js";

type Tab = "course" | "examples" | "open" | "editor";

export class Lessons {
  readonly course: Course;
  readonly #desk: Desk;
  readonly #editor: LessonEditor;
  readonly #handOut: HandOut;
  #tab: Tab = "course";

  constructor(desk: Desk) {
    this.#desk = desk;
    this.course = new Course(() => desk.store.redraw());
    this.#editor = new LessonEditor(desk);
    this.#handOut = new HandOut(desk.store);
  }

  #choose(tab: Tab): void {
    this.#tab = tab;
    this.#desk.store.redraw();
  }

  render(look: Look): TemplateResult {
    const { lesson } = this.#desk.player;
    const tabs = {
      course: "Course",
      examples: "Examples",
      ...(lesson && { open: "This lesson" }),
      editor: "Write a lesson",
    };
    const tab = this.#tab in tabs ? this.#tab : "course";
    const contents = {
      course: () =>
        html`${this.course.status()}${courseCards(this.#desk, this.course.chapters, look)}`,
      examples: () => exampleCards(this.#desk, look),
      open: () => lesson && this.#open(lesson),
      editor: () => this.#editor.render(),
    };
    return html`${choices<Tab>("Lessons", tabs, tab, (chosen) => this.#choose(chosen))}${contents[tab]()}`;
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
