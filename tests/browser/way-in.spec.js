// From the first screen to a whole network: the showpieces, a box of words, and someone's own model.

import { readFileSync } from "node:fs";
import { PHONE, expect, expectNoViolations, host, test } from "./support.js";

test.use({ isFirstVisit: true, reducedMotion: "reduce" });

const outputOf = (scope) => scope.root.getByRole("group", { name: "Output" });
const stageOf = (scope) => scope.root.locator(".stage");
const mapOf = (scope) => scope.root.locator(".map.down");

async function paste(scope, code) {
  await scope.press("Paste your model");
  await expect(scope.field("Your model’s code")).toBeFocused();
  await scope.field("Your model’s code").fill(code);
  await scope.press("Show my model");
}

test("a showpiece is fetched when it is chosen, and Undo brings the pad back whole", async ({
  open,
  page,
}) => {
  const fetched = [];
  page.on("request", (request) => fetched.push(request.url()));
  const scope = await open();
  const isFetched = () => fetched.some((url) => url.includes("/scenes-"));
  expect(isFetched()).toBe(false);
  await scope.press("A ConvNet");
  await expect(outputOf(scope)).toHaveText("Most like a house");
  expect(isFetched()).toBe(true);
  await expect(mapOf(scope)).toContainText("corners");
  await expect(scope.grid("edges")).toBeInViewport({ ratio: 1 });
  await expect(scope.grid("dedges")).toHaveCount(0);
  await expectNoViolations(page, scope, "ConvNet");
  await scope.press("Undo");
  for (const name of ["y", "dy"]) await expect(scope.grid(name)).toBeVisible();
});

test("View brings back a part that a scene omits, and no other", async ({ open }) => {
  const scope = await open();
  await scope.press("A ConvNet");
  await expect(scope.grid("edges")).toBeVisible();
  await scope.menu("View");
  await scope.root.getByLabel("Backward row").check();
  await expect(scope.grid("dedges")).toBeVisible();
  await expect(scope.root.getByLabel("Table of modules")).not.toBeChecked();
});

test("a dropped photo goes through the ConvNet, and a reload keeps it", async ({ open, page }) => {
  const scope = await open();
  await scope.press("A ConvNet");
  await expect(scope.grid("edges")).toBeVisible();
  const photo = await page.evaluate(async () => {
    const canvas = new OffscreenCanvas(173, 131);
    const pen = canvas.getContext("2d");
    pen.fillStyle = "white";
    pen.fillRect(0, 0, 173, 131);
    pen.fillStyle = "black";
    pen.scale(173 / 50, 131 / 50);
    const boat = new Path2D("M5 35H45L37 44H13ZM26 4 43 31H26ZM22 12V31H9Z");
    pen.clip(boat);
    pen.fillRect(0, 0, 50, 50);
    return [...new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer())];
  });
  await scope.drop({ "boat.png": photo });
  await expect(outputOf(scope)).toHaveText("Most like a boat");
  await expect(scope.grid("edges")).toBeVisible();
  await scope.settled();
  await page.reload();
  await expect(outputOf(scope)).toHaveText("Most like a boat");
});

test("typed words go into the code, onto the axes and into the link, and undo as one", async ({
  open,
  page,
}) => {
  const scope = await open();
  await scope.press("A transformer");
  await expect(outputOf(scope)).toContainText("Next word: sat");
  await expectNoViolations(page, scope, "transformer");
  const [box, words] = [scope.field("Your words"), String.raw`say "hi" a\b 猫 say`];
  await box.fill("");
  await expect(outputOf(scope)).toContainText("Next word: sat");
  await box.pressSequentially(words);
  await expect(outputOf(scope)).toHaveText('Next word: "hi"');
  await expect(box).toBeFocused();
  await expect(stageOf(scope)).toContainText("猫");
  await expect(stageOf(scope)).not.toContainText("cat");
  await scope.press("Undo");
  await expect(box).toHaveValue("the cat sat and the cat");
  await scope.press("Redo");
  await expect(outputOf(scope)).toContainText("hi");
  await scope.settled();
  await page.reload();
  await expect(box).toHaveValue(words);
});

const LENGTHS = {
  code: "text = 'a bb'.split()\nn = np.array([len(word) for word in text])\ny = n * 2",
  view: { words: { variable: "text", tokens: ["n"] } },
};

