// Installs what the build lacks. Tools go in the user's cache, so that a new clone finds them.

import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { appendPath, attempt, exists, fail, output, prependPath, root, run } from "./shell.mjs";

export const TARGET = "wasm32-unknown-unknown";
export const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "tilescope");
const environment = join(cache, "conda");

/** Tools that are compiled here run for seconds, so optimising all of them would cost more than it saves. */
export const TOOL_BUILD = {
  CARGO_TARGET_DIR: join(cache, "target"),
  CARGO_PROFILE_DEV_DEBUG: "false",
  CARGO_INCREMENTAL: "0",
};

/** @param {string} file @param {RegExp} pattern */
export const pinned = (file, pattern) =>
  readFileSync(join(root, file), "utf8").match(pattern)?.[1] ?? "";

/** @param {string} name */
const versionOf = (name) => pinned("environment.yml", RegExp(`- ${name}=(.+)`));

/** All but wasm-bindgen, which is needed only once there is a module to build. */
export async function setUpToolchain() {
  checkNode();
  prependPath(cache, "cargo", "bin");
  appendPath(environment, "bin");
  await Promise.all([installPackages(), installRust().then(installWasmPack)]);
}

/** Builds a tool from crates.io.
 * @param {string} name @param {string} [version] @param {string[]} [optimised] The crates that its time goes in. */
export async function installCrate(name, version = versionOf(name), optimised = []) {
  const install = [
    "cargo",
    "install",
    name,
    "--debug",
    "--version",
    version,
    "--root",
    join(cache, "cargo"),
    ...optimised.map((crate) => `--config=profile.dev.package.${crate}.opt-level=1`),
  ];
  const manner = /** @type {const} */ ({ env: TOOL_BUILD, shown: "at the end" });
  console.error(`\nCompiling ${name}, once.`);
  // The newest dependencies may need a newer Rust, and a mirror may lack the locked ones.
  if (!(await attempt([...install, "--locked"], manner))) await run(install, manner);
}

/** These are the versions that Vite runs on. */
function checkNode() {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (!(major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19)))
    fail(`Building needs Node 20.19, or 22.12 or later, and this is ${process.version}.`);
}

async function installPackages() {
  // Under `prepare`, npm is already installing, and would only start this script again.
  if (process.env.npm_lifecycle_event === "prepare" && existsSync(join(root, "node_modules")))
    return;
  /** @param {string} file */
  const changed = (file) => statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changed("node_modules/.package-lock.json") >= changed("package-lock.json")) return;
  const flags = ["--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--dry-run=false"];
  await run(["npm", "ci", ...flags], { shown: "at the end" });
}

function hasTarget() {
  const folder = output("rustc", "--print", "target-libdir", "--target", TARGET);
  return folder !== undefined && existsSync(folder);
}

async function installRust() {
  if (hasTarget()) return;
  // Where rustup has failed once, the environment's Rust is there already.
  const hasOwnRust = existsSync(join(environment, "lib", "rustlib", TARGET));
  if (
    !hasOwnRust &&
    exists("rustup") &&
    (await attempt(["rustup", "target", "add", TARGET])) &&
    hasTarget()
  )
    return;
  if (!hasOwnRust) await installFromConda("rust", `rust-std-${TARGET}`);
  prependPath(environment, "bin");
  if (!hasTarget())
    fail(`Install Rust with rustup, run "rustup target add ${TARGET}", and try again.`);
}

async function installWasmPack() {
  if (!exists("wasm-pack")) await installFromConda("wasm-pack", "binaryen", "geckodriver");
  if (!exists("wasm-pack")) await installCrate("wasm-pack");
}

/**
 * Installs from environment.yml. Without conda, this does nothing.
 * @param {string[]} packages
 */
async function installFromConda(...packages) {
  const conda = ["micromamba", "mamba", "conda"].find(exists);
  const verb = existsSync(join(environment, "conda-meta")) ? "install" : "create";
  const place = ["--prefix", environment, "--override-channels", "--channel", "conda-forge"];
  const versions = packages.map((name) => `${name}=${versionOf(name)}`);
  if (conda) await attempt([conda, verb, "--yes", "--quiet", ...place, ...versions]);
}
