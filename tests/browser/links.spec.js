import { readFileSync } from "node:fs";
import { counting, expect, linkTo, test } from "./support.js";

const picture = (scope) => scope.root.locator(".canvas").ariaSnapshot();

test("a link restores everything, selection and fresh mask included", async ({ open, page }) => {
  const scope = await open({
    input: counting(5, 5),
    steps: [{ op: "dropout" }],
    view: { ours: "kept" },
  });
  await scope.press("New seed");
  await scope.press("Memory");
  await scope.cell("dx", 1, 2).click();
  await expect(page).toHaveURL(/dx/);
  const [link, before, lines] = [
    page.url(),
    await picture(scope),
    await scope.strip.locator("p").allTextContents(),
  ];
  expect(decodeURIComponent(link)).toContain('"ours":"kept"');

  await page.goto("about:blank");
  const again = await open(link);
  expect(await picture(again)).toBe(before);
  await expect(again.strip.locator("p")).toHaveText(lines);
  await expect(again.panel).toContainText("Allocates");
});

test("a long scene is packed, and one too long says so", async ({ open, page }) => {
  const scope = await open({ input: counting(2) });
  const numbers = (count) => Array.from({ length: count }, (_, i) => Math.sin(i)).join(" ");
  await scope.field("numbers").fill(numbers(300));
  await expect(page).toHaveURL(/#z=[\w-]+$/);
  await page.reload();
  await expect(scope.field("shape")).toHaveValue("300");
  await scope.field("numbers").fill(numbers(9000));
  await expect(scope.root.locator(".messages")).toContainText("too large for a link");
});

test("back and forward walk through edits", async ({ open, page }) => {
  const scope = await open();
  await scope.choose("mode", "edge");
  await expect(page).toHaveURL(/edge/);
  await scope.press("Softmax");
  await expect(page).toHaveURL(/softmax/);
  await page.goBack();
  await expect(scope.root.getByLabel("mode")).toHaveValue("edge");
  await page.goBack();
  await expect(scope.root.getByLabel("mode")).toHaveValue("reflect");
  await page.goForward();
  await expect(scope.root.getByLabel("mode")).toHaveValue("edge");
});

for (const [link, cause] of [
  ["./#scene=%7B%22input", "this is not JSON"],
  ["./#scene=%E0%A4%A", "damaged, or was cut short"],
  ["./#z=AAAA", "damaged, or was cut short"],
  ["./#chapter-2", "should start with scene=, lesson= or z="],
  [linkTo([1]), "an object with an input"],
  [linkTo({ version: 9, input: counting(1) }), "this scene is version 9"],
  [linkTo({ input: counting(1), steps: 5 }), "steps: found integer"],
  [linkTo({ input: counting(1), steps: [null] }), "steps[0]: a step is an object"],
  [
    linkTo({ input: counting(1), steps: [{ op: "pad", pads: [] }] }),
    "steps[0].pads: the input has rank 1",
  ],
  [
    linkTo({ input: counting(1), view: { selection: 3, zoom: "far" } }),
    "could not be used: view.selection, view.zoom",
  ],
]) {
  test(`a broken link says what is wrong and leaves the page usable: ${link}`, async ({ open }) => {
    const scope = await open(link);
    await expect(scope.root.locator(".messages")).toContainText(cause);
    await scope.field("numbers").fill("4 2");
    await scope.numbers("x").toBe("4 2");
  });
}

test("a broken scene's text can be mended", async ({ open }) => {
  const scope = await open({ input: counting(3), steps: [{ op: "subsample", strides: [0] }] });
  await scope.root.getByText("Mend its text").click();
  await scope
    .field("scene text")
    .fill((await scope.field("scene text").inputValue()).replace("[0]", "[2]"));
  await scope.press("Open");
  await scope.numbers("y").toBe("1 3");
});

const stored = JSON.parse(readFileSync(new URL("stored-links.json", import.meta.url), "utf8"));
for (const { fragment, y, strip } of stored) {
  test(`a stored link opens as it did: ${strip}`, async ({ open }) => {
    const scope = await open(`./${fragment}`);
    await scope.numbers("y").toBe(y);
    await expect(scope.strip).toContainText(strip);
  });
}
