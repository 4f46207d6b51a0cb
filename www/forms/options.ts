// The column of forms: the step on show, an input, and the upstream gradient.

import { html, nothing } from "lit";
import type { Stepper } from "../state/stepper.js";
import type { CodeView } from "./code.js";
import type { Control, Form } from "./form.js";
import { inputSection } from "./input.js";
import { NameField } from "./name.js";
import { Numbers } from "./numbers.js";
import { OnDemand } from "./on-demand.js";
import { stepSection } from "./step.js";
import { upstreamSection } from "./upstream.js";

export class Options {
  readonly #form: Form;
  readonly #code: OnDemand<CodeView>;
  readonly #numbers: Record<"input" | "upstream", Numbers>;
  readonly #names: Record<"input" | "result", NameField>;

  constructor(form: Form, stepper: Stepper) {
    const { store } = (this.#form = form);
    this.#code = new OnDemand(
      store,
      async () => new (await import("./code.js")).CodeView(store, stepper),
    );
    this.#numbers = {
      input: new Numbers(store, "input"),
      upstream: new Numbers(store, "upstream"),
    };
    this.#names = { input: new NameField(store), result: new NameField(store) };
  }

  get hasCode(): boolean {
    return this.#form.store.isCoded && this.#form.store.shows("code");
  }

  /** Call after each draw. */
  updated(): void {
    this.#code.present?.updated();
  }

  get isShown(): boolean {
    const { store } = this.#form;
    if (store.hidesControls || (store.frame?.survey && !store.isCoded)) return false;
    const hasStepForm = store.shows("options") && store.scene.steps.length > 0;
    return this.hasCode || hasStepForm || store.shows("input") || store.shows("upstream");
  }

  get isBusy(): boolean {
    return this.#numbers.input.isBusy || this.#numbers.upstream.isBusy;
  }

  /** Why some typed numbers cannot be read, if they cannot. */
  get error(): string | undefined {
    return this.#numbers.input.error ?? this.#numbers.upstream.error;
  }

  render(isNarrow: boolean): Control {
    const [form, { store }] = [this.#form, this.#form];
    if (!this.isShown) return nothing;
    return html`<div class="options">
      ${this.hasCode ? this.#code.render((code) => code.render()) : nothing}
      ${store.shows("options") ? stepSection(form, this.#names.result, isNarrow) : nothing}
      ${store.shows("input") ? inputSection(form, this.#numbers.input, this.#names.input) : nothing}
      ${store.shows("upstream") && store.shows("backward") && store.hasTensors ? upstreamSection(form, this.#numbers.upstream) : nothing}
    </div>`;
  }
}
