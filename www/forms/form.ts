// Controls that keep what was typed, and show the reason when Rust refuses it.

import { type TemplateResult, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { type Problem, within } from "../engine/protocol.js";
import { same } from "../scene/scene.js";
import type { Store } from "../state/store.js";

export type Typed = number | string;

/** A number if the text plainly is one. Anything else goes into the scene as text, for Rust to judge. */
export function typed(text: string): Typed {
  const plain = text
    .trim()
    .replace("−", "-")
    .replace(/^(-?\d+),(\d\d?)$/, "$1.$2");
  const number = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(plain) ? Number(plain) : NaN;
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER ? number : plain;
}

/** `3, 4`, `3×4`, `(3, 4)` and `[3 4]` are all the same list. */
export const typedList = (text: string): Typed[] =>
  text
    .split(/[\s,;×*()[\]]+|(?<=[\d\s])x/i)
    .filter(Boolean)
    .map(typed);

interface Field<T> {
  /** Where the value lives in the scene. Errors there mark the field. */
  path: string;
  label: string;
  value: unknown;
  set: (value: T) => void;
  placeholder?: string;
}

export type Control = TemplateResult | typeof nothing;

interface FoldOptions {
  paths?: string[];
  isNeeded?: boolean;
}

export class Form {
  readonly store: Store;
  /** Text as it was typed. It stands while the scene still holds what it was read as. */
  readonly #drafts = new Map<string, { text: string; value: unknown }>();
  #unclaimed: Problem | undefined;
  /** Folds that have had a reason to be open, and whether they still are. */
  readonly #needed = new Map<string, { isNeeded: boolean; isOpen: boolean }>();

  constructor(store: Store) {
    this.store = store;
  }

  /** Call before each render. */
  begin(): void {
    this.#unclaimed = this.store.problem;
  }

  /** The reason for a refusal under one of `paths`. The first to ask, which is the innermost, gets it. */
  error(...paths: string[]): Control {
    const problem = this.#unclaimed;
    if (!problem || !paths.some((path) => within(problem.path, path))) return nothing;
    this.#unclaimed = undefined;
    return reason(problem.reason, "problem");
  }

  /** Whether an author chose the parts on show, and so wants them seen. */
  get isCurated(): boolean {
    return this.store.view.hide.length > 0;
  }

  /**
   * Controls that wait behind a title. It opens by itself when it comes to be needed, or when a
   * refusal or a lesson points at one of `paths`.
   */
  fold(
    key: string,
    title: unknown,
    content: unknown,
    { paths = [], isNeeded = false }: FoldOptions = {},
  ): TemplateResult {
    const { store } = this;
    const pointed = [store.problem?.path, store.view.spotlight];
    const isWanted =
      isNeeded || pointed.some((path) => path && paths.some((own) => within(path, own)));
    const state = this.#needed.get(key) ?? { isNeeded: false, isOpen: false };
    state.isOpen = isWanted ? state.isOpen || !state.isNeeded : state.isOpen && !this.isCurated;
    state.isNeeded = isWanted;
    this.#needed.set(key, state);
    const others = store.preferences.settings.openFolds.filter((other) => other !== key);
    const isOpen = state.isOpen || others.length < store.preferences.settings.openFolds.length;
    const toggle = (event: Event): void => {
      event.preventDefault();
      state.isOpen = false;
      store.prefer({ openFolds: isOpen ? others : [...others, key] });
    };
    return html`<details class="fold" .open=${live(isOpen)}>
      <summary @click=${toggle}>${title}</summary>
      <div>${content}</div>
    </details>`;
  }

  /** A labelled line of controls, with any refusal under it. */
  row(label: string, paths: string[], ...controls: Control[]): TemplateResult {
    return html`<div class="row" data-path=${paths.length === 1 ? paths[0] : nothing}>
        <span class="name" aria-hidden="true">${label}</span>${controls}
      </div>
      ${this.error(...paths)}`;
  }

  text<T>(
    field: Field<T>,
    read: (text: string) => T,
    write: (value: unknown) => string,
    keydown?: (event: KeyboardEvent) => void,
  ): TemplateResult {
    const { path, label, value, set, placeholder } = field;
    const draft = this.#drafts.get(path);
    const input = ({ target }: Event): void => {
      const text = (target as HTMLInputElement).value;
      this.#drafts.set(path, { text, value: read(text) });
      set(read(text));
    };
    // A refusal of `pads[1]` marks both of its fields, but one of a whole step marks none.
    const blamed = this.store.problem?.path ?? "";
    const isWrong = within(blamed, path) || (blamed.includes(".") && within(path, blamed));
    const text =
      draft && same(draft.value, value ?? undefined)
        ? draft.text
        : value === undefined || value === null
          ? ""
          : write(value);
    return html`<input
      type="text"
      aria-label=${label}
      data-path=${path}
      placeholder=${placeholder ?? nothing}
      .value=${live(text)}
      @input=${input}
      @keydown=${keydown}
      aria-invalid=${isWrong}
      aria-describedby=${isWrong ? "problem" : nothing}
      autocomplete="off"
      autocapitalize="off"
      spellcheck="false"
    />`;
  }

  /** A number that must be given. The up and down keys move it by `step`. */
  number(field: Field<Typed>, step = 1): TemplateResult {
    return this.text(field, typed, String, nudge(step));
  }

  /** A number whose default the placeholder shows. */
  optional(field: Field<Typed | undefined>, step = 1): TemplateResult {
    return this.text(field, (text) => (text.trim() ? typed(text) : undefined), String, nudge(step));
  }

  list(field: Field<Typed[]>): TemplateResult {
    return this.text(field, typedList, (value) => (value as unknown[]).join(", "));
  }

  optionalList(field: Field<Typed[] | undefined>): TemplateResult {
    return this.text(
      field,
      (text) => (text.trim() ? typedList(text) : undefined),
      (value) => (value as unknown[]).join(", ") || "[]",
    );
  }
}

/** A refusal as a sentence. One that starts with a name such as `np.pad`, `dy` or `a + b` keeps its case. */
export const sentence = (text: string): string =>
  `${text.replace(/^(?!d?[xyv]\b|a (?:[+−×/<>=]|to the))[a-z](?=[a-z-]*[ ,:])/, (first) => first.toUpperCase())}.`;

export const reason = (text: string, id?: string): TemplateResult =>
  html`<p class="error" id=${id ?? nothing} role="alert">${sentence(text)}</p>`;

/** Gives a control its path in the scene, by which a lesson can light it up. */
export const located = (path: string, control: Control): TemplateResult =>
  html`<div class="located" data-path=${path}>${control}</div>`;

export function nudge(step: number): (event: KeyboardEvent) => void {
  return (event) => {
    const [input, by] = [
      event.target as HTMLInputElement,
      { ArrowUp: step, ArrowDown: -step }[event.key],
    ];
    const from = typed(input.value || input.placeholder);
    if (by === undefined || typeof from !== "number") return;
    event.preventDefault();
    input.value = String(Number((from + by).toFixed(10)));
    input.dispatchEvent(new Event("input"));
  };
}

export function select<T extends string>(
  label: string,
  options: readonly T[] | Record<T, string>,
  value: T,
  set: (value: T) => void,
): TemplateResult {
  const entries = Array.isArray(options)
    ? options.map((choice: T) => [choice, choice])
    : Object.entries(options);
  return html`<select
    aria-label=${label}
    @change=${({ target }: Event) => set((target as HTMLSelectElement).value as T)}
  >
    ${entries.map(([choice, text]) => html`<option value=${choice} .selected=${live(choice === value)}>${text}</option>`)}
  </select>`;
}

export function checkbox(
  label: string,
  checked: boolean,
  set: (checked: boolean) => void,
): TemplateResult {
  return html`<label class="check"
    ><input
      type="checkbox"
      .checked=${live(checked)}
      @change=${({ target }: Event) => set((target as HTMLInputElement).checked)}
    />${label}</label
  >`;
}

/** A row of buttons, of which at most one is pressed. */
export function choices<T extends string>(
  label: string,
  options: Partial<Record<T, string | TemplateResult>>,
  value: T | undefined,
  set: (value: T) => void,
): TemplateResult {
  return html`<div class="choices" role="group" aria-label=${label}>
    ${Object.entries(options).map(([choice, text]) => html`<button aria-pressed=${choice === value} @click=${() => set(choice as T)}>${text}</button>`)}
  </div>`;
}

export const iconButton = (
  glyph: string,
  label: string,
  action: (event: Event) => void,
  isEnabled = true,
): TemplateResult =>
  // A button that turned `disabled` under the keyboard would drop the focus.
  html`<button
    class="icon"
    aria-label=${label}
    title=${label}
    aria-disabled=${!isEnabled}
    @click=${isEnabled ? action : undefined}
  >
    ${glyph}
  </button>`;

/** Closes the menu in which something was chosen, and gives the focus back to its title. */
export function closeMenu({ target }: Event): void {
  const menu = (target as Element).closest("details");
  menu?.removeAttribute("open");
  menu?.querySelector("summary")?.focus();
}

export function fileInput(
  label: string,
  use: (first: File, all: File[]) => unknown,
  isMultiple = false,
): TemplateResult {
  const change = ({ target }: Event): void => {
    const input = target as HTMLInputElement;
    const files = [...(input.files ?? [])];
    // Cleared, so that choosing the same file again reads it again.
    input.value = "";
    if (files[0]) use(files[0], files);
  };
  return html`<input type="file" ?multiple=${isMultiple} aria-label=${label} @change=${change} />`;
}
