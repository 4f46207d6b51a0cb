// Opening a photograph as x. Its axes are height, width and colour.

import { CORE, ROOMY_CELLS, isCore } from "./core-operators.js";
import { withInput, withView } from "./edits.js";
import { inputNamed, withTensor } from "./graph.js";
import { type Scene, type Step, type StepOf, type TensorSpec, sizeOf } from "./scene.js";
import { readView } from "./view.js";

/** It opens as floats if there is room for its gradient, and a single step is fitted to it. */
export function withPhoto(scene: Scene, pixels: TensorSpec): Scene {
  const shape = pixels.shape.map(Number);
  const dtype = sizeOf(shape) <= ROOMY_CELLS ? "float32" : pixels.dtype;
  const opened = withView(withInput(scene, { ...pixels, dtype }), {
    axisNames: ["H", "W", "C"],
    picture: true,
  });
  const [only, ...others] = scene.steps;
  if (scene.code !== undefined || !only || others.length > 0 || readView(scene.view).picture)
    return opened;
  if (!isCore(only.op)) return scene.input?.shape.length === 2 ? overColours(opened, only) : opened;
  const kept = only.op === "pad" ? { mode: only.mode } : {};
  return {
    ...opened,
    steps: [{ ...CORE[only.op].start(shape), ...kept, name: only.name } as Step],
  };
}

/** What a step did to a matrix, it now does to each colour. Other operators are left as they are. */
function overColours(scene: Scene, step: Step): Scene {
  if (step.op === "conv" || step.op === "conv_transpose") return withFlatKernel(scene, step);
  if (step.op !== "max_pool" && step.op !== "avg_pool" && step.op !== "resize") return scene;
  const count = (step.op === "resize" ? step.shape : step.window).length;
  const axes = step.axes?.map((axis) => (Number(axis) + 2) % 2) ?? [0, 1].slice(-count);
  return { ...scene, steps: [{ ...step, axes }] };
}

function withFlatKernel(scene: Scene, step: StepOf<"conv" | "conv_transpose">): Scene {
  const name = String(step.inputs?.[1]);
  const kernel = inputNamed(scene, name);
  if (kernel?.shape.length !== 2) return scene;
  // One number stands for both axes.
  const extended = <T>(given: T[] | undefined, last: T): T[] | undefined =>
    given && [given[0] ?? last, given.at(-1) ?? last, last];
  const fitted = {
    ...step,
    channels: "none",
    strides: extended(step.strides, 1),
    dilations: extended(step.dilations, 1),
    pads: Array.isArray(step.pads) ? extended(step.pads, [0, 0]) : step.pads,
    ...(step.op === "conv_transpose" && { outputPadding: extended(step.outputPadding, 0) }),
  };
  const flat = { ...kernel, shape: [...kernel.shape, 1] };
  return { ...withTensor(scene, name, flat), steps: [fitted as Step] };
}
