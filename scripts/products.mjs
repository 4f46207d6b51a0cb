// Builds the wasm modules, and from them the package, the site and the offline page in dist/.

import { appendFileSync, cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parse } from "smol-toml";
import { installBindgen } from "./bindgen.mjs";
import { calls } from "./calls.mjs";
import { callsPage, manual } from "./manual.mjs";
import { installPython } from "./python.mjs";
import { exists, output, root, run } from "./shell.mjs";
import { isFresh, unlessFresh } from "./stamps.mjs";
import { TARGET, pinned } from "./toolchain.mjs";

/** @typedef {Record<"feature" | "out-dir" | "out-name" | "opt-level", string>} Module */
/** @typedef {{ build: { target: string, modules: Module[] }, test: { skip: Record<"native" | "chrome" | "firefox", string[]> } }} Settings */
export const wasmPack = /** @type {Settings} */ (
  parse(readFileSync(join(root, "wasm-pack.toml"), "utf8"))
);

export const WHEEL = `dist/tilescope-${pinned("python/pyproject.toml", /^version = "(.+)"/m)}-py3-none-any.whl`;

/** Cargo's flags for a draft, which the tests in browsers share. */
export const DRAFT = ["--profile=draft", "--all-features"];
const DRAFT_FOLDER = "target/draft-module";

const RUST_SOURCES = ["src", "simd", "Cargo.toml", "Cargo.lock", ".cargo", "wasm-pack.toml"];
const SCRIPT_SETTINGS = ["package-lock.json", "tsconfig.json", "www/vite.config.ts"];

/** @param {Module} module @param {"release" | "draft"} finish */
const productOf = ({ feature, "out-dir": folder }, finish) => ({
  name: feature,
  inputs: RUST_SOURCES,
  outputs: [folder],
  settings: [
    finish === "draft" ? finish : output("wasm-opt", "--version"),
    output("rustc", "--version"),
    process.env.RUSTFLAGS,
  ].join(),
});

/** @param {Module} module */
async function release(module) {
  const { feature, "out-dir": folder, "out-name": name, "opt-level": level } = module;
  const [env, features] = [{ CARGO_PROFILE_RELEASE_OPT_LEVEL: level }, `--features=${feature}`];
  // This is wasm-pack's own first step, done early so that it need not wait for wasm-bindgen.
  const build = ["cargo", "build", "--lib", "--release", "--target", TARGET, features];
  await Promise.all([run(build, { env }), installBindgen()]);
  // wasm-opt only shrinks a module, so a machine without it still builds.
  const flags = ["--mode", "no-install", "--no-pack", ...(exists("wasm-opt") ? [] : ["--no-opt"])];
  const place = ["--target", wasmPack.build.target, "--out-dir", folder, "--out-name", name];
  await run(["wasm-pack", "build", ...flags, ...place, "--", features], { env });
  // wasm-pack ignores its own output, which would make `npm pack` drop the wasm without a word.
  rmSync(join(root, folder, ".gitignore"), { force: true });
}

/** @param {string[]} targets What cargo builds beside the library. */
async function compileDraft(targets) {
  const build = ["cargo", "build", "--lib", ...targets, "--target", TARGET, ...DRAFT];
  await Promise.all([run(build), installBindgen()]);
  const place = ["--target", wasmPack.build.target, "--out-dir", DRAFT_FOLDER, "--out-name", "all"];
  const module = `target/${TARGET}/draft/tilescope.wasm`;
  await run(["wasm-bindgen", module, ...place, "--typescript", "--omit-default-module-path"]);
}

/** @param {Module} module */
function copyDraft({ "out-dir": folder, "out-name": name }) {
  for (const ending of [".js", ".d.ts", "_bg.wasm", "_bg.wasm.d.ts"])
    cpSync(join(root, DRAFT_FOLDER, `all${ending}`), join(root, folder, name + ending));
  // Vite would merge files that are alike, so each ends in an empty custom section of its own name.
  const section = Buffer.of(0, name.length + 1, name.length, ...Buffer.from(name));
  appendFileSync(join(root, folder, `${name}_bg.wasm`), section);
}

async function pageModule() {
  const page = await import(pathToFileURL(join(root, "www/wasm/page.js")).href);
  page.initSync({ module: readFileSync(join(root, "www/wasm/page_bg.wasm")) });
  return page;
}

