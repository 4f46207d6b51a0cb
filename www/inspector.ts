// The column of panels: the map and depth of a whole graph, and a step's tiles, memory, lowering and other frameworks.

import { type TemplateResult, html, nothing } from "lit";
import { type ComparePanel, badge } from "./compare/panel.js";
import type { DepthPanel } from "./depth-panel.js";
import type { DevicesPanel } from "./devices/panel.js";
import { type Control, choices } from "./forms/form.js";
import type { LearningPanel } from "./learning/panel.js";
import type { Maps } from "./maps.js";
import { type Aside, PANELS, PARTS, type Panel, openPanel, panelsOn } from "./scene/view.js";
import type { Store } from "./state/store.js";
import type { StrategyControls } from "./strategy/controls.js";
import type { SizesPanel } from "./strategy/panel.js";
import type { UpdatePanel } from "./update/panel.js";
import type { CanvasInSight } from "./views/canvas-in-sight.js";
import type { Context } from "./views/context.js";
import { ExchangePanel } from "./views/exchange-panel.js";
import { StepsPanel, memoryPanel } from "./views/lowering-panels.js";
import { TileGrid } from "./views/tile-grid.js";
import { tilesPanel } from "./views/tiles-panel.js";

const CANDOUR = {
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

/** The views of a whole graph or run. */
interface Asides {
  maps: Maps;
  depth: DepthPanel;
  learning: LearningPanel;
  update: UpdatePanel;
  devices: DevicesPanel;
  sizes: SizesPanel;
  strategy: StrategyControls;
}

export class Inspector {
  readonly #steps: StepsPanel;
  readonly #exchange: ExchangePanel;
  readonly #compare: ComparePanel;
  readonly #tileGrid = new TileGrid();
  readonly #asides: Asides;

  constructor(store: Store, compare: ComparePanel, asides: Asides) {
    [this.#steps, this.#compare, this.#asides] = [new StepsPanel(store), compare, asides];
    this.#exchange = new ExchangePanel(store);
  }

  pause(): void {
    this.#steps.pause();
    this.#exchange.stop();
    this.#asides.devices.pause();
  }

  get surface(): CanvasInSight | undefined {
    return this.#tileGrid.surface;
  }

  /** Call after each draw. */
  updated(root: ParentNode): void {
    this.#tileGrid.updated(root);
  }

  /** It has a `height` only where that does not follow from what it holds. */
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
    const strategy = (): Control =>
      store.frame?.exercise ? nothing : this.#asides.strategy.render(context, width);
    const panels = {
      learning: () => this.#asides.learning.render(context, width),
      update: () => this.#asides.update.render(context, width),
      map: () => this.#asides.maps.column(context),
      depth: () => this.#asides.depth.render(context),
      sizes: () => this.#asides.sizes.render(context, width),
      tiles: () =>
        isOnMesh
          ? html`${this.#asides.devices.render(context, width, height)}${strategy()}`
          : html`${tilesPanel(context, width, this.#tileGrid, this.#exchange)}${strategy()}`,
      memory: memoryPanel,
      steps: this.#steps.render.bind(this.#steps),
      compare: this.#compare.render.bind(this.#compare),
    };
    const candour = CANDOUR[isOnMesh ? "mesh" : "tiles"][store.isProjected ? "brief" : "whole"];
    return html`<div class="inspector ${isStale ? "stale" : ""}">
      ${Object.keys(tabs).length > 1 ? choices("Panel", tabs, panel, (chosen) => choose(chosen as Tab)) : nothing}
      <div class="panel">${panels[panel](context, width)}</div>
      ${store.panel && (!isOnMesh || panel === "tiles") ? html`<p class="hint candid">${candour}</p>` : nothing}
    </div>`;
  }
}
