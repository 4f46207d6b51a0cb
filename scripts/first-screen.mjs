// Makes the site's first screen quick. Its page gets a poster of the first scene, which shows before
// any script has come, and a lean module: the page's module, less every function that a short tour of
// the first screen does not run.

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { group } from "d3-array";
import { Window } from "happy-dom";
import { runnerImport } from "vite";
import { exists, root, run } from "./shell.mjs";

const [WHOLE, SCRATCH] = [join(root, "www/wasm/page_bg.wasm"), join(root, "target/lean")];
const FEATURES = ["simd", "bulk-memory", "nontrapping-float-to-int"].map(
  (name) => `--enable-${name}`,
);
/** Room for a profile, which has four bytes for each function. */
const PROFILE_PAGES = 16;

// The exporter writes through a document, and Node 20 has no `Map.groupBy`.
const { document, XMLSerializer } = new Window();
Object.assign(globalThis, { document, XMLSerializer });
Object.assign(Map, { groupBy: group });

/** Each call gives the page's code afresh, so that it can take another module. @param {Buffer} module */
async function pageWith(module) {
  /** @type {{ module: typeof import("../www/first-screen.js") }} */
  const { module: page } = await runnerImport(join(root, "www/first-screen.ts"), {
    logLevel: "error",
  });
  return { ...page, exports: page.initSync({ module }) };
}

/** A function that is left out traps when it is called. */
async function lean() {
  mkdirSync(SCRATCH, { recursive: true });
  const [counting = "", profile = "", kept = "", rest = ""] = [
    "counting.wasm",
    "profile",
    "kept.wasm",
    "rest.wasm",
  ].map((name) => join(SCRATCH, name));
  await run([
    "wasm-split",
    WHOLE,
    ...FEATURES,
    "--instrument",
    "--profile-export=profile",
    "-o",
    counting,
  ]);
  const { tour, exports } = await pageWith(readFileSync(counting));
  tour();
  const [start, room] = [exports.memory.grow(PROFILE_PAGES) << 16, PROFILE_PAGES << 16];
  const length = Reflect.get(exports, "profile")(start, room);
  writeFileSync(profile, new Uint8Array(exports.memory.buffer, start, length));
  await run([
    "wasm-split",
    WHOLE,
    ...FEATURES,
    "--profile",
    profile,
    "--no-placeholders",
    "-o1",
    kept,
    "-o2",
    rest,
  ]);
  return withoutPython(readFileSync(kept));
}

/** The tour runs no code, so the parser is left out, and nothing else reads these. @param {Buffer} module */
function withoutPython(module) {
  const files = readdirSync(join(root, "src"), { recursive: true, encoding: "utf8" });
  for (const file of files.filter((name) => name.endsWith(".py"))) {
    const text = readFileSync(join(root, "src", file));
    const start = module.indexOf(text);
    if (start >= 0) module.fill(0, start, start + text.length);
  }
  return module;
}

// Without wasm-split the page begins with the whole module, which is only slower.
const small = exists("wasm-split") && !process.argv.includes("--draft") ? await lean() : undefined;
const address =
  small && `assets/lean-${createHash("sha256").update(small).digest("hex").slice(0, 8)}.wasm`;
if (small) writeFileSync(join(root, `dist/site/${address}`), small);

const page = await pageWith(small ?? readFileSync(WHOLE));
const [light, dark] = page.posters().map((svg) => `data:image/svg+xml,${encodeURIComponent(svg)}`);
const poster = `<picture id="poster" slot="poster" data-lean="${address ?? ""}">
  <source srcset="${dark}" media="(prefers-color-scheme: dark)" />
  <img src="${light}" alt="A tensor, its reflect pad, and the gradient of each" />
</picture>
<script>if (location.hash.length > 1 || location.search) document.getElementById("poster").remove();</script>`;
const file = join(root, "dist/site/index.html");
writeFileSync(
  file,
  readFileSync(file, "utf8").replace("</tilescope-page>", (end) => poster + end),
);