/** The picker and the forms are drawn before the module has loaded, so they get a copy of its list.
 * @param {Module} module */
async function writeCatalog({ feature, "out-dir": folder }) {
  if (feature !== "page") return;
  const page = await pageModule();
  writeFileSync(join(root, folder, "catalog.json"), JSON.stringify(page.catalog()));
}

/** Each module has only its own feature, and is optimised for as long as that takes. */
export async function releaseModules() {
  for (const module of wasmPack.build.modules) {
    await unlessFresh(productOf(module, "release"), async () => {
      await release(module);
      await writeCatalog(module);
    });
  }
}

/**
 * A draft stands in for each module whose release is out of date. It does the same, but is larger and
 * far sooner made: the crate is compiled once for all of them, and only where it has changed.
 * @param {string[]} targets What cargo is to build beside it, and with the same dependencies.
 */
export async function draftModules(targets = []) {
  /** @type {Promise<void> | undefined} */
  let compiled;
  for (const module of wasmPack.build.modules) {
    if (isFresh(productOf(module, "release"))) continue;
    await unlessFresh(productOf(module, "draft"), async () => {
      await (compiled ??= compileDraft(targets));
      copyDraft(module);
      await writeCatalog(module);
    });
  }
}

/** @param {string} mode */
const bundle = (mode) =>
  run(["npx", "vite", "build", "www", "--mode", mode], { shown: "at the end" });

export async function buildPackage() {
  const inputs = ["package", ...SCRIPT_SETTINGS];
  await unlessFresh({ name: "npm-package", inputs, outputs: ["dist/package"] }, async () => {
    await run(["npx", "tsc", "--project", "package"]);
    await bundle("decoder");
    for (const { "out-dir": folder } of wasmPack.build.modules) {
      if (folder.startsWith("package/"))
        cpSync(join(root, folder), join(root, "dist", folder), { recursive: true });
    }
  });
}

export async function buildSite() {
  const inputs = [
    "www",
    "package",
    "docs",
    "scripts/manual.mjs",
    "scripts/calls.mjs",
    "scripts/first-screen.mjs",
    ...SCRIPT_SETTINGS,
  ];
  await unlessFresh(
    {
      name: "site",
      inputs,
      outputs: ["dist/site", "dist/tilescope.html"],
      settings: process.env.SITE_URL,
    },
    async () => {
      await Promise.all(["site", "element", "offline"].map(bundle));
      const isDraft = !wasmPack.build.modules.every((module) =>
        isFresh(productOf(module, "release")),
      );
      await run(["node", "scripts/first-screen.mjs", ...(isDraft ? ["--draft"] : [])]);
      writeOfflinePage();
      copyRuntime();
      writeFileSync(join(root, "dist/site/manual.html"), manual());
      const { knownCalls } = await pageModule();
      writeFileSync(join(root, "dist/site/calls.html"), callsPage(calls(knownCalls)));
      cpSync(join(root, "docs/pictures"), join(root, "dist/site/pictures"), { recursive: true });
    },
  );
}

/** The Python package, with the site and the notebook's script inside it. */
export async function buildWheel() {
  const inputs = ["python/src", "python/pyproject.toml", "dist/site", "www", "package"];
  await unlessFresh({ name: "wheel", inputs, outputs: [WHEEL, "dist/notebook.js"] }, async () => {
    const [python] = await Promise.all([installPython("wheel", ["hatchling"]), bundle("notebook")]);
    const flags = ["--quiet", "--no-deps", "--no-build-isolation", "--wheel-dir=dist"];
    await run([python, "-m", "pip", "wheel", ...flags, "./python"]);
  });
}

/** The page fetches ONNX Runtime Web from its own site, when a model is first run. */
function copyRuntime() {
  const [from, to] = [
    join(root, "node_modules/onnxruntime-web/dist"),
    join(root, "dist/site/runtime"),
  ];
  cpSync(join(from, "ort.wasm.bundle.min.mjs"), join(to, "onnxruntime.js"));
  cpSync(join(from, "ort-wasm-simd-threaded.wasm"), join(to, "onnxruntime.wasm"));
}

function writeOfflinePage() {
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
