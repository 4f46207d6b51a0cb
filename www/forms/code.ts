// A scene's code. The cursor selects the tensor under it, and the selection marks its expression.

import { type TemplateResult, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { ref } from "lit/directives/ref.js";
import { AUTOMATIC, isAutomatic } from "../scene/edits.js";
import { isOfStep, resultOf, withId } from "../scene/overview.js";
import { expressionAt, innermostAt, isRepeated, lineAround, lineNumber } from "../scene/remarks.js";
import { type CodeSpan, type Listing, type Remark, shapeText } from "../scene/scene.js";
import { selectedTensor } from "../scene/view.js";
import { preferLearning } from "../state/asides.js";
import { isAnotherProgram } from "../state/coded.js";
import { showTensor } from "../state/showing.js";
import type { Stepper } from "../state/stepper.js";
import type { Store } from "../state/store.js";
import type { CodeEditor, Notes } from "./code-editor.js";
import { type Control, reason, sentence } from "./form.js";
import { turnTo } from "./knobs/slider.js";
import { oldWays } from "./old-ways.js";
import { stepping } from "./stepping.js";

const TURNING_HINT = html`<p class="turning-hint">
  <span class="for-mouse">Drag any number, or press Alt+↑ or ↓ in it.</span>
  <span class="for-finger">Tap any number for a slider.</span>
</p>`;

export class CodeView {
  readonly #store: Store;
  #editor: CodeEditor | undefined;
  /** Set when the cursor has moved, until the picture has followed it. */
  #hasMoved = false;
  /**
   * The classes of the tensors in the code's variables. They are remembered while a line is half
   * typed.
   */
  #classes: Listing["classes"] = [];
  readonly #stepper: Stepper;
  /** The editor's holder, while it is on show. */
  #parent: Element | undefined;
  /** The stop whose line has been scrolled to. */
  #revealed: number | undefined;
  #fault: number | undefined;
  /** The step whose line has been scrolled to. */
  #step: number | undefined;
  /** A selector for what gets the focus after the next draw, which removes the button that has it. */
  #heir: string | undefined;

  constructor(store: Store, stepper: Stepper) {
    [this.#store, this.#stepper] = [store, stepper];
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
    return html`<section
      class="code ${this.#stepper.walk ? "stepped" : ""}"
      aria-label="Code view"
      data-path="code"
    >
      <div ${ref(this.#mount)}></div>
      ${this.#editor ? nothing : plain} ${this.#stepper.walk ? this.#stepping() : nothing}
      ${problem?.span ? reason(problem.reason.replace(/\?$/, "")) : nothing} ${this.#callers()}
      ${this.#stepper.walk ? nothing : this.#stepping()}
      ${frame?.listing?.warnings.map(({ text }) => html`<p class="message" role="status">${sentence(text)}</p>`)}
      ${offers} ${this.#editor && !this.#stepper.walk ? TURNING_HINT : nothing}
      ${frame?.listing?.hasRandom && !(scene.random && frame.listing.isSeeded) ? html`<p class="hint">Random values are Tilescope’s own, and not the library’s.</p>` : nothing}
    </section>`;
  }

  #stepping(): Control {
    const [store, stepper, listing] = [this.#store, this.#stepper, this.#listing];
    const end = (): void => {
      this.#heir = ".step-through > button";
      stepper.end();
    };
    if (stepper.walk) return stepping(store, stepper, end);
    // One step, or one line, has nothing to go through.
    const { code = "" } = store.scene;
    const isPlain = store.frame?.steps.length === 1 && !store.problem?.callers?.length;
    if (!store.frame?.listing || isPlain || !code.trim().includes("\n")) return nothing;
    const cursor = this.#editor?.cursor ?? 0;
    const start = (at?: number): void => {
      if (!stepper.canStart) return;
      [this.#heir, this.#revealed] = [".stepping", undefined];
      stepper.start(at);
    };
    const choose = html`<button @click=${() => start(cursor)}>
      Choose the call of line ${lineNumber(code, cursor)}
    </button>`;
    return html`<div class="tools step-through">
      <button aria-disabled=${!stepper.canStart} @click=${() => start()}>Step through</button>
      ${listing && stepper.canStart && isRepeated(listing, lineAround(code, cursor)) ? choose : nothing}
    </div>`;
  }

  /** The lines that led to an error, each of which takes the cursor there. */
  #callers(): Control {
    const {
      problem: { callers = [], layer } = {},
      scene: { code = "" },
    } = this.#store;
    if (callers.length === 0 && !layer) return nothing;
    const row = (words: string, { from }: CodeSpan): TemplateResult => {
      const line = lineAround(code, from);
      return html`<li>
        <button @click=${() => this.#editor?.goTo(from)}>
          ${words} line ${lineNumber(code, from)}:
          <code>${code.slice(line.from, line.to).trim()}</code>
        </button>
      </li>`;
    };
    return html`<ol class="callers" aria-label="The lines that led there">
      ${layer ? row("built at", layer) : nothing} ${callers.map((span) => row("from", span))}
    </ol>`;
  }

  #described(at: number): Remark | undefined {
    const [store, { moment }] = [this.#store, this.#stepper];
    if (moment) return innermostAt(moment.expressions, at);
    const found = innermostAt(this.#listing?.expressions ?? [], at);
    const tensor =
      store.tensor(found?.text) ?? store.frame?.survey?.find(({ name }) => name === found?.text);
    return found && tensor && { ...found, text: `${shapeText(tensor.shape)} ${tensor.dtype}` };
  }

  readonly #mount = async (parent: Element | undefined): Promise<void> => {
    this.#editor?.destroy();
    [this.#editor, this.#parent] = [undefined, parent];
    const module = parent && (await import("./code-editor.js").catch(() => undefined));
    if (!parent?.isConnected || !module || this.#editor) return;
    const moved = (): void => {
      this.#hasMoved = true;
      this.#store.redraw();
    };
    this.#editor = new module.CodeEditor(parent, this.#store.scene.code ?? "", {
      typed: (text, isWhole) => this.#type(text, isWhole),
      turned: (text, isFirst) => {
        if (isFirst) this.#store.endTyping();
        turnTo(this.#store, text);
      },
      retraced: (text, direction) => this.#store.retraceCode(text, direction),
      moved,
      classes: () => this.#classes,
      described: (at) => this.#described(at),
    });
    this.#store.redraw();
  };

  #type(code: string, isWhole = !code.trim()): void {
    const store = this.#store;
    const { upstream, code: old = "" } = store.scene;
    const isNew = isWhole && isAnotherProgram(old, code);
    const losesUpstream = isNew && !!upstream && !isAutomatic(store.scene);
    // One Undo then brings back the old code with its upstream.
    if (losesUpstream) store.endTyping();
    store.edit((scene) => ({ ...scene, code, ...(isNew && { upstream: AUTOMATIC }) }), {
      group: "code",
      refitFrom: 0,
    });
    if (isNew) void preferLearning(store);
    if (losesUpstream)
      store.notify("The upstream gradient went with the old code. Undo brings both back.");
  }

  /** Call after each draw. */
  updated(): void {
    const [store, editor, listing] = [this.#store, this.#editor, this.#listing];
    const classes = store.frame?.listing?.classes ?? [];
    this.#classes = store.problem ? [...new Map([...this.#classes, ...classes])] : classes;
    if (this.#heir) {
      const heir = this.#parent?.parentElement?.querySelector<HTMLElement>(this.#heir);
      heir?.focus({ preventScroll: true });
      // On a phone the code has just changed its place in the column.
      this.#parent?.closest(".column .code")?.scrollIntoView({ block: "start" });
      this.#heir = undefined;
    }
    if (!editor) return;
    editor.setText(store.scene.code ?? "");
    const { moment, statement, walk } = this.#stepper;
    if (store.isBusy && !moment) return;
    editor.annotate({
      shapes: (moment ?? listing)?.shapes ?? [],
      warnings: listing?.warnings ?? [],
      marked: moment ? walk?.expression : this.#marked(),
      fault: store.problem?.span,
      callers: store.problem?.callers ?? [],
      lines: this.#lines(),
    });
    if (statement && moment?.stop !== this.#revealed) editor.reveal(statement.from);
    this.#revealed = moment?.stop;
    // Someone who is typing has their own place in sight.
    const fault = store.problem?.span?.from;
    if (fault !== undefined && fault !== this.#fault && !editor.isInUse) editor.reveal(fault);
    this.#fault = fault;
    const marked = moment || fault !== undefined ? undefined : this.#marked();
    if (marked && store.view.step !== this.#step && !editor.isInUse) editor.reveal(marked.from);
    this.#step = store.view.step;
    const hasMoved = this.#hasMoved;
    this.#hasMoved = false;
    if (hasMoved && walk) this.#stepper.follow(editor.cursor);
    else if (hasMoved && listing) showTensor(store, expressionAt(listing, editor.cursor)?.text);
  }

  /** The expression that made the selected tensor if that is on the stage, or else the result of the step on show. */
  #marked(): CodeSpan | undefined {
    const { frame, view } = this.#store;
    if (!frame) return undefined;
    const selected = this.#store.tensor(selectedTensor(view.selection));
    const isHere = selected && isOfStep(frame.overview, selected, view.step);
    const id = isHere ? selected.subject.id : resultOf(frame.overview, view.step);
    const name = frame.survey
      ? frame.listing?.steps[view.step]?.name
      : withId(frame.overview, id)?.name;
    return this.#listing?.definitions.find(({ text }) => text === name);
  }

  #lines(): Notes["lines"] {
    const [{ moment, statement }, layer] = [this.#stepper, this.#store.problem?.layer];
    const lines: Notes["lines"] = layer ? [["built", layer.from]] : [];
    if (!moment || !statement) return lines;
    const waiting = new Set(moment.calls.slice(0, -1).map(({ span }) => span.from));
    for (const at of waiting) lines.push(["waiting", at]);
    return [...lines, ["next", statement.from]];
  }
}
