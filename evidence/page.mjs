// The page of the docs on disagreements, made from the record.

import { TOPICS } from "./edges.mjs";
import { UNMODELLED } from "./judge.mjs";
import { KNOWN } from "./known.mjs";
import { LAYERS } from "./random-layers.mjs";
import { LIBRARIES, LIBRARY_NAMES } from "./tilescope.mjs";

/** @typedef {import("./tilescope.mjs").Library} Library */
/** @typedef {import("./tilescope.mjs").Answer & { code: string, stated?: string }} Recorded */
/** @typedef {{ name?: string, scene: import("./tilescope.mjs").Scene,
 *    answers: Partial<Record<Library, Recorded>> }} Entry */
/** @typedef {{ library: Library, version: string, scenes: number, alike: number, refused: number,
 *    unmodelled: number, gradients: number, stated: Record<string, number>, layers: Record<string, number> }} Totals */

const MAX_WRITTEN_CELLS = 8;

/** @param {string[]} headings @param {unknown[][]} rows */
const table = (headings, rows) =>
  [headings, headings.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");

const grouped = (/** @type {number} */ count) => count.toLocaleString("en");

/** @param {unknown} cell */
const short = (cell) =>
  typeof cell === "number" && !Number.isInteger(cell) ? Number(cell.toPrecision(4)) : cell;

/** @param {Recorded | undefined} answer @param {import("./edges.mjs").Topic["shown"]} shown */
function result(answer, shown) {
  if (!answer) return "no such call";
  const mark = answer.stated === UNMODELLED ? " ‡" : answer.stated ? " †" : "";
  if (!answer.y) return `refused${mark}`;
  if (answer.stated === "uninitialised") return `uninitialised${mark}`;
  const { data, shape, dtype } = (shown === "dx" ? answer.dx : answer.y) ?? { data: [], shape: [] };
  if (shown === "dtype") return `${dtype}${mark}`;
  if (shown === "dx" && !answer.dx) return "no gradients";
  if (data.length === 0) return `empty${mark}`;
  const cells =
    data.length > MAX_WRITTEN_CELLS
      ? `${short(data[0])} … (${shape.join("×")})`
      : data.map(short).join(" ");
  return `\`${cells}\`${mark}`;
}

/** @param {Totals} totals */
function agreement({ library, version, scenes, alike, refused, unmodelled, gradients }) {
  const counts = [
    scenes,
    alike,
    gradients,
    refused,
    unmodelled,
    scenes - alike - refused - unmodelled,
  ].map(grouped);
  const share = `${((100 * (alike + refused)) / (scenes - unmodelled)).toFixed(2)}%`;
  return [`${LIBRARIES[library].title} ${version}`, ...counts, share];
}

/** @param {{ totals: Totals[], sample: Entry[] }} record */
export function page({ totals, sample }) {
  const titles = LIBRARY_NAMES.map((library) => LIBRARIES[library].title);
  const topics = TOPICS.map(({ title, note, cases, shown }) => {
    const rows = cases.map(([name]) => {
      const answers = sample.find((entry) => entry.name === name)?.answers;
      return [`\`${name}\``, ...LIBRARY_NAMES.map((library) => result(answers?.[library], shown))];
    });
    return `## ${title}\n\n${note}\n\n${table(["Case", ...titles], rows)}`;
  });
  const stated = Object.entries(KNOWN).flatMap(([key, { words }]) => {
    const counts = totals.flatMap(({ library, stated: seen }) =>
      seen[key] ? [`${LIBRARIES[library].title}, ${seen[key]}`] : [],
    );
    return counts.length > 0 ? [[counts.join("; "), words]] : [];
  });
  return `# Where frameworks disagree

Every result here is a real library's, on an x86-64 CPU. \`npm run evidence\` writes this page from
\`evidence/record.json\`; [How it is checked](evidence.md#operators) has the method. Inputs are float32 and the
opset is 21, unless a case says otherwise. † marks a [stated difference](#stated-differences) from Tilescope,
and ‡ a case that Tilescope says it has no model of.

${topics.join("\n\n")}

## Agreement with Tilescope

${table(["Library", "Scenes", "Same result", "Of those, with gradient", "Both refuse", "Not modelled", "Stated differences", "Agreement where modelled"], totals.map(agreement))}

Of those scenes, this many are of each layer and are modelled:

${table(
  ["Layer", ...titles],
  LAYERS.map((op) => [`\`${op}\``, ...totals.map(({ layers }) => layers[op])]),
)}

## Stated differences

${table(["Library, scenes", "Difference"], stated)}
`;
}
