// The scene as a program to copy.

import { type TemplateResult, html, nothing } from "lit";
import { Query } from "../engine/query.js";
import { copyable } from "../forms/copyable.js";
import { choices, reason } from "../forms/form.js";
import type { Code as Program } from "../scene/scene.js";
import type { Store } from "../state/store.js";
import { currentStep } from "./cards.js";

const LIBRARIES = {
  numpy: "NumPy",
  pytorch: "PyTorch",
  jax: "JAX",
  tensorflow: "TensorFlow",
  onnxruntime: "ONNX Runtime",
  default: "JavaScript",
};
type Library = keyof typeof LIBRARIES;

export class CodeTab {
  readonly #store: Store;
  readonly query: Query<Program>;
  #chosen: Library | undefined;

  constructor(store: Store) {
    this.#store = store;
    this.query = new Query(() => store.redraw());
  }

  render(): TemplateResult {
    const store = this.#store;
    if (store.problem)
      return html`${reason(`there is no program to copy until this is mended: ${store.refusal}`)}`;
    const { rules = store.frame?.listing?.rules ?? "default" } = store.validScene;
    const own =
      rules === "onnx"
        ? "onnxruntime"
        : rules === "default" || rules === "popart"
          ? "numpy"
          : rules;
    const library = this.#chosen ?? own;
    const outcome = this.query.get([library, ...currentStep(store)], (api) =>
      api.code(store.request(), library),
    );
    const { text, warnings = [] } = outcome?.value ?? {};
    const choose = (chosen: Library): void => {
      this.#chosen = chosen;
      store.redraw();
    };
    return html`${choices("Library", LIBRARIES, library, choose)}
    ${outcome?.problem ? reason(outcome.problem.reason) : nothing}
    ${warnings.map((warning) => html`<p class="error" role="status">${warning}</p>`)}
    ${text ? copyable("code", text, Math.min(20, text.split("\n").length), "off") : nothing}
    ${library === "numpy" || library === "onnxruntime" ? html`<p class="hint">It has no gradients, so this is the forward pass alone.</p>` : nothing}`;
  }
}
