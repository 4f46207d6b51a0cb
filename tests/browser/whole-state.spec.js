// Pairs of actions that must leave the page's state whole. The random walk looks for further ones.

import { readFileSync } from "node:fs";
import { network } from "../package/model.js";
import { Scope, counting, expect, linkTo, linkToLesson, test } from "./support.js";

const SUBSAMPLE = { input: counting(4), steps: [{ op: "subsample", strides: [2] }] };
const editorOf = (scope) => scope.root.locator(".cm-content");
const linked = async (scope) => decodeURIComponent(await scope.field("link").inputValue());

async function saved(page, scope, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), scope.press(button)]);
  return readFileSync(await download.path(), "utf8");
}

async function openFile(scope, name, contents) {
  await scope.press("Open…");
  const buffer = Buffer.from(contents);
  await scope.root.getByLabel("file to open").setInputFiles({ name, mimeType: "", buffer });
  await expect(scope.root.getByRole("dialog")).toBeHidden();
  await scope.settled();
}

/** A vector of float32 that starts with `first`, and is too large for a link. */
function npy(first, cells) {
  const header = `{'descr': '<f4', 'fortran_order': False, 'shape': (${cells},)}`.padEnd(117);
  const data = Buffer.from(new Float32Array(cells).fill(first, 0, 1).buffer);
  return Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}\n`, "latin1"), data]);
}

test("Save writes the tensors that code makes, also above an error", async ({ open, page }) => {
  const code = "w = torch.ones(4, 2)\ny = x @ w";
  const scope = await open({ input: counting(1, 4), code });
  await scope.press("Save");
  expect(await saved(page, scope, "Save CSV")).toContain("10.0,10.0\n");
  await scope.press("Close");
  await editorOf(scope).fill(`${code}\nz = (y + 1).sofmax(0)`);
  await scope.press("Save");
  await scope.choose("tensor to save", "w");
  expect(await saved(page, scope, "Save CSV")).toBe("1.0,1.0\n".repeat(4));
  expect(JSON.parse(await saved(page, scope, "Save scene")).code).toContain("sofmax");
});

test("code with an error is shared as it stands, and no other scene is shown for it", async ({
  open,
}) => {
  const view = { panel: "compare", compare: "code" };
  const scope = await open({ code: "a = torch.ones(2)\nb = a + 1\nc = b.sofmax(0)", view });
  await scope.cell("b", 0).hover();
  await expect(scope.panel).toContainText("no program to copy");
  await expect(scope.field("code")).toBeHidden();
  await scope.press("Share");
  expect(await linked(scope)).toContain("b.sofmax(0)");
  await scope.press("Close");
  await scope.press("Embed");
  await expect(scope.field("snippet")).toHaveValue(/b\.sofmax/);
  await scope.root.page().goto(linkTo({ code: "y = (" }));
  await expect(editorOf(scope)).toHaveText("y = (");
  await expect(scope.root.locator("[data-picture]")).toHaveCount(0);
});

test("a pinned placement and labels stay with their tensor", async ({ open }) => {
  const scope = await open({
    input: counting(4, 4),
    tensors: { w: counting(4, 4) },
    steps: [{ op: "matmul", inputs: ["x", "w"] }],
    view: { exchange: true, pinned: { y: { tile: 3 } }, labels: { y: [["a", "b", "c", "d"], []] } },
  });
  const costs = scope.root.getByRole("table", { name: "Two placements" });
  const moved = costs.getByRole("row", { name: "bytes moved" }).getByRole("cell").first();
  const bytes = await moved.textContent();
  await scope.field("result name").fill("z");
  await scope.field("result name").press("Enter");
  await expect(costs).toContainText("z on tile 3");
  await expect(moved).toHaveText(bytes);
  await scope.press("Undo");
  await scope.add("Transpose");
  await expect(costs).toContainText("h1 on tile 3");
  await expect(moved).toHaveText(bytes);
  await expect(scope.cell("h1", 1, 0)).toHaveAccessibleName(/, b, /);
  await expect(scope.cell("y", 1, 0)).not.toHaveAccessibleName(/, b, /);
});

test("a variable that is renamed in code keeps its placement and its labels", async ({ open }) => {
  const scope = await open({
    input: counting(2, 2),
    code: "h = torch.relu(x)\ny = h * 2",
    placement: { h: { tile: 3 } },
    view: { labels: { h: [["p", "q"], []] } },
  });
  await editorOf(scope).fill("a = torch.relu(x)\ny = h * 2");
  await expect(scope.strip).toContainText("line 2");
  await editorOf(scope).fill("a = torch.relu(x)\ny = a * 2");
  await expect(scope.cell("a", 1, 0)).toHaveAccessibleName("a[1,0] = 3, q, tile 3");
  await scope.press("Undo");
  await expect(scope.cell("h", 1, 0)).toHaveAccessibleName("h[1,0] = 3, q, tile 3");
});

test("numbers and files go to a tensor that the code reads", async ({ open }) => {
  const scope = await open({ input: counting(1, 2), code: "w = np.ones((2, 2))\ny = x @ w" });
  await scope.drop({ "w.csv": "1.5,0.5\n0.5,2.5" });
  await scope.numbers("y").toBe("2.5 5.5");
  await editorOf(scope).fill("x = np.ones((2, 2))\nx = x * 2\ny = x + 1");
  await scope.press("x");
  await expect(scope.root.getByText("The code makes its own x")).toBeVisible();
  await expect(scope.field("numbers")).toBeHidden();
  await scope.drop({ "x.csv": "1.5,0.5\n0.5,2.5" });
  await expect(editorOf(scope)).toContainText("# x = np.ones");
  await scope.press("Step 2: Add");
  await scope.numbers("y").toBe("4 2/2 6");
});

test("an element type that is refused goes with its print", async ({ open }) => {
  const scope = await open({ input: counting(2), steps: [{ op: "softmax" }] });
  await scope.field("numbers").fill("tensor([1, 2])");
  await expect(scope.strip).toContainText("int64");
  await scope.field("numbers").fill("0.5 0.5");
  await scope.numbers("y").toBe("0.5 0.5");
});

test("what is typed under a refusal is shown, and outlasts a reload and Undo", async ({
  open,
  page,
}) => {
  const scope = await open({
    input: counting(2),
    tensors: { w: counting(2) },
    steps: [{ op: "add", inputs: ["x", "w"] }],
  });
  await scope.field("tiles").fill("many");
  await scope.field("numbers").fill("7 8");
  await scope.settled();
  await scope.press("w");
  await scope.field("numbers").fill("1 2\n3");
  await scope.settled();
  await page.reload();
  await expect(scope.field("numbers")).toHaveValue("1 2\n3");
  await expect(scope.field("tiles")).toHaveValue("many");
  await scope.field("numbers").fill("10 20");
  await scope.settled();
  await scope.press("x");
  await expect(scope.field("numbers")).toHaveValue(/^7 +8$/);
  await scope.field("tiles").fill("4");
  await scope.numbers("y").toBe("17 28");
  await scope.press("Undo");
  await expect(scope.field("tiles")).toHaveValue("many");
});

test("an edit outlasts a reload that follows at once, and a link still opens as written", async ({
  open,
  page,
}) => {
  const scope = await open(SUBSAMPLE);
  await scope.field("axis 0 stride").fill("3");
  await page.reload();
  await scope.numbers("y").toBe("1 4");
  await expect.poll(() => decodeURIComponent(page.url())).toContain('"strides":[3]');
  await page.goto("about:blank");
  await (await open(SUBSAMPLE)).numbers("y").toBe("1 3");
});

test("a refused option of a call in code outlasts a reload", async ({ open, page }) => {
  const scope = await open({ input: counting(2), code: "y = F.pad(x, (1, 0))" });
  await scope.field("axis 0 after").fill("abc");
  await scope.settled();
  await page.reload();
  await expect(scope.field("axis 0 after")).toHaveValue("abc");
  await scope.field("axis 0 after").fill("1");
  await scope.numbers("y").toBe("0 1 2 0");
});

test("a reload that overtakes the address still finds the scene, or the lesson", async ({
  open,
  page,
}) => {
  const scope = await open(SUBSAMPLE);
  const reloadAt = async (address) => {
    await page.evaluate((old) => history.replaceState(null, "", old), address);
    await page.reload();
  };
  const first = page.url();
  await scope.field("axis 0 stride").fill("3");
  await expect(page).not.toHaveURL(first);
  await reloadAt(first);
  await scope.numbers("y").toBe("1 4");
  const second = page.url();
  await scope.drop({ "a.json": JSON.stringify({ pages: [{ caption: "One", scene: SUBSAMPLE }] }) });
  await expect(scope.caption).toHaveText("One");
  await reloadAt(second);
  await expect(scope.caption).toHaveText("One");
});

test("edits to a lesson's pages outlast a turn, a reload and Reset", async ({ open, page }) => {
  const scope = await open({ code: "mine = torch.ones(2)\nworse = mine @" });
  await page.goto(linkToLesson({ pages: [{ scene: SUBSAMPLE }, { scene: SUBSAMPLE }] }));
  const stride = scope.field("axis 0 stride");
  await stride.fill("three");
  await scope.press("Next page");
  await expect(stride).toHaveValue("2");
  await scope.field("numbers").fill("5 6 7");
  await page.reload();
  await scope.numbers("y").toBe("5 7");
  await scope.press("Reset page");
  await scope.numbers("y").toBe("1 3");
  await expect(scope.root.getByText("Reset page")).toBeHidden();
  await scope.press("Undo");
  await scope.numbers("y").toBe("5 7");
  await scope.press("Previous page");
  await expect(stride).toHaveValue("three");
  await scope.press("Close the lesson");
  await expect(editorOf(scope)).toContainText("worse = mine @");
});

test("a model's node does not open under a lesson's caption", async ({ open }) => {
  const scope = await open(linkToLesson({ pages: [{ caption: "Strides", scene: SUBSAMPLE }] }));
  await scope.drop({ "net.onnx": network() });
  await scope.press("Open layer");
  await expect(scope.grid("dense_matmul")).toBeVisible();
  await expect(scope.caption).toBeHidden();
});

test("the editor keeps each tab's next caption, and a page's allowed calls", async ({
  open,
  page,
  context,
}) => {
  const a = await open({ input: counting(2, 2), code: "y = x.sum(0)", rules: "numpy" });
  const other = await context.newPage();
  await other.goto("./");
  const b = new Scope(other.locator("tilescope-page"));
  const write = (scope) => scope.press("Gallery").then(() => scope.press("Write a lesson"));
  await write(a);
  await write(b);
  await a.field("caption").fill("mine");
  await b.field("caption").fill("theirs");
  await b.press("Add this scene to a lesson");
  await expect(b.field("caption")).toHaveValue("");
  await page.reload();
  await write(a);
  await expect(a.field("caption")).toHaveValue("mine");

  await a.press("Add this scene to a lesson");
  await a.choose("exercise on page 2", "code");
  await a.field("calls allowed on page 2").fill("sum");
  await a.field("calls allowed on page 2").press("Enter");
  await expect(b.field("calls allowed on page 2")).toHaveValue("sum");
  await a.press("Use this scene on page 2");
  await expect(a.root.getByText("Undo the removal")).toBeVisible();
  await expect(a.field("calls allowed on page 2")).toHaveValue("sum");
});

test("a scene too large for a link is kept for years, until it is removed", async ({
  open,
  page,
}) => {
  const scope = await open(SUBSAMPLE);
  await openFile(scope, "a.npy", npy(7, 200_000));
  await expect(page).toHaveURL(/#kept=/);
  const first = page.url();
  await page.clock.setSystemTime(Date.now() + 3 * 365 * 24 * 3600 * 1000);
  await page.reload();
  await openFile(scope, "b.npy", npy(9, 300_000));
  await expect(page).not.toHaveURL(first);

  const rows = scope.root.getByRole("list", { name: "Kept in this browser" }).getByRole("listitem");
  await scope.press("Open…");
  await expect(rows).toHaveText([/300000 float32 · 1.2 MB/, /200000 float32 · 0.8 MB/]);
  await rows.last().getByRole("button", { name: /^Open/ }).click();
  await expect(scope.field("shape")).toHaveValue("200000");
  await scope.press("Open…");
  await rows
    .first()
    .getByRole("button", { name: /^Remove/ })
    .click();
  await scope.press("Remove for good");
  await expect(rows).toHaveText([/200000/]);
  expect(await inDatabase(page, [])).toHaveLength(2);
  await scope.press("Close");
  await scope.press("Undo");
  await expect(page).not.toHaveURL(first);
  await page.reload();
  await expect(scope.field("shape")).toHaveValue("300000");
});

/** Puts these records in the page's database, and gives all its keys. */
const inDatabase = (page, records) =>
  page.evaluate(async (given) => {
    const resultOf = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const opening = indexedDB.open("tilescope");
    opening.addEventListener("upgradeneeded", () => opening.result.createObjectStore("kept"));
    const store = (await resultOf(opening)).transaction("kept", "readwrite").objectStore("kept");
    for (const [key, value] of given) store.put(value, key);
    return resultOf(store.getAllKeys());
  }, records);

test("kept scenes and a waiting caption stay as released", async ({ open, page }) => {
  const scope = await open();
  const add = { steps: [{ op: "add", inputs: ["x", "w"] }], tensors: { w: counting(2) } };
  await inDatabase(page, [
    ["1-1", { dtype: "float32", shape: [2], data: [10, 20] }],
    ["1-2", { scene: { version: 1, ...add }, input: "1-1" }],
    ["2-1", {}],
    ["2-2", { scene: { version: 1, code: "y = np.arange(3)", steps: [] }, input: "2-1" }],
  ]);
  await page.evaluate(() => localStorage.setItem("tilescope draft caption", '{"text":"waiting"}'));
  await page.goto("./#kept=1-2");
  await scope.numbers("y").toBe("11 22");
  await page.goto("./#kept=2-2");
  await page.reload();
  await scope.numbers("y").toBe("0 1 2");
  await scope.press("Open…");
  await expect(scope.root.locator(".listing > li")).toHaveText([/code/, /add/]);
  await scope.press("Close");
  await scope.press("Gallery");
  await scope.press("Write a lesson");
  await expect(scope.field("caption")).toHaveValue("waiting");
});
