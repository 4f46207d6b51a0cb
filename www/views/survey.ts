// What stands in place of the tensors where a scene has shapes alone.

import { type TemplateResult, html, nothing } from "lit";
import type { Control } from "../forms/form.js";
import { meshButton } from "../forms/target.js";
import { counted, grouped, roundCount } from "../layout/text.js";
import { type Shaped, shapeText, sizeOf } from "../scene/scene.js";
import type { Context } from "./context.js";
import type { ModuleTable } from "./modules.js";

const MAX_ROWS = 200;

export function survey(
  context: Context,
  tensors: Shaped[],
  table: ModuleTable,
  clash: Control,
): TemplateResult {
  const { store } = context;
  const { modules = [], hasTensors = true } = store.frame?.listing ?? {};
  const back = (): void => store.edit((scene) => ({ ...scene, values: undefined }));
  return html`<div class="survey ${store.isStale ? "stale" : ""}">
    <p class="tools">
      <span><b>Shapes alone.</b> No cell is worked out, so size is no limit.</span>
      ${store.isOnMesh || context.form.isCurated || !hasTensors ? nothing : meshButton(store)}
      <button @click=${back}>Work out the values</button>
    </p>
    ${clash}
    ${modules.length > 0 ? table.render(context, modules) : hasTensors ? tensorTable(tensors) : nothing}
  </div>`;
}

function tensorTable(tensors: Shaped[]): TemplateResult {
  const row = ({ title, shape, dtype }: Shaped): TemplateResult =>
    html`<tr>
      <th scope="row"><b>${title}</b></th>
      <td>${shapeText(shape)}</td>
      <td>${dtype}</td>
      <td title=${grouped(sizeOf(shape))}>${roundCount(sizeOf(shape))}</td>
    </tr>`;
  const rest = tensors.length - MAX_ROWS;
  return html`<div class="modules" tabindex="0" role="group" aria-label="Shapes">
    <table aria-label="Tensors">
      <tr>
        ${["tensor", "shape", "type", "cells"].map((title) => html`<th scope="col">${title}</th>`)}
      </tr>
      ${tensors.slice(0, MAX_ROWS).map(row)}
    </table>
    ${rest > 0 ? html`<p class="hint">And ${counted(rest, "more tensor")}.</p>` : nothing}
  </div>`;
}
