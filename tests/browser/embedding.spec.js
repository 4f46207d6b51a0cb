import { Scope, counting, expect, host, test } from "./support.js";

const SCRIPT = '<script type="module" src="site/tile-scope.js"></script>';
const embed = (scene) => `<tile-scope scene='${JSON.stringify(scene)}'></tile-scope>`;
const SUBSAMPLE = { input: counting(4), steps: [{ op: "subsample", strides: [2] }] };

test("several embeds share one worker and leave their host alone", async ({ page }) => {
  await page.route("**/scene.json", (route) =>
    route.fulfill({ body: `\ufeff${JSON.stringify({ input: counting(2) })}` }),
  );
  const scope = await host(
    page,
    `
    <style>body { font: italic 40px serif; text-transform: uppercase } button, input { display: none }</style>
    ${SCRIPT}${embed(SUBSAMPLE)}${embed({ ...SUBSAMPLE, view: { hide: ["options", "input", "backward"] } })}
    <tile-scope src="scene.json"></tile-scope><tile-scope id="early"></tile-scope>
    <script>
      seen = [];
      early.scene = { input: { dtype: "int8", shape: [2], data: new Int8Array([7, 8]) } };
      addEventListener("keydown", (event) => seen.push(event.key));
      addEventListener("change", (event) => seen.push(event.target.scene.steps[0].strides[0]));
    </script>`,
  );
  const state = () =>
    page.evaluate(() => [
      location.href,
      history.length,
      document.styleSheets.length,
      document.adoptedStyleSheets.length,
    ]);
  const before = await state();
  await scope(2).numbers("x").toBe("1 2");
  await scope(3).numbers("x").toBe("7 8");
  await expect(scope(1).field("axis 0 stride")).toBeHidden();
  await expect(scope(1).grid("dx")).toBeHidden();
  await expect(scope(0).strip).toHaveCSS("text-transform", "none");

  await scope(0).field("axis 0 stride").press("ArrowUp");
  await scope(0).numbers("y").toBe("1 4");
  await scope(1).numbers("y").toBe("1 3");
  await scope(0).grid("x").press("ArrowRight");
  await scope(0).lit("x").toBe("0");
  await scope(0).grid("x").press("PageDown");
  expect(await page.evaluate("seen")).toEqual([3, 3, "PageDown"]);
  expect(await state()).toEqual(before);
  expect(page.workers()).toHaveLength(1);
});

test("a broken embed says what is wrong, and its neighbour works", async ({ page }) => {
  await page.route("**/gone.json", (route) => route.fulfill({ status: 404 }));
  const scope = await host(
    page,
    `${SCRIPT}<tile-scope scene="{oops"></tile-scope><tile-scope src="gone.json"></tile-scope>${embed(SUBSAMPLE)}`,
  );
  await expect(scope(0).root.getByRole("alert")).toContainText("this is not JSON");
  await expect(scope(1).root.getByRole("alert")).toContainText(
    "gone.json could not be fetched (status 404)",
  );
  await scope(2).numbers("y").toBe("1 3");
});

test("an embed works on a slide that is hidden at first, and scaled", async ({ page }) => {
  const scope = await host(
    page,
    `${SCRIPT}<section hidden style="width: 960px; transform: scale(0.6)">${embed({ input: counting(400, 400) })}</section>`,
  );
  await page.locator("section[hidden]").evaluate((slide) => (slide.hidden = false));
  await scope(0).settled();
  await expect(scope(0).root).toHaveCSS("height", "600px");
  await expect(scope(0).root.locator(".app")).toHaveClass(/one-sided/);
  await scope(0).settled();
  const { x, y, width, height } = await scope(0).grid("x").boundingBox();
  await page.mouse.click(x + width * 0.875, y + height * 0.375);
  await expect(scope(0).strip).toContainText(/x\[1[3-6]\d,3[3-6]\d]/);
});

for (const kind of ["Element", "Iframe"]) {
  test(`the ${kind} snippet works as written`, async ({ open, page, baseURL }) => {
    const playground = await open({ ...SUBSAMPLE, view: { axisNames: ["it's <i> & co"] } });
    await playground.press("Embed");
    await playground.root.getByRole("dialog").getByLabel("Tiles panel").uncheck();
    await playground.field("Address where the site will live").fill(baseURL.slice(0, -1));
    await playground.press(kind);
    await expect(playground.field("snippet")).toHaveValue(kind === "Iframe" ? /^<iframe/ : /tiles/);
    await host(page, await playground.field("snippet").inputValue());
    const scope = new Scope(
      kind === "Iframe"
        ? page.frameLocator("iframe").locator("tilescope-page")
        : page.locator("tile-scope"),
    );
    const entries = await page.evaluate(() => history.length);
    await scope.field("it's <i> & co stride").fill("3");
    await scope.numbers("y").toBe("1 4");
    await expect(scope.panel).toBeHidden();
    await expect(scope.root.getByRole("button", { name: "Export" })).toBeHidden();
    await page.waitForTimeout(600);
    expect(await page.evaluate(() => history.length)).toBe(entries);
  });
}

for (const hiding of ["visibility: hidden", "pointer-events: none"]) {
  test(`a slide with ${hiding} lets clicks through to the one under it`, async ({ page }) => {
    const heatMap = { input: counting(90, 90), steps: [{ op: "softmax" }] };
    const scope = await host(page, `${SCRIPT}${embed(SUBSAMPLE)}${embed(heatMap)}`);
    for (const slide of [scope(0), scope(1)]) {
      await slide.root.scrollIntoViewIfNeeded();
      await slide.settled();
      const caught = await slide.root.evaluate((element, style) => {
        element.style = style;
        const targets = "[role=gridcell], [data-raster], [data-tile] rect, [data-chip]";
        return [...element.shadowRoot.querySelectorAll(targets)].map((target) => {
          const { x, y, width, height } = target.getBoundingClientRect();
          return document.elementFromPoint(x + width / 2, y + height / 2) === element;
        });
      }, hiding);
      expect(new Set(caught)).toEqual(new Set([false]));
    }
  });
}
