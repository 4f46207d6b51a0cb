// The lessons that come with the page, which are fetched when they are first wanted.

import { html, nothing } from "lit";
import { type Control, reason } from "../../forms/form.js";
import type { Lesson } from "../../lessons/lesson.js";

/** In the order of their file names. Unlike a module, a file that failed can be fetched again. */
const ADDRESSES = Object.values(
  import.meta.glob<string>("../../course/*.json", {
    eager: true,
    query: "?url",
    import: "default",
  }),
);

export class Course {
  lessons: Lesson[] = [];
  readonly #redraw: () => void;
  #isFetching = false;

  constructor(redraw: () => void) {
    this.#redraw = redraw;
  }

  async fetch(): Promise<void> {
    if (this.#isFetching || this.lessons.length > 0) return;
    this.#isFetching = true;
    this.#redraw();
    const read = async (address: string): Promise<Lesson> => (await fetch(address)).json();
    this.lessons = await Promise.all(ADDRESSES.map(read)).catch(() => []);
    this.#isFetching = false;
    this.#redraw();
  }

  status(): Control {
    if (this.#isFetching) return html`<p class="hint">Fetching the course…</p>`;
    if (this.lessons.length > 0) return nothing;
    return html`${reason("the course could not be fetched")}
      <div class="tools"><button @click=${() => this.fetch()}>Try again</button></div>`;
  }
}
