// The names beside the chart, as far as there is room for them.

import { elidedInside } from "../layout/text.js";

/** Without the words between dots that all the paths begin or end with, such as `model` and `weight`. */
function withoutCommonWords(names: string[]): string[][] {
  const paths = names.map((name) => name.split("."));
  for (const end of [0, -1])
    for (;;) {
      const long = paths.filter((path) => path.length > 1);
      const isCommon = long.length > 1 && long.every((path) => path.at(end) === long[0]?.at(end));
      // `blocks.3` is one name, of which the number alone would say little.
      if (!isCommon || long.some((path) => end === 0 && /^\d+$/.test(path[1] ?? ""))) break;
      for (const path of long) path.splice(end, 1);
    }
  return paths;
}

/** Its first word, with the number that follows it. */
const sectionOf = (path: string[]): string =>
  path.slice(0, /^\d+$/.test(path[1] ?? "") ? 2 : 1).join(".");

/**
 * By row, what to write there. A line of text is as tall as `rowsToALine` rows, and if that is more
 * than one, only the places where a section begins are named.
 */
export function rowLabels(
  names: string[],
  rowsToALine: number,
  letters: number,
): Map<number, string> {
  const paths = withoutCommonWords(names);
  const sections = paths.map(sectionOf);
  const hasSections = rowsToALine > 1 && new Set(sections).size > 2;
  const labels = new Map<number, string>();
  let last = -Infinity;
  for (const [i, path] of paths.entries()) {
    if (i - last < rowsToALine || (hasSections && sections[i] === sections[last])) continue;
    const text = hasSections ? sectionOf(path) : path.join(".");
    labels.set(i, elidedInside(text, letters));
    last = i;
  }
  return labels;
}
