// What each product weighs over the network.

import { readFileSync, readdirSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { inChromium } from "./browser.mjs";
import { printTable } from "./report.mjs";

/** In thousands of bytes, each file gzipped on its own. @param {Buffer[]} files */
const weight = (files) =>
  files.reduce((bytes, file) => bytes + gzipSync(file, { level: 9 }).length, 0) / 1000;

/** @param {RegExp} pattern */
const packaged = (pattern) =>
  readdirSync("dist/package", { recursive: true, encoding: "utf8" })
    .filter((name) => /\.(js|wasm)$/.test(name) && pattern.test(name))
    .map((name) => readFileSync(`dist/package/${name}`));

/** @type {Promise<Buffer>[]} */
const fetched = [];
await inChromium("dist/site", async (open) => {
  const page = await open("", async (fresh) =>
    fresh.on(
      "response",
      (response) => response.url().startsWith("http") && fetched.push(response.body()),
    ),
  );
  await page.locator("[aria-busy=false] [data-picture]").first().waitFor();
  await Promise.all(fetched);
});

printTable(
  "Gzipped sizes",
  ["Product", "KB"],
  [
    [
      "The package's entry, wasm included",
      weight(packaged(/^(?!readers|models|decode|wasm-formats)/)),
    ],
    ["The site's first load", weight(await Promise.all(fetched))],
    [
      "The formats module, with its script",
      weight(packaged(/^(readers|models|decode|wasm-formats)/)),
    ],
    ["`tile-scope.js`, wasm included", weight([readFileSync("dist/site/tile-scope.js")])],
  ],
);
