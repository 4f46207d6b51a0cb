// CodeMirror, set up for a scene's code. This module is fetched on first use.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { Annotation, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  type Tooltip,
  hoverTooltip,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { type CodeSpan, type Remark, clamp, same } from "../scene/scene.js";
import type { Direction } from "../state/history.js";
import { completion } from "./completion.js";
import { hangingIndents } from "./hanging-indents.js";
import { isHolding, numberKnobs, turning } from "./knobs/in-editor.js";

export interface Notes {
  shapes: Remark[];
  warnings: Remark[];
  /** The expression of the selected tensor. */
  marked?: CodeSpan;
  fault?: CodeSpan;
  /** The calls that led to it. */
  callers: CodeSpan[];
  /** Whole lines that stand out, each by its class and a position in it. */
  lines: [name: "next" | "waiting" | "built", at: number][];
}

interface Owner {
  /** `isWhole` says that the edit wrote over all that was there. */
  typed(text: string, isWhole: boolean): void;
  /** A number has been turned. `isFirst` says that a drag or the hold of a key has just begun. */
  turned(text: string, isFirst: boolean): void;
  /** The editor has undone or redone a change of its own. */
  retraced(text: string, direction: Direction): void;
  moved(): void;
  /** The class of the tensor in each of the code's variables. */
  classes(): [string, string][];
  /** The expression at a position, with what it gives as its text. */
  described(at: number): Remark | undefined;
}

const setNotes = StateEffect.define<DecorationSet>();
/** Marks a change that came from a form, and not from typing. */
const fromOutside = Annotation.define<boolean>();

const notesField = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (notes, { effects, changes }) =>
    effects.find((effect) => effect.is(setNotes))?.value ?? notes.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

function tooltipOf(remark: Remark | undefined): Tooltip | null {
  if (!remark) return null;
  const dom = Object.assign(document.createElement("div"), {
    className: "signature",
    textContent: remark.text,
  });
  return { pos: remark.from, end: remark.to, above: true, create: () => ({ dom }) };
}

export class CodeEditor {
  readonly #view: EditorView;
  readonly #observer = new ResizeObserver(() => this.#keepCursorInSight());
  #height = 0;
  #notes: Notes | undefined;

