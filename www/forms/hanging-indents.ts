// A long line wraps under its own indentation, so that a narrow editor keeps the shape of each block.

import { type EditorState, type Extension, countColumn } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

/** In characters: how much further in the rest of a line stands, and the furthest that it may. */
const [FURTHER, FURTHEST] = [2, 14];

function indentsOf({ doc, tabSize }: EditorState): DecorationSet {
  const lines = Array.from({ length: doc.lines }, (_, i) => {
    const { from, text } = doc.line(i + 1);
    const indent = countColumn(text, tabSize, Math.max(0, text.search(/\S/)));
    const style = `--hang: ${Math.min(indent + FURTHER, FURTHEST)}ch`;
    return Decoration.line({ attributes: { style } }).range(from);
  });
  return Decoration.set(lines);
}

export const hangingIndents: Extension = EditorView.decorations.compute(["doc"], indentsOf);
