// Chooses the operator of the step on show: the first six by a tab each, and the rest from a menu.

import { type TemplateResult, html, nothing } from "lit";
import { choices } from "../forms/form.js";
import { OPERATORS, isCore, operatorOf } from "../scene/operators.js";
import type { OpName } from "../scene/scene.js";
import { replaceStep, turnIntoCode } from "../state/authoring.js";
import type { Store } from "../state/store.js";
import { Picker } from "./picker.js";

const TITLES = Object.fromEntries(OPERATORS.filter(isCore).map(({ op, title }) => [op, title]));

export class OperatorTabs {
  readonly #store: Store;
  readonly #picker: Picker;

  constructor(store: Store) {
    this.#store = store;
    this.#picker = new Picker(store, "Use", replaceStep);
  }

  /** Without tabs, the menu says that it replaces something. */
  render(hasTabs: boolean): TemplateResult {
    const store = this.#store;
    const [step] = store.scene.steps;
    const other = step && !isCore(step) ? operatorOf(step).title : undefined;
    const tabs = html`${choices("Operator", TITLES, step?.op, (op) => replaceStep(store, op as OpName))}
    ${this.#picker.render(other ?? "More", !!other)}`;
    const toCode = html`<button
      class="to-code"
      title="Write it as NumPy, PyTorch, JAX or TensorFlow"
      @click=${() => turnIntoCode(store)}
    >
      Code
    </button>`;
    return html`<div class="operators">
      ${hasTabs ? tabs : this.#picker.render(store.isCoded ? "Replace with an operator" : "Replace step")}
      ${store.isCoded ? nothing : toCode}
    </div>`;
  }
}
