// Makes small programs of a row, from its signature and its library's table.

import { createHash } from "node:crypto";
import { list } from "../dice.mjs";
import { Draw } from "./draw.mjs";
import { parametersOf } from "./rows.mjs";

/** @typedef {import("./libraries.mjs").Library} Library */
/** @typedef {import("./libraries.mjs").Arguments} Arguments */
/** @typedef {import("./rows.mjs").Row} Row */
/** @typedef {import("./rows.mjs").Parameter} Parameter */
/** @typedef {{ row: string, body: string }} Case */

/** A form stands for many rows, and gets so many times their cases. */
const FORM_WEIGHT = 8;
const LITERAL = /^(None|True|False|-?\d[\d.e-]*|"[^"]*"|'[^']*'|\(\))$/;

/** What a table has under the first of these keys. @template T @param {Record<string, T>} table @param {string[]} keys */
function lookUp(table, keys) {
  for (const key of keys)
    for (const [names, entry] of Object.entries(table))
      if (names.split(/\s*\|\s*/).includes(key)) return entry;
  return undefined;
}

/** The arguments as Python, or undefined if one that is needed cannot be drawn.
 * @param {Draw} draw @param {Parameter[]} parameters @param {Arguments} own The row's. */
function argumentsOf(draw, parameters, own) {
  const optional = parameters.filter(({ preset }) => preset !== undefined).length;
  const share = Math.min(0.5, 2 / optional);
  const chosen = [];
  for (const [place, parameter] of parameters.entries()) {
    const { name, passing, preset } = parameter;
    const isFirst = place === 0 && preset === undefined && passing !== "positions";
    const drawer = [
      lookUp(own, passing === "keyword" ? [name] : [name, String(place)]),
      lookUp(draw.library.arguments, [name]),
      isFirst ? () => draw.tensor() : null,
    ].find((entry) => entry !== undefined);
    const isNeeded = preset === undefined && passing !== "keywords" && passing !== "positions";
    if (isNeeded && !drawer) return undefined;
    const isDrawn = preset === undefined || draw.chance(share);
    const text = typeof drawer === "function" ? (isDrawn ? drawer(draw) : null) : drawer;
    chosen.push({ ...parameter, text });
  }

  // Now and then an argument is passed in a way that its signature forbids.
  const slips = draw.rarely(0.05);
  const last = chosen.findLastIndex(({ text }) => text);
  const fixed = chosen.findLastIndex(({ text, passing }) => text && passing.startsWith("position"));
  const cut = draw.chance(0.3)
    ? last + 1
    : draw.between(draw.rarely(0.3) ? 0 : 1, Math.max(last + 1, 1));
  const positions = slips ? cut : Math.max(cut, fixed + 1);
  const written = [];
  let isByPosition = true;
  for (const [place, { name, passing, preset = "", text }] of chosen.slice(0, last + 1).entries()) {
    isByPosition &&= place < positions && (slips || passing !== "keyword");
    isByPosition &&= Boolean(text) || LITERAL.test(preset);
    if (passing === "positions" && !isByPosition && text && written.length) return undefined;
    if (text && (passing === "positions" || passing === "keywords" || name === "self"))
      written.push(text);
    else if (isByPosition) written.push(text || preset);
    else if (text) written.push(`${name}=${text}`);
  }
  return written;
}

/** @param {Draw} draw @param {Row} row @param {string | null | undefined} signature */
function callOf(draw, { path, owner, name, isMember }, signature) {
  const form = draw.library.forms[name];
  if (form && path.includes(":")) return form(draw);
  if (!signature && !isMember) return path;
  const keys = [path, name, name.replace(/_$/, "")];
  const own = lookUp(draw.library.overrides, keys)?.(draw) ?? {};
  const parameters = parametersOf(signature ?? "()");
  if (isMember) parameters.unshift({ name: "self", passing: "position" });
  const written = argumentsOf(draw, parameters, own);
  if (!written) return undefined;
  if (!isMember) return `${path}(${written.join(", ")})`;
  const [tensor, ...others] = written;
  const receiver = owner.endsWith("Variable") ? `${owner}(${tensor})` : tensor;
  return `${receiver}.${name}${signature ? `(${others.join(", ")})` : ""}`;
}

/** @param {Draw} draw @param {string} call */
function bodyOf(draw, call) {
  const lines = call.split("\n");
  const names = draw.inputs.map((_, i) => String.fromCharCode(97 + i));
  return [
    `def call(${names.join(", ")}):`,
    ...lines.map((line, i) => `    ${i === lines.length - 1 ? "return " : ""}${line}`),
    `check(Adapter, call, lambda: [${draw.inputs.join(", ")}]${draw.chance(0.25) ? ", prints=True" : ""})\n`,
  ].join("\n");
}

/** Every other case follows the real library's signature, where that is known, so that a difference from ours shows.
 * @param {Library} library @param {Row} row @param {string | undefined} real
 * @param {number} seed @param {number} count @returns {Case[]} */
export function casesOf(library, row, real, seed, count) {
  const bodies = list(row.path.includes(":") ? count * FORM_WEIGHT : count, (index) => {
    const own = createHash("sha256").update(`${row.path} ${seed} ${index}`).digest().readUInt32LE();
    const draw = new Draw(library, row.name, own, index);
    const followsReal = row.signature && real && index > 1 && index % 2 === 0;
    const call = callOf(draw, row, followsReal ? real : row.signature);
    return call ? [bodyOf(draw, call)] : [];
  });
  return [...new Set(bodies.flat())].map((body) => ({ row: row.path, body }));
}
