// A box whose text goes to a function of the program. It answers with the weights of the iteration on show.

import { html, nothing } from "lit";
import { Query } from "../engine/query.js";
import type { Store } from "../state/store.js";
import { type Control, type Form, sentence } from "./form.js";

export class TryOut {
  readonly #store: Store;
  readonly #answer: Query<string>;

  constructor(store: Store) {
    this.#store = store;
    this.#answer = new Query(() => store.redraw());
  }

  get isBusy(): boolean {
    return this.#answer.isBusy;
  }

  render(form: Form, isRunning: boolean): Control {
    const store = this.#store;
    const [{ tryOut }, { frame }] = [store.view, store];
    if (!tryOut || !frame?.listing || frame.exercise) return nothing;
    const { function: name, label = "Try it", text = "" } = tryOut;
    // The worker holds one run, so none is asked for during an edit.
    if (!store.isBusy)
      this.#answer.get([frame.stamp, name, text], (api) => api.tryOut(store.request(), name, text));
    const { value, problem } = this.#answer.latest ?? {};
    const set = (typed: string): void => store.look({ tryOut: { ...tryOut, text: typed } });
    const field = { path: "view.tryOut", label, value: text, set };
    // A run would otherwise have its answer read out several times a second.
    return html`<div class="words try-out">
      <label><b>${label}</b>${form.text(field, String, String)}</label>
      <span aria-hidden="true">→</span>
      <output
        class=${problem ? "refused" : ""}
        aria-label="answer"
        aria-live=${isRunning ? "off" : "polite"}
        >${problem ? sentence(problem.reason) : value}</output
      >
    </div>`;
  }
}
