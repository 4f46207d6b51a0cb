// The calls that the built package knows, and their parameters.

/** @type {typeof import("../../package/node.js")} */
const { init, knownCalls, run } = await import(
  new URL("../../dist/package/node.js", import.meta.url).href
);
await init();
export { run };

/** @typedef {import("./libraries.mjs").Library} Library */
/** @typedef {{ path: string, owner: string, name: string, signature?: string | null, isMember: boolean }} Row */
/** @typedef {"position" | "either" | "keyword" | "positions" | "keywords"} Passing */
/** @typedef {{ name: string, passing: Passing, preset?: string }} Parameter */

export const MODULES = knownCalls().map(({ name }) => name);

/** @param {string} owner @param {boolean} isMember @returns {Row[]} */
export const rowsIn = (owner, isMember) =>
  knownCalls(owner)
    .map(({ name, signature }) => ({ path: `${owner}.${name}`, owner, name, signature, isMember }))
    .filter(({ path }) => !MODULES.includes(path));

/** Those for which cases are drawn. @param {Library} library @returns {Row[]} */
export function rowsOf({ name: owner, modules, classes, byPrograms, forms }) {
  const skipped = byPrograms.split(/\s*\|\s*/);
  return [
    ...modules.filter((path) => MODULES.includes(path)).flatMap((path) => rowsIn(path, false)),
    ...classes.flatMap((path) => rowsIn(path, true)),
    ...Object.keys(forms).map((name) => ({
      path: `${owner}:${name}`,
      owner,
      name,
      isMember: false,
    })),
  ].filter(({ name, path }) => !skipped.includes(name) && !skipped.includes(path));
}

/** @param {string} signature As Python writes one, with no annotations. */
export function parametersOf(signature) {
  const parts = signature.slice(1, -1).match(/(?:\([^)]*\)|\[[^\]]*\]|"[^"]*"|'[^']*'|[^,])+/g);
  /** @type {Parameter[]} */
  const parameters = [];
  /** @type {Passing} */
  let passing = "either";
  for (const part of parts ?? []) {
    const [, stars, name = "", preset] = /^(\**)([^=]*)(?:=(.*))?$/s.exec(part.trim()) ?? [];
    if (name === "/") for (const parameter of parameters) parameter.passing = "position";
    else if (!stars) parameters.push({ name, passing, preset });
    else if (name) parameters.push({ name, passing: stars === "*" ? "positions" : "keywords" });
    if (stars) passing = "keyword";
  }
  return parameters;
}
