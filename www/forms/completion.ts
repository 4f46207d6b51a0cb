// Completes the names that code knows, and shows the signature of the call that is being typed.

import {
  type Completion,
  type CompletionContext,
  type CompletionResult,
  acceptCompletion,
  autocompletion,
  closeCompletion,
} from "@codemirror/autocomplete";
import { localCompletionSource } from "@codemirror/lang-python";
import { syntaxTree } from "@codemirror/language";
import { type EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { EditorView, type Tooltip, keymap, showTooltip } from "@codemirror/view";
import type { KnownCall } from "../scene/scene.js";
import { KnownNames, membersAt } from "./known-names.js";

type NamesIn = (state: EditorState) => Promise<KnownNames>;

const WORD = /^[\p{L}\d_]*$/u;
/** A name, with any dots and whole-number subscripts in it. */
const DOTTED = /(?<![\p{L}\d_.)\]"'])[\p{L}_](?:[\p{L}\d_.]|\[\d+\])*$/u;
const PROSE = ["Comment", "String", "FormatString"];

const optionFor = ({ name, signature }: KnownCall): Completion => ({
  label: name,
  detail: signature ?? undefined,
});

/** The innermost call whose brackets hold the cursor. */
function callAround(state: EditorState): { callee: string; from: number } | undefined {
  const { head } = state.selection.main;
  const innermost = syntaxTree(state).resolveInner(head, -1);
  for (let node: typeof innermost | null = innermost; node; node = node.parent) {
    const isClosed = node.lastChild?.name === ")" && head >= node.to;
    if (node.name !== "ArgList" || isClosed || !node.parent) continue;
    return { callee: state.sliceDoc(node.parent.from, node.from), from: node.parent.from };
  }
  // After a comma and a space, the cursor lies past the end of a call that is still open.
  const line = state.doc.lineAt(head);
  const end = line.from + state.sliceDoc(line.from, head).trimEnd().length;
  return end < head && end > line.from
    ? callAround(state.update({ selection: { anchor: end } }).state)
    : undefined;
}

/** The parameters that can be given by name. */
function keywordsOf(signature = ""): Completion[] {
  const named = signature
    .slice(1, -1)
    .replaceAll(/\([^)]*\)|"[^"]*"|'[^']*'/g, "")
    .replace(/^.*\/(?=,|$)/, "");
  return [...named.matchAll(/(?:^|, )(\w+)/g)].map(([, name]) => ({ label: `${name}=`, boost: 1 }));
}

async function complete(
  context: CompletionContext,
  namesIn: NamesIn,
): Promise<CompletionResult | null> {
  const { state, pos, explicit } = context;
  if (PROSE.includes(syntaxTree(state).resolveInner(pos, -1).name)) return null;
  const line = state.sliceDoc(Math.max(state.doc.lineAt(pos).from, pos - 200), pos);
  const typed = DOTTED.exec(line)?.[0] ?? "";
  const [dot, before] = [typed.lastIndexOf("."), line.slice(0, line.length - typed.length)];
  const offer = (options: Completion[]): CompletionResult => ({
    from: pos - (typed.length - dot - 1),
    options,
    validFor: WORD,
  });
  const owner = typed.slice(0, Math.max(0, dot));
  if (!typed && (!explicit || /[\p{L}\d_.]$/u.test(before))) return null;
  if (/\b(?:as|def|class|for) +$/.test(before)) return null;
  const [importing, from] =
    /^\s*(?:from +([\w.]+) +import\b.*|(?:import|from) +)$/.exec(before) ?? [];
  if (importing) return offer((await membersAt(from ?? owner)).map(optionFor));
  const names = await namesIn(state);
  if (owner) return offer((await names.membersOf(owner)).map(optionFor));
  // One letter is most often a whole variable.
  if (typed.length < 2 && !explicit) return null;
  const call = /(?:[(,]|^)\s*$/.test(before) ? callAround(state) : undefined;
  return offer([
    ...keywordsOf(call && (await names.signatureOf(call.callee))),
    ...(localCompletionSource(context)?.options ?? []).filter(
      ({ label }) => label !== typed && names.imported.every(([name]) => name !== label),
    ),
    ...names.imported.map(([label, path]) => ({ label, detail: path === label ? "" : ` ${path}` })),
    ...(await membersAt("builtins")).map((builtin) => ({ ...optionFor(builtin), boost: -1 })),
  ]);
}

const setSignature = StateEffect.define<Tooltip | null>();

const signatureField = StateField.define<Tooltip | null>({
  create: () => null,
  update(tooltip, { effects, changes }) {
    const effect = effects.find((one) => one.is(setSignature));
    return effect ? effect.value : tooltip && { ...tooltip, pos: changes.mapPos(tooltip.pos) };
  },
  provide: (field) => showTooltip.from(field),
});

function tooltipOf(text: string, pos: number): Tooltip {
  const dom = Object.assign(document.createElement("div"), {
    className: "signature",
    textContent: text,
    role: "tooltip",
  });
  return { pos, above: true, create: () => ({ dom }) };
}

/** It shows while a call is typed, and goes when the cursor is moved, since it covers a line. */
const signatures = (namesIn: NamesIn): Extension =>
  EditorView.updateListener.of(
    async ({ view, state, transactions, selectionSet, focusChanged }) => {
      const isTyped = transactions.some((one) =>
        ["input", "delete"].some((by) => one.isUserEvent(by)),
      );
      if (!isTyped && !selectionSet && !focusChanged) return;
      const call = isTyped ? callAround(state) : undefined;
      const signature = await (call &&
        namesIn(state).then((names) => names.signatureOf(call.callee)));
      const isOvertaken = view.state.doc !== state.doc || !view.state.selection.eq(state.selection);
      if (isOvertaken || (!signature && !view.state.field(signatureField))) return;
      const tooltip =
        call && signature && view.hasFocus ? tooltipOf(call.callee + signature, call.from) : null;
      view.dispatch({ effects: setSignature.of(tooltip) });
    },
  );

/** The list closes first, since a browser would move the focus into it. */
function acceptOrLeave(view: EditorView): boolean {
  if (acceptCompletion(view)) return true;
  closeCompletion(view);
  return false;
}

/**
 * `classes` gives those of the tensors in the code's variables. No option is chosen until an arrow
 * key or a finger chooses it, so until then Enter and Tab keep their own meanings.
 */
export function completion(classes: () => [string, string][]): Extension {
  const namesIn: NamesIn = (state) => KnownNames.of(state.doc.toString(), classes());
  return [
    autocompletion({
      override: [(context) => complete(context, namesIn)],
      selectOnOpen: false,
      icons: false,
    }),
    keymap.of([{ key: "Tab", run: acceptOrLeave }]),
    signatureField,
    signatures(namesIn),
  ];
}
