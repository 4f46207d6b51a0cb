// A caption is plain text, but for mathematics between dollar signs.

import { html } from "lit";
import { guard } from "lit/directives/guard.js";
import { until } from "lit/directives/until.js";

/** As in Pandoc, no space may lie just inside single signs and no digit follow, so prices stay prices. */
const FORMULA = /((?<![\\$])\$\$[^$]+\$\$(?!\$)|(?<![\\$])\$[^\s$](?:[^$\n]*[^\s$\\])?\$(?![\d$]))/;

/** The caption's text and formulas, in order. A formula that cannot be read stays as it was typed. */
export async function typeset(caption: string): Promise<(string | Element)[]> {
  const parts = caption.split(FORMULA);
  const tex = parts.length > 1 ? await import("./formula.js").catch(() => undefined) : undefined;
  return parts.map((part, i) => {
    if (!tex) return part;
    // A displayed formula ends its own line.
    if (i % 2 === 0) return parts[i - 1]?.startsWith("$$") ? part.replace(/^\n/, "") : part;
    const signs = part.startsWith("$$") ? 2 : 1;
    return tex.formula(part.slice(signs, -signs), { isDisplayed: signs === 2 }) ?? part;
  });
}

export const typesetCaption = (caption: string): unknown =>
  FORMULA.test(caption)
    ? guard([caption], () => html`${until(typeset(caption), caption)}`)
    : caption;
