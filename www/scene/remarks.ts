// Finds things in what Rust says about the places in a scene's code.

import type { CodeSpan, Listing, Remark } from "./scene.js";

const length = ({ from, to }: CodeSpan): number => to - from;

export const holds = ({ from, to }: CodeSpan, at: number): boolean => from <= at && at <= to;

export const lineNumber = (code: string, at: number): number =>
  code.slice(0, at).split("\n").length;

/** The whole line around a position. */
export function lineAround(code: string, at: number): CodeSpan {
  const end = code.indexOf("\n", at);
  return { from: at > 0 ? code.lastIndexOf("\n", at - 1) + 1 : 0, to: end < 0 ? code.length : end };
}

export const innermostAt = <T extends CodeSpan>(spans: T[], at: number): T | undefined =>
  spans.filter((span) => holds(span, at)).toSorted((a, b) => length(a) - length(b))[0];

/** The longest of those that begin in a stretch of the code. */
export const outermostIn = <T extends CodeSpan>(spans: T[], stretch: CodeSpan): T | undefined =>
  spans.filter(({ from }) => holds(stretch, from)).toSorted((a, b) => length(b) - length(a))[0];

/** The innermost expression at a position. Elsewhere in a statement, its whole value. */
export function expressionAt<T extends Remark>(
  { expressions, shapes }: { expressions: T[]; shapes: CodeSpan[] },
  at: number,
): T | undefined {
  const statement = shapes.find((span) => holds(span, at));
  const outermost = statement && outermostIn(expressions, statement);
  return at === statement?.to ? outermost : (innermostAt(expressions, at) ?? outermost);
}

/** Whether an expression on this line gave several tensors, and so ran several times. */
export function isRepeated({ expressions }: Listing, line: CodeSpan): boolean {
  const own = expressions.filter(({ from }) => holds(line, from));
  return new Set(own.map(({ from, to }) => `${from} ${to}`)).size < own.length;
}
