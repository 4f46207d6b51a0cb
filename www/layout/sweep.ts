// The cells that Play goes through, and that an exported animation shows.

import { isInput } from "../scene/overview.js";
import { type CellRef, indexOf, range, sizeOf } from "../scene/scene.js";
import { selectedTensor } from "../scene/view.js";
import type { Frame } from "./frame.js";
import { extents } from "./grid.js";

/** Those on show of the selected result or gradient, or else of the step's result; evenly spaced if there are more than `most`. */
export function sweepOf({ stage, view, overview }: Frame, most: number): CellRef[] {
  const computed = stage.pictures.filter(({ info }) => !isInput(overview, info));
  const picture =
    computed.find(({ info }) => info.name === selectedTensor(view.selection)) ??
    computed.find(
      ({ info: { subject } }) => subject.role === "value" && subject.id === view.step + 1,
    );
  if (!picture) return [];
  const [{ info, grid, isPhoto }, shape] = [picture, extents(picture.grid)];
  const count = Math.min(most, sizeOf(shape));
  return range(count).map((i) => {
    const within = indexOf(Math.floor((i * sizeOf(shape)) / count), shape);
    const index = within.map((at, axis) => at + (grid.ranges[axis]?.[0] ?? 0));
    return { tensor: info.name, index: isPhoto ? [...index, 0] : index };
  });
}
