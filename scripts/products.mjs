// Builds the package, the site, the offline page and the wheel in dist/, from the wasm modules.

import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { calls } from "./calls.mjs";
import { callsPage, manual } from "./manual.mjs";
import { isReleased, pageModule, wasmPack } from "./modules.mjs";
import { installPython } from "./python.mjs";
import { root, run } from "./shell.mjs";
import { unlessFresh } from "./stamps.mjs";
import { pinned } from "./toolchain.mjs";

export const WHEEL = `dist/tilescope-${pinned("python/pyproject.toml", /^version = "(.+)"/m)}-py3-none-any.whl`;

const SCRIPT_SETTINGS = [
  "package-lock.json",
  "tsconfig.json",
  "www/vite.config.ts",
  "scripts/products.mjs",
];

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
      const isDraft = !wasmPack.build.modules.every(isReleased);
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
