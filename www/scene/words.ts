// The words of a scene: a line of its code such as `words = "the cat sat".split()`, which `view.words` names.
// The code is their only home, so the box, the editor and the labels cannot disagree.

import { named } from "./overview.js";
import type { Overview } from "./scene.js";
import type { View } from "./view.js";

/** Without the quotes. Other escapes than those of a quote and a backslash are left to the editor. */
function literalIn(code: string, variable: string): [from: number, to: number] | undefined {
  const line = String.raw`^${variable} *= *(["'])((?:(?!\1)[^\\\n]|\\["'\\])*)\1\.split\(\)`;
  return RegExp(line, "dm").exec(code)?.indices?.[2];
}

/** Splits text into words as Python's `str.split` does. */
export const split = (text: string): string[] => text.match(/\P{White_Space}+/gu) ?? [];

export function wordsIn(code: string | undefined, { words }: View): string | undefined {
  const span = code && words && literalIn(code, words.variable);
  return span ? code.slice(...span).replaceAll(/\\(.)/g, "$1") : undefined;
}

export function withWords(code: string, { words }: View, text: string): string {
  const span = words && literalIn(code, words.variable);
  if (!span) return code;
  const [from, to] = span;
  const escaped = text.replaceAll(RegExp(String.raw`[\\${code[to]}]`, "g"), "\\$&");
  return code.slice(0, from) + escaped + code.slice(to);
}

/** With the words as labels on the last axis of the tensors that ask for them, where their number fits. */
export function withWordLabels(view: View, code: string | undefined, overview: Overview): View {
  const text = wordsIn(code, view);
  if (text === undefined || !view.words) return view;
  const [{ tokens = [], vocabulary = [] }, words] = [view.words, split(text)];
  const along = (labels: string[]) => (name: string) => {
    const shape = named(overview, name)?.shape ?? [];
    return shape.at(-1) === labels.length
      ? [[name, [...shape.slice(1).map(() => null), labels]]]
      : [];
  };
  const added = [
    ...tokens.flatMap(along(words)),
    ...vocabulary.flatMap(along([...new Set(words)])),
  ];
  return { ...view, labels: { ...view.labels, ...Object.fromEntries(added) } };
}
