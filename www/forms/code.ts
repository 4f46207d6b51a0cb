// A scene's code. The cursor selects the tensor under it, and the selection marks its expression.

import { type TemplateResult, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { ref } from "lit/directives/ref.js";
import { producerOf, readersOf, resultOf, withId } from "../scene/overview.js";
import { type CodeSpan, type Listing, type Remark, sizeOf } from "../scene/scene.js";
import { selectedTensor } from "../scene/view.js";
import type { Store } from "../state/store.js";
import type { Editor } from "./code-editor.js";
import { type Control, reason, sentence } from "./form.js";
import { oldWays } from "./old-ways.js";

export class CodeView {
  readonly #store: Store;
  #editor: Editor | undefined;
  /** Set when the cursor has moved, until the picture has followed it. */
  #hasMoved = false;
  /** Of the tensors in the code's variables. A half-typed line does not make them forgotten. */
  #classes: Listing["classes"] = [];

  constructor(store: Store) {
    this.#store = store;
  }

  /** What the code became, unless the text has changed since. */
  get #listing(): Listing | undefined {
    const { frame, scene, problem } = this.#store;
    const drawn = frame?.listing?.code;
    return drawn === scene.code || (problem?.span && drawn && scene.code?.startsWith(drawn))
      ? frame?.listing
      : undefined;
  }

  render(): TemplateResult {
    const { scene, problem, frame } = this.#store;
    const offers = frame?.listing ? oldWays(this.#store, frame.listing) : [];
    // It stands in while the editor is fetched, and for good if that fails.
    const plain = html`<textarea
      aria-label="Code"
      rows="8"
      spellcheck="false"
      .value=${live(scene.code ?? "")}
      @input=${({ target }: Event) => this.#type((target as HTMLTextAreaElement).value)}
    ></textarea>`;
    return html`<section class="code" aria-label="Code view" data-path="code">
      <div ${ref(this.#mount)}></div>
      ${this.#editor ? nothing : plain}
      ${problem?.span ? reason(problem.reason.replace(/\?$/, "")) : nothing} ${this.#callers()}
      ${frame?.listing?.warnings.map(({ text }) => html`<p class="message" role="status">${sentence(text)}</p>`)}
      ${offers}
      ${frame?.listing?.hasRandom && !(scene.random && frame.listing.isSeeded) ? html`<p class="hint">Random values are Tilescope’s own, and not the library’s.</p>` : nothing}
    </section>`;
  }

  /** The lines that led to an error, each of which takes the cursor there. */
  #callers(): Control {
    const { problem, scene } = this.#store;
    if (!problem?.callers?.length) return nothing;
    const row = ({ from }: CodeSpan): TemplateResult => {
      const number = (scene.code ?? "").slice(0, from).split("\n").length;
      return html`<li>
        <button @click=${() => this.#editor?.goTo(from)}>
          from line ${number}: <code>${scene.code?.split("\n")[number - 1]?.trim()}</code>
        </button>
      </li>`;
    };
    return html`<ol class="callers" aria-label="The lines that led there">
      ${problem.callers.map(row)}
    </ol>`;
  }

  readonly #mount = async (parent: Element | undefined): Promise<void> => {
    this.#editor?.destroy();
    this.#editor = undefined;
    const module = parent && (await import("./code-editor.js").catch(() => undefined));
    if (!parent?.isConnected || !module || this.#editor) return;
    const moved = (): void => {
      this.#hasMoved = true;
      this.#store.redraw();
    };
    this.#editor = new module.Editor(parent, this.#store.scene.code ?? "", {
      typed: (text) => this.#type(text),
      moved,
      classes: () => this.#classes,
    });
    this.#store.redraw();
  };

  #type(code: string): void {
    this.#store.edit((scene) => ({ ...scene, code }), { group: "code", refitFrom: 0 });
  }

  /** Call after each draw. */
  updated(): void {
    const [store, editor, listing] = [this.#store, this.#editor, this.#listing];
    const classes = store.frame?.listing?.classes ?? [];
    this.#classes = store.problem ? [...new Map([...this.#classes, ...classes])] : classes;
    if (!editor) return;
    editor.setText(store.scene.code ?? "");
    if (store.isBusy) return;
    const overview = store.frame?.overview;
    const id =
      store.tensor(selectedTensor(store.view.selection))?.subject.id ??
      (overview && resultOf(overview, store.view.step));
    const marked = listing?.definitions.find(
      ({ text }) => overview && text === withId(overview, id)?.name,
    );
    editor.annotate({
      shapes: listing?.shapes ?? [],
      warnings: listing?.warnings ?? [],
      marked,
      fault: store.problem?.span,
      callers: store.problem?.callers ?? [],
    });
    if (this.#hasMoved && listing) this.#select(tensorAt(listing, editor.cursor));
    this.#hasMoved = false;
  }

  #select(name: string | undefined): void {
    const store = this.#store;
    const [info, overview] = [store.tensor(name), store.frame?.overview];
    if (!info || !overview || selectedTensor(store.view.selection) === name) return;
    const step =
      producerOf(overview, info.subject.id) ??
      readersOf(overview, info.subject.id)[0] ??
      store.view.step;
    const selection =
      sizeOf(info.shape) > 0 ? { tensor: info.name, index: info.shape.map(() => 0) } : undefined;
    store.look({ step, selection, sliders: [], action: 0 });
  }
}

/** That of the innermost expression at a position. Elsewhere in a statement, its whole value's. */
function tensorAt({ expressions, shapes }: Listing, at: number): string | undefined {
  const length = ({ from, to }: Remark): number => to - from;
  const isAt = ({ from, to }: Remark): boolean => from <= at && at <= to;
  const statement = shapes.find(isAt);
  const inside = expressions.filter(
    ({ from, to }) => statement && statement.from <= from && to <= statement.to,
  );
  const [innermost] = expressions.filter(isAt).toSorted((a, b) => length(a) - length(b));
  const [outermost] = inside.toSorted((a, b) => length(b) - length(a));
  return (at === statement?.to ? outermost : (innermost ?? outermost))?.text;
}
