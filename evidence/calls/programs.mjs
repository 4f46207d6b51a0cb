// Whole programs, for the rows that are not one call on tensors. Beside NAME.py lies NAME.txt,
// which is what the real library printed.

import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { ourAnswer } from "./judge.mjs";
import { firstDifference, isSameLine } from "./lines.mjs";

/** @typedef {{ name: string, code: string, output?: string }} Program */

const FOLDER = new URL("../programs/", import.meta.url);
/** Rounding gathers over the steps of a program. */
const TOLERANCE = { share: 1e-4, floor: 0.02, isRounded: true };

/** @param {string} file */
const read = (file) => readFileSync(new URL(file, FOLDER), "utf8");

/** @returns {Program[]} */
export const programs = () =>
  readdirSync(FOLDER)
    .filter((file) => file.endsWith(".py"))
    .map((file) => file.slice(0, -3))
    .map((name) => ({
      name,
      code: read(`${name}.py`),
      output: existsSync(new URL(`${name}.txt`, FOLDER)) ? read(`${name}.txt`) : undefined,
    }));

/** @param {Program} program @param {string} output */
export const saveOutput = ({ name }, output) =>
  writeFileSync(new URL(`${name}.txt`, FOLDER), output);

/** The first lines that differ, if any do. @param {Program} program */
export function judgeProgram({ code, output }) {
  const { printed, error } = ourAnswer(code);
  if (!output) return { real: "(it has not been run, or prints nothing)", ours: printed };
  if (error) return { real: "(it runs)", ours: error };
  return firstDifference(output, printed, (a, b) => isSameLine(a, b, TOLERANCE));
}

/** What each imported name stands for. @param {string} code */
function importsOf(code) {
  /** @type {Map<string, string>} */
  const imports = new Map();
  for (const [, from, names = ""] of code.matchAll(/^(?:from (\S+) )?import (\([^)]*\)|.*)/gm))
    for (const [, path = "", alias] of names.matchAll(/([\w.]+)(?: as (\w+))?/g)) {
      const name = alias ?? path.split(".")[0] ?? "";
      imports.set(name, from ? `${from}.${path}` : alias ? path : name);
    }
  return imports;
}

/** Whether a program uses a row: by its full name, or for a tensor's member, by that name and its library.
 * @param {string} code @returns {(row: import("./rows.mjs").Row) => boolean} */
export function usesOf(code) {
  const imports = importsOf(code);
  const text = code.replace(/"""[^]*?"""|^\s*#.*|^(from \S+ )?import (\([^)]*\)|.*)/gm, "");
  /** TensorFlow's Keras is Keras itself. @param {string} path */
  const plain = (path) => `${path.replace(/^tensorflow\.keras/, "keras")}.`;
  const paths = [...text.matchAll(/(?<![\w.])(\w+)((?:\.\w+)*)/g)].flatMap(
    ([, first = "", rest]) => (imports.has(first) ? [plain(`${imports.get(first)}${rest}`)] : []),
  );
  const members = new Set(text.match(/(?<=\.)\w+/g));
  /** @param {string} path */
  const names = (path) => paths.some((used) => used.startsWith(plain(path)));
  return ({ path, name, isMember }) =>
    isMember ? members.has(name) && names(path.split(".")[0] ?? "") : names(path);
}
