// A menu of every operator, by family, with a search box.

import { type TemplateResult, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { closeMenu } from "../forms/form.js";
import { FAMILIES, OPERATORS, type Operator } from "../scene/operators.js";
import type { OpName } from "../scene/scene.js";
import type { Store } from "../state/store.js";

/** The operators that match every word. A match in the name comes before one in the description. */
function found(search: string): Operator[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const has = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
  const byName = OPERATORS.filter(({ op, title }) => has(`${op} ${title}`));
  const others = OPERATORS.filter(({ title, summary, family }) =>
    has(`${title} ${summary} ${FAMILIES[family]}`),
  );
  return [...new Set([...byName, ...others])];
}

export class Picker {
  readonly #store: Store;
  /** Such as "Add", which begins the spoken name of each choice. */
  readonly #verb: string;
  readonly #pick: (store: Store, op: OpName) => unknown;
  /** None while it is closed. */
  #search: string | undefined;

  constructor(store: Store, verb: string, pick: (store: Store, op: OpName) => unknown) {
    [this.#store, this.#verb, this.#pick] = [store, verb, pick];
  }

  render(label: string, isChosen = false): TemplateResult {
    const toggle = ({ target }: Event): void => {
      const menu = target as HTMLDetailsElement;
      this.#find(menu.open ? "" : undefined);
      // A phone's keyboard would cover the list.
      if (menu.open && matchMedia("(pointer: fine)").matches)
        requestAnimationFrame(() => menu.querySelector("input")?.focus());
    };
    return html`<details class="menu picker" @toggle=${toggle}>
      <summary class=${isChosen ? "chosen" : ""}>${label}</summary>
      ${this.#search === undefined ? nothing : this.#list(this.#search)}
    </details>`;
  }

  #find(search: string | undefined): void {
    this.#search = search;
    this.#store.redraw();
  }

  #choose({ op }: Operator, event: Event): void {
    closeMenu(event);
    this.#pick(this.#store, op);
  }

  #list(search: string): TemplateResult {
    const matches = found(search);
    const choice = (operator: Operator): TemplateResult =>
      html`<button
        aria-label="${this.#verb} ${operator.title}"
        title=${operator.summary}
        @click=${(event: Event) => this.#choose(operator, event)}
      >
        ${operator.title}${search.trim() ? html` <small>${operator.summary}</small>` : nothing}
      </button>`;
    const families = Object.entries(FAMILIES).map(
      ([family, title]) =>
        html`<div role="group" aria-label=${title}>
          <p class="hint" aria-hidden="true">${title}</p>
          ${matches.filter((operator) => operator.family === family).map(choice)}
        </div>`,
    );
    const keydown = (event: KeyboardEvent): void => {
      if (event.key !== "Enter" || !matches[0] || !search.trim()) return;
      event.preventDefault();
      this.#choose(matches[0], event);
    };
    return html`<div>
      <input
        type="text"
        aria-label="Search operators"
        placeholder="Search, such as matmul or permute"
        autocomplete="off"
        autocapitalize="off"
        spellcheck="false"
        .value=${live(search)}
        @input=${({ target }: Event) => this.#find((target as HTMLInputElement).value)}
        @keydown=${keydown}
      />
      ${search.trim() ? html`<div class="matches">${matches.map(choice)}</div>` : families}
      ${matches.length === 0 ? html`<p class="hint" role="status">No operator matches.</p>` : nothing}
    </div>`;
  }
}
