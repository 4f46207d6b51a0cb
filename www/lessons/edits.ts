// What a reader has made of lessons' pages, which is there again on coming back to one.

import { stringify } from "../../package/json.js";
import { type Scene, asStoredScene, same } from "../scene/scene.js";
import { readView } from "../scene/view.js";
import { upgradedKept, upgradedWork } from "../state/upgrade.js";
import { type Work, hasUnread } from "../state/work.js";
import type { Lesson } from "./lesson.js";

/** A page goes by its scene too, so that one which its author has changed starts afresh. */
const keyOf = ({ title, pages }: Lesson, page: number): string =>
  stringify([title, page, pages[page]?.scene]);

/** The key that a page has once its lesson is upgraded. */
export async function upgradedKey(key: string): Promise<string> {
  const [title, page, scene] = JSON.parse(key) as [string, number, Scene];
  return stringify([title, page, await upgradedKept(scene)]);
}

export class PageEdits {
  readonly byKey = new Map<string, Work>();
  /** By the same keys, the JSON of work from earlier visits. Only the full page has any. */
  earlier = new Map<string, string>();

  get(lesson: Lesson, page: number): Work | undefined {
    return this.byKey.size > 0 ? this.byKey.get(keyOf(lesson, page)) : undefined;
  }

  set(lesson: Lesson, page: number, work: Work | undefined): void {
    if (work) this.byKey.set(keyOf(lesson, page), work);
    else this.byKey.delete(keyOf(lesson, page));
  }

  hasEarlier(lesson: Lesson, page: number): boolean {
    return this.earlier.size > 0 && this.earlier.has(keyOf(lesson, page));
  }

  /** Makes the work of an earlier visit this page's own. */
  async restoreEarlier(lesson: Lesson, page: number): Promise<void> {
    const text = this.earlier.get(keyOf(lesson, page));
    if (text) this.set(lesson, page, await upgradedWork(JSON.parse(text) as Work));
  }

  clear(): void {
    this.byKey.clear();
  }
}

/** What someone wrote, apart from how they look at it. */
function contentOf(scene: Scene): unknown {
  const { labels, axisNames, axes, pinned, depthPin, observed } = readView(scene.view);
  const { iteration: _iteration, ...content } = asStoredScene(scene);
  return { ...content, view: { labels, axisNames, axes, pinned, depthPin, observed } };
}

export const isEdited = (work: Work, written: Scene): boolean =>
  hasUnread(work) || !same(contentOf(work.scene), contentOf(written));
