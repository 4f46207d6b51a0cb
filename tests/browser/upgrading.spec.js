// What the release of version 1 stored with code in it. The names and numbers are those that it gave.

import { counting, expect, linkTo, linkToLesson, test } from "./support.js";

const CODE = "x = torch.tensor([0., 1.])\ny = F.silu(x) * 0 + -x * 3";
const OLD = {
  code: CODE,
  steps: [],
  placement: { sigmoid: { tile: 1 }, mul_3: { tile: 2 } },
  view: { step: 4, selection: { tensor: "mul_3", index: [1] } },
};
const NEW = {
  version: 2,
  random: "own",
  strict: false,
  placement: { mul_1: { tile: 2 } },
  view: { step: 3, selection: { tensor: "mul_1", index: [1] } },
};

const linked = (page) =>
  expect.poll(() => JSON.parse(decodeURIComponent(page.url().split(/#\w+=/)[1].split("&")[0])));

async function expectUpgraded(scope) {
  await expect(scope.strip).toContainText(/\(-x \* 3\)\[1] = .* = −3/);
  await expect(scope.root.locator(".messages")).toContainText("without the placement of sigmoid");
}

test("a link goes to the same expression, and is written back as version 2", async ({
  open,
  page,
}) => {
  const scope = await open({ version: 1, ...OLD });
  await expectUpgraded(scope);
  await scope.cell("mul_1", 0).click();
  await linked(page).toMatchObject({ ...NEW, view: { step: 3 } });
});

test("a lesson's scenes are of its version", async ({ open, page }) => {
  const pages = [{ scene: { input: counting(2) } }, { scene: OLD }];
  const scope = await open(linkToLesson({ version: 1, pages }));
  await scope.press("Next page");
  await expectUpgraded(scope);
  await linked(page).toMatchObject({
    version: 2,
    pages: [{ scene: { version: 2 } }, { scene: NEW }],
  });
  await page.goto(linkToLesson({ version: 2, pages }));
  await expect(page.getByRole("alert")).toContainText("page 2: placement.mul_3");
});

test("a kept scene and the drafts are of version 1 unless they say otherwise", async ({
  open,
  page,
}) => {
  const scope = await open();
  await page.evaluate(async (scene) => {
    const lesson = (title) => ({ version: 1, title, pages: [{ caption: "Old", scene }] });
    localStorage["tilescope draft"] = JSON.stringify(lesson("Present"));
    localStorage["tilescope draft shelf"] = JSON.stringify([lesson("Earlier")]);
    const opening = indexedDB.open("tilescope");
    opening.addEventListener("upgradeneeded", () => opening.result.createObjectStore("kept"));
    await new Promise((resolve) => opening.addEventListener("success", resolve));
    const writing = opening.result.transaction("kept", "readwrite");
    writing.objectStore("kept").put({ scene }, "1-1");
    await new Promise((resolve) => writing.addEventListener("complete", resolve));
  }, OLD);
  await page.goto("./#kept=1-1");
  await page.reload();
  await expectUpgraded(scope);
  await scope.press("Gallery");
  await scope.press("Write a lesson");
  await expect(scope.root.locator("dialog")).toContainText(/Present, page 1: .*sigmoid/);
  const stored = (key) => page.evaluate((name) => JSON.parse(localStorage[name]), key);
  const lesson = { version: 2, pages: [{ caption: "Old", scene: NEW }] };
  expect(await stored("tilescope draft")).toMatchObject(lesson);
  expect(await stored("tilescope draft shelf")).toMatchObject([lesson]);
});

test("a reader's edits to a lesson outlast a reload into this release", async ({ open, page }) => {
  const scene = { steps: [], code: "y = np.arange(2)" };
  const scope = await open(linkToLesson({ version: 1, title: "T", pages: [{ scene }] }));
  const edited = { ...OLD, steps: [] };
  await page.addInitScript(
    (edits) =>
      (sessionStorage["tilescope work /site/"] = JSON.stringify({
        fragments: [location.hash],
        page: 0,
        edits,
      })),
    [[JSON.stringify(["T", 0, scene]), { scene: edited, valid: edited }]],
  );
  await page.reload();
  await expectUpgraded(scope);
});

test("answers follow an exercise whose placement is renamed", async ({ open, page }) => {
  const placement = { mul_3: { tile: 2 } };
  const key = JSON.stringify(["output", null, [], null, null, null, null, CODE, placement]);
  await page.addInitScript((name) => {
    localStorage[name] ??= '{"draw":0,"sheets":{"0":{"answers":["0","-3"]}}}';
  }, `tilescope answers ${key}`);
  const scope = await open({ version: 1, code: CODE, placement, view: { ask: "output" } });
  await expect(scope.field("y[1]")).toHaveValue("-3");
});

test("the old ways last through edits until a button drops them", async ({ open, page }) => {
  const code = "torch.manual_seed(0)\nx = torch.rand(2, 2)\ny = x.t().view(4)";
  const scope = await open({ version: 1, code });
  await scope.root.locator(".cm-content").click();
  await page.keyboard.press("Control+End");
  await page.keyboard.insertText(" * 2");
  await linked(page).toMatchObject({ code: `${code} * 2`, strict: false, random: "own" });
  await scope.press("Draw the library’s");
  await linked(page).not.toHaveProperty("random");
  await scope.press("Stop as it does");
  await expect(page.getByRole("alert")).toContainText(/line 3/i);
  await scope.press("Undo");
  await scope.press("Undo");
  await linked(page).toMatchObject({ strict: false, random: "own" });

  await page.goto(linkTo({ version: 1, code: "y = np.random.rand(2)" }));
  await expect(scope.root.locator(".cm-content")).toHaveText("y = np.random.rand(2)");
  await expect(scope.root.locator(".code .message")).toHaveCount(0);
});
