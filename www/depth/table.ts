// A profile's text form, and what its numbers mean.

import { type TemplateResult, html, nothing } from "lit";
import type { Profile, ProfileRow } from "../scene/profile.js";
import { NOUNS, casesOf, idleCells, idleUnits, measureName, sizeText } from "./words.js";

export function profileTable({ title, grain, rows }: Profile): TemplateResult {
  const hasIdle = rows.some(({ idle }) => idle);
  const headings = [
    NOUNS[grain],
    measureName(grain, "values"),
    measureName(grain, "gradient"),
    ...(hasIdle ? ["idle"] : []),
  ];
  const row = ({ name, values, gradient, idle }: ProfileRow): TemplateResult =>
    html`<tr>
      <th scope="row">${name}</th>
      <td>${sizeText(values)}</td>
      <td>${sizeText(gradient)}</td>
      ${hasIdle ? html`<td>${idle && idleCells(idle)}${idle && casesOf(idle) > 1 ? `, ${idleUnits(idle)}` : nothing}</td>` : nothing}
    </tr>`;
  return html`<table>
    <caption>
      ${title}
    </caption>
    <thead>
      <tr>
        ${headings.map((text) => html`<th scope="col">${text.toLowerCase()}</th>`)}
      </tr>
    </thead>
    <tbody>
      ${rows.map(row)}
    </tbody>
  </table>`;
}

export const DEFINITIONS = [
  "A size is the root mean square of the finite cells. The hill behind it is the histogram of their magnitudes, without zeros.",
  "A ReLU’s unit is dead if it is 0 for every row of the batch, at every position. A unit is one feature, or one channel of a convolution.",
  "A cell of a tanh or a sigmoid is saturated within 0.01 of an end of its range. No other activation is counted.",
];
