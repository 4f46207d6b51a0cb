// What a visitor sees and can do before all of the page has come.

import { readFileSync } from "node:fs";
import { PHONE, Scope, counting, expect, linkTo, test } from "./support.js";

const [WHOLE, LEAN] = [/page_bg.*\.wasm$/, /lean.*\.wasm$/];
const markup = readFileSync(new URL("../../dist/site/index.html", import.meta.url), "utf8");
const poster = (page) => page.getByRole("img", { name: /A tensor, its reflect pad/ });

/** Holds back the files whose address matches, until the function that it returns is called. */
async function holdBack(page, pattern) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(pattern, (route) => released.then(() => route.continue()));
  return release;
}

for (const [screen, options] of Object.entries({
  laptop: {},
  phone: { ...PHONE, colorScheme: "dark" },
})) {
  test.describe(() => {
    test.use({ ...options, isFirstVisit: true });

    test(`on a ${screen} the poster shows before any script, and gives way to the cells`, async ({
      page,
    }) => {
      const [scripts, modules] = [await holdBack(page, /\.js$/), await holdBack(page, /\.wasm$/)];
      await page.goto("./", { waitUntil: "commit" });
      await expect(poster(page)).toBeInViewport({ ratio: 0.99 });
      const svg = decodeURIComponent(await poster(page).evaluate((image) => image.currentSrc));
      expect(svg).toContain(`height="100%" fill="${options.colorScheme ? "#13161c" : "#ffffff"}"`);
      scripts();
      await expect(page.getByRole("button", { name: "Gallery" })).toBeVisible();
      await expect(poster(page)).toBeInViewport({ ratio: 0.9 });
      modules();
      const scope = new Scope(page.locator("tilescope-page"));
      await scope.numbers("dx").toBe("1 3 3 1/3 9 9 3/1 3 3 1");
      expect(svg.replaceAll(/<[^>]*>|\s/g, "")).toContain("133139931331");
      await expect(poster(page)).toBeHidden();
    });
  });
}

test("a link to another scene shows no poster", async ({ page }) => {
  await holdBack(page, /\.wasm$/);
  await page.goto(linkTo({ input: counting(2), steps: [] }));
  await expect(page.locator(".message")).toHaveText("Fetching Tilescope…");
  await expect(poster(page)).toHaveCount(0);
});

test("the poster does not come back on the empty stage of stopped code", async ({ open, page }) => {
  const scope = await open();
  await scope.press("Paste your model");
  await scope.field("Your model’s code").fill("while True: np.ones((300, 300)).sum()");
  await scope.press("Show my model");
  await scope.press("Stop");
  await expect(scope.root.locator(".messages")).toContainText("Stopped");
  await expect(poster(page)).toHaveCount(0);
});

test.describe("the lean module", () => {
  test.skip(!markup.includes('data-lean="assets'), "Only a release has one.");

  test("serves the six operators, and what it lacks waits for the whole module", async ({
    open,
    page,
  }) => {
    const release = await holdBack(page, WHOLE);
    const scope = await open();
    await scope.field("axis 0 before").fill("0");
    await scope.numbers("dx").toBe("1 3 3 1/2 6 6 2/1 3 3 1");
    for (const operator of ["Slice", "Subsample", "One-hot", "Dropout", "Softmax", "Pad"]) {
      await scope.press(operator);
      await scope.settled();
    }
    await scope.press("Code");
    await expect(scope.root.locator(".app")).toHaveAttribute("aria-busy", "true");
    await expect(scope.root.locator(".message")).toHaveText("Fetching the rest of Tilescope…");
    release();
    await expect(scope.root.locator(".cm-content")).toContainText("reflect");
    await scope.settled();
    await expect(scope.root.locator(".message")).toHaveCount(0);
  });

  test("outlasts a failed fetch of the whole module, which can be tried again", async ({
    open,
    page,
  }) => {
    await page.route(WHOLE, (route) => route.fulfill({ status: 503 }));
    const scope = await open();
    await scope.press("A transformer");
    await expect(scope.strip).toContainText("status 503");
    await scope.press("Undo");
    await scope.field("axis 0 before").fill("0");
    await scope.numbers("dx").toBe("1 3 3 1/2 6 6 2/1 3 3 1");
    await scope.press("A transformer");
    await expect(scope.strip).toContainText("status 503");
    // Any redraw tries again by itself, so the fetch works only once the button has the pointer.
    await scope.root.getByRole("button", { name: "Try again" }).hover();
    await scope.settled();
    await page.unroute(WHOLE);
    await scope.press("Try again");
    await scope.settled();
    await expect(scope.strip).not.toContainText("status 503");
    await expect(scope.root.getByRole("button", { name: "Try again" })).toHaveCount(0);
  });

  test("is all that is fetched until the page is touched", async ({ open, page }) => {
    const fetched = [];
    page.on("request", (request) => request.url().endsWith(".wasm") && fetched.push(request.url()));
    const scope = await open();
    await scope.cell("x", 0, 0).hover();
    await expect(scope.strip).toContainText("x[0,0]");
    expect(fetched).toEqual([expect.stringMatching(LEAN)]);
    await scope.cell("x", 0, 0).click();
    await expect.poll(() => fetched.at(-1)).toMatch(WHOLE);
  });

  test("is not missed if it cannot be fetched", async ({ open, page }) => {
    await page.route(LEAN, (route) => route.fulfill({ status: 404 }));
    await (await open()).numbers("x").toBe("1 2 3 4/5 6 7 8/9 10 11 12");
  });
});
