// Puts the wasm-bindgen that Cargo.toml pins on the PATH, by the quickest way that works.

import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { attempt, fail, output, prependPath, run } from "./shell.mjs";
import { TOOL_BUILD, cache, installCrate, pinned } from "./toolchain.mjs";

const VERSION = pinned("Cargo.toml", /^wasm-bindgen = "=(.+)"/m);
const downloads = join(cache, "wasm-pack");
export const BINDGEN_MANIFEST = ["--manifest-path", "scripts/bindgen/Cargo.toml"];

/** @param {string} tool */
const isPinned = (tool) => output(tool, "--version")?.split(" ")[1] === VERSION;

/** Whether the tool is on the PATH, or in one of these folders, which then joins it.
 * @param {string} tool @param {string[]} folders */
function find(tool, ...folders) {
  if (isPinned(tool)) return true;
  const fetched = existsSync(downloads)
    ? readdirSync(downloads).map((name) => join(downloads, name))
    : [];
  const folder = [...fetched, ...folders].find((one) => isPinned(join(one, tool)));
  if (folder) prependPath(folder);
  return folder !== undefined;
}

/**
 * wasm-pack fetches ready-built tools only in the course of a build, in the version that the crate
 * locks. So it is given an empty crate of that name and version, which builds at once.
 */
async function fetchReadyBuilt() {
  const crate = join(cache, "fetcher");
  mkdirSync(crate, { recursive: true });
  mkdirSync(downloads, { recursive: true });
  writeFileSync(join(crate, "lib.rs"), "");
  writeFileSync(
    join(crate, "Cargo.toml"),
    `package = { name = "wasm-bindgen", version = "${VERSION}" }
    lib = { path = "lib.rs", crate-type = ["cdylib"] }
    [workspace]`,
  );
  // Failing a download, wasm-pack would spend minutes on `cargo install`. With no registry it cannot.
  const env = { WASM_PACK_CACHE: downloads, CARGO_REGISTRY_DEFAULT: "none" };
  await attempt(["wasm-pack", "build", "--dev", "--no-pack", crate], { env, shown: "never" });
}

/** @type {Promise<void> | undefined} */
let installing;
/** Modules that are built side by side wait for the same installation. */
export const installBindgen = () => (installing ??= install());

async function install() {
  const compiled = join(TOOL_BUILD.CARGO_TARGET_DIR, "bindgen");
  const isThere = () => find("wasm-bindgen", join(compiled, "debug"));
  if (isThere()) return;
  await fetchReadyBuilt();
  if (isThere()) return;
  console.error("\nwasm-bindgen could not be fetched, so it is compiled, once.");
  const env = { ...TOOL_BUILD, CARGO_TARGET_DIR: compiled };
  // The module that is compiled meanwhile leaves a core idle at times.
  await run(["cargo", "build", ...BINDGEN_MANIFEST], { env, shown: "at the end", yields: true });
  if (!isThere())
    fail(`scripts/bindgen/Cargo.toml must pin wasm-bindgen ${VERSION}, as Cargo.toml does.`);
}

/** Tests in browsers need the whole tool. wasm-pack looks for the runner beside wasm-bindgen. */
export async function installTestRunner() {
  const isThere = () => find("wasm-bindgen-test-runner");
  if (!isThere()) await fetchReadyBuilt();
  if (!isThere())
    await installCrate("wasm-bindgen-cli", VERSION, [
      "walrus",
      "wasm-bindgen-cli-support",
      "wasm-encoder",
      "wasmparser",
    ]);
}
