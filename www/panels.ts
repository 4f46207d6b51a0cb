// The panels that the first screen does without. The code of each is fetched when it is first shown.

import type { Observed } from "./compare/observed.js";
import { OnDemand } from "./forms/on-demand.js";
import type { Store } from "./state/store.js";

export function panelsOf(store: Store, observed: Observed) {
  const later = <Panel extends object>(make: () => Promise<Panel>) => new OnDemand(store, make);
  return {
    compare: later(
      async () => new (await import("./compare/panel.js")).ComparePanel(store, observed),
    ),
    depth: later(async () => new (await import("./depth/view.js")).DepthView(store)),
    devices: later(async () => new (await import("./devices/view.js")).DevicesView(store)),
    exchange: later(
      async () => new (await import("./views/exchange-panel.js")).ExchangePanel(store),
    ),
    learning: later(async () => new (await import("./learning/view.js")).LearningView(store)),
    memory: later(() => import("./views/lowering-panels.js")),
    sizes: later(async () => new (await import("./strategy/sizes.js")).SizesView(store)),
    steps: later(async () => new (await import("./views/lowering-panels.js")).StepsPanel(store)),
    strategy: later(async () => new (await import("./strategy/chooser.js")).Chooser(store)),
    update: later(async () => new (await import("./update/view.js")).UpdateView(store)),
  };
}

export type Panels = ReturnType<typeof panelsOf>;
