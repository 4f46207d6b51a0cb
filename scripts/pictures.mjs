// Takes the manual's pictures from the built site. The picture of a model needs two ONNX files as
// arguments: a network, and a faulty port of it.

import { readFileSync } from "node:fs";
import { inChromium } from "../benches/browser.mjs";

/** @typedef {import("@playwright/test").Page} Page */

const [model, port] = process.argv.slice(2);

const HALOS = {
  input: { dtype: "float32", shape: [8, 8], fill: { kind: "count", start: 1 } },
  tensors: { w: { dtype: "float32", shape: [3, 3], fill: { kind: "constant", value: 1 } } },
  steps: [{ op: "conv", inputs: ["x", "w"], pads: "same" }],
  target: { tiles: 4, grain: 1, minElements: 1 },
  placement: { x: { split: [2, 2] }, y: { split: [2, 2] }, w: { tile: 0 } },
  view: { colouring: "tile", exchange: true, selection: { tile: 1 }, hide: ["backward"] },
};

/** The first example on a page of the manual. @param {string} name */
const exampleIn = (name) =>
  /```\w+\n([^`]*)\n```/.exec(readFileSync(`docs/${name}.md`, "utf8"))?.[1] ?? "";

/** @param {object} scene */
const linkTo = (scene) => `#scene=${encodeURIComponent(JSON.stringify(scene))}`;

/** @param {Page} page @param {string | RegExp} name */
const press = (page, name) => page.getByRole("button", { name }).first().click();

/** @param {Page} page @param {RegExp} title */
async function openExample(page, title) {
  await press(page, "Gallery");
  await press(page, "Examples");
  await page.getByRole("dialog").getByRole("button", { name: title }).click();
}

/** @param {Page} page @param {string} name */
async function photograph(page, name) {
  await page.mouse.move(0, 0);
  await page.locator("[aria-busy=false] [data-picture]").first().waitFor();
  // Cells glide to their places.
  await page.waitForTimeout(1500);
  await page.screenshot({ path: `docs/pictures/${name}.png` });
}

/** @param {Page} page @param {string} name */
async function saveAnimation(page, name) {
  await page.locator(".top summary", { hasText: "File" }).click();
  await press(page, "Export");
  const [saved] = await Promise.all([page.waitForEvent("download"), press(page, "Save GIF")]);
  await saved.saveAs(`docs/pictures/${name}.gif`);
}

/** @param {Page} page @param {string} network @param {string} faulty */
async function compareModels(page, network, faulty) {
  await page.locator(".top summary", { hasText: "File" }).click();
  await press(page, "Open…");
  await page.getByLabel("file to open").setInputFiles(network);
  await press(page, "Run the model");
  await page.getByRole("figure").waitFor();
  await page.getByLabel("activations or model to compare with").setInputFiles(faulty);
  await page.getByText("The first to diverge").waitFor();
}

await inChromium("dist/site", async (open) => {
  await photograph(await open(), "first-screen");
  await photograph(await open(linkTo(HALOS)), "exchange");

  const view = { form: { tensor: "y", as: "all_reduce" }, hop: 2 };
  await photograph(await open(linkTo({ ...JSON.parse(exampleIn("meshes")), view })), "mesh");

  const training = await open(linkTo({ code: exampleIn("training"), view: { step: 3 } }));
  await training.getByText("200 in all").waitFor();
  await photograph(training, "training");

  // The picture that links to the site show, in the size that their readers expect.
  const preview = await open("", (page) => page.setViewportSize({ width: 1200, height: 630 }));
  await press(preview, "A ConvNet");
  await preview.getByText("Most like a house").waitFor();
  await press(preview, /^Dismiss/);
  await photograph(preview, "preview");

  const gpt = readFileSync("evidence/networks/gpt2.py", "utf8")
    .replace("768, 12, 12, 50257, 1024", "8, 2, 12, 20, 5")
    .replace("(128, CONTEXT)", "(1, CONTEXT)");
  const network = await open(linkTo({ code: gpt }));
  await press(network, /^mlp/);
  await photograph(network, "network");

  const code = await open();
  await openExample(code, /^Your own code/);
  await photograph(code, "code");

  const convolution = await open();
  await openExample(convolution, /^Convolution/);
  await saveAnimation(convolution, "convolution");

  if (!model || !port) return;
  const browser = await open();
  await compareModels(browser, model, port);
  await photograph(browser, "model");
});
