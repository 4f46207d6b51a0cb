// The column of panels: the map and depth of a whole graph, and a step's tiles, memory, lowering and other frameworks.

import { type TemplateResult, html, nothing } from "lit";
import { badge } from "./compare/badge.js";
import { type Control, choices } from "./forms/form.js";
import { wayToAMesh } from "./forms/target.js";
import type { Maps } from "./maps.js";
import type { Panels } from "./panels.js";
import { type Aside, PANELS, PARTS, type Panel, openPanel, panelsOn } from "./scene/view.js";
import type { CanvasInSight } from "./views/canvas-in-sight.js";
import type { Context } from "./views/context.js";
import { TileGrid } from "./views/tile-grid.js";
import { tilesPanel } from "./views/tiles-panel.js";

const CAVEATS = {
  tiles: {
    brief: "A model, not a measurement.",
    whole:
      "A model of PopLibs and PopART, not measured. Dropout bits are not the hardware’s. Not affiliated with Graphcore.",
  },
  mesh: {
    brief: "A real compiler weighs costs, and may choose otherwise.",
    whole:
      "One rule places these collectives. A real compiler weighs costs, and may choose otherwise.",
  },
};

type Tab = Panel | Exclude<Aside, "panel">;

const isPanel = (tab: Tab): tab is Panel => PANELS.some((panel) => panel === tab);

export class Inspector {
  readonly #panels: Panels;
  readonly #maps: Maps;
  readonly #tileGrid = new TileGrid();

  constructor(panels: Panels, maps: Maps) {
    [this.#panels, this.#maps] = [panels, maps];
  }

  /** Whether a panel is waiting for the worker, or to be measured. */
  get isBusy(): boolean {
    const { compare, depth, learning, sizes, strategy, update } = this.#panels;
    return [compare, depth, learning, sizes, strategy, update].some(
      ({ present }) => present?.isBusy,
    );
  }

  pause(): void {
    const { steps, exchange, devices } = this.#panels;
    for (const { present } of [steps, exchange, devices]) present?.pause();
  }

  get surface(): CanvasInSight | undefined {
    return this.#tileGrid.surface;
  }

  /** Call after each draw. */
  updated(root: ParentNode): void {
    this.#tileGrid.updated(root);
  }

  /** `height` is that of the column. There is none where the column grows with its contents. */
  render(context: Context, width: number, height: number | undefined, isStale: boolean): Control {
    const { store } = context;
    const { aside, asides, isOnMesh } = store;
    const panel = aside && aside !== "panel" ? aside : store.panel;
    if (!panel) return nothing;
    const dissenters = store.frame?.dissenters ?? [];
    const title = (name: Tab): TemplateResult =>
      html`${name === "tiles" && isOnMesh ? "Devices" : PARTS[name].replace(" panel", "")}${name === "compare" && dissenters.length ? badge(dissenters) : nothing}`;
    // Beside a run's own tabs there is no room for all of a step's, until one is opened.
    const isBrief = store.isTraining && aside !== "panel";
    const panelTabs = panelsOn(isOnMesh).filter((name) =>
      isBrief ? name === openPanel(store.view, isOnMesh) : store.shows(name),
    );
    const offered = asides.flatMap((own): Tab[] => (own === "panel" ? panelTabs : [own]));
    const tabs = Object.fromEntries(offered.map((name) => [name, title(name)]));
    const choose = (tab: Tab): void =>
      store.look(
        isPanel(tab)
          ? {
              panel: tab,
              aside: store.isNetwork || asides.includes("learning") ? "panel" : undefined,
            }
          : { aside: tab },
      );
    const caveat = CAVEATS[isOnMesh ? "mesh" : "tiles"][store.isProjected ? "brief" : "whole"];
    return html`<div class="inspector ${isStale ? "stale" : ""}">
      ${Object.keys(tabs).length > 1 ? choices("Panel", tabs, panel, (chosen) => choose(chosen as Tab)) : nothing}
      <div class="panel">${this.#panel(panel, context, width, height)}</div>
      ${store.panel && (!isOnMesh || panel === "tiles") ? html`<p class="hint candid">${caveat}</p>` : nothing}
    </div>`;
  }

  #panel(tab: Tab, context: Context, width: number, height: number | undefined): Control {
    const { compare, depth, devices, exchange, learning, memory, sizes, steps, update } =
      this.#panels;
    const tiles = (): Control =>
      context.store.isOnMesh
        ? devices.render((view) => view.render(context, width, height), "devices")
        : tilesPanel(context, width, this.#tileGrid, exchange);
    const panels: Record<Tab, () => Control> = {
      learning: () => learning.render((view) => view.render(context, width), "learning"),
      update: () => update.render((view) => view.render(context, width), "update"),
      map: () => this.#maps.column(context),
      depth: () => depth.render((view) => view.render(context), "depth"),
      sizes: () =>
        html`<div class="sizes">${sizes.render((view) => view.render(context.form))}</div>`,
      tiles: () => html`${tiles()}${this.#meshControls(context)}`,
      memory: () => memory.render(({ memoryPanel }) => memoryPanel(context, width)),
      steps: () => steps.render((view) => view.render(context, width)),
      compare: () => compare.render((view) => view.render(context, width)),
    };
    return panels[tab]();
  }

  /** In a scene without a mesh, this is the button that gives it one. */
  #meshControls({ store, form }: Context): Control {
    if (store.frame?.exercise) return nothing;
    if (store.isOnMesh) return this.#panels.strategy.render((chooser) => chooser.render(form));
    return store.scene.steps.length > 1 ? wayToAMesh(form) : nothing;
  }
}
