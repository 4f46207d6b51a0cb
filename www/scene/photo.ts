// Opening a photograph as x. Its axes are height, width and colour.

import { withInput, withView } from "./edits.js";
import type { Scene, Step, TensorSpec } from "./scene.js";
import { readView } from "./view.js";

export interface PhotoFit {
  /** Whether there is room for it as floats, with their gradient. */
  hasRoom: boolean;
  steps: readonly Step[];
}

/** Code is left as it is, and so are steps that have had a photograph already. */
export function withPhoto(scene: Scene, pixels: TensorSpec, { hasRoom, steps }: PhotoFit): Scene {
  const dtype = hasRoom ? "float32" : pixels.dtype;
  const opened = withView(withInput(scene, { ...pixels, dtype }), {
    axisNames: ["H", "W", "C"],
    picture: true,
  });
  return scene.code !== undefined || readView(scene.view).picture ? opened : { ...opened, steps };
}
