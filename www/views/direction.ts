// The buttons that choose between a step's forward and backward pass.

import { nothing } from "lit";
import { type Control, choices } from "../forms/form.js";
import { hasBackwardPass } from "../scene/overview.js";
import type { Store } from "../state/store.js";

export function direction(store: Store): Control {
  const { step, backward } = store.view;
  if (!store.frame || !hasBackwardPass(store.frame.overview, step)) return nothing;
  const choose = (pass: string): void => store.look({ backward: pass === "backward", action: 0 });
  return choices(
    "Pass",
    { forward: "Forward", backward: "Backward" },
    backward ? "backward" : "forward",
    choose,
  );
}
