// The lessons that come with the page, which are fetched when they are first wanted.

import { html, nothing } from "lit";
import CHAPTERS from "../../course/chapters.json";
import { type Control, reason } from "../../forms/form.js";
import type { Lesson } from "../../lessons/lesson.js";

export interface Chapter {
  title: string;
  lessons: Lesson[];
}

/** Unlike a module, a file that failed can be fetched again. */
const ADDRESSES = import.meta.glob<string>("../../course/lessons/*.json", {
  eager: true,
  query: "?url",
  import: "default",
});

const readLesson = async (name: string): Promise<Lesson> =>
  (await fetch(ADDRESSES[`../../course/lessons/${name}.json`] as string)).json();

const readChapter = async ([title, names]: [string, string[]]): Promise<Chapter> => ({
  title,
  lessons: await Promise.all(names.map(readLesson)),
});

/** A lesson from a link has no file name, so it is known by its words. An older link may differ in a few. */
function isVersionOf(own: Lesson, { title, pages }: Lesson): boolean {
  const alike = pages.filter(({ caption }) => own.pages.some((page) => page.caption === caption));
  return title === own.title && 2 * alike.length > Math.max(pages.length, own.pages.length);
}

export class Course {
  chapters: Chapter[] = [];
  readonly #redraw: () => void;
  #state: "unasked" | "fetching" | "fetched" | "failed" = "unasked";

  constructor(redraw: () => void) {
    this.#redraw = redraw;
  }

  async fetch(): Promise<void> {
    if (this.#state === "fetching" || this.#state === "fetched") return;
    this.#state = "fetching";
    this.#redraw();
    this.chapters = await Promise.all(Object.entries(CHAPTERS).map(readChapter)).catch(() => []);
    this.#state = this.chapters.length > 0 ? "fetched" : "failed";
    this.#redraw();
  }

  /** The lesson that follows this one, if this is one of the course's. */
  after(lesson: Lesson): Lesson | undefined {
    if (this.#state === "unasked") void this.fetch();
    const all = this.chapters.flatMap(({ lessons }) => lessons);
    const place = all.findIndex((own) => isVersionOf(own, lesson));
    return place < 0 ? undefined : all[place + 1];
  }

  status(): Control {
    if (this.#state === "fetched") return nothing;
    if (this.#state !== "failed") return html`<p class="hint">Fetching the course…</p>`;
    return html`${reason("the course could not be fetched")}
      <div class="tools"><button @click=${() => this.fetch()}>Try again</button></div>`;
  }
}
