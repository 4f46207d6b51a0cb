// Builds the wasm modules, and from them the package, the site and the offline page in dist/.

import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { parse } from "smol-toml";
import { installBindgen } from "./bindgen.mjs";
import { manual } from "./manual.mjs";
import { installPython } from "./python.mjs";
import { exists, output, root, run } from "./shell.mjs";
import { isFresh, unlessFresh } from "./stamps.mjs";
import { TARGET, pinned } from "./toolchain.mjs";

/** @typedef {Record<"feature" | "out-dir" | "out-name" | "opt-level", string>} Module */
/** @typedef {{ build: { target: string, modules: Module[] }, test: { browsers: string[] } }} Settings */
export const wasmPack = /** @type {Settings} */ (
  parse(readFileSync(join(root, "wasm-pack.toml"), "utf8"))
);

export const WHEEL = `dist/tilescope-${pinned("python/pyproject.toml", /^version = "(.+)"/m)}-py3-none-any.whl`;

const RUST_SOURCES = ["src", "Cargo.toml", "Cargo.lock", ".cargo", "wasm-pack.toml"];
const SCRIPT_SETTINGS = ["package-lock.json", "tsconfig.json", "www/vite.config.ts"];

/** @param {string[]} features */
const modulesOf = (...features) =>
  wasmPack.build.modules.filter(({ feature }) => features.includes(feature));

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

/** @param {Module} module @param {string[]} cargoFlags @param {{ shrinks: boolean }} manner */
async function compile(module, cargoFlags, { shrinks }) {
  const { "out-dir": folder, "out-name": name, "opt-level": level } = module;
  const env = { CARGO_PROFILE_RELEASE_OPT_LEVEL: level };
  // This is wasm-pack's own first step, done early so that it need not wait for wasm-bindgen.
  const build = ["cargo", "build", "--lib", "--release", "--target", TARGET, ...cargoFlags];
  await Promise.all([run(build, { env }), installBindgen()]);
  const flags = ["--mode", "no-install", "--no-pack", ...(shrinks ? [] : ["--no-opt"])];
  const place = ["--target", wasmPack.build.target, "--out-dir", folder, "--out-name", name];
  await run(["wasm-pack", "build", ...flags, ...place, "--", ...cargoFlags], { env });
  // wasm-pack ignores its own output, which would make `npm pack` drop the wasm without a word.
  rmSync(join(root, folder, ".gitignore"), { force: true });
  if (module.feature === "page") await writeCatalog(join(root, folder, name));
}

/** The picker and the forms are drawn before the module has loaded, so they get a copy of its list.
 * @param {string} module */
async function writeCatalog(module) {
  const page = await import(pathToFileURL(`${module}.js`).href);
  page.initSync({ module: readFileSync(`${module}_bg.wasm`) });
  writeFileSync(join(dirname(module), "catalog.json"), page.catalog());
}

/** @param {Module[]} modules */
async function buildModules(modules) {
  // wasm-opt only shrinks a module, so a machine without it still builds.
  const shrinks = exists("wasm-opt");
  for (const module of modules) {
    await unlessFresh(productOf(module, "release"), () =>
      compile(module, [`--features=${module.feature}`], { shrinks }),
    );
  }
}

/**
 * Drafts do the same as released modules, but are larger and sooner made: the crate is compiled
 * once with all their features, on every core, and is not shrunk.
 * @param {Module[]} modules
 */
async function draftModules(modules) {
  const flags = [
    `--features=${modules.map(({ feature }) => feature).join()}`,
    "--config=profile.release.package.tilescope.codegen-units=16",
  ];
  /** @param {Module} module */
  const draft = (module) =>
    unlessFresh(productOf(module, "draft"), () => compile(module, flags, { shrinks: false }));
  await Promise.all(modules.filter((one) => !isFresh(productOf(one, "release"))).map(draft));
}

/** @param {string} mode */
const bundle = (mode) =>
  run(["npx", "vite", "build", "www", "--mode", mode], { shown: "at the end" });

export async function buildPackage() {
  await buildModules(modulesOf("package", "formats"));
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

export async function buildSite({ isDraft = false } = {}) {
  await (isDraft ? draftModules : buildModules)(modulesOf("formats", "page"));
  const inputs = ["www", "package", "docs", "scripts/manual.mjs", ...SCRIPT_SETTINGS];
  await unlessFresh(
    { name: "site", inputs, outputs: ["dist/site", "dist/tilescope.html"] },
    async () => {
      await Promise.all(["site", "element", "offline"].map(bundle));
      writeOfflinePage();
      copyRuntime();
      writeFileSync(join(root, "dist/site/manual.html"), manual());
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
