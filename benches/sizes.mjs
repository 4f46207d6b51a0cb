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

/** What has been fetched at each stage of a first visit. @type {Record<string, number>} */
const visit = {};
await inChromium("dist/site", async (open) => {
  /** @type {Promise<Buffer>[]} */
  const fetched = [];
  /** @param {import("@playwright/test").Page} page */
  const listen = async (page) =>
    page.on(
      "response",
      (response) => response.url().startsWith("http") && fetched.push(response.body()),
    );
  const taken = async () => weight(await Promise.all(fetched));

  const bare = await open("", async (page) => {
    await page.route(/\.(js|wasm)$/, (route) => route.abort());
    await listen(page);
  });
  await bare.locator("#poster img").waitFor();
  visit["Before the first picture is on screen"] = await taken();

  fetched.length = 0;
  const page = await open("", listen);
  await page.locator("[aria-busy=false] [data-picture]").first().waitFor();
  // The first scene plays by itself, which must fetch nothing more.
  await page.waitForTimeout(3000);
  visit["The site's first load"] = await taken();
  await page.getByRole("button", { name: "Slice", exact: true }).click();
  await page.waitForLoadState("networkidle");
  await page.waitForTimeout(1000);
  visit["The same, once the page has been touched"] = await taken();
});

printTable(
  "Gzipped sizes",
  ["Product", "KB"],
  [
    [
      "The package's entry, wasm included",
      weight(packaged(/^(?!readers|models|decode|wasm-formats)/)),
    ],
    ...Object.entries(visit),
    [
      "The formats module, with its script",
      weight(packaged(/^(readers|models|decode|wasm-formats)/)),
    ],
    ["`tile-scope.js`, wasm included", weight([readFileSync("dist/site/tile-scope.js")])],
  ],
);
