// Between the pictures' points and units, and the cells that the stage can select.

import { type CellRef, type FitPicture, type FitPoint, type RowsPlace } from "../scene/scene.js";
import type { Selection } from "../scene/view.js";

export function cellAt({ tensor, shape, axis }: RowsPlace, row: number, column: number): CellRef {
  let rest = column;
  const index = shape.map(() => row);
  for (const [own, len] of [...shape.entries()].toReversed())
    if (own !== axis) [index[own], rest] = [rest % len, Math.floor(rest / len)];
  return { tensor, index };
}

/** The row and the column that are selected, if they are of this tensor. */
export function selectedIn(
  { tensor, shape, axis }: RowsPlace,
  selection: Selection | undefined,
): { row: number; column: number } | undefined {
  if (!selection || !("tensor" in selection) || selection.tensor !== tensor) return undefined;
  const { index } = selection;
  const column = shape.reduce(
    (sum, len, own) => (own === axis ? sum : sum * len + (index[own] ?? 0)),
    0,
  );
  return { row: index[axis ?? -1] ?? 0, column };
}

/** In the batch, it is the prediction for the point's own class. Elsewhere it is the point's data. */
export function cellOf({ places, heights }: FitPicture, point: FitPoint): CellRef {
  const column = point.role === "batch" && heights.length > 1 ? (point.class ?? 0) : 0;
  return cellAt(places[point.place] as RowsPlace, point.row, column);
}

export function selectedPoint(
  fit: FitPicture,
  selection: Selection | undefined,
): FitPoint | undefined {
  const inBatch = fit.batched.map((place) => selectedIn(place, selection)).find(Boolean);
  const rows = fit.places.map((place) => selectedIn(place, selection)?.row);
  return fit.points.find(
    ({ role, row, place }) => row === (role === "batch" ? inBatch?.row : rows[place]),
  );
}
