// Every lint and test. Much of the work uses one core or waits, so it runs in lanes side by side.

import { BINDGEN_MANIFEST, installTestRunner } from "./bindgen.mjs";
import { installPython } from "./python.mjs";
import { attempt, exists, output, run } from "./shell.mjs";
import { TARGET, TOOL_BUILD, setUpToolchain } from "./toolchain.mjs";

await setUpToolchain();
const { setUpBrowsers } = await import("./browsers.mjs");
const { buildPackage, buildSite, buildWheel, WHEEL, wasmPack } = await import("./products.mjs");

/** @param {string[]} words @param {Record<string, string>} [env] */
const check = (words, env) => run(words, { env, shown: "at the end" });
/** @param {string[]} flags @param {Record<string, string>} [env] */
const clippy = (flags, env) =>
  check(["cargo", "clippy", ...flags, "--", "--deny", "warnings"], env);

const browsers = setUpBrowsers();
const runner = installTestRunner();

async function checkProducts() {
  await runner;
  await buildPackage();
  await buildSite();
  await checkPython();
  await check(["npx", "prettier", "--check", "."]);
  await check(["npx", "oxlint", "--deny-warnings"]);
  await check(["npx", "tsc"]);
  await browsers;
  await run(["npx", "playwright", "test"]);
}

/** The tests run on the installed wheel, as its users would have it. */
async function checkPython() {
  await buildWheel();
  await installPython("tests", ["--requirement", "python/requirements.txt", WHEEL]);
  const python = await installPython("tests", ["--force-reinstall", "--no-deps", WHEEL]);
  await check([python, "-m", "ruff", "format", "--check"]);
  await check([python, "-m", "ruff", "check"]);
  await check([python, "-m", "mypy", "--config-file=python/pyproject.toml", "python/src"]);
  await check([python, "-m", "pytest", "--quiet", "python/tests"]);
}

async function checkRust() {
  const hasLinters = ["fmt", "clippy"].every((tool) => output("cargo", tool, "--version"));
  if (!hasLinters && exists("rustup"))
    await attempt(["rustup", "component", "add", "rustfmt", "clippy"]);
  for (const manifest of [[], ["--manifest-path", "fuzz/Cargo.toml"], BINDGEN_MANIFEST])
    await check(["cargo", "fmt", "--check", ...manifest]);
  await check(["cargo", "test", "--all-features"]);
  await check(["cargo", "package", "--allow-dirty"]);
  for (const build of [
    ["--all-features"],
    ["--target", TARGET],
    ["--target", TARGET, "--all-features"],
  ])
    await clippy(["--all-targets", ...build]);
  await clippy(BINDGEN_MANIFEST, TOOL_BUILD);

  await Promise.all([browsers, runner]);
  const env = { WASM_BINDGEN_TEST_TIMEOUT: process.env.WASM_BINDGEN_TEST_TIMEOUT ?? "900" };
  const targets = ["--lib", "--test", "crate", "--all-features"];
  for (const browser of wasmPack.test.browsers)
    await check(
      ["wasm-pack", "test", "--headless", `--${browser}`, "--mode", "no-install", ...targets],
      env,
    );
}

await Promise.all([checkProducts(), checkRust()]);
