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
  await scope.press("Lessons");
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
  expect(JSON.parse(readFileSync(json))).toMatchObject({ version: 1, title: "Week 1" });
});

test("the site hands a lesson out as offline HTML, a link and an embed", async ({ open, page }) => {
  const scope = await open(linkToLesson(HOMEWORK));
  await scope.press("Lessons");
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
  for (const name of ["Lessons", "This lesson", "Edit a copy"]) await scope.press(name);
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
  await scope.press("Lessons");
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
