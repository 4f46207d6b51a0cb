// Answers the Compare panel's questions, in the worker.

import { toHandle } from "../../package/cells.js";
import { stringify } from "../../package/json.js";
import type { ModelReport } from "../../package/readers.js";
import { TensorHandle, dissenters } from "../wasm/page.js";
import { type Finding, type TensorSpec, type Tolerance } from "../scene/scene.js";
import type { SceneRequest } from "./protocol.js";
import { sessionFor } from "./sessions.js";

export function observe(
  request: SceneRequest,
  step: number,
  given: TensorSpec | string,
  tolerance: Tolerance,
): Finding {
  const observed =
    typeof given === "string" ? TensorHandle.fromText(given) : toHandle(TensorHandle, given, "");
  try {
    return sessionFor(request).observe(step, observed, stringify(tolerance));
  } finally {
    observed.free();
  }
}

/** Notes on each node the frameworks that would not give what the model means. */
export function withDissenters(report: ModelReport): ModelReport {
  for (const node of report.nodes) {
    // Only the first six operators open under a framework's own rules.
    if (node.opened?.scene.rules) node.dissenters = dissenters(stringify(node.opened.scene));
  }
  return report;
}
