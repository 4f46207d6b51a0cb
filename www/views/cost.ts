// What the placement costs, pass by pass, and beside a placement that is pinned.

import { type TemplateResult, html, nothing } from "lit";
import type { Control } from "../forms/form.js";
import { grouped } from "../layout/text.js";
import { withView } from "../scene/edits.js";
import { resultOf, withId } from "../scene/overview.js";
import { type Cost, type CostReport, type PassRef, type Scene, around } from "../scene/scene.js";
import type { Store } from "../state/store.js";

const MAX_ROWS = 31;

const MEASURES: [keyof Cost, string][] = [
  ["bytes", "bytes moved"],
  ["work", "busiest tile’s operations"],
  ["memory", "fullest tile’s bytes"],
];

function byPass({ passes, whole }: CostReport, store: Store): TemplateResult {
  const { frame, view } = store;
  const figures = (cost: Cost): TemplateResult[] =>
    MEASURES.map(([key]) => html`<td>${grouped(cost[key])}</td>`);
  const row = ([{ step, backward }, cost]: [PassRef, Cost]): TemplateResult => {
    const name = frame && withId(frame.overview, resultOf(frame.overview, step))?.brief;
    const isShown = step === view.step && backward === view.backward;
    return html`<tr aria-current=${isShown && passes.length > 1 ? "step" : nothing}>
      <th scope="row">${backward ? `back from ${name}` : name}</th>
      ${figures(cost)}
    </tr>`;
  };
  const at = passes.findIndex(
    ([pass]) => pass.step === view.step && pass.backward === view.backward,
  );
  const shown = around(passes, at, MAX_ROWS);
  const caption = html`<caption class="hint">
    The ${shown.length} nearest of ${grouped(passes.length)} passes
  </caption>`;
  return html`<table class="cost" aria-label="Cost of each step">
    ${shown.length < passes.length ? caption : nothing}
    <tr>
      <th scope="col">step</th>
      ${MEASURES.map(([, title]) => html`<th scope="col">${title}</th>`)}
    </tr>
    ${shown.map(row)}
    ${
      passes.length > 1
        ? html`<tr class="whole">
            <th scope="row">in all</th>
            ${figures(whole)}
          </tr>`
        : nothing
    }
  </table>`;
}

function sideBySide(sides: CostReport[]): TemplateResult {
  const row = ([key, title]: [keyof Cost, string]): TemplateResult => {
    const counts = sides.map(({ whole }) => whole[key]);
    const figure = (count: number): TemplateResult =>
      html`<td class=${count < Math.max(...counts) ? "less" : ""}>${grouped(count)}</td>`;
    return html`<tr>
      <th scope="row">${title}</th>
      ${counts.map(figure)}
    </tr>`;
  };
  return html`<table class="cost" aria-label="Two placements">
    <tr>
      <th scope="col">in all</th>
      ${sides.map(({ placement }, i) => html`<th scope="col"><b>${i ? "now" : "pinned"}</b><br />${placement.join(", ") || "nothing placed"}</th>`)}
    </tr>
    ${MEASURES.map(row)}
  </table>`;
}

export function costTable(store: Store): Control {
  const [now, pinned] = store.frame?.costs ?? [];
  if (!now) return nothing;
  const swap = (): void =>
    store.edit((scene) =>
      withView({ ...scene, placement: store.view.pinned }, { pinned: scene.placement ?? {} }),
    );
  const pin = (placement: Scene["placement"]): void =>
    store.edit((scene) => withView(scene, { pinned: placement }));
  const buttons = store.view.pinned
    ? html`${pinned ? html`<button @click=${swap}>Swap</button>` : "The pinned placement no longer fits."}
        <button @click=${() => pin(undefined)}>Unpin</button>`
    : html`<button @click=${() => pin(store.authoredScene.placement ?? {})}>
        Pin, to compare with another
      </button>`;
  const note = html`<p class="hint aside">
    These are counts in a model, and say nothing of time. A multiply-add is one operation. A tile
    holds what it has fetched, and its part of each tensor that is still needed.
  </p>`;
  return html`<div data-path="cost">
      ${pinned ? sideBySide([pinned, now]) : nothing}
      ${pinned && (store.isProjected || now.passes.length < 2) ? nothing : byPass(now, store)}
    </div>
    <p class="tools">${buttons}</p>
    ${note}`;
}
