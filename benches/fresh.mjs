// wasm memory never shrinks, so its growth in a fresh instance is a peak.

import { Worker, isMainThread, parentPort, workerData } from "node:worker_threads";
import { once } from "node:events";

/** @typedef {typeof import("../package/node.js") & { bytes(): number }} Package */

/**
 * Measures each case in a thread of its own, which loads the calling script again.
 * @template T
 * @param {string} script @param {string[]} names @param {(name: string, tilescope: Package) => T} measure
 * @returns {Promise<T[]>}
 */
export async function eachAfresh(script, names, measure) {
  if (!isMainThread) {
    parentPort?.postMessage(measure(workerData, await loadPackage()), []);
    process.exit();
  }
  const results = [];
  for (const name of names)
    results.push(...(await once(new Worker(new URL(script), { workerData: name }), "message")));
  return results;
}

/** The package hides its memory, so this takes the module underneath it as well. @returns {Promise<Package>} */
async function loadPackage() {
  const built = new URL("../dist/package/", import.meta.url);
  const tilescope = await import(new URL("node.js", built).href);
  await tilescope.init();
  const { memory } = await (await import(new URL("wasm/tilescope.js", built).href)).default();
  return { ...tilescope, bytes: () => memory.buffer.byteLength };
}
