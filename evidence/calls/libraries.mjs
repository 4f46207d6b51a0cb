// The libraries whose calls are tried, and what a table in ./libraries says about one.

import { readFileSync } from "node:fs";
import jax from "./libraries/jax.mjs";
import numpy from "./libraries/numpy.mjs";
import tensorflow from "./libraries/tensorflow.mjs";
import torch from "./libraries/torch.mjs";

/** @typedef {import("./draw.mjs").Draw} Draw */
/** Gives an argument as Python. @typedef {(draw: Draw) => string} Drawer */
/** By a parameter's name or place, where a method's tensor is 0. `|` parts several names.
 * Text is always passed, a function is called if its parameter is chosen, and null is never passed.
 * @typedef {Record<string, string | Drawer | null>} Arguments */
/** By the last part of a row's path, or the whole of it. A method `f_` also follows `f`.
 * It may first set the draw's `shape`, `dtype` and `mood`.
 * @typedef {Record<string, (draw: Draw) => Arguments | void>} Overrides */
/** A difference that is let pass. `real` and `ours` are the first lines that differ.
 * @typedef {{ cause: string, applies: (one: { row: string, body: string, real: string, ours: string }) => boolean }} Excuse */

/**
 * @typedef {object} Library
 * @property {string} name Also that of its Python file in ./libraries.
 * @property {string[]} distributions Whose versions its answers depend on.
 * @property {string} imports
 * @property {string[]} modules Whose rows are each one call on tensors.
 * @property {string[]} classes
 * @property {string} byPrograms Names in those that only whole programs can show, parted by `|`.
 * @property {number} cases For each row.
 * @property {string[]} dtypes To draw from, so the usual ones are repeated.
 * @property {(dtype: string) => string} dtype A type as Python.
 * @property {boolean} hasStrides
 * @property {(tensor: string, shape: string) => string} [weakened] The same floats with a weak type, for one case of each row.
 * @property {Arguments} arguments
 * @property {Overrides} overrides
 * @property {Record<string, Drawer>} forms What no row lists, such as operators. Each gives statements, the last of them an expression.
 * @property {Excuse[]} excuses
 */

/** @type {Library[]} */
export const LIBRARIES = [numpy, jax, torch, tensorflow];

/** @param {string} path */
const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");

/** What stands before each case. */
const PRELUDES = new Map(
  LIBRARIES.map(({ name, imports }) => [
    name,
    [read("check.py"), read(`libraries/${name}_adapter.py`), imports].join("\n"),
  ]),
);

/** A case as the program that both sides run. @param {Library} library @param {string} body */
export const programOf = (library, body) =>
  `${PRELUDES.get(library.name)}\nfrom math import inf, nan\n${body}`;
