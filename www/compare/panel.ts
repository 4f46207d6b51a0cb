// The Compare panel: frameworks side by side, an observed output, and code to copy.

import { type TemplateResult, html } from "lit";
import { type Control, choices } from "../forms/form.js";
import { COMPARE_TABS } from "../scene/view.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import { CodeTab } from "./code.js";
import { frameworks, isBrief } from "./frameworks.js";
import { ObservedTab } from "./observed-tab.js";
import type { Observed } from "./observed.js";
import { CallBox } from "./paste.js";

export class ComparePanel {
  readonly #observed: ObservedTab;
  readonly #paste: CallBox;
  readonly #code: CodeTab;

  constructor(store: Store, observed: Observed) {
    this.#observed = new ObservedTab(store, observed);
    this.#paste = new CallBox(store);
    this.#code = new CodeTab(store);
  }

  get isBusy(): boolean {
    return [this.#observed, this.#paste, this.#code].some(({ query }) => query.isBusy);
  }

  render(context: Context, width: number): TemplateResult {
    const { store } = context;
    const tabs: Record<keyof typeof COMPARE_TABS, () => Control> = {
      frameworks: () => html`${this.#paste.render(context, width)}${frameworks(context, width)}`,
      observed: () => this.#observed.render(context, width),
      code: () => this.#code.render(),
    };
    const tab = store.view.compare;
    if (isBrief(context) && tab === "frameworks") return html`${frameworks(context, width)}`;
    return html`<div class="subtabs">
        ${choices("Compare with", COMPARE_TABS, tab, (compare) => store.look({ compare }))}
      </div>
      ${tabs[tab]()}`;
  }
}
