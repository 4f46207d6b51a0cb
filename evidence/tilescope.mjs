// The built package, and the page's own generator of snippets.

import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";

const built = new URL("../dist/package/", import.meta.url);
const page = new URL("../www/wasm/", import.meta.url);

/** @type {typeof import("../package/node.js")} */
const { init, run } = await import(new URL("node.js", built).href);
/** @type {typeof import("../www/wasm/page.js")} */
export const wasm = await import(new URL("page.js", page).href);
await init();
await wasm.default({ module_or_path: await readFile(new URL("page_bg.wasm", page)) });

/** @typedef {import("../package/types.js").SceneJSON & { steps: readonly Step[] }} Scene */
/** @typedef {import("../package/index.js").Step} Step */
/** @typedef {import("../package/types.js").TensorJSON} Tensor */
/** @typedef {"numpy" | "pytorch" | "jax" | "tensorflow" | "onnxruntime"} Library */
/** @typedef {{ y?: Tensor, dx?: Tensor, dw?: Tensor, dv?: Tensor, error?: string, isUnmodelled?: boolean, backwardError?: string }} Answer */

/** @type {Record<Library, { title: string, distribution: string }>} */
export const LIBRARIES = {
  numpy: { title: "NumPy", distribution: "numpy" },
  pytorch: { title: "PyTorch", distribution: "torch" },
  jax: { title: "JAX", distribution: "jax" },
  tensorflow: { title: "TensorFlow", distribution: "tensorflow-cpu" },
  onnxruntime: { title: "ONNX Runtime", distribution: "onnxruntime" },
};
/** What an answer can hold. The further inputs of a scene here are called w and v. */
export const RESULTS = /** @type {const} */ (["y", "dx", "dw", "dv"]);
export const LIBRARY_NAMES = /** @type {Library[]} */ (Object.keys(LIBRARIES));

/** @param {unknown} error */
export function refusal(error) {
  if (error instanceof Error && error.name === "TilescopeError") return error.message;
  throw error;
}

/** What "Copy as code" gives, unless the library cannot write the scene.
 * @param {Scene} scene @param {Library} rules */
export function snippet({ input, ...chain }, rules) {
  const tensor = wasm.TensorHandle.fromJson(JSON.stringify(input), "input");
  try {
    return new wasm.Inputs(tensor).code(JSON.stringify({ ...chain, rules }), rules).text;
  } catch (error) {
    refusal(error);
    return undefined;
  } finally {
    tensor.free();
  }
}

/** None where the rules give none. @param {import("../package/index.js").Run} result @param {string} name */
function gradientOf(result, name) {
  try {
    return result.gradient(name)?.toJSON();
  } catch (error) {
    refusal(error);
    return undefined;
  }
}

/** @param {Scene} scene @param {Library} rules @returns {Answer} */
export function predict(scene, rules) {
  try {
    const result = run({ ...scene, rules });
    const inputs = ["x", ...Object.keys(scene.tensors ?? {})];
    const answer = {
      y: result.value(scene.steps.length).toJSON(),
      ...Object.fromEntries(inputs.map((name) => [`d${name}`, gradientOf(result, name)])),
    };
    result.free();
    return answer;
  } catch (error) {
    return { error: refusal(error), isUnmodelled: Object(error).kind === "unmodelled" };
  }
}

/** Ties an answer to the very text that was run, less the warnings at its head. @param {string} code */
export const fingerprint = (code) =>
  createHash("sha256")
    .update(code.replace(/^(#.*\n)+/, ""))
    .digest("hex")
    .slice(0, 12);
