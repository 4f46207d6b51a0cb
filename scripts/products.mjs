// Builds the package, the site and the offline page into dist/.

import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { exists, root, run } from "./shell.mjs";

/** @typedef {Record<"feature" | "out-dir" | "out-name" | "opt-level", string>} Module */
/** @typedef {{ build: { target: string, modules: Module[] }, test: { browsers: string[] } }} Settings */
export const wasmPack = /** @type {Settings} */ (
  parse(readFileSync(join(root, "wasm-pack.toml"), "utf8"))
);

export function buildWasm(modules = wasmPack.build.modules) {
  // wasm-opt only shrinks a module, so a machine without it still builds.
  const common = ["--mode", "no-install", "--no-pack", ...(exists("wasm-opt") ? [] : ["--no-opt"])];
  for (const { "out-dir": folder, "out-name": name, "opt-level": level, feature } of modules) {
    process.env.CARGO_PROFILE_RELEASE_OPT_LEVEL = level;
    const output = ["--target", wasmPack.build.target, "--out-dir", folder, "--out-name", name];
    run("wasm-pack", "build", ...common, ...output, "--", `--features=${feature}`);
    // wasm-pack ignores its own output, which would make `npm pack` drop the wasm without a word.
    rmSync(join(root, folder, ".gitignore"), { force: true });
  }
}

export function buildPackage() {
  run("npx", "tsc", "--project", "package");
  run("npx", "vite", "build", "www", "--mode", "decoder");
  for (const { "out-dir": folder } of wasmPack.build.modules) {
    if (folder.startsWith("package/"))
      cpSync(join(root, folder), join(root, "dist", folder), { recursive: true });
  }
}

export function buildSite() {
  for (const mode of ["site", "element", "offline"])
    run("npx", "vite", "build", "www", "--mode", mode);
  const script = readFileSync(join(root, "dist/offline/page.js"), "utf8").replaceAll(
    "</script",
    "<\\/script",
  );
  const page = readFileSync(join(root, "www/index.html"), "utf8");
  const inlined = page.replace(
    /<script type="module" src=.*<\/script>/,
    () => `<script type="module">${script}</script>`,
  );
  // The site's copy is what it saves lessons into.
  for (const folder of ["dist", "dist/site"])
    writeFileSync(join(root, folder, "tilescope.html"), inlined);
  rmSync(join(root, "dist/offline"), { recursive: true });
}

export function buildAll() {
  rmSync(join(root, "dist"), { recursive: true, force: true });
  buildWasm();
  buildPackage();
  buildSite();
}
