// "This is what I got": an output from elsewhere, held against the current step's.

import { type TemplateResult, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { type Outcome, describe } from "../engine/protocol.js";
import { Query } from "../engine/query.js";
import { type Control, fileInput, reason, typed } from "../forms/form.js";
import { resultName } from "../scene/graph.js";
import type { Finding, Reproducer, TensorSpec } from "../scene/scene.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import { adopt, currentStep, figure } from "./cards.js";

export class Observed {
  readonly #store: Store;
  readonly query: Query<Finding>;
  #file: { name: string; read?: Outcome<TensorSpec> } | undefined;
  /** Outputs that came with the scene, by the names of its results. They stand until another is given. */
  #held: { title: string; outputs: Map<string, Outcome<TensorSpec>> } | undefined;

  constructor(store: Store) {
    this.#store = store;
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

  hold(title: string, outputs: Map<string, TensorSpec>): void {
    this.#held = {
      title,
      outputs: new Map([...outputs].map(([name, value]) => [name, { value }])),
    };
    this.#file = undefined;
    if (this.#text) this.#store.look({ observed: "" });
  }

  give(name: string, value: TensorSpec): void {
    this.#file = { name, read: { value } };
  }

  /** The output that is in use, unless it is typed. */
  get #source(): { name: string; read?: Outcome<TensorSpec> } | undefined {
    const read = this.#held?.outputs.get(
      resultName(this.#store.frame?.steps ?? [], this.#store.view.step),
    );
    return (
      this.#file ??
      (this.#held && read && !this.#text ? { name: this.#held.title, read } : undefined)
    );
  }

  async take(file: File, readFile: NonNullable<Context["readFile"]>): Promise<void> {
    const taken = (this.#file = { name: file.name });
    this.#store.redraw();
    Object.assign(taken, { read: await readFile(file) });
    this.#store.redraw();
  }

  #outcome(): Outcome<Finding> | undefined {
    const store = this.#store;
    const given = this.#source ? this.#source.read : { value: this.#text.trim() && this.#text };
    if (given && "problem" in given && given.problem) return given;
    if (!given?.value) return undefined;
    const [observed, step] = [given.value, currentStep(store)];
    const [absolute, relative] = Object.values(this.#tolerance).map((text) =>
      text.trim() ? typed(text) : undefined,
    );
    const tolerance = { absolute, relative };
    return this.query.get([observed, tolerance, ...step], (api) =>
      api.observe(store.request(), step[0], observed, tolerance),
    );
  }

  render(context: Context, width: number): Control {
    const { store, readFile } = context;
    if (!store.frame?.steps.length)
      return html`<p class="hint">Add a step to compare an output with.</p>`;
    const [outcome, name] = [this.#outcome(), resultName(store.frame.steps, store.view.step)];
    const type = ({ target }: Event): void => {
      this.#file = undefined;
      store.look({ observed: (target as HTMLTextAreaElement).value });
    };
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
    const source = this.#source ? `${this.#source.name}: ` : "";
    return html`<textarea
        aria-label="Observed output"
        rows="3"
        wrap="off"
        spellcheck="false"
        placeholder=${this.#source ? `Using ${this.#source.name}` : `Paste the ${name} that you got${readFile ? ", or drop its file" : ""}`}
        .value=${live(this.#file ? "" : this.#text)}
        @input=${type}
        aria-invalid=${!!outcome?.problem}
      ></textarea>
      ${readFile ? fileInput("file of the observed output", (file) => this.take(file, readFile)) : nothing}
      <div class="row">${bound("absolute")}${bound("relative")}</div>
      ${outcome?.problem ? reason(source + describe(outcome.problem)) : nothing}
      ${outcome?.value ? finding(outcome.value, context, width) : html`<p class="hint">Integers must be equal. A float may be off by the rounding of its type or of a print, or by absolute + relative × |expected| if you give those. NaN matches NaN.</p>`}`;
  }
}

function finding(
  { matches, lines, worst, excerpt, reproducers }: Finding,
  { store, pointer, look }: Context,
  width: number,
): TemplateResult {
  const [first, ...rest] = lines;
  const use = (reproducer: Reproducer): TemplateResult =>
    html`<button aria-label="Use ${reproducer.name}" @click=${() => adopt(store, reproducer)}>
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
