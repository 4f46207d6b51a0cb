// Which cell of which weight a selection is about.

import { named, withId } from "./overview.js";
import type { CellRef, Overview } from "./scene.js";
import type { Selection } from "./view.js";

interface WithWeights {
  overview: Overview;
  offers?: { weights: string[] };
}

/** The weight's own cell, if this is one of a weight that the code updates, or of its gradient. */
export function weightAt(
  frame: WithWeights | undefined,
  selection: Selection | undefined,
): CellRef | undefined {
  if (!frame || !selection || !("tensor" in selection)) return undefined;
  const [{ overview, offers }, { index }] = [frame, selection];
  const weight = withId(overview, named(overview, selection.tensor)?.subject.id);
  const fits =
    weight?.shape.length === index.length &&
    index.every((i, axis) => i < (weight.shape[axis] ?? 0));
  return fits && offers?.weights.includes(weight.name) ? { tensor: weight.name, index } : undefined;
}
