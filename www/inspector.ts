// The column of panels: tiles, memory, the steps of the lowering, and other frameworks.

import { type TemplateResult, html, nothing } from "lit";
import { type ComparePanel, badge } from "./compare/panel.js";
import { type Control, choices } from "./forms/form.js";
import { PANELS, PARTS, type Panel } from "./scene/view.js";
import type { Store } from "./state/store.js";
import type { CanvasInSight } from "./views/canvas-in-sight.js";
import type { Context } from "./views/context.js";
import { ExchangePanel } from "./views/exchange-panel.js";
import { StepsPanel, memoryPanel } from "./views/lowering-panels.js";
import { TileGrid } from "./views/tile-grid.js";
import { tilesPanel } from "./views/tiles-panel.js";

export class Inspector {
  readonly #steps: StepsPanel;
  readonly #exchange: ExchangePanel;
  readonly #compare: ComparePanel;
  readonly #tileGrid = new TileGrid();

  constructor(store: Store, compare: ComparePanel) {
    [this.#steps, this.#compare] = [new StepsPanel(store), compare];
    this.#exchange = new ExchangePanel(store);
  }

  pause(): void {
    this.#steps.pause();
    this.#exchange.stop();
  }

  get surface(): CanvasInSight | undefined {
    return this.#tileGrid.surface;
  }

  /** Call after each draw. */
  updated(root: ParentNode): void {
    this.#tileGrid.updated(root);
  }

  render(context: Context, width: number, isStale: boolean): Control {
    const { store } = context;
    const { panel } = store;
    if (!panel) return nothing;
    const dissenters = store.frame?.dissenters ?? [];
    const title = (name: Panel): TemplateResult =>
      html`${PARTS[name].replace(" panel", "")}${name === "compare" && dissenters.length ? badge(dissenters) : nothing}`;
    const tabs = Object.fromEntries(
      PANELS.filter((name) => store.shows(name)).map((name) => [name, title(name)]),
    );
    const panels = {
      tiles: () => tilesPanel(context, width, this.#tileGrid, this.#exchange),
      memory: memoryPanel,
      steps: this.#steps.render.bind(this.#steps),
      compare: this.#compare.render.bind(this.#compare),
    };
    const candour = store.isProjected
      ? "A model, not a measurement."
      : "A model of PopLibs and PopART, not measured. Dropout bits are not the hardware’s. Not affiliated with Graphcore.";
    return html`<div class="inspector ${isStale ? "stale" : ""}">
      ${Object.keys(tabs).length > 1 ? choices("Panel", tabs, panel, (chosen) => store.look({ panel: chosen as Panel })) : nothing}
      <div class="panel">${panels[panel](context, width)}</div>
      <p class="hint candid">${candour}</p>
    </div>`;
  }
}
