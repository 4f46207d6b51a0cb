// Every framework's spelling and result for the current step.

import { type TemplateResult, html, nothing } from "lit";
import type { Control } from "../forms/form.js";
import type { Elsewhere } from "../scene/scene.js";
import type { Context } from "../views/context.js";
import { briefCard, refusalCard, resultCard } from "./cards.js";

/** A projected lesson has room for the results, and the calls wait in a fold. */
export const isBrief = ({ store, form }: Context): boolean => store.isProjected && form.isCurated;

export function frameworks(context: Context, width: number): Control {
  const { store, form, look } = context;
  const comparison = store.frame?.comparison;
  if (!comparison)
    return store.scene.steps.length
      ? nothing
      : html`<p class="hint">Add a step, or paste a call.</p>`;
  const { why, groups, refusals } = comparison;
  const elsewhere = [comparison.elsewhere, comparison.usual].flatMap((table) => table ?? []);
  const cards = html`<ul class="cards" aria-label="Results">
    ${groups.map((group) => resultCard(group, width, look))}${refusals.map(refusalCard)}
  </ul>`;
  if (!isBrief(context))
    return html`<p class="why">${why}</p>
      ${cards}${elsewhere.map(readings)}`;
  // Results that differ leave room only for the table that is about this very scene.
  const tables = elsewhere.filter((table) => groups.length < 2 || table === comparison.usual);
  const results = html`<ul class="cards brief" aria-label="Results in brief">
    ${groups.map((group) => briefCard(group, width, look))}
  </ul>`;
  return html`<p class="why">${why}</p>
    ${groups.length > 1 ? results : nothing}${tables.map(readings)}${form.fold("calls", "Each library’s call", cards)}`;
}

const readings = ({ title, readings: rows }: Elsewhere): TemplateResult =>
  html`<table class="formula">
    <caption>
      ${title}
    </caption>
    ${rows.map(
      ({ name, meaning, outcome }) =>
        html`<tr>
          <th scope="row">${name}</th>
          <td>${meaning}</td>
          <td>${outcome}</td>
        </tr>`,
    )}
  </table>`;
