// A caption is plain text, but for mathematics between dollar signs.

import { html } from "lit";
import { guard } from "lit/directives/guard.js";
import { until } from "lit/directives/until.js";

/** As in Pandoc, no space may lie just inside the signs and no digit follow, so prices stay prices. */
const FORMULA = /(?<![\\$])(\$[^\s$](?:[^$\n]*[^\s$\\])?\$)(?![\d$])/;

/** The caption's text and formulas, in order. A formula that cannot be read stays as it was typed. */
export async function typeset(caption: string): Promise<(string | Element)[]> {
  const parts = caption.split(FORMULA);
  const temml = parts.length > 1 ? await import("temml").catch(() => undefined) : undefined;
  return parts.map((part, i) => {
    if (i % 2 === 0 || !temml) return part;
    const holder = document.createElement("span");
    try {
      temml.default.render(part.slice(1, -1), holder, {
        throwOnError: true,
        trust: false,
        maxSize: [5, 80],
      });
      return holder;
    } catch {
      return part;
    }
  });
}

export const captionOf = (caption: string): unknown =>
  FORMULA.test(caption)
    ? guard([caption], () => html`${until(typeset(caption), caption)}`)
    : caption;
