// Work is never lost, or changed unasked.

import { readFileSync } from "node:fs";
import { Scope, counting, expect, linkToLesson, test } from "./support.js";

const SUBSAMPLE = { input: counting(4), steps: [{ op: "subsample", strides: [2] }] };
const SOFTMAX = {
  input: counting(3),
  steps: [{ op: "softmax" }],
  upstream: { kind: "cross_entropy", label: 1 },
};
const random = (...shape) => ({ dtype: "float32", shape, fill: { kind: "uniform", seed: 1 } });
const button = (scope, name) => scope.root.getByRole("button", { name, exact: true });
const sceneInAddress = (page) =>
  JSON.parse(decodeURIComponent(new URL(page.url()).hash.slice("#scene=".length)));

async function openEditor(scope) {
  await scope.press("Gallery");
  await scope.press("Write a lesson");
}

async function addPages(scope, ...captions) {
  for (const caption of captions) {
    await scope.field("caption").fill(caption);
    await scope.press("Add this scene to a lesson");
    await expect(scope.field("caption")).toHaveValue("");
  }
}

const captions = (scope) =>
  expect.poll(() =>
    scope.root
      .locator(".pages textarea")
      .evaluateAll((boxes) => boxes.map(({ value }) => value).join(" ")),
  );

test("two tabs write on one draft without undoing each other", async ({ open, context }) => {
  const a = await open();
  const other = await context.newPage();
  await other.goto("./");
  const b = new Scope(other.locator("tilescope-page"));
  await b.settled();
  for (const scope of [a, b]) await openEditor(scope);
  await addPages(a, "a1", "a2");
  await addPages(b, "b1", "b2");
  await a.press("Move page 2 up");
  await captions(b).toBe("a2 a1 b1 b2");
  await a.press("Remove page 1");
  await addPages(b, "b3");
  await a.press("Undo the removal");
  await captions(b).toBe("a2 a1 b1 b2 b3");
});

test("a new lesson sets the draft aside, past typing and a reload", async ({ open, page }) => {
  const scope = await open();
  await openEditor(scope);
  await scope.field("lesson title").fill("Week 1");
  await addPages(scope, "mine");
  await scope.press("Start a new lesson");
  await scope.field("lesson title").fill("W");
  await page.reload();
  await openEditor(scope);
  await scope.press("Go back to Week 1");
  await captions(scope).toBe("mine");
  await expect(button(scope, "Go back to W")).toBeVisible();
});

test("a double click adds, moves and removes once", async ({ open }) => {
  const steps = [{ op: "softmax" }, ...SUBSAMPLE.steps, { op: "dropout", seed: 1 }];
  const scope = await open({ input: counting(4), steps, view: { step: 1 } });
  const chain = scope.root.locator("[data-box]");
  const twice = async (name) => {
    await scope.root.getByText("Move or remove").click();
    await button(scope, name).dblclick({ delay: 60 });
  };
  await twice("Move step earlier");
  await expect(chain).toHaveText([/x/, /subsample/, /softmax/, /dropout/]);
  await twice("Remove step");
  await expect(chain).toHaveText([/x/, /softmax/, /dropout/]);
  await openEditor(scope);
  await scope.field("caption").fill("one");
  await button(scope, "Add this scene to a lesson").dblclick({ delay: 60 });
  await addPages(scope, "two", "three");
  await button(scope, "Remove page 2").dblclick({ delay: 60 });
  await captions(scope).toBe("one three");
});

