// The lesson being written. Only the editor changes it, and each change goes to the browser's storage.

import type { Lesson, Page } from "../../lessons/lesson.js";
import { isUnsaved, recall, remember } from "../../state/storage.js";

const KEY = "draft";

export class Draft {
  /** The draft before each change that removed something. */
  readonly #earlier: Lesson[] = [];

  /** Read anew each time, so that two tabs write on the same draft. */
  get lesson(): Lesson {
    return { version: 1, title: "", pages: [], ...(recall(KEY) as Lesson | null) };
  }

  get isUnsaved(): boolean {
    return isUnsaved(KEY);
  }

  get canRestore(): boolean {
    return this.#earlier.length > 0;
  }

  /** Restoring would take back this change too, so it is no longer on offer. */
  change(changes: Partial<Lesson>): void {
    this.#earlier.length = 0;
    remember(KEY, { ...this.lesson, ...changes });
  }

  /** A change that loses something, and so can be taken back. */
  overwrite(changes: Partial<Lesson>): void {
    this.#earlier.push(this.lesson);
    remember(KEY, { ...this.lesson, ...changes });
  }

  restore(): void {
    remember(KEY, this.#earlier.pop() ?? this.lesson);
  }

  withPage(i: number, changes: Partial<Page>): Pick<Lesson, "pages"> {
    return {
      pages: this.lesson.pages.map((page, j) => (j === i ? { ...page, ...changes } : page)),
    };
  }
}
