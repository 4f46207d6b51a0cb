// What a tab remembers through a reload: the keys under which the database holds its work.

import { recallInTab } from "../../state/storage.js";

/** One tab may show several of this site's pages in turn. */
const PAGE = location.pathname + location.search;

export const WORK_OF_TAB = `work ${PAGE}`;
export const MODEL_OF_TAB = `model ${PAGE}`;
export const INPUTS_OF_TAB = `inputs ${PAGE}`;
export const OUTPUTS_OF_TAB = `outputs ${PAGE}`;

export const modelOfTab = (): string | null => recallInTab(MODEL_OF_TAB) as string | null;

const writings = new Set<Promise<unknown>>();

/** Until this ends, the browser asks before the page is left. */
export function guarded<T>(writing: Promise<T>): Promise<T> {
  writings.add(writing);
  return writing.finally(() => writings.delete(writing));
}

export const isWriting = (): boolean => writings.size > 0;

/** Why the browser would not store something, in words for a notice. */
export const refusalToStore = (error: unknown): string =>
  Object(error).name === "QuotaExceededError" ? "has no room to keep" : "will not keep";
