// What the lists of tensors and of nodes share.

import { type TemplateResult, html, nothing } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { counted } from "../layout/text.js";

/** Past this many matches, a search narrows the list. */
export const MAX_ROWS = 200;

export interface Search {
  text: string;
  set(text: string): void;
}

export const isFound = (name: string, { text }: Search): boolean =>
  name.toLowerCase().includes(text.trim().toLowerCase());

export const searchBox = (noun: string, count: number, search: Search): TemplateResult =>
  html`<input
    type="search"
    aria-label="Search by name"
    placeholder="Search ${counted(count, noun)} by name"
    .value=${search.text}
    @input=${({ target }: Event) => search.set((target as HTMLInputElement).value)}
  />`;

export function searchable<Item extends { name: string; op?: string }>(
  noun: string,
  items: Item[],
  search: Search,
  row: (item: Item) => TemplateResult,
  box: unknown = searchBox(noun, items.length, search),
): TemplateResult {
  const matches = [...items.entries()].filter(([, { name, op = "" }]) =>
    isFound(`${name} ${op}`, search),
  );
  const hidden = matches.length - MAX_ROWS;
  return html`${box}
    <ul class="listing">
      ${repeat(
        matches.slice(0, MAX_ROWS),
        ([i]) => i,
        ([, item]) => html`<li>${row(item)}</li>`,
      )}
    </ul>
    ${matches.length === 0 ? html`<p class="hint">There is no ${noun} to show.</p>` : nothing}
    ${hidden > 0 ? html`<p class="hint">${counted(hidden, `more ${noun}`)}: search to find one.</p>` : nothing}`;
}
