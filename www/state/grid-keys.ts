// Where a key moves the selection within a grid.

import type { Picture } from "../layout/frame.js";
import { asDrawn, asStored, matrixOf } from "../layout/grid.js";
import { clamp } from "../scene/scene.js";

/** Gives nothing for a key that does not move it. Without a cell to start `from`, it enters the grid at `firstLit`. */
export function indexAfterKey(
  { info, grid, isPhoto }: Picture,
  { key, shiftKey }: KeyboardEvent,
  from: number[] | undefined,
  firstLit: number[] | undefined,
): number[] | undefined {
  const rank = info.shape.length;
  const [vertical, row] = rank === 1 ? [0, matrixOf(grid).columns] : [rank - 2, 1];
  const outer = rank - (shiftKey ? 4 : 3);
  const moves: Record<string, [axis: number, by: number]> = {
    ArrowLeft: [rank - 1, -1],
    ArrowRight: [rank - 1, 1],
    ArrowUp: [vertical, -row],
    ArrowDown: [vertical, row],
    Home: [rank - 1, -Infinity],
    End: [rank - 1, Infinity],
    " ": [0, 0],
    // A presenter's clicker sends these, so a matrix leaves them to the slides.
    ...(outer >= 0 && { PageUp: [outer, -1], PageDown: [outer, 1] }),
  };
  const [axis, by] = moves[key] ?? [];
  if (axis === undefined || by === undefined) return undefined;
  if (grid.bars && from && axis >= rank - 2) {
    // Bars run downwards, in an order of their own.
    const place = clamp(
      grid.bars.indexOf(from.at(-1) ?? 0) + (Number.isFinite(by) ? Math.sign(by) : by),
      0,
      grid.bars.length - 1,
    );
    const isAcross = rank > 1 && (key === "ArrowLeft" || key === "ArrowRight");
    const index = isAcross ? from.slice() : from.with(rank - 1, grid.bars[place] ?? 0);
    if (isAcross) walk(index, info.shape, rank - 2, by, false);
    return index;
  }
  const drawn = asDrawn(grid, from ?? firstLit ?? grid.ranges.map(([begin]) => begin));
  if (from)
    walk(
      drawn,
      asDrawn(grid, info.shape),
      axis,
      by,
      Math.abs(by) === 1 && rank > 2 && axis >= rank - 2,
    );
  const index = asStored(grid, drawn);
  return isPhoto && index.length < 3 ? [...index, 0] : index;
}

/** With `carries`, walking off the edge of a matrix enters the next, so arrows reach every cell. */
function walk(index: number[], shape: number[], axis: number, by: number, carries: boolean): void {
  const len = shape[axis];
  if (len === undefined) return;
  const wanted = (index[axis] ?? 0) + by;
  index[axis] = clamp(wanted, 0, len - 1);
  if (!carries || index[axis] === wanted) return;
  const hasRoom = (i: number, outer: number): boolean =>
    outer < shape.length - 2 && i + by >= 0 && i + by < (shape[outer] ?? 0);
  const outer = index.findLastIndex(hasRoom);
  if (outer < 0) return;
  index[outer] = (index[outer] ?? 0) + by;
  for (const reset of [axis, ...shape.slice(0, -2).keys()].filter((other) => other > outer)) {
    index[reset] = by > 0 ? 0 : (shape[reset] ?? 1) - 1;
  }
}
