// The list of a scene's collectives, with the bytes that each device sends in them.

import { type TemplateResult, html, nothing } from "lit";
import type { Control } from "../forms/form.js";
import { bytesText, counted } from "../layout/text.js";
import { type ListedCollective, around } from "../scene/scene.js";
import { hasBackward, isOnShow, showCollective } from "../state/collectives.js";
import type { Context } from "../views/context.js";

/** The most rows listed for one pass. A longer pass lists those around the step on show. */
const MOST_ROWS = 40;

const bytesOf = (all: ListedCollective[]): string =>
  bytesText(all.reduce((sum, { call }) => sum + call.bytes, 0));

export function collectiveList({ store, form }: Context): Control {
  const { frame } = store;
  const { hide, omit, step } = store.view;
  if (!frame?.overview.mesh || [...hide, ...omit].includes("collectives")) return nothing;
  const all = frame.overview.mesh.collectives.filter(
    ({ call }) => hasBackward(store) || call.pass === "forward",
  );
  if (all.length === 0)
    return html`<p class="hint">
      ${hasBackward(store) ? "Neither pass needs a" : "The forward pass needs no"} collective, so
      nothing is sent.
    </p>`;
  const row = (one: ListedCollective): TemplateResult =>
    html`<li>
      <button
        title=${one.call.why}
        aria-current=${isOnShow(store, one) ? "true" : nothing}
        @click=${() => showCollective(store, one)}
      >
        <span>${one.name} over ${one.call.over}</span>
        <b class=${one.call.isGradient ? "gradient" : ""}>${one.title}</b>
        <small>${bytesText(one.call.bytes)}</small>
      </button>
    </li>`;
  const pass = ([name, own]: [string, ListedCollective[]]): TemplateResult => {
    const distances = own.map(({ call }) => Math.abs(call.step - step));
    const nearest = distances.indexOf(distances.reduce((a, b) => Math.min(a, b)));
    const title = name === "forward" ? "Forward" : "Backward";
    return html`<p class="pair"><b>${title}</b> <b>${bytesOf(own)}</b></p>
      <ol class="collectives" aria-label="${title} collectives">
        ${around(own, nearest, MOST_ROWS).map(row)}
      </ol>
      ${own.length > MOST_ROWS ? html`<p class="hint">And ${counted(own.length - MOST_ROWS, "other")}, in steps further off.</p>` : nothing}`;
  };
  return form.fold(
    "collectives",
    html`<b>${counted(all.length, "collective")}:</b> each device sends ${bytesOf(all)}`,
    html`<div data-path="collectives">
      ${[...Map.groupBy(all, ({ call }) => call.pass)].map(pass)}
    </div>`,
    { paths: ["collectives"], isNeeded: !!frame.exercise },
  );
}
