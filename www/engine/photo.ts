// Fits a scene's steps to a photograph, in the worker. Rust knows what each operator needs.

import { operandsOf, resultName } from "../scene/graph.js";
import { isCore } from "../scene/operators.js";
import type { PhotoFit } from "../scene/photo.js";
import { type Step, sizeOf } from "../scene/scene.js";
import { firstStep, isRoomy, onEachColour } from "../wasm/page.js";
import { optionsText, withChanges } from "./options.js";

/** `wasMatrix` says that the steps were written for an x of two axes. */
export function fitToPhoto(steps: readonly Step[], shape: number[], wasMatrix: boolean): PhotoFit {
  const [[only, ...others], hasRoom] = [steps, isRoomy(sizeOf(shape))];
  if (!only || !isCore(only) || others.length > 0)
    return { hasRoom, steps: wasMatrix ? overColours(steps) : steps };
  const { step } = firstStep(only.op, "x", Uint32Array.from(shape), []);
  const kept = only.op === "pad" ? { mode: only.mode } : {};
  return { hasRoom, steps: [{ ...step, ...kept, name: only.name } as Step] };
}

/** What the steps did to a matrix, they now do to each colour, for as long as it stays a picture. */
function overColours(steps: readonly Step[]): Step[] {
  const pictures = new Set<unknown>(["x"]);
  return steps.map((step, k) => {
    if (!operandsOf(steps, k).some((operand) => pictures.has(operand))) return step;
    const fitted = onEachColour(optionsText(step));
    if (fitted?.isPicture) pictures.add(resultName(steps, k));
    return fitted ? withChanges(step, fitted.changes) : step;
  });
}
