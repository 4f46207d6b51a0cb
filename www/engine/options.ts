// A step's options on their way to Rust and back.

import { stringify } from "../../package/json.js";
import type { Step } from "../scene/scene.js";

/** The step as JSON, less its place in the graph. */
export const optionsText = (step: Step): string =>
  stringify({ ...step, inputs: undefined, name: undefined, scope: undefined });

/** Null takes an option away. */
export const withChanges = (step: Step, changes: object): Step => ({
  ...step,
  ...Object.fromEntries(Object.entries(changes).map(([key, value]) => [key, value ?? undefined])),
});
