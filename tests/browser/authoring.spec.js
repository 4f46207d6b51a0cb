import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { counting, expect, host, linkToLesson, test } from "./support.js";

const FILE = new URL("../../dist/tilescope.html", import.meta.url).href;
const MARKUP = `</script><img src=x onerror="document.title='ran'"> & <b>'bold'</b> <!--`;
const SCENE = { input: counting(4), steps: [{ op: "subsample", strides: [2] }] };
const HOMEWORK = {
  title: MARKUP,
  pages: [{ caption: MARKUP, scene: { ...SCENE, view: { ask: "output" } } }],
};

async function openEditor(scope) {
  await scope.press("Gallery");
  await scope.press("Write a lesson");
}

async function addPage(scope, operator, caption) {
  await scope.press(operator);
  await scope.settled();
  await openEditor(scope);
  await scope.field("caption").fill(caption);
  await scope.press("Add this scene to a lesson");
  await expect(scope.field("caption")).toHaveValue("");
  await scope.press("Close");
}

async function saved(scope, button) {
  const [download] = await Promise.all([
    scope.root.page().waitForEvent("download"),
    scope.press(button),
  ]);
  const path = test.info().outputPath(download.suggestedFilename());
  await download.saveAs(path);
  return path;
}

test("a lesson is written in the offline file, saved, and opened again", async ({
  open,
  page,
  context,
}) => {
  await context.setOffline(true);
  const scope = await open(FILE);
  await addPage(scope, "Subsample", "Work it out");
  await addPage(scope, "Slice", MARKUP);
  await openEditor(scope);
  await scope.field("lesson title").fill("Week 1");
  await scope.choose("exercise on page 1", "shape");
  await scope.settled();
  await scope.press("Move page 2 up");
  await expect(scope.root.getByRole("combobox", { name: "exercise on page 2" })).toHaveValue(
    "shape",
  );
  const [html, json] = [await saved(scope, "Save offline HTML"), await saved(scope, "Save file")];

  await open(pathToFileURL(html).href);
  await expect(page).toHaveTitle("Week 1");
  await expect(scope.caption).toHaveText(MARKUP);
  await page.keyboard.press("PageDown");
  await scope.field("shape of y").fill("3×2");
  await scope.press("Check");
  await expect(scope.marking).toContainText("That is right.");

  await scope.press("Close the lesson");
  await scope.press("Open…");
  await scope.root.getByLabel("file to open").setInputFiles(json);
  await expect(scope.caption).toHaveText(MARKUP);
  expect(JSON.parse(readFileSync(json))).toMatchObject({ version: 2, title: "Week 1" });
});

test("the site hands a lesson out as offline HTML, a link and an embed", async ({ open, page }) => {
  const scope = await open(linkToLesson(HOMEWORK));
  await scope.press("Gallery");
  await scope.press("This lesson");
  const html = await saved(scope, "Save offline HTML");
  await scope.press("Link");
  const link = await scope.field("lesson link").inputValue();
  await scope.press("Embed snippet");
  const snippet = await scope.field("lesson snippet").inputValue();
  for (const address of [pathToFileURL(html).href, link])
    await expect((await open(address)).caption).toHaveText(MARKUP);
  await expect((await host(page, snippet))(0).caption).toHaveText(MARKUP);
});

test("a draft outlasts a reload, a link and a removal", async ({ open, page }) => {
  const scope = await open();
  await addPage(scope, "Softmax", "Mine");
  await open(linkToLesson(HOMEWORK));
  await page.reload();
  for (const name of ["Gallery", "This lesson", "Edit a copy"]) await scope.press(name);
  await expect(scope.root.getByRole("alert")).toContainText("has 1 page");
  await expect(scope.field("caption of page 1")).toHaveValue("Mine");
  await scope.press("Replace it");
  await expect(scope.field("caption of page 1")).toHaveValue(MARKUP);
  await scope.press("Undo the removal");
  await expect(scope.field("caption of page 1")).toHaveValue("Mine");
});

test("a page that cannot be an exercise says why", async ({ open }) => {
  const scope = await open({ ...SCENE, input: counting(600) });
  await openEditor(scope);
  await scope.press("Add this scene to a lesson");
  await scope.choose("exercise on page 1", "output");
  await expect(scope.root.getByRole("alert")).toContainText(
    "y has 300 cells, past the limit of 256",
  );
  await expect(scope.root.getByRole("combobox", { name: "exercise on page 1" })).toHaveValue("");
});

test("a worksheet prints its captions as text, and its key only when asked", async ({
  open,
  page,
}) => {
  const scope = await open(linkToLesson(HOMEWORK));
  await page.evaluate(() => (window.print = () => (document.title = "printed")));
  await scope.press("Gallery");
  await scope.press("This lesson");
  for (const [button, threes] of [
    ["Print worksheet", 2],
    ["Print with key", 5],
  ]) {
    await page.evaluate(() => (document.title = ""));
    await scope.press(button);
    await expect(page).toHaveTitle("printed");
    await page.emulateMedia({ media: "print" });
    await expect(scope.root).toBeHidden();
    await expect(page.locator(".worksheet .caption")).toHaveText(`1. ${MARKUP}`);
    // x has a cell of 3 and a ruler mark of 3; the key repeats x, and adds y[1].
    await expect(page.locator(".worksheet text", { hasText: /^3$/ })).toHaveCount(threes);
    await page.emulateMedia({ media: "screen" });
  }
});

test("paper holds every slice and every step, legibly, in pieces that fit a page", async ({
  open,
  page,
}) => {
  const pad = (...pads) => ({ op: "pad", mode: "reflect", pads });
  const scenes = [
    { input: counting(2, 3, 4, 4), steps: [{ op: "subsample", strides: [1, 1, 2, 2] }] },
    { input: counting(6, 6), steps: [pad([3, 3], [3, 3]), { op: "subsample", strides: [2, 2] }] },
    { input: counting(30, 30), steps: [] },
  ];
  const scope = await open(linkToLesson({ pages: scenes.map((scene) => ({ scene })) }));
  await page.evaluate(() => (window.print = () => (document.title = "printed")));
  for (const name of ["Gallery", "This lesson", "Print worksheet"]) await scope.press(name);
  await expect(page).toHaveTitle("printed");
  await page.emulateMedia({ media: "print" });
  await page.setViewportSize({ width: 700, height: 900 });
  const cellsOf = (section) =>
    [...section.querySelectorAll('[data-picture] > rect:not([fill="none"])')].map(
      (cell) => cell.getBoundingClientRect().width,
    );
  for (const [i, cells] of [96 + 24, 36 + 144 + 36, 900].entries()) {
    const widths = await page.locator(".worksheet section").nth(i).evaluate(cellsOf);
    expect(widths).toHaveLength(2 * cells);
    expect(Math.min(...widths)).toBeGreaterThan(25);
  }
  const heights = await page
    .locator(".worksheet svg")
    .evaluateAll((figures) => figures.map((one) => one.getBoundingClientRect().height));
  expect(Math.max(...heights)).toBeLessThan(900);
});
