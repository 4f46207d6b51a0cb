// Installs what the build lacks. Tools go in the user's cache, so that a new clone finds them.

import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { appendPath, attempt, exists, fail, output, prependPath, root, run } from "./shell.mjs";

export const TARGET = "wasm32-unknown-unknown";
export const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "tilescope");
const environment = join(cache, "conda");

/** @param {string} file @param {RegExp} pattern */
const pinned = (file, pattern) => readFileSync(join(root, file), "utf8").match(pattern)?.[1] ?? "";

export function setUpToolchain() {
  installPackages();
  installRust();
  prependPath(cache, "cargo", "bin");
  if (!exists("wasm-pack")) {
    createEnvironment();
    appendPath(environment, "bin");
  }
  if (!exists("wasm-pack")) installCrate("wasm-pack");
  const bindgen = pinned("Cargo.toml", /^wasm-bindgen = "=(.+)"/m);
  if (output("wasm-bindgen", "--version") !== `wasm-bindgen ${bindgen}`) {
    installCrate("wasm-bindgen-cli", bindgen);
  }
}

/** Builds a tool from crates.io. @param {string} name @param {string} [version] */
export function installCrate(name, version = pinned("environment.yml", RegExp(`${name}=(.+)`))) {
  const install = ["install", name, "--version", version, "--root", join(cache, "cargo")];
  // The newest dependencies may need a newer Rust, and a mirror may lack the locked ones.
  if (!attempt("cargo", ...install, "--locked")) run("cargo", ...install);
}

function installPackages() {
  // Under `prepare`, npm is already installing, and would only start this script again.
  if (process.env.npm_lifecycle_event === "prepare" && existsSync(join(root, "node_modules")))
    return;
  /** @param {string} file */
  const changed = (file) => statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changed("node_modules/.package-lock.json") < changed("package-lock.json")) {
    run(
      "npm",
      "ci",
      "--include=dev",
      "--ignore-scripts",
      "--no-audit",
      "--no-fund",
      "--dry-run=false",
    );
  }
}

function hasTarget() {
  const folder = output("rustc", "--print", "target-libdir", "--target", TARGET);
  return folder !== undefined && existsSync(folder);
}

function installRust() {
  if (hasTarget()) return;
  if (exists("rustup") && attempt("rustup", "target", "add", TARGET) && hasTarget()) return;
  createEnvironment();
  prependPath(environment, "bin");
  if (!hasTarget())
    fail(`Install Rust with rustup, run "rustup target add ${TARGET}", and try again.`);
}

/** It holds ready-built tools and a Rust of its own. Without conda, this does nothing. */
function createEnvironment() {
  if (existsSync(join(environment, "bin", "rustc"))) return;
  const conda = ["micromamba", "mamba", "conda"].find(exists);
  const place = ["--prefix", environment, "--file", "environment.yml"];
  if (conda) attempt(conda, "env", "create", "--yes", ...place);
}
