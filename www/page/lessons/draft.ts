// The lesson being written. Several tabs may write on it, so each change starts from what is stored
// at that moment, and finds a page by its contents and not by the place where it was last seen.

import type { Lesson, Page } from "../../lessons/lesson.js";
import { same } from "../../scene/scene.js";
import { isUnsaved, recall, remember, watch } from "../../state/storage.js";

const KEY = "draft";
/** Drafts that another has replaced, newest first. */
const EARLIER = "draft shelf";

export const EMPTY_LESSON: Lesson = { version: 1, title: "", pages: [] };

/** A page as it was last shown, and where it stood. */
export interface SeenPage {
  page: Page;
  at: number;
}

export class Draft {
  /** For each removal in this tab, what takes it back without touching later changes. */
  readonly #undos: (() => void)[] = [];

  /** `changed` is called when another tab writes. */
  constructor(changed: () => void) {
    watch(KEY, changed);
  }

  get lesson(): Lesson {
    return { ...EMPTY_LESSON, ...(recall(KEY) as Lesson | null) };
  }

  get earlier(): Lesson[] {
    return (recall(EARLIER) as Lesson[] | null) ?? [];
  }

  get isEmpty(): boolean {
    return same(this.lesson, EMPTY_LESSON);
  }

  get isUnsaved(): boolean {
    return isUnsaved(KEY) || isUnsaved(EARLIER);
  }

  get canUndo(): boolean {
    return this.#undos.length > 0;
  }

  undo(): void {
    this.#undos.pop()?.();
  }

  setTitle(title: string): void {
    remember(KEY, { ...this.lesson, title });
  }

  add(pages: Page[]): void {
    this.#setPages([...this.lesson.pages, ...pages]);
  }

  move(seen: SeenPage, by: number): void {
    const at = this.#find(seen);
    this.#setPages(
      this.lesson.pages.toSpliced(at, 1).toSpliced(Math.max(0, at + by), 0, seen.page),
    );
  }

  change(seen: SeenPage, changes: Partial<Page>): void {
    this.#setPages(this.lesson.pages.with(this.#find(seen), { ...seen.page, ...changes }));
  }

  /** A change that loses the page's scene, and so can be taken back. */
  overwriteScene(seen: SeenPage, scene: Page["scene"]): void {
    this.change(seen, { scene });
    this.#undos.push(() => {
      const { pages } = this.lesson;
      const at = [seen.at, ...pages.keys()].find((i) => same(pages[i]?.scene, scene));
      if (at === undefined) this.#insert(seen);
      else this.change({ page: pages[at] as Page, at }, { scene: seen.page.scene });
    });
  }

  remove(seen: SeenPage): void {
    const at = this.#find(seen);
    this.#setPages(this.lesson.pages.toSpliced(at, 1));
    this.#undos.push(() => this.#insert({ ...seen, at }));
  }

  /** The present draft joins the earlier ones. */
  replace(lesson: Lesson): void {
    const [replaced, wasEmpty] = [this.lesson, this.isEmpty];
    this.#swapIn(lesson);
    if (!wasEmpty) this.#undos.push(() => this.#swapIn(replaced));
  }

  discardEarlier(lesson: Lesson): void {
    remember(
      EARLIER,
      this.earlier.filter((other) => !same(other, lesson)),
    );
    this.#undos.push(() => remember(EARLIER, [lesson, ...this.earlier]));
  }

  #swapIn(lesson: Lesson): void {
    const present = this.isEmpty ? [] : [this.lesson];
    const others = this.earlier.filter(
      (other) => ![lesson, ...present].some((one) => same(one, other)),
    );
    remember(KEY, lesson);
    remember(EARLIER, [...present, ...others]);
  }

  #insert({ page, at }: SeenPage): void {
    this.#setPages(this.lesson.pages.toSpliced(at, 0, page));
  }

  #find({ page, at }: SeenPage): number {
    const { pages } = this.lesson;
    const found = [at, ...pages.keys()].find((i) => same(pages[i], page));
    if (found === undefined) throw new Error("another tab has just changed that page; try again");
    return found;
  }

  #setPages(pages: Page[]): void {
    remember(KEY, { ...this.lesson, pages });
  }
}
