// The cells that a line of arithmetic names. Those of one summand share a tie, which is a colour.

import type { CellRef } from "../scene/scene.js";

const CELL_NAME = /([\p{L}_][\p{L}\p{N}_′]*\[[\d,]+\])/u;

export interface Term {
  text: string;
  /** None for the text between cells. */
  cell?: CellRef;
  tie: number;
}

export function termsOf(line: string): Term[] {
  let tie = 0;
  return line.split(CELL_NAME).map((text, i) => {
    if (i % 2 === 0) {
      tie += Number(i > 2 && /^ \+ |^, | and /.test(text));
      return { text, tie };
    }
    const [tensor = "", ...index] = text.split(/[[\],]/).filter(Boolean);
    return { text, cell: { tensor, index: index.map(Number) }, tie };
  });
}
