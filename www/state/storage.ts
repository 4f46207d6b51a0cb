// The browser's storage, which may be full or switched off. What it will not keep lasts until a reload.

import { stringify } from "../../package/json.js";

const unsaved = new Map<string, unknown>();

export function recall(key: string): unknown {
  try {
    return unsaved.get(key) ?? JSON.parse(localStorage.getItem(`tilescope ${key}`) ?? "null");
  } catch {
    return null;
  }
}

export function remember(key: string, value: object): void {
  try {
    localStorage.setItem(`tilescope ${key}`, JSON.stringify(value));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
  }
}

/** What this tab alone has stored, which outlasts a reload. */
export function recallInTab(key: string): unknown {
  try {
    return JSON.parse(sessionStorage.getItem(`tilescope ${key}`) ?? "null");
  } catch {
    return null;
  }
}

/** Returns whether it was stored. If not, nothing older is left in its place. */
export function rememberInTab(key: string, value: unknown): boolean {
  try {
    sessionStorage.removeItem(`tilescope ${key}`);
    sessionStorage.setItem(`tilescope ${key}`, stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** Calls `listener` when another tab changes what is stored under `key`. */
export function watch(key: string, listener: () => void): void {
  addEventListener("storage", (event) => event.key?.startsWith(`tilescope ${key}`) && listener());
}

export const isUnsaved = (key: string): boolean => unsaved.has(key);