  constructor(parent: Element, text: string, on: Owner) {
    const listener = EditorView.updateListener.of(
      ({ docChanged, selectionSet, transactions, state, startState, changes }) => {
        if (docChanged) this.#notes = undefined;
        if (transactions.some((one) => one.annotation(fromOutside))) return;
        const turn = transactions.map((one) => one.annotation(turning)).find(Boolean);
        if (turn) return on.turned(state.doc.toString(), turn.isFirst);
        const retraced = (["undo", "redo"] as const).find((direction) =>
          transactions.some((one) => one.isUserEvent(direction)),
        );
        if (docChanged && retraced) on.retraced(state.doc.toString(), retraced);
        else if (docChanged) {
          let kept = "";
          changes.iterGaps((from, _, length) => (kept += startState.sliceDoc(from, from + length)));
          on.typed(state.doc.toString(), !kept.trim());
        }
        if (docChanged || selectionSet) on.moved();
      },
    );
    this.#view = new EditorView({
      parent,
      root: parent.getRootNode() as ShadowRoot,
      doc: text,
      extensions: [
        pythonLanguage,
        syntaxHighlighting(classHighlighter),
        // A new line is indented as the code's first block is.
        indentUnit.compute(
          ["doc"],
          ({ doc }) => /^\S.*:\s*\n( +|\t)\S/m.exec(doc.toString())?.[1] ?? "    ",
        ),
        bracketMatching(),
        lineNumbers(),
        history(),
        completion(on.classes),
        numberKnobs,
        keymap.of([...defaultKeymap, ...historyKeymap]),
        placeholder("x = np.arange(6).reshape(2, 3)"),
        EditorView.lineWrapping,
        hangingIndents,
        EditorView.contentAttributes.of({ "aria-label": "Code", tabindex: "0" }),
        hoverTooltip(({ state }, at) => (isHolding(state) ? null : tooltipOf(on.described(at))), {
          hideOnChange: true,
        }),
        notesField,
        listener,
      ],
    });
    this.#observer.observe(this.#view.scrollDOM);
  }

  /** A message under the editor may take the room of the very line that is being typed. */
  #keepCursorInSight(): void {
    const [view, box, before] = [this.#view, this.#view.scrollDOM, this.#height];
    this.#height = box.clientHeight;
    if (!view.hasFocus || this.#height >= before) return;
    const { top, bottom } = view.lineBlockAt(this.cursor);
    const { top: above, bottom: below } = view.documentPadding;
    if (top < box.scrollTop + before)
      box.scrollTop = Math.max(box.scrollTop, above + bottom + below - this.#height);
  }

  get cursor(): number {
    return this.#view.state.selection.main.head;
  }

  /** A finger can turn a number without giving it the focus. */
  get isInUse(): boolean {
    return this.#view.hasFocus || isHolding(this.#view.state);
  }

  goTo(position: number): void {
    const anchor = Math.min(position, this.#view.state.doc.length);
    this.#view.dispatch({ selection: { anchor }, scrollIntoView: true });
    this.#view.focus();
  }

  /** Scrolls the editor alone, so that nothing moves under a finger or loses the focus. */
  reveal(position: number): void {
    const view = this.#view;
    const scroll = (): void => {
      const { top, bottom } = view.lineBlockAt(Math.min(position, view.state.doc.length));
      const box = view.scrollDOM;
      if (top < box.scrollTop || bottom + view.defaultLineHeight > box.scrollTop + box.clientHeight)
        box.scrollTop = (top + bottom - box.clientHeight) / 2;
    };
    scroll();
    // The heights of lines that were out of sight were only guessed.
    requestAnimationFrame(() => requestAnimationFrame(scroll));
  }

  /** Replaces only what differs, so that the cursor and the history keep their places. */
  setText(given: string): void {
    const [old, text] = [this.#view.state.doc.toString(), given.replaceAll(/\r\n?/g, "\n")];
    if (old === text) return;
    let [from, kept] = [0, 0];
    while (from < old.length && old[from] === text[from]) from++;
    while (
      kept < Math.min(old.length, text.length) - from &&
      old.at(-1 - kept) === text.at(-1 - kept)
    )
      kept++;
    this.#view.dispatch({
      changes: { from, to: old.length - kept, insert: text.slice(from, text.length - kept) },
      annotations: fromOutside.of(true),
    });
  }

  annotate(notes: Notes): void {
    if (same(notes, this.#notes)) return;
    this.#notes = notes;
    const { doc } = this.#view.state;
    const inside = (at: number): number => clamp(at, 0, doc.length);
    const mark = (name: string, span: CodeSpan | undefined) =>
      span && inside(span.from) < inside(span.to)
        ? [Decoration.mark({ class: name }).range(inside(span.from), inside(span.to))]
        : [];
    const shape = ({ to, text }: Remark) =>
      Decoration.line({ attributes: { "data-shape": text } }).range(doc.lineAt(inside(to)).from);
    const ranges = [
      ...notes.shapes.map(shape),
      ...notes.lines.map(([name, at]) =>
        Decoration.line({ class: name }).range(doc.lineAt(inside(at)).from),
      ),
      ...notes.warnings.flatMap((span) => mark("doubtful", span)),
      ...mark("marked", notes.marked),
      ...notes.callers.flatMap((span) => mark("calling", span)),
      ...mark("faulty", notes.fault),
    ];
    this.#view.dispatch({ effects: setNotes.of(Decoration.set(ranges, true)) });
  }

  destroy(): void {
    this.#observer.disconnect();
    this.#view.destroy();
  }
}
