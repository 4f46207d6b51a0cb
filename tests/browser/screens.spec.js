// What the stage keeps on a phone and on a projector, over every example.

import { expectNumbersKept, numberedCells } from "./numbered.js";
import { PHONE, expect, test } from "./support.js";

test.use({ isFirstVisit: true, reducedMotion: "reduce" });
test.describe.configure({ timeout: 300_000 });

/** The stage is measured a frame after it is drawn, and may then be drawn again. */
async function atRest(page, scope) {
  await scope.settled();
  await page.evaluate(async () => {
    for (let frames = 0; frames < 3; frames++) await new Promise(requestAnimationFrame);
  });
  await scope.settled();
}

async function* examples(page, scope) {
  for (let i = 0; ; i++) {
    await scope.press("Gallery");
    await scope.press("Examples");
    const cards = scope.root.locator(".gallery button");
    const [count, title] = [await cards.count(), await cards.nth(i).locator("b").textContent()];
    await cards.nth(i).click();
    await expect(scope.root.getByRole("dialog")).toHaveCount(0);
    await atRest(page, scope);
    yield title;
    if (i + 1 === count) return;
  }
}

test("a projector keeps the numbers of every example", async ({ open, page }) => {
  const scope = await open();
  const visit = async () => {
    const numbered = [];
    for await (const title of examples(page, scope))
      numbered.push([title, await scope.root.evaluate(numberedCells)]);
    return numbered;
  };
  const usual = await visit();
  await scope.project();
  expectNumbersKept(usual, await visit());
});

test.describe("on a phone", () => {
  test.use(PHONE);

  test("every example has its result on the first screen, clear of the strip", async ({
    open,
    page,
  }) => {
    const scope = await open();
    const hidden = [];
    for await (const title of examples(page, scope)) {
      await page.evaluate(() => scrollTo(0, 0));
      // What a run has to show first is its curve.
      if (await scope.root.evaluate(({ store }) => store.isTraining)) {
        await expect(scope.root.locator(".time"), title).toBeInViewport({ ratio: 1 });
        continue;
      }
      // With shapes alone there is a table, and no cell.
      if (await scope.root.locator(".survey").count()) continue;
      const name = await scope.root.evaluate(({ store: { frame } }) => {
        const { result } = frame.overview.steps[frame.view.step];
        return frame.overview.tensors.find(
          ({ subject }) => subject.role === "value" && subject.id === result,
        ).name;
      });
      const [box, strip] = [await scope.grid(name).boundingBox(), await scope.strip.boundingBox()];
      const bottom = Math.min(strip.y, PHONE.viewport.height);
      if (box.y + box.height > bottom || box.x < 0 || box.x + box.width > PHONE.viewport.width)
        hidden.push(
          `${title}: ${name} ends at ${Math.round(box.y + box.height)} of ${Math.round(bottom)}`,
        );
    }
    expect(hidden).toEqual([]);
  });
});
