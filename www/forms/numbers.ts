// A text area for a tensor's numbers, which Rust reads as they are typed or pasted.

import { type TemplateResult, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { ask } from "../engine/engine.js";
import { LatestWins } from "../engine/latest.js";
import { inputNamed, inputPath } from "../scene/graph.js";
import { type TensorSpec, type TypedTensor, clamp, same } from "../scene/scene.js";
import type { Store } from "../state/store.js";
import { reason } from "./form.js";

interface Draft {
  /** The path of the tensor that it is for. */
  of: string;
  text: string;
  /** The tensor that the text was typed over, or that it was read as. */
  tensor: Partial<TensorSpec> | undefined;
  error?: string;
}

export class Numbers {
  readonly #store: Store;
  readonly #key: "input" | "upstream";
  readonly #jobs = new LatestWins();
  #draft: Draft | undefined;

  constructor(store: Store, key: "input" | "upstream") {
    this.#store = store;
    this.#key = key;
  }

  get #tensor(): Partial<TensorSpec> | undefined {
    const { scene, view } = this.#store;
    return (this.#key === "input" ? inputNamed(scene, view.input) : scene.upstream) as
      Partial<TensorSpec> | undefined;
  }

  get #path(): string {
    return this.#key === "input" ? inputPath(this.#store.view.input) : this.#key;
  }

  /** The typed text stands until the cells are changed in some other way. */
  get #standing(): Draft | undefined {
    const [now, then] = [this.#tensor, this.#draft?.tensor];
    const isSameSource =
      this.#draft?.of === this.#path &&
      now?.fill === then?.fill &&
      (now?.data === then?.data || same(now?.data, then?.data));
    return isSameSource && (this.#draft?.error || same(now?.shape, then?.shape))
      ? this.#draft
      : undefined;
  }

  /** Why the text cannot be read, if it cannot. */
  get error(): string | undefined {
    return this.#standing?.error;
  }

  render(
    label: string,
    written: string | undefined,
    adopt: (tensor: TypedTensor) => void,
  ): TemplateResult {
    const text = this.#standing?.text ?? written ?? "";
    const input = ({ target }: Event): void =>
      this.#read((target as HTMLTextAreaElement).value, adopt);
    const id = `${this.#key}-error`;
    return html`<textarea
        aria-label=${label}
        rows=${clamp(text.split("\n", 7).length, 2, 6)}
        wrap="off"
        spellcheck="false"
        autocapitalize="off"
        placeholder=${written === undefined ? "Too many to list here" : "Type or paste numbers"}
        .value=${live(text)}
        @input=${input}
        aria-invalid=${!!this.error}
        aria-describedby=${this.error ? id : nothing}
      ></textarea>
      ${this.error ? reason(this.error, id) : nothing}`;
  }

  #read(text: string, adopt: (tensor: TypedTensor) => void): void {
    const draft: Draft = { of: this.#path, text, tensor: this.#tensor, error: this.error };
    this.#draft = draft;
    this.#jobs.submit(async (signal) => {
      const outcome = await ask((api) => api.readText(text), signal);
      if (signal.aborted) return;
      if (outcome?.value) adopt(outcome.value);
      [draft.tensor, draft.error] = [this.#tensor, outcome?.problem?.reason];
      this.#store.redraw();
    });
  }
}
