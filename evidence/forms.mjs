// Runs in the real libraries what the Code button writes, and what a form then makes of that code.
// `node evidence/forms.mjs 40` takes so many random scenes of each kind.

import { fail } from "../scripts/shell.mjs";
import { dice } from "./dice.mjs";
import { UNMODELLED, difference } from "./judge.mjs";
import { excuse } from "./known.mjs";
import { answers } from "./libraries.mjs";
import { randomArrayScenes } from "./random-arrays.mjs";
import { LAYERS, randomLayerScenes } from "./random-layers.mjs";
import { randomScenes } from "./random.mjs";
import { fingerprint, refusal, snippet, wasm } from "./tilescope.mjs";

/** @typedef {import("./tilescope.mjs").Scene} Scene */
/** @typedef {import("./tilescope.mjs").Step} Step */
/** @typedef {Exclude<import("./tilescope.mjs").Library, "onnxruntime">} Library */
/** @typedef {{ kind: "converted" | "rewritten", scene: Scene, program: string }} Case */

const [SEED, COUNT] = [2, Number(process.argv[2] ?? 300)];
/** @type {Library[]} */
const LIBRARIES = ["numpy", "pytorch", "jax", "tensorflow"];
const CHANGES_PER_SCENE = 3;
const CHOICES = [
  ["constant", "edge", "reflect", "symmetric", "wrap"],
  ["nearest", "linear"],
  ["valid", "same"],
];
const { pick } = dice(SEED);

/** None if it is refused. @template T
 * @param {object} scene @param {(session: import("../www/wasm/page.js").Session) => T} question */
function ask(scene, question) {
  let session;
  try {
    session = wasm.Inputs.withoutX().run(JSON.stringify(scene));
    return question(session);
  } catch (error) {
    refusal(error);
    return undefined;
  } finally {
    session?.free();
  }
}

/** As one edit of a form would change it. @param {any} value @returns {unknown} */
function changed(value) {
  if (typeof value === "boolean") return !value;
  if (typeof value === "number") return Number.isInteger(value) ? value + pick([-1, 1]) : value / 2;
  if (typeof value === "string") return pick(CHOICES.find((own) => own.includes(value)) ?? [value]);
  const keys = Object.keys(value ?? {}).filter(
    (key) => !["op", "inputs", "name", "seed"].includes(key),
  );
  if (keys.length === 0) return value;
  const key = pick(keys);
  return Object.assign(Array.isArray(value) ? [...value] : { ...value }, {
    [key]: changed(value[key]),
  });
}

/** The lines of a copied program that import and make the inputs, which code takes as given.
 * @param {Scene} scene @param {Library} library */
function inputsOf({ input, tensors }, library) {
  const zero = /** @type {const} */ ({ dtype: "int32", shape: [], data: [0] });
  // With an integer as the result, the program has no backward pass.
  const steps = [{ op: "add", inputs: ["unused", "unused"], name: "ignored" }];
  const scene = { input, tensors: { ...tensors, unused: zero }, steps };
  return snippet(/** @type {Scene} */ (scene), library);
}

const refused = Object.fromEntries(LIBRARIES.map((library) => [library, 0]));

/** @param {Scene} scene @param {Library} library @returns {Case[]} */
function casesOf(scene, library) {
  const converted = ask({ ...scene, rules: library }, (session) => session.asCode());
  if (!converted || converted.changes.length > 0) return [];
  const coded = { input: scene.input, tensors: scene.tensors, code: converted.code };
  const listing = ask(coded, (session) => session.listing());
  if (listing?.rules !== library) return [];
  const start = inputsOf(scene, library);
  /** @type {Case[]} */
  const cases = [{ kind: "converted", scene, program: `${start}\n${converted.code}` }];
  const [step] = listing.steps;
  if (!step || listing.steps.length > 1 || step.inputs?.some((own) => own === "y_mask"))
    return cases;
  for (let i = 0; i < CHANGES_PER_SCENE; i++) {
    const { inputs, name: _name, ...options } = /** @type {Step} */ (changed(step));
    const edited = /** @type {Scene} */ ({
      ...scene,
      upstream: undefined,
      steps: [{ ...options, inputs }],
    });
    if (!listing.isWholeCall[0] || !ask({ ...edited, rules: library }, () => true)) continue;
    const code = ask(coded, (session) => session.rewritten(0, JSON.stringify(options)));
    if (code === undefined) refused[library] = (refused[library] ?? 0) + 1;
    else if (code !== converted.code)
      cases.push({ kind: "rewritten", scene: edited, program: `${start}\n${code}` });
  }
  return cases;
}

const scenes = [
  ...randomScenes(SEED, COUNT),
  ...randomArrayScenes(SEED, COUNT),
  ...randomLayerScenes(SEED, Math.ceil(COUNT / LAYERS.length)),
];
/** @type {string[]} */
const unexplained = [];
const totals = LIBRARIES.map((library) => {
  const cases = scenes.flatMap((scene) => casesOf(scene, library));
  const { known } = answers(
    library,
    cases.map(({ program }) => program),
  );
  const counts = { library, converted: 0, rewritten: 0, stated: 0, refused: refused[library] };
  for (const { kind, scene, program } of cases) {
    const answer = known.get(fingerprint(program)) ?? {};
    const found = difference(scene, library, answer);
    if (!found) counts[kind]++;
    else if (found === UNMODELLED || excuse(scene, library, found)) counts.stated++;
    else unexplained.push(`${found}: ${JSON.stringify([scene.steps, answer])}\n${program}`);
  }
  return counts;
});
console.table(totals);
if (unexplained.length > 0)
  fail(`${unexplained.join("\n")}\nMend these ${unexplained.length} differences.`);