test("a scene too large for a link outlasts a reload, and opens in a second tab", async ({
  open,
  page,
  context,
}) => {
  const scope = await open({ input: random(100, 100), steps: [] });
  const numbers = (await scope.field("numbers").inputValue()).replace(/\S+/, "1234.5");
  await scope.field("numbers").fill(numbers);
  await expect(page).toHaveURL(/#kept=/);
  await expect(scope.root.getByRole("status").first()).toContainText("this browser keeps it");
  await page.reload();
  await expect(scope.field("numbers")).toHaveValue(/^\s*1234\.5 /);
  const other = await context.newPage();
  await other.goto(page.url());
  await expect(new Scope(other.locator("tilescope-page")).field("numbers")).toHaveValue(
    /^\s*1234\.5 /,
  );
  await page.goto("./#kept=1-2");
  await expect(scope.root.getByRole("alert")).toContainText("only in the browser that made it");
});

test("a lesson too large for a link outlasts a reload, on its page", async ({ open, page }) => {
  const data = Array.from({ length: 10_000 }, (_, i) => Math.sin(i));
  const large = { input: { dtype: "float64", shape: [100, 100], data } };
  const lesson = { pages: [{ scene: large }, { caption: "Second", scene: SUBSAMPLE }] };
  const scope = await open();
  await scope.press("Open…");
  await scope.root.getByLabel("file to open").setInputFiles({
    name: "a.json",
    mimeType: "application/json",
    buffer: Buffer.from(JSON.stringify(lesson)),
  });
  await scope.press("Next page");
  await expect(page).toHaveURL(/#kept=.*&page=2/);
  await page.reload();
  await expect(scope.caption).toHaveText("Second");
});

test("Share inside a lesson links to the lesson at its page, or to the scene alone", async ({
  open,
}) => {
  const scope = await open(
    linkToLesson({ pages: [{ scene: SOFTMAX }, { caption: "Second", scene: SUBSAMPLE }] }),
  );
  await scope.press("Next page");
  await scope.press("Share");
  await expect(scope.field("link")).toHaveValue(/#lesson=.*&page=2$/);
  await scope.press("This scene alone");
  await expect(scope.field("link")).toHaveValue(/#scene=.*subsample/);
});

test("a cell editor changes only the cell and the scene that it was opened on", async ({
  open,
  page,
}) => {
  const scope = await open(SOFTMAX);
  await scope.cell("dy", 1).dblclick();
  await scope.field("value of dy[1]").press("Enter");
  await expect(scope.field("value of dy[1]")).toBeHidden();
  await scope.settled();
  await expect(scope.root.getByRole("combobox", { name: "upstream gradient" })).toHaveValue(
    "cross_entropy",
  );

  await scope.cell("x", 1).dblclick();
  await scope.field("value of x[1]").fill("two");
  await page.keyboard.press("Enter");
  await expect(scope.root.getByRole("alert")).toContainText("not a number");
  await scope.press("Slice");
  await expect(scope.field("value of x[1]")).toBeHidden();
});

test("each visit to a field is one edit, in the undo list and in the browser's history", async ({
  open,
  page,
}) => {
  const scope = await open(SUBSAMPLE);
  const [stride, before] = [scope.field("axis 0 stride"), await page.evaluate("history.length")];
  for (const text of ["3", "4"]) {
    await stride.fill(text);
    await scope.root.locator(".stage").click({ position: { x: 2, y: 2 } });
    await expect.poll(() => sceneInAddress(page).steps[0].strides).toEqual([Number(text)]);
  }
  for (const data of [
    [7, 8],
    [7, 8, 9],
    [7, 8, 9, 10],
  ]) {
    await scope.field("numbers").fill(data.join(" "));
    await expect.poll(() => sceneInAddress(page).input.data).toEqual(data);
  }
  expect(await page.evaluate("history.length")).toBe(before + 3);
  await scope.cell("x", 1).click();
  await scope.root.locator(".stage").click({ position: { x: 2, y: 2 } });
  await page.keyboard.press("Escape");
  await expect(scope.strip).toContainText("Select a cell");
  await page.keyboard.press("Control+z");
  await scope.numbers("x").toBe("1 2 3 4");
  await page.keyboard.press("Control+z");
  await expect(stride).toHaveValue("3");
});

test("every new seed is new", async ({ open }) => {
  const scope = await open({ input: counting(4), steps: [{ op: "dropout", seed: 1 }] });
  const seeds = new Set();
  for (let press = 0; press < 4; press++) {
    await scope.press("New seed");
    await scope.settled();
    seeds.add(await scope.field("seed").inputValue());
  }
  expect(seeds.size).toBe(4);
});

test("the tile grid stays on its tensor when a tile is chosen", async ({ open }) => {
  const scope = await open({ ...SUBSAMPLE, view: { selection: { tensor: "y", index: [1] } } });
  await scope.panel.locator('[data-tile="2"]').click({ position: { x: 20, y: 8 } });
  await scope.root.locator("h1").hover();
  await scope.settled();
  await expect(scope.strip).toContainText("Tile 2 holds 4 bytes of y");
});

test("a refused pad value goes with its field", async ({ open }) => {
  const scope = await open({ input: counting(2), steps: [{ op: "pad", pads: [[1, 0]] }] });
  await scope.field("pad value").fill("abc");
  await expect(scope.root.getByRole("alert")).toBeVisible();
  await scope.choose("mode", "edge");
  await scope.numbers("y").toBe("1 1 2");
});

test("the line of a hovered cell follows an edit", async ({ open, page }) => {
  const scope = await open({ input: counting(2), steps: [{ op: "pad", pads: [[1, 0]] }] });
  await scope.field("pad value").focus();
  await scope.cell("y", 0).hover();
  await expect(scope.strip).toContainText("y[0] = 0");
  await page.keyboard.type("7");
  await expect(scope.strip).toContainText("y[0] = 7");
});

test("Save writes the file that was opened, even under a step that refuses it", async ({
  open,
  page,
}) => {
  const scope = await open(SOFTMAX);
  await scope.press("Open…");
  await scope.root.getByLabel("file to open").setInputFiles({
    name: "labels.txt",
    mimeType: "text/plain",
    buffer: Buffer.from("tensor([2, 0, 1, 5])"),
  });
  await expect(scope.strip).toContainText("softmax takes floats, but its input is int64");
  await scope.press("Save");
  await expect(button(scope, "Save scene")).toBeHidden();
  const [download] = await Promise.all([page.waitForEvent("download"), scope.press("Save CSV")]);
  expect(readFileSync(await download.path(), "utf8")).toBe("2,0,1,5\n");
});

test("a course that could not be fetched is fetched again", async ({ open, page }) => {
  const scope = await open();
  await page.route("**/*.json", (route) => route.abort());
  await scope.press("Gallery");
  await expect(scope.root.getByRole("alert")).toContainText("could not be fetched");
  await page.unroute("**/*.json");
  await scope.press("Try again");
  await expect(scope.root.getByRole("button", { name: /^Grains/ })).toBeVisible();
});
