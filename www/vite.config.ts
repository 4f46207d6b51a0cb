import { type BuildEnvironmentOptions, type Plugin, defineConfig } from "vite";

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

/** Most readers of link previews want whole addresses, which only whoever publishes the site can know. */
function linkPreview(site = ""): Plugin {
  const folder = site && new URL(site.replace(/\/?$/, "/")).href;
  const [picture, words] = [
    `${folder}pictures/preview.png`,
    "A convolutional network as code, as a map, and as the edges that it finds in a drawing",
  ];
  const tags = [
    ...(folder ? [{ property: "og:url", content: folder }] : []),
    { property: "og:image", content: picture },
    { property: "og:image:width", content: "1200" },
    { property: "og:image:height", content: "630" },
    { property: "og:image:alt", content: words },
    { name: "twitter:image", content: picture },
    { name: "twitter:image:alt", content: words },
  ];
  return {
    name: "link-preview",
    transformIndexHtml: () => tags.map((attrs) => ({ tag: "meta", attrs, injectTo: "head" })),
  };
}

export default defineConfig(({ mode }) => ({
  base: "./",
  build: BUILDS[mode],
  plugins: [linkPreview(process.env.SITE_URL)],
  // From file://, Chromium starts only a classic worker made from a Blob.
  worker: { format: "iife" },
}));
