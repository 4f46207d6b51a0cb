// Opening a photograph as x. Its axes are height, width and colour.

import { CORE, ROOMY_CELLS, isCore } from "./core-operators.js";
import { withInput, withView } from "./edits.js";
import { operandsOf, resultName } from "./graph.js";
import { operatorOf } from "./operators.js";
import { type Scene, type Step, type TensorSpec, sizeOf } from "./scene.js";
import { readView } from "./view.js";

/** It opens as floats if there is room for its gradient, and the steps are fitted to it. */
export function withPhoto(scene: Scene, pixels: TensorSpec): Scene {
  const shape = pixels.shape.map(Number);
  const dtype = sizeOf(shape) <= ROOMY_CELLS ? "float32" : pixels.dtype;
  const opened = withView(withInput(scene, { ...pixels, dtype }), {
    axisNames: ["H", "W", "C"],
    picture: true,
  });
  const [only, ...others] = scene.steps;
  if (scene.code !== undefined || !only || readView(scene.view).picture) return opened;
  if (isCore(only.op) && others.length === 0) {
    const kept = only.op === "pad" ? { mode: only.mode } : {};
    const step = { ...CORE[only.op].start(shape), ...kept, name: only.name } as Step;
    return { ...opened, steps: [step] };
  }
  return scene.input?.shape.length === 2 ? { ...opened, steps: overColours(scene.steps) } : opened;
}

/** What the steps did to a matrix, they now do to each colour, for as long as it stays a picture. */
function overColours(steps: readonly Step[]): Step[] {
  const pictures = new Set<unknown>(["x"]);
  return steps.map((step, k) => {
    if (!operandsOf(steps, k).some((operand) => pictures.has(operand))) return step;
    const fitted = onEachColour(step);
    const mayDrop = operatorOf(step).fields.some(({ key }) => key === "keepDims");
    if (fitted && (!mayDrop || Object(step).keepDims)) pictures.add(resultName(steps, k));
    return fitted ?? step;
  });
}

const CELL_BY_CELL = new Set([
  "arithmetic",
  "activation",
  "function",
  "rounding",
  "comparison",
  "logic",
]);

/** A matrix's axis, counted from the front, since the last is now the colour. */
const fromFront = (axis: unknown): number => (Number(axis) + 2) % 2;

/** Nothing for an operator that has no meaning colour by colour, such as a reshape. */
function onEachColour(step: Step): Step | undefined {
  switch (step.op) {
    case "conv":
    case "conv_transpose":
      return { ...step, channels: "last" };
    case "max_pool":
    case "avg_pool":
      return { ...step, axes: step.axes?.map(fromFront) ?? [0, 1].slice(-step.window.length) };
    case "resize":
      return { ...step, axes: step.axes?.map(fromFront) ?? [0, 1].slice(-step.shape.length) };
    case "pad":
      return { ...step, pads: [...step.pads, [0, 0]], flips: step.flips?.map(fromFront) };
    case "slice":
      return { ...step, axes: step.axes?.map(fromFront) };
    case "dropout":
      return { ...step, shape: step.shape && [...step.shape, 1] };
    case "softmax":
    case "log_softmax":
    case "sort":
    case "argsort":
    case "argmax":
    case "argmin":
      return { ...step, axis: fromFront(step.axis ?? -1) };
    case "flip":
      return { ...step, axes: step.axes?.map(fromFront) ?? [0, 1] };
    case "roll":
      return { ...step, axes: step.axes.map(fromFront) };
    case "concat":
    case "cumsum":
    case "cumprod":
      return { ...step, axis: fromFront(step.axis ?? 0) };
    case "transpose":
      return { ...step, axes: [...(step.axes?.map(fromFront) ?? [1, 0]), 2] };
    case "normalize":
      return { ...step, axes: step.axes?.map(fromFront) ?? [1] };
    case "sum":
    case "mean":
    case "max":
    case "min":
    case "prod":
    case "any":
    case "all":
    case "logsumexp":
    case "norm":
      return { ...step, axes: step.axes?.map(fromFront) };
    case "subsample":
    case "cast":
    case "stop_gradient":
      return step;
    default:
      return CELL_BY_CELL.has(operatorOf(step).family) ? step : undefined;
  }
}
