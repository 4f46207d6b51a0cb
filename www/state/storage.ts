// The browser's storage, which may be full or switched off. What it will not keep lasts until a reload.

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

/** Calls `listener` when another tab changes what is stored under `key`. */
export function watch(key: string, listener: () => void): void {
  addEventListener("storage", (event) => event.key?.startsWith(`tilescope ${key}`) && listener());
}

export const isUnsaved = (key: string): boolean => unsaved.has(key);
