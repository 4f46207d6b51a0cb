// Answers the Compare panel's questions, in the worker.

import { toHandle } from "../../package/cells.js";
import { stringify } from "../../package/json.js";
import type { ModelReport } from "../../package/readers.js";
import { Output, TensorHandle, dissenters } from "../wasm/page.js";
import { type Finding, type TensorSpec, type Tolerance } from "../scene/scene.js";
import type { SceneRequest } from "./protocol.js";
import { sessionFor } from "./sessions.js";

/** The cells that an input had elsewhere and, if they were only worked out, how far off each may be. */
export interface KnownInput {
  cells: TensorSpec;
  bounds?: TensorSpec;
}

/** An output that came as cells. */
export interface OutputCells {
  cells: TensorSpec;
  /** The start of the text that they were read from, if they were. */
  text?: string;
  /** By their names in the scene, the inputs that it was made from, where they may be others. */
  inputs?: Map<string, KnownInput>;
}

const handleOf = (cells: TensorSpec): TensorHandle => toHandle(TensorHandle, cells, "");

export function observe(
  request: SceneRequest,
  step: number,
  given: OutputCells | string,
  tolerance: Tolerance,
): Finding {
  const isText = typeof given === "string";
  const output = isText
    ? Output.fromText(given)
    : Output.fromCells(handleOf(given.cells), given.text);
  try {
    for (const [name, { cells, bounds }] of (!isText && given.inputs) || [])
      output.madeFrom(name, handleOf(cells), bounds && handleOf(bounds));
    return sessionFor(request).observe(step, output, stringify(tolerance));
  } finally {
    output.free();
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
