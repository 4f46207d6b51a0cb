// A model's nodes, with fields for whatever the model leaves open.

import { type TemplateResult, html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import type { Feeds, ModelReport, NodeReport, OpenValue } from "../../package/readers.js";
import { badge } from "../compare/panel.js";
import { counted } from "../layout/text.js";
import { fileInput, typedList } from "../forms/form.js";
import { DTYPES } from "../forms/step-form.js";
import type { DType, TensorSpec } from "../scene/scene.js";
import { type Search, isFound, searchable } from "./listing.js";

/** A form costs a browser far more than a row does. */
const MAX_INPUT_FIELDS = 20;

interface Actions {
  /** Each of these gives nothing if it is refused, and has then said why. */
  examine(feeds: Feeds): Promise<ModelReport | undefined>;
  readFile(file: File): Promise<TensorSpec | undefined>;
  open(node: NodeReport): void;
  redraw(): void;
}

export class ModelList {
  readonly #actions: Actions;
  #report: ModelReport;
  #feeds: Feeds = {};

  constructor(report: ModelReport, actions: Actions) {
    this.#report = report;
    this.#actions = actions;
  }

  async #use(feeds: Feeds): Promise<void> {
    const report = await this.#actions.examine(feeds);
    if (report) [this.#report, this.#feeds] = [report, feeds];
    this.#actions.redraw();
  }

  render(search: Search): TemplateResult {
    const { opset, nodes, notExamined, openInputs } = this.#report;
    const given = ([name, { dtype, shape }]: [string, Feeds[string]]): TemplateResult => {
      const { [name]: _forgotten, ...others } = this.#feeds;
      return html`<p class="need">
        <b>${name}</b> is given as ${shape.join("×") || "scalar"} ${dtype}
        <button aria-label="Forget ${name}" @click=${() => this.#use(others)}>Forget</button>
      </p>`;
    };
    const inputs = openInputs.filter(({ name }) => !Object.hasOwn(this.#feeds, name));
    return html`<p>
        Opset ${opset}: ${counted(nodes.length, "node")} listed, and
        ${counted(notExamined, "other")} not examined.
      </p>
      ${inputs.length ? this.#inputs(inputs, search) : nothing}
      ${Object.entries(this.#feeds).map(given)}
      ${searchable("node", nodes, search, (node) => this.#row(node))}`;
  }

  #inputs(inputs: OpenValue[], search: Search): TemplateResult {
    const matches =
      inputs.length > MAX_INPUT_FIELDS
        ? inputs.filter(({ name }) => isFound(name, search))
        : inputs;
    const hidden = inputs.length - Math.min(matches.length, MAX_INPUT_FIELDS);
    return html`<details>
      <summary>${counted(inputs.length, "input")} of open shape</summary>
      ${matches.slice(0, MAX_INPUT_FIELDS).map((input) => this.#field(input))}
      ${hidden > 0 ? html`<p class="hint">${counted(hidden, "more input")}: search below to find one.</p>` : nothing}
    </details>`;
  }

  #row(node: NodeReport): TemplateResult {
    const { name, op, scene, needs, problem, before, after, dissenters = [] } = node;
    return html`<div>
        <b>${name}</b>
        <small
          >${op}${scene ? ` of ${scene.input.shape.join("×") || "scalar"} ${scene.input.dtype}` : ""}</small
        >
        <p class="hint">
          Reads ${before.join(", ") || "an input or a constant"}. Feeds
          ${after.join(", ") || "an output"}.
        </p>
        ${dissenters.length ? html`<p class="hint"><span aria-hidden="true">${badge(dissenters)}</span> Differs in ${dissenters.join(", ")}.</p>` : nothing}
        ${problem ? html`<p class="error">${problem}</p>` : nothing}
      </div>
      ${scene ? html`<button aria-label="Open ${name}" @click=${() => this.#actions.open(node)}>Open</button>` : nothing}
      ${needs.map((need) => this.#field(need))}`;
  }

  /** A shape or a list of numbers to type, or a tensor to choose or drop. */
  #field(need: OpenValue): TemplateResult {
    // Keyed, so that typed text never passes to the field that takes this one's place.
    return html`${keyed(need.name, this.#form(need))}`;
  }

  #form({ name, kind, recorded }: OpenValue): TemplateResult {
    const feed = (value: Feeds[string] | undefined): unknown =>
      value && this.#use({ ...this.#feeds, [name]: value });
    const feedFile = async (file: File): Promise<unknown> =>
      feed(await this.#actions.readFile(file));
    const submit = (event: SubmitEvent): void => {
      event.preventDefault();
      const fields = new FormData(event.target as HTMLFormElement);
      const [dtype, numbers] = [
        fields.get("dtype") as DType,
        typedList(String(fields.get("numbers"))),
      ];
      feed(
        kind === "shape"
          ? { dtype, shape: numbers }
          : { dtype, shape: [numbers.length], data: numbers },
      );
    };
    const drop = (event: DragEvent): void => {
      const [file] = event.dataTransfer?.files ?? [];
      if (!file) return;
      event.preventDefault();
      event.stopPropagation();
      void feedFile(file);
    };
    const usual = kind === "shape" ? "float32" : "int64";
    const sizes = recorded.sizes?.join(", ");
    const placeholder = kind === "shape" ? sizes || "such as 1, 8, 64" : "such as 0, 1";
    return html`<form class="need" @submit=${submit} @drop=${drop}>
      <span
        >The ${kind} of <b>${name}</b>${sizes ? html` <small>[${sizes}]</small>` : nothing}</span
      >
      <input
        type="text"
        name="numbers"
        required
        aria-label="${kind} of ${name}"
        placeholder=${placeholder}
        autocomplete="off"
      />
      <select name="dtype" aria-label="type of ${name}">
        ${(recorded.dtype ? [recorded.dtype] : DTYPES).map((dtype) => html`<option ?selected=${dtype === usual}>${dtype}</option>`)}
      </select>
      <button aria-label="Use for ${name}">Use</button> or
      ${fileInput(`tensor for ${name}`, feedFile)}
    </form>`;
  }
}
