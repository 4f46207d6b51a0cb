// The keys that work anywhere in a playground.

import type { Context } from "./context.js";

/** Escape closes a menu or clears the selection, and Ctrl+Z and Ctrl+Y undo and redo. */
export function shortcut(
  event: KeyboardEvent,
  { store, pointer, sweep }: Pick<Context, "store" | "pointer" | "sweep">,
): void {
  const { key, ctrlKey, metaKey, shiftKey } = event;
  const target = event.target as Element;
  const isTyping =
    target.matches("input[type=text], textarea, .cm-content") || target.closest("dialog");
  const menu = target.closest("details.menu[open]");
  if (key === "Escape") sweep.stop();
  else if (!target.closest(".play")) sweep.giveWay();
  if (key === "Escape" && menu) {
    menu.removeAttribute("open");
    menu.querySelector("summary")?.focus();
    event.preventDefault();
  } else if (key === "Escape" && !isTyping && store.view.selection) {
    pointer.pin(undefined);
    event.preventDefault();
  } else if ((ctrlKey || metaKey) && !isTyping && /^[yz]$/i.test(key)) {
    store.travel(key === "y" || shiftKey ? "redo" : "undo");
    event.preventDefault();
  }
  keepFromHost(event);
}

/** How many pages a key turns. Page Up and Page Down are also what a presenter's clicker sends. */
export function pagesTurnedBy(event: KeyboardEvent): number | undefined {
  const isModified = event.shiftKey || event.ctrlKey || event.altKey || event.metaKey;
  return isModified ? undefined : { PageUp: -1, PageDown: 1 }[event.key];
}

/** A host sees only our element as the target, so it would take typing in here for its shortcuts. */
export function keepFromHost(event: KeyboardEvent): void {
  const target = event.target as Element;
  const presses = (event.key === " " || event.key === "Enter") && target.matches("button, summary");
  if (event.defaultPrevented || presses || target.matches("input, textarea, select, .cm-content"))
    event.stopPropagation();
}
