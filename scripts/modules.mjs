// Builds the wasm modules, for release or as a draft.

import { appendFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parse } from "smol-toml";
import { installBindgen } from "./bindgen.mjs";
import { exists, output, root, run } from "./shell.mjs";
import { isFresh, unlessFresh } from "./stamps.mjs";
import { TARGET } from "./toolchain.mjs";

/** @typedef {Record<"feature" | "out-dir" | "out-name" | "opt-level", string> & { lto?: boolean }} Module */
/** @typedef {{ build: { target: string, modules: Module[] }, test: { skip: Record<"native" | "chrome" | "firefox", string[]> } }} Settings */
export const wasmPack = /** @type {Settings} */ (
  parse(readFileSync(join(root, "wasm-pack.toml"), "utf8"))
);

/** Cargo's flags for a draft, which the tests in browsers share. */
export const DRAFT = ["--profile=draft", "--all-features"];
const DRAFT_FOLDER = "target/draft-module";

const RUST_SOURCES = [
  "src",
  "simd",
  "Cargo.toml",
  "Cargo.lock",
  ".cargo",
  "wasm-pack.toml",
  "scripts/modules.mjs",
];

/** @typedef {{ package: { metadata: { "wasm-pack": { profile: { release: { "wasm-opt": string[] } } } } } }} Manifest */
const manifest = /** @type {Manifest} */ (parse(readFileSync(join(root, "Cargo.toml"), "utf8")));
const WASM_OPT = manifest.package.metadata["wasm-pack"].profile.release["wasm-opt"];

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

/** @param {"release" | "draft"} profile @param {string} folder @param {string} name */
function bind(profile, folder, name) {
  const place = ["--target", wasmPack.build.target, "--out-dir", folder, "--out-name", name];
  const module = `target/${TARGET}/${profile}/tilescope.wasm`;
  return run(["wasm-bindgen", module, ...place, "--typescript", "--omit-default-module-path"]);
}

/**
 * These are the steps of `wasm-pack build`, which cannot ask for a module without a Rust library
 * beside it. Cargo optimises at link time only then.
 * @param {Module} module
 */
async function release({
  feature,
  "out-dir": folder,
  "out-name": name,
  "opt-level": level,
  lto = false,
}) {
  const env = { CARGO_PROFILE_RELEASE_OPT_LEVEL: level, CARGO_PROFILE_RELEASE_LTO: `${lto}` };
  const build = [
    "cargo",
    "rustc",
    "--lib",
    "--release",
    "--target",
    TARGET,
    `--features=${feature}`,
  ];
  await Promise.all([
    run([...build, ...(lto ? ["--crate-type=cdylib"] : [])], { env }),
    installBindgen(),
  ]);
  await bind("release", folder, name);
  const module = `${folder}/${name}_bg.wasm`;
  // wasm-opt only shrinks a module, so a machine without it still builds.
  if (exists("wasm-opt")) await run(["wasm-opt", module, "-o", module, ...WASM_OPT]);
}

/** @param {string[]} targets What cargo builds beside the library. */
async function compileDraft(targets) {
  const build = ["cargo", "build", "--lib", ...targets, "--target", TARGET, ...DRAFT];
  await Promise.all([run(build), installBindgen()]);
  await bind("draft", DRAFT_FOLDER, "all");
}

/** @param {Module} module */
function copyDraft({ "out-dir": folder, "out-name": name }) {
  for (const ending of [".js", ".d.ts", "_bg.wasm", "_bg.wasm.d.ts"])
    cpSync(join(root, DRAFT_FOLDER, `all${ending}`), join(root, folder, name + ending));
  // Vite would merge files that are alike, so each ends in an empty custom section of its own name.
  const section = Buffer.of(0, name.length + 1, name.length, ...Buffer.from(name));
  appendFileSync(join(root, folder, `${name}_bg.wasm`), section);
}

export async function pageModule() {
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

/** @param {Module} module */
export const isReleased = (module) => isFresh(productOf(module, "release"));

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
    if (isReleased(module)) continue;
    await unlessFresh(productOf(module, "draft"), async () => {
      await (compiled ??= compileDraft(targets));
      copyDraft(module);
      await writeCatalog(module);
    });
  }
}
