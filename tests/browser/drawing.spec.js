// An edit draws only what is in sight, and the rest must follow.

import { counting, expect, test } from "./support.js";

const softmax = { input: counting(30, 30), steps: [{ op: "softmax" }], view: { showAll: true } };

const paintedIn = (box) =>
  expect.poll(() => box.locator("canvas").evaluate(({ texts }) => texts.map(([text]) => text)));

/** Each text goes in as soon as the picture of the last is drawn, without a frame between. */
const typeQuickly = (field, texts) =>
  field.evaluate(async (input, all) => {
    const app = input.closest(".app");
    for (const value of all) {
      Object.assign(input, { value }).dispatchEvent(new Event("input", { bubbles: true }));
      await new Promise((resolve) =>
        new MutationObserver(() => app.ariaBusy === "false" && resolve()).observe(app, {
          attributeFilter: ["aria-busy"],
        }),
      );
    }
  }, texts);

test("cells are painted as they scroll into sight, on the stage and on the tiles", async ({
  open,
}) => {
  const scope = await open(softmax);
  const stage = scope.root.locator(".stage");
  await paintedIn(stage).toContain("31");
  await paintedIn(stage).not.toContain("900");
  await scope.cell("x", 29, 29).scrollIntoViewIfNeeded();
  await paintedIn(stage).toContain("900");

  await scope.field("shape").fill("16, 16");
  await paintedIn(scope.panel).toContain("17");
  await paintedIn(scope.panel).not.toContain("256");
  await scope.panel.locator('[data-index="15,15"]').click();
  await paintedIn(scope.panel).toContain("256");
  await expect(scope.strip).toContainText("x[15,15]");
});

test("a taller window shows the tiles that were out of sight", async ({ open, page }) => {
  const scope = await open({ ...softmax, input: counting(16, 16) });
  await paintedIn(scope.panel).not.toContain("256");
  await page.setViewportSize({ width: 1280, height: 1400 });
  await paintedIn(scope.panel).toContain("256");
});

test("a printed page has the cells that were out of sight", async ({ open, page }) => {
  const scope = await open({ ...softmax, input: counting(16, 16) });
  await paintedIn(scope.panel).not.toContain("256");
  await page.pdf();
  await paintedIn(scope.panel).toContain("256");
});

test("a grid that has the focus is spoken at once, and its editor has the new number", async ({
  open,
  page,
}) => {
  const scope = await open({ input: counting(3, 4), steps: [{ op: "softmax" }] });
  await scope.cell("x", 1, 1).dblclick();
  // Without frames, nothing that waits for one is ever done.
  await page.evaluate(() => (window.requestAnimationFrame = () => 0));
  await scope.field("value of x[1,1]").fill("-17.25");
  await page.keyboard.press("Enter");
  await expect(scope.strip).toContainText("−17.25");
  await page.keyboard.press("Enter");
  await expect(scope.field("value of x[1,1]")).toHaveValue("−17.25");
});

test("every cell is spoken as the last of several quick edits left it", async ({ open }) => {
  const scope = await open({
    input: counting(20, 20),
    steps: [{ op: "subsample", strides: [1, 1] }],
    view: { showAll: true },
  });
  await typeQuickly(scope.field("axis 1 stride"), ["2", "1", "7"]);
  await scope.settled();
  const labels = await scope
    .grid("y")
    .getByRole("gridcell")
    .evaluateAll((cells) => cells.map(({ ariaLabel }) => ariaLabel.split(", ")[0]));
  const wanted = Array.from({ length: 60 }, (_, i) => {
    const [row, column] = [Math.floor(i / 3), i % 3];
    return `y[${row},${column}] = ${20 * row + 7 * column + 1}`;
  });
  expect(labels).toEqual(wanted);
});

test("cells that were still to be spoken do not outlive their grid", async ({ open }) => {
  const scope = await open({ input: counting(3, 4), steps: [{ op: "softmax" }] });
  await scope.field("shape").evaluate(() => {
    // Holding the frame back keeps the first edit's cells waiting until the second is drawn.
    const next = requestAnimationFrame;
    window.requestAnimationFrame = (draw) => setTimeout(() => next(draw), 300);
  });
  await typeQuickly(scope.field("shape"), ["4, 4", "90, 90"]);
  await scope.settled();
  await expect(scope.grid("x").getByRole("gridcell")).toHaveCount(0);
  await scope.grid("x").click({ position: { x: 1, y: 1 } });
  await expect(scope.strip).toContainText("x[0,0]");
});
