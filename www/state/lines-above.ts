// Finds how much can be run of a program that cannot be run up to its error: one that does not
// parse, or that goes past a limit.

import type { Problem } from "../engine/protocol.js";

const indentOf = (line: string): number => line.search(/\S/);

/**
 * The whole lines above a fault, or above the call that led to it. A loop around it is left out,
 * since half of its body would be another program, and perhaps one that never ends.
 */
export function linesAbove(code: string, { span, callers }: Problem): string {
  const lines = code.split(/(?<=\n)/);
  let end = code.slice(0, (callers?.at(-1) ?? span)?.from ?? 0).split("\n").length - 1;
  let depth = indentOf(lines[end] ?? "");
  for (let i = end - 1; i >= 0; i--) {
    const line = lines[i] as string;
    if (/^\s*(#|$)/.test(line) || indentOf(line) >= depth) continue;
    depth = indentOf(line);
    if (/^\s*(for|while)\b/.test(line)) end = i;
  }
  return lines.slice(0, end).join("");
}
