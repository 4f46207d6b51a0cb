// A call that is typed or pasted stands beside the current step, and can take its place.

import { type TemplateResult, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { ask } from "../engine/engine.js";
import { Query } from "../engine/query.js";
import { type Control, reason } from "../forms/form.js";
import { withStepExpanded } from "../scene/edits.js";
import type { OptionRow, PastedCall } from "../scene/scene.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import { adopt, currentStep, refusalCard, resultCard } from "./cards.js";

export class CallBox {
  readonly #store: Store;
  readonly query: Query<PastedCall>;
  #text = "";

  constructor(store: Store) {
    this.#store = store;
    this.query = new Query(() => store.redraw());
  }

  #type(text: string): void {
    this.#text = text;
    this.#store.redraw();
  }

  /** Reads the text afresh, since Enter may come before the last answer has. */
  async #use(): Promise<void> {
    const [store, text] = [this.#store, this.#text];
    const read = await ask((api) => api.pasted(store.request(), currentStep(store)[0], text));
    if (!read?.value || read.value.refusal) return;
    const { graph, rules } = read.value;
    if (!graph) {
      if (!(await adopt(store, read.value))) return;
    } else if (store.isCoded) return;
    else {
      const [at, tensors] = [store.view.step, JSON.parse(graph.tensors)];
      store.edit((scene) => ({ ...withStepExpanded(scene, at, graph.steps, tensors), rules }), {
        refitFrom: at + graph.steps.length,
      });
    }
    if (this.#text === text) this.#type("");
  }

  render(context: Context, width: number): TemplateResult {
    const [store, text] = [this.#store, this.#text];
    const step = currentStep(store);
    const outcome = text.trim()
      ? this.query.get([text, ...step], (api) => api.pasted(store.request(), step[0], text))
      : undefined;
    const keydown = (event: KeyboardEvent): void => {
      if (event.key !== "Enter" || event.shiftKey) return;
      event.preventDefault();
      void this.#use();
    };
    return html`<textarea
        class="paste"
        aria-label="Paste a call"
        rows="1"
        spellcheck="false"
        autocapitalize="off"
        enterkeyhint="go"
        placeholder="Paste a call, such as F.pad(x, (0, 3, 1, 2))"
        aria-invalid=${!!outcome?.problem}
        .value=${live(text)}
        @input=${({ target }: Event) => this.#type((target as HTMLTextAreaElement).value)}
        @keydown=${keydown}
      ></textarea>
      ${outcome?.problem ? reason(outcome.problem.reason) : nothing}
      ${outcome?.value ? this.#beside(outcome.value, context, width) : nothing}`;
  }

  #beside(
    { graph, options, result, refusal, caveat }: PastedCall,
    { look }: Context,
    width: number,
  ): Control {
    const row = ({ name, current, pasted }: OptionRow): TemplateResult =>
      html`<tr class=${current === pasted ? "" : "differs"}>
        <th scope="row">${name}</th>
        <td>${current || "–"}</td>
        <td>${current === pasted ? "" : "≠ "}${pasted || "–"}</td>
      </tr>`;
    const [count, needsTyping] = [graph?.steps.length ?? 1, !!graph && this.#store.isCoded];
    return html`<div class="beside">
      <table class="options-table">
        <tr>
          <th scope="col">Option</th>
          <th scope="col">This step</th>
          <th scope="col">Your call</th>
        </tr>
        ${options.map(row)}
      </table>
      ${caveat ? reason(caveat) : nothing}
      <ul class="cards" aria-label="Your call">
        ${result ? resultCard(result, width - 20, look) : refusal && refusalCard(refusal)}
      </ul>
      ${needsTyping ? html`<p class="hint">This changes more than one step's options, so type it in the code.</p>` : nothing}
      <div class="tools">
        <button class="primary" ?disabled=${!result || needsTyping} @click=${() => this.#use()}>
          ${count > 1 ? `Use these ${count} steps` : "Use as this step"}
        </button>
        <button @click=${() => this.#type("")}>Clear the call</button>
      </div>
    </div>`;
  }
}
