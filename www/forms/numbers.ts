// A text area for a tensor's numbers, which Rust reads as they are typed or pasted.

import { type TemplateResult, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { ask } from "../engine/engine.js";
import { LatestWins } from "../engine/latest.js";
import { Query } from "../engine/query.js";
import { inputNamed, inputOnShow, inputPath } from "../scene/graph.js";
import { type Edges, type TensorSpec, type TypedTensor, clamp, same } from "../scene/scene.js";
import type { Store } from "../state/store.js";
import type { TypedNumbers } from "../state/work.js";
import { reason } from "./form.js";

export class Numbers {
  readonly #store: Store;
  readonly #key: "input" | "upstream";
  readonly #jobs: LatestWins;
  #edges: Edges = {};
  readonly #written: Query<string | undefined>;

  constructor(store: Store, key: "input" | "upstream") {
    this.#store = store;
    this.#key = key;
    this.#jobs = new LatestWins(() => store.redraw());
    this.#written = new Query(() => store.redraw());
  }

  get isBusy(): boolean {
    return this.#jobs.isBusy || this.#written.isBusy;
  }

  /** An input's cells as text. The frame's will not do while the scene is refused, as they may be older. */
  ofInput(name: string): string | undefined {
    const store = this.#store;
    const { frame, problem, scene, isBusy } = store;
    if (!problem && (isBusy || frame?.texts.has(name))) return frame?.texts.get(name);
    const outcome = this.#written.get([inputNamed(scene, name)], (api) =>
      api.inputText(store.request(scene), name),
    );
    return outcome && !outcome.problem ? outcome.value : "";
  }

  get #tensor(): Partial<TensorSpec> | undefined {
    const { scene } = this.#store;
    return (
      this.#key === "input" ? inputNamed(scene, inputOnShow(scene) ?? "x") : scene.upstream
    ) as Partial<TensorSpec> | undefined;
  }

  get #path(): string {
    return this.#key === "input" ? inputPath(inputOnShow(this.#store.scene) ?? "x") : this.#key;
  }

  /** The typed text stands until the cells are changed in some other way. */
  get #standing(): TypedNumbers | undefined {
    const typed = this.#store.typedNumbers[this.#path];
    const [now, then] = [this.#tensor, typed?.tensor];
    const isSameSource = typed && same(now?.fill, then?.fill) && same(now?.data, then?.data);
    return isSameSource && (typed.error || same(now?.shape, then?.shape)) ? typed : undefined;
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
    const typed = this.#standing;
    const text = typed?.text ?? written ?? "";
    // A reload, or a turn to another tensor, came before it had been read.
    if (typed && !typed.isRead && !this.#jobs.isBusy) this.#read(text, adopt);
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

  #read(text: string, adopt: (tensor: TypedTensor) => void, chosen?: Edges): void {
    // A choice lasts through typing, but not through a paste.
    const isTyping = Math.abs(text.length - (this.#standing?.text.length ?? Infinity)) <= 1;
    const edges = (this.#edges = chosen ?? (isTyping ? this.#edges : {}));
    const [path, { input }] = [this.#path, this.#store.view];
    const [last, tensor] = [this.#standing, this.#tensor];
    const isTypeRefused = !!this.#store.problem && last?.tensor?.dtype === tensor?.dtype;
    const typed: TypedNumbers = {
      text,
      tensor,
      isRead: false,
      error: this.error,
      ownType: isTypeRefused ? last?.ownType : undefined,
    };
    this.#store.typedNumbers[this.#path] = typed;
    this.#jobs.submit(async (signal) => {
      const outcome = await ask((api) => api.readText(text, edges), signal);
      if (signal.aborted || this.#standing !== typed) return;
      // Undo goes back to the cells from before the typing, and not to its text.
      delete this.#store.typedNumbers[this.#path];
      const read = outcome?.value;
      // If the scene would not take a print's type, that goes when the print does.
      const ownType = read ? read.implied && (typed.ownType ?? typed.tensor?.dtype) : typed.ownType;
      if (read) adopt({ ...read, implied: read.implied ?? typed.ownType });
      const readAgain = (other: Edges): void => {
        if (this.#path !== path) this.#store.look({ input });
        this.#read(text, adopt, other);
      };
      const doubts = outcome?.value?.doubts ?? [];
      this.#store.offer(
        doubts.map(({ note, title, other }) => ({
          notice: note,
          title,
          take: () => readAgain(other),
        })),
      );
      const error = outcome?.problem?.reason;
      this.#store.typedNumbers[this.#path] = {
        text,
        tensor: this.#tensor,
        isRead: true,
        error,
        ownType,
      };
    });
  }
}
