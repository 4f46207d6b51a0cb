// Runs mutated programs in the built package, where a panic or a deep stack would trap the module.
//
//   node fuzz/programs.mjs MINUTES [SEED]
//
// It starts from the programs of the evidence, and prints what traps or is slow. The minutes are the CPU's.

import { readFileSync, readdirSync } from "node:fs";

/** @type {typeof import("../package/node.js")} */
const { init, run } = await import(new URL("../dist/package/node.js", import.meta.url).href);
await init();

const SLOW_SECONDS = 20;
const [minutes = 1, seed = Date.now() % 2 ** 31] = process.argv.slice(2).map(Number);
const EDGES =
  `0 1 -1 2**31 2**32 2**62 -2**63 2**100 1e308 float("nan") None True "" "é😀" () [] {} ...
  [[]] range(2**40) slice(None,None,-1) (lambda*a,**k:a) object() type torch.ones(0) torch.ones(())
  np.ones((2,0)) torch.ones(2,3).T jnp.arange(3) "x"*10**5 [0]*10**5 iter([]) print`.split(/\s+/);
const TOKEN = /[A-Za-z_]\w*|\d[\w.]*|"[^"\n]*"|\s+|[^]/g;

let state = seed + 1;
/** @param {number} count */
const below = (count) => (state = (state * 48271) % 2147483647) % count;
/** @template T @param {T[]} items */
const any = (items) => /** @type {T} */ (items[below(items.length)]);

/** @param {string} folder @param {string} ending */
const texts = (folder, ending) =>
  readdirSync(new URL(folder, import.meta.url))
    .filter((name) => name.endsWith(ending))
    .map((name) => readFileSync(new URL(folder + name, import.meta.url), "utf8"));

const programs = texts("../evidence/programs/", ".py").map((text) => text.split(/\n(?=[^\s)\]}])/));
const words = programs.flat().flatMap((statement) => statement.match(/\w+/g) ?? []);

/** A program's imports and definitions, and then a few of its other statements. */
function excerpt() {
  const statements = any(programs);
  const start = below(statements.length);
  const isKept = /^(import|from|def|class|@|[\w, ]+ = )/;
  const before = statements.slice(0, start).filter((statement) => isKept.test(statement));
  return [before.join("\n"), statements.slice(start, start + 1 + below(3)).join("\n")];
}

/** @param {string} text */
function mutated(text) {
  const tokens = [...(text.match(TOKEN) ?? [""])];
  for (let count = 1 + below(3); count > 0; count--) {
    const literals = tokens.flatMap((token, i) => (/^[\d"]/.test(token) ? [i] : []));
    const [i, kind] = [below(tokens.length), below(10)];
    if (kind < 6 && literals.length > 0) tokens[any(literals)] = `(${any(EDGES)})`;
    else if (kind < 8 && /^\w/.test(tokens[i] ?? "")) tokens[i] = any(below(2) ? words : EDGES);
    else if (kind === 8) tokens[i] = (tokens[i] ?? "").repeat(any([0, 2, 500]));
    else tokens[i] = any(tokens);
  }
  return tokens.join("");
}

const tally = { ran: 0, refused: 0, slow: 0, trapped: 0 };
const seconds = () => process.cpuUsage().user / 1e6;
while (seconds() < 60 * minutes && tally.trapped === 0) {
  const [[before = "", chosen = ""], start] = [excerpt(), seconds()];
  const scene = { code: `${before}\n${mutated(chosen)}`, values: below(8) > 0 };
  try {
    run(scene).free();
    tally.ran++;
  } catch (error) {
    const isRefusal = error instanceof Error && error.name === "TilescopeError";
    tally[isRefusal ? "refused" : "trapped"]++;
    if (!isRefusal) console.log(`It trapped on:\n${scene.code.slice(before.length)}\n`, error);
  }
  if (seconds() - start > SLOW_SECONDS) {
    tally.slow++;
    console.log(`It took ${seconds() - start} s on:\n${scene.code.slice(before.length)}\n`);
  }
}
console.log(`Seed ${seed}:`, tally);
process.exit(tally.trapped + tally.slow > 0 ? 1 : 0);
