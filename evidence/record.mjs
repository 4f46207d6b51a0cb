// Runs scenes through the real libraries, and writes the record and the page that is made from it.

import { writeFileSync } from "node:fs";
import { fail } from "../scripts/shell.mjs";
import { TOPICS } from "./edges.mjs";
import { UNMODELLED, difference } from "./judge.mjs";
import { excuse } from "./known.mjs";
import { answers, shardings } from "./libraries.mjs";
import { page } from "./page.mjs";
import { randomArrayScenes } from "./random-arrays.mjs";
import { LAYERS, randomLayerScenes } from "./random-layers.mjs";
import { randomScenes } from "./random.mjs";
import { writeRecord } from "./stored.mjs";
import { LIBRARY_NAMES, fingerprint, snippet } from "./tilescope.mjs";

/** @typedef {import("./page.mjs").Entry} Entry */
/** @typedef {import("./page.mjs").Totals} Totals */

const [SEED, RANDOM_SCENES, ARRAY_SCENES, SCENES_PER_LAYER] = [1, 2100, 1500, 340];
/** The record keeps every edge case, this many short random scenes of each kind, and this many of each operator. */
const [SAMPLED, SAMPLED_PER_OPERATOR] = [160, 4];
const MAX_SAMPLED_CHARACTERS = 1400;

/** @type {Entry[][]} */
const random = [
  randomScenes(SEED, RANDOM_SCENES),
  randomArrayScenes(SEED, ARRAY_SCENES),
  randomLayerScenes(SEED, SCENES_PER_LAYER),
].map((scenes) => scenes.map((scene) => ({ scene, answers: {} })));
/** @type {Entry[]} */
const entries = [
  ...TOPICS.flatMap(({ cases }) => cases.map(([name, scene]) => ({ name, scene, answers: {} }))),
  ...random.flat(),
];
/** @type {string[]} */
const unexplained = [];

/** @param {import("./tilescope.mjs").Library} library @returns {Totals} */
function examine(library) {
  const written = entries.flatMap((entry) => {
    const code = snippet(entry.scene, library);
    return code ? [{ entry, code }] : [];
  });
  const { version, known } = answers(
    library,
    written.map(({ code }) => code),
  );
  /** @type {Totals} */
  const totals = {
    library,
    version,
    scenes: written.length,
    alike: 0,
    refused: 0,
    unmodelled: 0,
    gradients: 0,
    stated: {},
    layers: Object.fromEntries(LAYERS.map((op) => [op, 0])),
  };
  for (const { entry, code } of written) {
    const answer = known.get(fingerprint(code)) ?? {};
    const found = difference(entry.scene, library, answer);
    const stated = found === UNMODELLED ? found : found && excuse(entry.scene, library, found);
    entry.answers[library] = { code: fingerprint(code), ...answer, stated };
    if (stated === UNMODELLED) totals.unmodelled++;
    else if (stated) totals.stated[stated] = (totals.stated[stated] ?? 0) + 1;
    else if (found) unexplained.push(`${found}: ${JSON.stringify(answer)}\n${code}`);
    else totals[answer.error ? "refused" : "alike"]++;
    const op = entry.scene.steps[0]?.op ?? "";
    if (found !== UNMODELLED && op in totals.layers)
      totals.layers[op] = (totals.layers[op] ?? 0) + 1;
    if (!found && answer.dx) totals.gradients++;
  }
  return totals;
}

const totals = LIBRARY_NAMES.map(examine);
if (unexplained.length > 0)
  fail(`${unexplained.join("\n")}\nMend or state these ${unexplained.length} differences.`);

const isShort = (/** @type {Entry} */ entry) =>
  JSON.stringify(entry).length <= MAX_SAMPLED_CHARACTERS;
/** How many libraries gave what their rules say. @param {Entry} entry */
const agreements = (entry) =>
  Object.values(entry.answers).filter(({ y, stated }) => y && !stated).length;
const short = random.map((kind) => kind.filter(isShort));
const operators = new Set(random.flat().map(({ scene }) => scene.steps[0]?.op));
const sample = [
  ...new Set([
    ...entries.filter(({ name }) => name),
    ...short.flatMap((kind) => kind.slice(0, SAMPLED)),
    ...[...operators].flatMap((op) =>
      short
        .flat()
        .filter(({ scene }) => scene.steps[0]?.op === op && Number(scene.input.data?.length) > 1)
        .toSorted((a, b) => agreements(b) - agreements(a))
        .slice(0, SAMPLED_PER_OPERATOR),
    ),
  ]),
];
writeRecord({ totals, sample });
writeFileSync(new URL("../docs/disagreements.md", import.meta.url), page({ totals, sample }));
writeFileSync(new URL("sharding.json", import.meta.url), shardings());
console.table(totals);
