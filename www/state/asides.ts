// Decides what can stand beside the stage, and which of those does.

import { lineageOf } from "../scene/lineage.js";
import {
  ASIDES,
  type Aside,
  type View,
  asideOfNetwork,
  chosenAside,
  openPanel,
} from "../scene/view.js";
import type { Store } from "./store.js";

const FEWEST_STEPS_WITH_DEPTH = 4;

export function offeredAsides(store: Store): Aside[] {
  const { frame, network, view, hasTensors, isNetwork, isOnMesh } = store;
  const { learning = false, update = false } = frame?.offers ?? {};
  const isDeep = isNetwork || (network?.steps.length ?? 0) >= FEWEST_STEPS_WITH_DEPTH;
  const isOffered = {
    learning: learning && store.shows("learning"),
    update: update && store.shows("update"),
    map: isNetwork && store.shows("map"),
    depth: hasTensors && isDeep && store.shows("depth"),
    sizes: isOnMesh && store.shows("sizes"),
    panel: hasTensors && !!openPanel(view, isOnMesh),
  };
  return (isNetwork ? ASIDES : ASIDES.toReversed()).filter((aside) => isOffered[aside]);
}

export function shownAside(offered: Aside[], view: View, isNetwork: boolean): Aside | undefined {
  if (offered.includes("learning") && !chosenAside(view)) return "learning";
  const wanted = isNetwork ? asideOfNetwork(view) : (view.aside ?? "panel");
  return [wanted, ...(["map", "panel", "sizes"] as const)].find((aside) => offered.includes(aside));
}

/** Call after pasting a program. Only its run tells whether it trains, and then Learning replaces the map. */
export async function preferLearning(store: Store): Promise<void> {
  const pasted = lineageOf(store.scene);
  await store.idle();
  const isOnItsMap = lineageOf(store.scene) === pasted && store.view.aside === "map";
  if (isOnItsMap && store.asides.includes("learning")) store.look({ aside: "learning" });
}
