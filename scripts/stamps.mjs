// Skips a part of the build when nothing that it is made from has changed.

import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { root } from "./shell.mjs";

const folder = join(root, "target", "stamps");

/** Tests beside the Rust code are no part of a module. */
const isTest = /(^|[\\/])test(s|ing)\.rs$/;

/** @param {string} path @returns {string[]} */
function filesIn(path) {
  const stats = statSync(join(root, path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats && !isTest.test(path) ? [path] : [];
  const names = readdirSync(join(root, path)).filter(
    (name) => !["node_modules", "__pycache__"].includes(name),
  );
  return names.toSorted().flatMap((name) => filesIn(join(path, name)));
}

/** @param {string[]} paths @param {string} settings */
function digest(paths, settings = "") {
  const hash = createHash("sha256").update(settings);
  for (const file of paths.flatMap(filesIn))
    hash.update(file).update(readFileSync(join(root, file)));
  return hash.digest("hex");
}

/** @typedef {{ name: string, inputs: string[], outputs: string[], settings?: string }} Product */

/** @param {Product} product */
const sourcesOf = ({ inputs, settings }) => digest(inputs, settings);

/** The stamp covers the outputs too, so one that is deleted or edited is stale. @param {Product} product */
export function isFresh(product) {
  const file = join(folder, product.name);
  return (
    existsSync(file) && readFileSync(file, "utf8") === sourcesOf(product) + digest(product.outputs)
  );
}

/** @param {Product} product @param {() => Promise<void>} build */
export async function unlessFresh(product, build) {
  if (isFresh(product)) return;
  const { name, outputs } = product;
  // Taken first, so that a file edited during the build leaves the product stale.
  const sources = sourcesOf(product);
  for (const output of outputs) rmSync(join(root, output), { recursive: true, force: true });
  await build();
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), sources + digest(outputs));
}
