// A playground's two maps, which are fetched on first use: a band over a small graph, and a column beside a network.

import { html, nothing } from "lit";
import type { Observed } from "./compare/observed.js";
import type { Figure } from "./figure/figure.js";
import type { Control } from "./forms/form.js";
import { OnDemand } from "./forms/on-demand.js";
import { showsEveryStep } from "./layout/frame.js";
import type { Mark } from "./map/figure.js";
import type { SceneMap } from "./map/of-scene.js";
import type { Flow } from "./map/plan.js";
import type { Store } from "./state/store.js";
import type { Context } from "./views/context.js";

export class Maps {
  readonly #store: Store;
  readonly #observed: Observed;
  readonly #maps: OnDemand<Record<Flow, SceneMap>>;
  /** The maps in the latest draw. */
  #shown: SceneMap[] = [];

  constructor(store: Store, observed: Observed) {
    [this.#store, this.#observed] = [store, observed];
    this.#maps = new OnDemand(store, async () => {
      const { SceneMap } = await import("./map/of-scene.js");
      return { down: new SceneMap(store, "down"), across: new SceneMap(store, "across") };
    });
  }

  get isBusy(): boolean {
    return this.#shown.some(({ isBusy }) => isBusy);
  }

  /** Call before each draw. */
  begin(): void {
    this.#shown = [];
  }

  /** Call after each draw. */
  updated(): void {
    for (const map of this.#shown) map.updated();
  }

  /** The map over the stage. Where editing is hidden, it stays if it is the only way to the other steps. */
  band(context: Context, isStacked: boolean): Control {
    const store = this.#store;
    const { frame, network } = store;
    if (!frame || !network || network.steps.length < 2 || !store.shows("map")) return nothing;
    const isCut = !(frame.overview.isChain && showsEveryStep(frame));
    const isWanted = store.isNetwork
      ? isStacked && !store.isTraining
      : store.shows("chain") || isCut;
    return isWanted ? this.#render(context, "across") : nothing;
  }

  column(context: Context): Control {
    return this.#render(context, "down");
  }

  /** The map as it stands, for an export. */
  figure(context: Context): Figure | undefined {
    const { network, isNetwork } = this.#store;
    if (!network || network.steps.length < 2) return undefined;
    return this.#maps.ask()?.[isNetwork ? "down" : "across"].figure(context, network, this.#marks);
  }

  get #marks(): Mark[] {
    const { tensor, sentence } = this.#observed.firstDiverging ?? {};
    return tensor ? [{ tensor, badge: "diverges", sentence }] : [];
  }

  #render(context: Context, flow: Flow): Control {
    const { network } = this.#store;
    const draw = ({ [flow]: map }: Record<Flow, SceneMap>): Control => {
      if (!network?.steps.length) return html`<div class="map ${flow}"></div>`;
      this.#shown.push(map);
      return map.render(context, network, this.#marks);
    };
    return this.#maps.render(draw, `map ${flow}`);
  }
}
