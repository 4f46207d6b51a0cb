// What the stage keeps on a phone and on a projector, over every example and every page of the course.

import { COURSE, PHONE, expect, linkToLesson, test } from "./support.js";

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

/** By tensor, how many of its cells have a number painted in them. */
const numbered = (scope) =>
  scope.root.locator(".stage").evaluate((stage) => {
    const canvas = stage.querySelector("canvas");
    const corner = canvas?.parentElement.getBoundingClientRect();
    const hasNumber = (cell) => {
      const { left, right, top, bottom } = cell.getBoundingClientRect();
      return canvas.texts?.some(
        ([, x, y]) =>
          left < corner.x + x &&
          corner.x + x < right &&
          top < corner.y + y &&
          corner.y + y < bottom,
      );
    };
    const count = (grid) => [...grid.querySelectorAll("[role=gridcell]")].filter(hasNumber).length;
    return [...stage.querySelectorAll("[data-grid]")].map((grid) => [
      grid.dataset.grid,
      count(grid),
    ]);
  });

/** `visit` goes through some scenes, and is called before and after the projector is switched on. */
async function expectNumbersKept(scope, visit) {
  const [usual, dropped] = [new Map(), []];
  for await (const title of visit()) usual.set(title, await numbered(scope));
  expect([...usual.values()].flat().some(([, count]) => count > 0)).toBe(true);
  await scope.project();
  for await (const title of visit()) {
    const projected = new Map(await numbered(scope));
    for (const [name, count] of usual.get(title))
      if ((projected.get(name) ?? 0) < count)
        dropped.push(`${title}: ${name} has ${projected.get(name) ?? 0} of ${count}`);
  }
  expect(dropped).toEqual([]);
}

test("a projector keeps the numbers of every example", async ({ open, page }) => {
  const scope = await open();
  await expectNumbersKept(scope, () => examples(page, scope));
});

const LESSONS_AT_ONCE = 6;
for (let first = 0; first < COURSE.length; first += LESSONS_AT_ONCE) {
  const lessons = COURSE.slice(first, first + LESSONS_AT_ONCE);
  test(`a projector keeps the numbers of the lessons from “${lessons[0].title}”`, async ({
    open,
    page,
  }) => {
    const pages = lessons.flatMap(({ title, pages: own }) =>
      own.map((one, i) => [`${title}, page ${i + 1}`, one]),
    );
    const scope = await open(linkToLesson({ ...lessons[0], pages: pages.map(([, one]) => one) }));
    let isBack = false;
    await expectNumbersKept(scope, async function* () {
      for (const [i, [title]] of (isBack ? pages.toReversed() : pages).entries()) {
        if (i > 0) await scope.press(isBack ? "Previous page" : "Next page");
        await atRest(page, scope);
        yield title;
      }
      isBack = true;
    });
  });
}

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
