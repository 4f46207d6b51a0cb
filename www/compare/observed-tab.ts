// "What I got": an output from elsewhere, held against the current step's.

import { type TemplateResult, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { type Outcome, describe } from "../engine/protocol.js";
import { Query } from "../engine/query.js";
import { type Control, fileInput, reason, typed } from "../forms/form.js";
import { resultName } from "../scene/graph.js";
import { lineageOf } from "../scene/lineage.js";
import type { Finding, Reproducer } from "../scene/scene.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import { adopt, currentStep, figure } from "./cards.js";
import type { Observed } from "./observed.js";

export class ObservedTab {
  readonly #store: Store;
  readonly #observed: Observed;
  /** What the query's answers are about. One about anything else is never shown. */
  #subject: unknown[] = [];
  query: Query<Finding>;

  constructor(store: Store, observed: Observed) {
    [this.#store, this.#observed] = [store, observed];
    this.query = new Query(() => store.redraw());
  }

  get #text(): string {
    return this.#store.view.observed;
  }

  /** Left empty, it is chosen to suit the values. */
  get #tolerance(): Record<"absolute" | "relative", string> {
    const { absolute, relative } = this.#store.view;
    return { absolute, relative };
  }

  #outcome(): Outcome<Finding> | undefined {
    const [store, source] = [this.#store, this.#observed.source];
    const given = source ? source.read : { value: this.#text.trim() && this.#text };
    if (given && "problem" in given && given.problem) return given;
    if (!given?.value) return undefined;
    const [observed, step] = [given.value, currentStep(store)];
    const subject = [lineageOf(store.validScene), step[0], source];
    if (subject.some((part, i) => part !== this.#subject[i]))
      [this.#subject, this.query] = [subject, new Query(() => store.redraw())];
    const [absolute, relative] = Object.values(this.#tolerance).map((text) =>
      text.trim() ? typed(text) : undefined,
    );
    const tolerance = { absolute, relative };
    return this.query.get([this.#text, tolerance, ...step], (api) =>
      api.observe(store.request(), step[0], observed, tolerance),
    );
  }

  #setAside(): Control {
    const output = this.#observed.setAside;
    if (!output) return nothing;
    return html`<p class="hint">${output.name} is set aside, as it may be for other inputs.</p>
      <div class="tools">
        <button @click=${() => this.#observed.use(output)}>Use ${output.name} here</button>
      </div>`;
  }

  render(context: Context, width: number): Control {
    const { store, readFile } = context;
    if (!store.frame?.steps.length)
      return html`<p class="hint">Add a step to compare an output with.</p>`;
    const [outcome, name] = [
      this.#outcome(),
      store.title(resultName(store.frame.steps, store.view.step)),
    ];
    const type = ({ target }: Event): void =>
      this.#observed.type((target as HTMLTextAreaElement).value);
    const bound = (key: "absolute" | "relative"): TemplateResult => {
      const set = ({ target }: Event): void =>
        store.look({ [key]: (target as HTMLInputElement).value });
      return html`<label class="inline"
        >${key}<input
          type="text"
          aria-label="${key} tolerance"
          placeholder=${Object.values(this.#tolerance).some((text) => text.trim()) ? "0" : "auto"}
          .value=${live(this.#tolerance[key])}
          @input=${set}
      /></label>`;
    };
    const source = this.#observed.source ? `${this.#observed.source.name}: ` : "";
    return html`<textarea
        aria-label="Observed output"
        rows="3"
        wrap="off"
        spellcheck="false"
        placeholder=${this.#observed.source ? `Using ${this.#observed.source.name}` : `Paste the ${name} that you got${readFile ? ", or drop its file" : ""}`}
        .value=${live(this.#text)}
        @input=${type}
        aria-invalid=${!!outcome?.problem}
      ></textarea>
      ${readFile ? fileInput("file of the observed output", (file) => this.#observed.take(file, readFile)) : nothing}
      ${this.#setAside()}
      <div class="row">${bound("absolute")}${bound("relative")}</div>
      ${outcome?.problem ? reason(source + describe(outcome.problem)) : nothing}
      ${!outcome && this.query.isBusy ? html`<p role="status">Comparing…</p>` : nothing}
      ${outcome?.value ? finding(outcome.value, context, width) : html`<p class="hint">Integers must be equal. A float may be off by the rounding of its own terms or of a print, or by absolute + relative × |expected| if you give those. NaN matches NaN.</p>`}`;
  }
}

function finding(
  { step, matches, lines, worst, excerpt, reproducers }: Finding,
  { store, pointer, look }: Context,
  width: number,
): TemplateResult {
  const [first, ...rest] = lines;
  const use = (reproducer: Reproducer): TemplateResult =>
    html`<button aria-label="Use ${reproducer.name}" @click=${() => adopt(store, reproducer, step)}>
      ${reproducer.name}
    </button>`;
  return html`<div class="finding" role="status">
      <p class="strong ${matches ? "" : "refused"}">${first}.</p>
      ${rest.map((line) => html`<p>${line}.</p>`)}
    </div>
    ${matches || !reproducers.length ? nothing : html`<div class="tools wrapped"><span class="name">Switch to</span>${reproducers.map(use)}</div>`}
    ${worst ? html`<div class="tools"><button @click=${() => pointer.pin(worst)}>Go to the worst cell</button></div>` : nothing}
    ${figure(excerpt, width, look)}`;
}
