// The cells that Play goes through, and that an exported animation shows.

import { isInput } from "../scene/overview.js";
import { type CellRef, indexOf, range, sizeOf } from "../scene/scene.js";
import { selectedTensor } from "../scene/view.js";
import type { Frame } from "./frame.js";
import { asDrawn, asStored, extents } from "./grid.js";

/**
 * The cells that a sweep visits: those on show of the selected result or gradient, or else of the
 * step's result. They are evenly spaced if there are more than `most`.
 */
export function sweepOf({ stage, view, overview }: Frame, most: number): CellRef[] {
  const computed = stage.pictures.filter(({ info }) => !isInput(overview, info));
  // A transposed convolution's window stops once for each cell of its input.
  const { sliding, inputs, result } = overview.steps[view.step] ?? {};
  const stops =
    sliding?.isTransposed &&
    stage.pictures.find(
      ({ info }) => info.subject.id === inputs?.[0] && info.name === selectedTensor(view.selection),
    );
  const picture =
    (stops || undefined) ??
    computed.find(({ info }) => info.name === selectedTensor(view.selection)) ??
    computed.find(({ info: { subject } }) => subject.role === "value" && subject.id === result);
  if (!picture) return [];
  const [{ info, grid, isPhoto }, shape] = [picture, asDrawn(picture.grid, extents(picture.grid))];
  const count = Math.min(most, sizeOf(shape));
  return range(count).map((i) => {
    const within = asStored(grid, indexOf(Math.floor((i * sizeOf(shape)) / count), shape));
    const index = within.map((at, axis) => at + (grid.ranges[axis]?.[0] ?? 0));
    return { tensor: info.name, index: isPhoto ? [...index, 0] : index };
  });
}
