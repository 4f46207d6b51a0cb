// Every lint and test. Much of the work uses one core or waits, so it runs in lanes side by side.

import { BINDGEN_MANIFEST, installTestRunner } from "./bindgen.mjs";
import { installPython } from "./python.mjs";
import { attempt, exists, output, run } from "./shell.mjs";
import { TARGET, TOOL_BUILD, setUpToolchain } from "./toolchain.mjs";

await setUpToolchain();
const { setUpBrowsers } = await import("./browsers.mjs");
const { DRAFT, draftModules, wasmPack } = await import("./modules.mjs");
const { WHEEL, buildPackage, buildSite, buildWheel } = await import("./products.mjs");

/** @param {string[]} words @param {Record<string, string>} [env] */
const check = (words, env) => run(words, { env, shown: "at the end" });
/** The compiler takes the time that the browsers leave, so that it cannot make their tests time out.
 * @param {string[]} flags @param {Record<string, string>} [env] */
const cargo = (flags, env) => run(["cargo", ...flags], { env, shown: "at the end", yields: true });
/** @param {string[]} flags @param {Record<string, string>} [env] */
const clippy = (flags, env) => cargo(["clippy", ...flags, "--", "--deny", "warnings"], env);

/** @param {keyof typeof wasmPack.test.skip} place */
const skipped = (place) => ["--", ...wasmPack.test.skip[place].flatMap((name) => ["--skip", name])];

const browsers = setUpBrowsers();
// The crate's tests link the very library that the draft is made of, so it is compiled once for both.
const modules = installTestRunner().then(() => draftModules(["--test=crate"]));

async function checkProducts() {
  await modules;
  await Promise.all([buildPackage(), buildSite()]);
  await checkPython();
  await check(["npx", "prettier", "--check", "--cache", "."]);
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
  await check([python, "-m", "mypy", "--config-file=src/mypy.ini"]);
  await check([python, "-m", "pytest", "--quiet", "python/tests"]);
}

async function checkRust() {
  const hasLinters = ["fmt", "clippy"].every((tool) => output("cargo", tool, "--version"));
  if (!hasLinters && exists("rustup"))
    await attempt(["rustup", "component", "add", "rustfmt", "clippy"]);
  for (const manifest of [["--all"], ["--manifest-path", "fuzz/Cargo.toml"], BINDGEN_MANIFEST])
    await check(["cargo", "fmt", "--check", ...manifest]);
  await cargo(["test", "--all-features", ...skipped("native")]);
  await cargo(["package", "--workspace", "--allow-dirty"]);
  // The bindings are compiled only for wasm, and no code is compiled only natively.
  for (const features of [["--workspace", "--all-targets", "--all-features"], []])
    await clippy(["--target", TARGET, ...features]);
  await clippy(BINDGEN_MANIFEST, TOOL_BUILD);

  await Promise.all([browsers, modules]);
  await cargo(["build", "--tests", "--target", TARGET, ...DRAFT]);
  const env = { WASM_BINDGEN_TEST_TIMEOUT: process.env.WASM_BINDGEN_TEST_TIMEOUT ?? "900" };
  const tests = ["--mode", "no-install", "--lib", "--test", "crate", ...DRAFT];
  for (const browser of /** @type {const} */ (["chrome", "firefox"]))
    await check(
      ["wasm-pack", "test", "--headless", `--${browser}`, ...tests, ...skipped(browser)],
      env,
    );
}

await Promise.all([checkProducts(), checkRust()]);
