// The caption for a page that is yet to be added. Each tab has its own, which outlasts a reload.
// All of them are also kept for the whole browser, so that a new tab takes up one whose tab was closed.

import { recall, recallInTab, remember, rememberInTab } from "../../state/storage.js";

const KEY = "draft caption";

/** Newest first. */
function waiting(): string[] {
  const { text = "", others = [] } = Object(recall(KEY)) as { text?: string; others?: string[] };
  return [text, ...others].filter(Boolean);
}

export class NextCaption {
  #text = (recallInTab(KEY) as string | null) ?? waiting()[0] ?? "";

  get text(): string {
    return this.#text;
  }

  set(typed: string): void {
    const rest = waiting().filter((other) => other !== this.#text && other !== typed);
    const [text = "", ...others] = typed ? [typed, ...rest] : rest;
    this.#text = typed;
    rememberInTab(KEY, typed);
    remember(KEY, { text, others });
  }
}