test("the box and the labels follow an edit of the code", async ({ open }) => {
  const scope = await open(LENGTHS);
  const editor = scope.root.locator(".cm-content");
  await editor.fill(LENGTHS.code.replace("a bb", "other words here"));
  await expect(scope.field("Your words")).toHaveValue("other words here");
  await expect(stageOf(scope)).toContainText("here");
  await editor.fill(LENGTHS.code.replace(".split()", ".split('b')"));
  await expect(scope.field("Your words")).toHaveCount(0);
  await expect(stageOf(scope)).not.toContainText("here");
});

test("an embed that hides its code still takes words", async ({ page }) => {
  const scene = JSON.stringify({ ...LENGTHS, view: { ...LENGTHS.view, hide: ["code"] } });
  const embed = await host(
    page,
    `<script type="module" src="site/tile-scope.js"></script>
     <tile-scope scene='${scene.replaceAll("'", "&#39;")}'></tile-scope>`,
  );
  await embed(0).field("Your words").fill("it's  three");
  await embed(0).numbers("y").toBe("8 10");
});

test("the example of a pasted model opens beside its map, and Undo leaves it", async ({
  open,
  page,
}) => {
  const scope = await open();
  await scope.press("Paste your model");
  await expectNoViolations(page, scope, "paste");
  await scope.press("Show this example");
  await expect(mapOf(scope)).toContainText("hidden");
  await expect(scope.grid("y")).toBeInViewport();
  await expect(scope.root.locator(".starter")).toHaveCount(0);
  await scope.press("Undo");
  await expect(scope.field("axis 0 before")).toBeVisible();
});

const defining = (layer, parameters = "") => `import torch.nn as nn
class Net(nn.Module):
    def __init__(self${parameters}):
        super().__init__()
        self.first = nn.${layer}
    def forward(self, x):
        return self.first(x).relu()
`;

for (const [kind, code, words] of [
  ["a linear layer", defining("Linear(n, 3)", ", n: int = 5, sizes=(1, 2)"), "defines Net"],
  ["a convolution", defining("Conv2d(in_channels=2, out_channels=3, kernel_size=3)"), "defines"],
  ["a model that is built", `${defining("Embedding(9, 4)")}net = Net()`, "builds Net"],
])
  test(`a file with ${kind} gets the lines that run it`, async ({ open }) => {
    const scope = await open();
    await paste(scope, code);
    await expect(scope.root.locator(".starter")).toContainText(words);
    await scope.press("Add these lines");
    await expect(scope.grid("y")).toBeVisible();
    await expect(mapOf(scope)).toContainText("first");
    await expect(scope.root.locator(".starter")).toHaveCount(0);
  });

test("what cannot be guessed is named", async ({ open }) => {
  const scope = await open();
  await paste(scope, defining("Linear(config.width, 3)", ", config"));
  await expect(scope.root.locator(".starter")).toContainText("give config");
  await paste(scope, "def attend(q, k):\n    return q @ k.T");
  await expect(scope.root.locator(".starter")).toContainText("defines attend, but never calls it");
  await expect(scope.root.getByRole("button", { name: "Add these lines" })).toHaveCount(0);
});

test("a model's file can be chosen instead", async ({ open }) => {
  const scope = await open();
  await scope.press("Paste your model");
  const buffer = Buffer.from(defining("Linear(2, 3)"));
  await scope.root
    .getByLabel("model file")
    .setInputFiles({ name: "net.py", mimeType: "text/plain", buffer });
  await scope.press("Add these lines");
  await expect(scope.grid("y")).toBeVisible();
});

test("a link's preview has words, and a picture of the size that it states", async ({
  open,
  page,
}) => {
  await open();
  const tag = (name) => page.locator(`meta[property="og:${name}"]`).getAttribute("content");
  expect(await tag("title")).toBe("Tilescope");
  const path = /pictures\/.*/.exec(await tag("image"))[0];
  const png = readFileSync(new URL(`../../dist/site/${path}`, import.meta.url));
  expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([
    Number(await tag("image:width")),
    Number(await tag("image:height")),
  ]);
});

test.describe("on a phone", () => {
  test.use(PHONE);

  test("the ways in are on the first screen, and the words are beside their attention", async ({
    open,
  }) => {
    const scope = await open();
    for (const name of ["A ConvNet", "A transformer", "Paste your model"])
      await expect(scope.root.getByRole("button", { name })).toBeInViewport({ ratio: 1 });
    await scope.press("A transformer");
    await scope.field("Your words").fill("to be or not to be");
    await expect(outputOf(scope)).toContainText("Next word: or");
    for (const part of [scope.field("Your words"), scope.grid("attention_1")])
      await expect(part).toBeInViewport({ ratio: 1 });
  });
});
