import { type BuildEnvironmentOptions, defineConfig } from "vite";

/** A library build is one script, with the wasm and the worker inside it. */
const script = (entry: string, outDir: string, name: string): BuildEnvironmentOptions => ({
  outDir,
  emptyOutDir: false,
  lib: { entry, formats: ["es"], fileName: () => name },
  rolldownOptions: { output: { minify: true, codeSplitting: false } },
});

const BUILDS: Record<string, BuildEnvironmentOptions> = {
  site: { outDir: "../dist/site", emptyOutDir: false, modulePreload: false, assetsInlineLimit: 0 },
  element: script("element.ts", "../dist/site", "tile-scope.js"),
  decoder: {
    ...script("../package/decode.ts", "../dist/package", "decode.js"),
    license: { fileName: "decode.LICENSE.md" },
  },
  notebook: script("notebook.ts", "../dist", "notebook.js"),
  offline: script("page.ts", "../dist/offline", "page.js"),
};

export default defineConfig(({ mode }) => ({
  base: "./",
  build: BUILDS[mode],
  // From file://, Chromium starts only a classic worker made from a Blob.
  worker: { format: "iife" },
}));
