// Whether a one-node model gives here what it gave in ONNX Runtime, or in onnx's reference evaluator.

import { readFile } from "node:fs/promises";
import { refusal } from "../tilescope.mjs";

const built = new URL("../../dist/package/", import.meta.url);
/** @type {typeof import("../../package/node.js")} */
const { importOnnx, run } = await import(new URL("node.js", built).href);
/** @type {typeof import("../../package/readers.js")} */
const readers = await import(new URL("readers.js", built).href);
await readers.instantiate({
  module_or_path: await readFile(new URL("wasm-formats/formats_bg.wasm", built)),
});

/** @typedef {import("../tilescope.mjs").Tensor} Tensor */
/** @typedef {{ outputs?: Tensor[], error?: string, hasNoKernel?: boolean }} Answer */
/** @typedef {{ op: string, opset: number, attributes: Record<string, unknown>, model: string,
 *    feeds: Record<string, Tensor>, runtime: Answer, reference?: Answer, verdict?: string }} Case */

/** Every operator that has a row. */
export const OPERATORS = readers.onnxOperators();

/** A share of the larger of the cell and 1. */
const TOLERANCES = new Map([
  ["float16", 2 ** -8],
  ["float32", 2 ** -17],
  ["float64", 2 ** -40],
]);

/** @param {unknown} cell */
export const toNumber = (cell) => Number(String(cell).replace("inf", "Infinity"));

/** @param {Tensor} ours @param {Tensor | undefined} real @param {string} [roundedAs] */
export function isAlike(ours, real, roundedAs = ours.dtype) {
  if (ours.dtype !== real?.dtype || ours.shape.join() !== real.shape.join()) return false;
  const slack = TOLERANCES.get(roundedAs);
  return [...real.data].every((cell, i) => {
    const [a, b] = [toNumber(cell), toNumber(ours.data[i])];
    const isClose =
      slack && Number.isFinite(a) && Math.abs(a - b) <= slack * Math.max(Math.abs(a), 1);
    return isClose || String(cell) === String(ours.data[i]);
  });
}

/** @param {import("../../package/index.js").Scene} scene @param {string} name */
function valueOf(scene, name) {
  const result = run(scene);
  const value = result.value(name).toJSON();
  result.free();
  return value;
}

/** Each output that has steps, by its number. The node is opened by itself, and then as a module.
 * @param {Case} one @returns {Promise<[number, Tensor][]>} */
async function ourOutputs({ model, feeds }) {
  const bytes = Buffer.from(model, "base64");
  const [node] = await importOnnx(bytes, feeds, { nodes: "all" });
  if (!node?.scene) throw Object.assign(new Error(node?.problem), { name: "TilescopeError" });
  const handle = readers.readModel(bytes);
  try {
    readers.feed(handle, feeds);
    /** @type {import("../../package/readers.js").Opened} */
    const opened = /** @type {import("../../package/models.js").Opened} */ (
      handle.openModule("module")
    );
    const scene = readers.filled(opened, (value) => feeds[value]);
    /** @type {[number, Tensor][]} */
    const inModule = opened.results.map(([name, value]) => [+value.slice(1), valueOf(scene, name)]);
    return [[0, valueOf(node.scene, "y")], ...inModule];
  } finally {
    handle.free();
  }
}

export const VERDICTS = {
  runtime: "as the runtime",
  reference: "as the reference, where the runtime has no answer",
  invalid: "refused by both",
  refused: "refused here",
  unanswered: "answered by neither",
  onlyReference: "as the reference, against the runtime",
  different: "different",
};

/** @param {Case} one @returns {Promise<{ verdict: string, ours: string | [number, Tensor][] }>} */
export async function judge(one) {
  const { runtime, reference = {} } = one;
  const ours = await ourOutputs(one).catch(refusal);
  const gives = (/** @type {Answer} */ { outputs }) =>
    typeof ours !== "string" && outputs && ours.every(([i, own]) => isAlike(own, outputs[i]));
  const verdict = () => {
    if (typeof ours === "string") return runtime.error ? VERDICTS.invalid : VERDICTS.refused;
    if (gives(runtime)) return VERDICTS.runtime;
    if (gives(reference)) return runtime.outputs ? VERDICTS.onlyReference : VERDICTS.reference;
    return runtime.outputs || reference.outputs ? VERDICTS.different : VERDICTS.unanswered;
  };
  return { verdict: verdict(), ours };
}
