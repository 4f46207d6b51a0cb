// A network's modules as a table that folds, with what each holds and does.

import { type TemplateResult, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { repeat } from "lit/directives/repeat.js";
import type { Control } from "../forms/form.js";
import { counted, grouped, roundBytes, roundCount } from "../layout/text.js";
import { type ModuleCounts, shapeText } from "../scene/scene.js";
import { showTensor } from "../state/showing.js";
import type { Context } from "./context.js";

/** So many more rows come at each press. */
const ROWS = 200;

const COUNTS = [
  ["parameters", "parameters", roundCount],
  ["multiplyAdds", "multiply-adds", roundCount],
  ["parameterBytes", "parameter bytes", roundBytes],
  ["resultBytes", "result bytes", roundBytes],
] as const;

interface Row {
  module: ModuleCounts;
  /** Its name and those of the modules around it, since a layer may run inside several. */
  key: string;
  /** The module's name, without the part that names the module around it. */
  title: string;
  /** None if nothing ran inside it. */
  isOpen?: boolean;
}

export class ModuleTable {
  #isOpen = false;
  /** The rows that are not as they start, which is with only the outermost unfolded. */
  readonly #toggled = new Set<string>();
  #chosen: string | undefined;
  #limit = ROWS;

  /** Under the tensors, where `makeRoom` is called as it opens. */
  folded(context: Context, makeRoom: () => void): Control {
    const { store } = context;
    const modules = (!store.isStale && store.frame?.listing?.modules) || [];
    if (modules.length < 2 || !store.shows("modules")) return nothing;
    const toggle = (event: Event): void => {
      event.preventDefault();
      this.#isOpen = !this.#isOpen;
      if (this.#isOpen) makeRoom();
      store.redraw();
    };
    return html`<div class="output-pane modules-pane">
      <details class="fold" .open=${live(this.#isOpen)}>
        <summary @click=${toggle}><b>Modules</b> <small>${grouped(modules.length)}</small></summary>
        ${this.#isOpen ? this.render(context, modules) : nothing}
      </details>
    </div>`;
  }

  render(context: Context, modules: ModuleCounts[]): TemplateResult {
    const rows = this.#rows(modules);
    const more = (): void => {
      this.#limit += ROWS;
      context.store.redraw();
    };
    const rest = rows.length - this.#limit;
    return html`<div class="modules">
      <table aria-label="Modules">
        <tr>
          <th scope="col">module</th>
          <th scope="col">result</th>
          ${COUNTS.map(([, title]) => html`<th scope="col">${title}</th>`)}
        </tr>
        ${repeat(
          rows.slice(0, this.#limit),
          ({ key }) => key,
          (row) => this.#row(context, row),
        )}
      </table>
      ${rest > 0 ? html`<button @click=${more}>Show more of the ${counted(rest, "other row")}</button>` : nothing}
    </div>`;
  }

  #rows(modules: ModuleCounts[]): Row[] {
    const [rows, outer]: [Row[], Row[]] = [[], []];
    const times = new Map<string, number>();
    for (const [i, module] of modules.entries()) {
      const { name, depth } = module;
      if (depth > outer.length) continue;
      outer.length = depth;
      const parent = outer.at(-1);
      // Layers that no variable holds go by their class, and so may share a name.
      const path = `${parent?.key ?? ""} ${name}`;
      const key = `${path} ${times.set(path, (times.get(path) ?? 0) + 1).get(path)}`;
      const rest =
        parent && name.startsWith(parent.module.name) ? name.slice(parent.module.name.length) : "";
      const hasParts = (modules[i + 1]?.depth ?? 0) > depth;
      const isOpen = hasParts ? (depth === 0) !== this.#toggled.has(key) : undefined;
      const row = {
        module,
        key,
        title: /^[.[]/.test(rest) ? rest.replace(/^\./, "") : name,
        isOpen,
      };
      rows.push(row);
      if (isOpen) outer.push(row);
    }
    return rows;
  }

  #row({ store }: Context, { module, key, title, isOpen }: Row): TemplateResult {
    const { name, kind, depth, result, shape } = module;
    const toggle = (event: Event): void => {
      event.stopPropagation();
      if (!this.#toggled.delete(key)) this.#toggled.add(key);
      store.redraw();
    };
    const choose = (): void => {
      this.#chosen = key;
      showTensor(store, result);
    };
    const folder = html`<button
      class="folder"
      aria-label="Parts of ${name}"
      aria-expanded=${!!isOpen}
      @click=${toggle}
    ></button>`;
    return html`<tr aria-current=${key === this.#chosen} @click=${choose}>
      <th scope="row">
        <div style="padding-left: ${Math.min(depth, 8) * 0.8}em">
          ${isOpen === undefined ? html`<span class="folder"></span>` : folder}
          <button aria-label="Show ${name} ${kind}" title=${name}>
            <b>${title}</b> <small>${kind}</small>
          </button>
        </div>
      </th>
      <td>${shapeText(shape)}</td>
      ${COUNTS.map(([count, , written]) => html`<td title=${grouped(module[count])}>${module[count] ? written(module[count]) : "–"}</td>`)}
    </tr>`;
  }
}
