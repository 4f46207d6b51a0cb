import { attempt, exists, output, run } from "./shell.mjs";
import { TARGET } from "./toolchain.mjs";

await import("./build.mjs");
const { setUpBrowsers } = await import("./browsers.mjs");
const { wasmPack } = await import("./products.mjs");
setUpBrowsers();
const hasLinters = ["fmt", "clippy"].every((tool) => output("cargo", tool, "--version"));
if (!hasLinters && exists("rustup")) attempt("rustup", "component", "add", "rustfmt", "clippy");

run("cargo", "fmt", "--check");
run("cargo", "fmt", "--check", "--manifest-path", "fuzz/Cargo.toml");
for (const build of [
  ["--all-features"],
  ["--target", TARGET],
  ["--target", TARGET, "--all-features"],
]) {
  run("cargo", "clippy", "--all-targets", ...build, "--", "--deny", "warnings");
}
run("npx", "prettier", "--check", ".");
run("npx", "oxlint", "--deny-warnings");
run("npx", "tsc");

run("cargo", "test", "--all-features");
run("cargo", "package", "--allow-dirty");
process.env.WASM_BINDGEN_TEST_TIMEOUT ??= "300";
for (const browser of wasmPack.test.browsers) {
  run(
    "wasm-pack",
    "test",
    "--headless",
    `--${browser}`,
    "--mode",
    "no-install",
    "--lib",
    "--test",
    "crate",
    "--all-features",
  );
}
run("npx", "playwright", "test");
