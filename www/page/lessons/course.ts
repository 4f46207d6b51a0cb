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

const wordsOf = ({ title, pages }: Lesson): string =>
  [title, ...pages.map(({ caption }) => caption)].join("\n");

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

  /** A lesson that comes back from a link has no name, so it is known by its words. */
  after(lesson: Lesson): Lesson | undefined {
    if (this.#state === "unasked") void this.fetch();
    const [all, words] = [this.chapters.flatMap(({ lessons }) => lessons), wordsOf(lesson)];
    const place = all.findIndex((one) => wordsOf(one) === words);
    return place < 0 ? undefined : all[place + 1];
  }

  status(): Control {
    if (this.#state === "fetched") return nothing;
    if (this.#state !== "failed") return html`<p class="hint">Fetching the course…</p>`;
    return html`${reason("the course could not be fetched")}
      <div class="tools"><button @click=${() => this.fetch()}>Try again</button></div>`;
  }
}
