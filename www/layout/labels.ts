// Words for rows and columns, such as tokens or classes. A result takes its operands' labels along
// every axis that keeps their positions, and a gradient takes its value's.

import { withId } from "../scene/overview.js";
import type { Overview, TensorInfo } from "../scene/scene.js";
import type { View } from "../scene/view.js";
import type { Grid } from "./grid.js";

const MAX_LETTERS = 14;

const shortened = (text: string): string =>
  [...text].length > MAX_LETTERS ? `${[...text].slice(0, MAX_LETTERS - 1).join("")}…` : text;

export function labelsOf(info: TensorInfo, overview: Overview, { labels }: View): Grid["labels"] {
  const along = (id: number, axis: number): string[] | undefined => {
    for (let at: number[] | null | undefined = [id, axis]; at;) {
      const [value, own]: [TensorInfo | undefined, number] = [withId(overview, at[0]), at[1] ?? 0];
      const words = value && Object.hasOwn(labels, value.name) && labels[value.name]?.[own];
      if (words && words.length > 0) return words.map(shortened);
      at = value?.linesUpWith[own];
    }
    return undefined;
  };
  if (info.subject.role === "parameters" || Object.keys(labels).length === 0) return undefined;
  const [columns, rows] = [1, 2].map((back) => along(info.subject.id, info.shape.length - back));
  return (rows || columns) && { rows, columns };
}
