// Every framework's spelling and result for the current step.

import { type TemplateResult, html, nothing } from "lit";
import type { Control } from "../forms/form.js";
import type { Elsewhere } from "../scene/scene.js";
import type { Context } from "../views/context.js";
import { refusalCard, resultCard } from "./cards.js";

export function frameworks({ store, look }: Context, width: number): Control {
  const comparison = store.frame?.comparison;
  if (!comparison)
    return store.scene.steps.length
      ? nothing
      : html`<p class="hint">Add a step, or paste a call.</p>`;
  const { why, groups, refusals, elsewhere } = comparison;
  return html`<p class="why">${why}</p>
    <ul class="cards" aria-label="Results">
      ${groups.map((group) => resultCard(group, width, look))}${refusals.map(refusalCard)}
    </ul>
    ${elsewhere.map(readings)}`;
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
