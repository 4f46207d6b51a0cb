// The lesson being written. Several tabs may write on it, so each change starts from what is stored
// at that moment, and finds a page by its contents and not by the place where it was last seen.

import { stringify } from "../../../package/json.js";
import { type Lesson, type Page, titleOf } from "../../lessons/lesson.js";
import { type Scene, VERSION, same } from "../../scene/scene.js";
import { isUnsaved, recall, remember, watch } from "../../state/storage.js";
import { FIRST_VERSION, lostInUpgrade, upgraded, versioned } from "../../state/upgrade.js";

const KEY = "draft";
/** Drafts that another has replaced, newest first. */
const EARLIER = "draft shelf";

export const EMPTY_LESSON: Lesson = { version: VERSION, title: "", pages: [] };

/** A page as it was last shown, and where it stood. */
export interface SeenPage {
  page: Page;
  at: number;
}

const withScenes = (lesson: Lesson, change: (scene: Scene) => Scene): Lesson => ({
  ...lesson,
  pages: lesson.pages.map((page) => ({ ...page, scene: change(page.scene) })),
});

/** Each scene states its own version, so that new pages can stand beside those yet to be upgraded. */
function fromStorage(stored: unknown): Lesson {
  const { version = FIRST_VERSION, ...rest } = Object(stored) as Partial<Lesson>;
  return withScenes({ ...EMPTY_LESSON, ...rest }, (scene) => versioned(scene, version));
}

export class LessonDraft {
  /** What could not be carried over from drafts of an earlier version. */
  readonly notices: string[] = [];
  /** For each removal in this tab, what takes it back without touching later changes. */
  readonly #undos: (() => void)[] = [];

  /** `changed` is called when another tab writes, and once the drafts are upgraded. */
  constructor(changed: () => void) {
    watch(KEY, changed);
    void this.#upgrade().then(changed);
  }

  /** Another tab may write meanwhile, so each scene is then found again by its contents. */
  async #upgrade(): Promise<void> {
    const scenes = new Map<string, Scene>();
    for (const lesson of [this.lesson, ...this.earlier]) {
      for (const [i, { scene }] of lesson.pages.entries()) {
        if (scene.version === VERSION) continue;
        const now = await upgraded(scene);
        scenes.set(stringify(scene), now);
        const where = `${titleOf(lesson)}, page ${i + 1}`;
        this.notices.push(...lostInUpgrade(now).map((notice) => `${where}: ${notice}`));
      }
    }
    if (scenes.size === 0) return;
    const follow = (lesson: Lesson): Lesson =>
      withScenes(lesson, (scene) => scenes.get(stringify(scene)) ?? scene);
    remember(KEY, follow(this.lesson));
    remember(EARLIER, this.earlier.map(follow));
  }

  get lesson(): Lesson {
    return fromStorage(recall(KEY));
  }

  get earlier(): Lesson[] {
    return ((recall(EARLIER) as unknown[] | null) ?? []).map(fromStorage);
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
