// Goes to one of a scene's collectives, from the map or from their list.

import { type ListedCollective, same } from "../scene/scene.js";
import type { Store } from "./store.js";

/** An exercise hides the gradients on the stage, but their collectives count towards its budget. */
export const hasBackward = (store: Store): boolean =>
  store.shows("backward") || !!store.frame?.exercise;

export function isOnShow({ frame }: Store, { call, form }: ListedCollective): boolean {
  const { form: shown, backward } = frame?.devices ?? frame?.view ?? {};
  return (
    call.step === frame?.view.step && backward === (call.pass === "backward") && same(form, shown)
  );
}

/** It opens before its first hop, on the Devices panel if there is one. */
export function showCollective(store: Store, { call, form }: ListedCollective): void {
  const hasPanel = store.asides.includes("panel") && store.shows("tiles");
  store.look({
    step: call.step,
    backward: call.pass === "backward",
    form,
    hop: 0,
    ...(hasPanel && { panel: "tiles", aside: store.isNetwork ? "panel" : undefined }),
  });
}
