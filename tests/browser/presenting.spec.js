import { readFileSync } from "node:fs";
import { PHONE, counting, expect, host, lessonNamed, linkToLesson, test } from "./support.js";

test.use({ isFirstVisit: true });

const SUBSAMPLE = { input: counting(4), steps: [{ op: "subsample", strides: [2] }] };

test("projecting outlasts a reload, and stays out of links", async ({ open, page }) => {
  const scope = await open(SUBSAMPLE);
  await scope.project();
  await page.reload();
  await expect(scope.root.locator(".app")).toHaveClass(/projector/);
  await scope.press("Share");
  await expect(scope.field("link")).toHaveValue(/subsample/);
  await expect(scope.field("link")).not.toHaveValue(/projector/);
});

test("sliders agree with the selection, and carry it along", async ({ open }) => {
  const scope = await open({ input: counting(2, 3, 6, 6), steps: [{ op: "softmax", axis: 1 }] });
  const slider = scope.root.getByRole("slider", { name: /axis 1/ });
  await slider.fill("2");
  await scope.cell("y", 0, 2, 1, 1).click();
  await scope.settled();
  await expect(slider).toHaveValue("2");
  await scope.lit("x").toBe("0,2,1,1");
  await slider.fill("1");
  await expect(scope.strip).toContainText("y[0,1,1,1] =");
});

test("Go to scrolls its cell into view", async ({ open }) => {
  const scope = await open({ input: counting(40, 40), steps: [], view: { showAll: true } });
  await scope.root.getByText("Display", { exact: true }).click();
  await scope.field("go to").fill("x[39, 39]");
  await scope.field("go to").press("Enter");
  await expect(scope.cell("x", 39, 39)).toBeInViewport({ ratio: 0.9 });
});

test("labels pass to results and gradients along the axes that keep their positions", async ({
  open,
}) => {
  const steps = [{ op: "transpose" }, { op: "matmul", inputs: ["x", "h1"] }];
  const scope = await open({ input: counting(2, 3), steps, view: { step: 1 } });
  await scope.root.locator("section[aria-label=Input] summary").click();
  await scope.field("labels of the rows of x").fill("the, <b>cat</b>");
  await expect(scope.cell("dy", 0, 1)).toHaveAttribute("aria-label", /the, <b>cat<\/b>/);
  await expect(scope.root.locator("[data-picture=y] text", { hasText: "<b>cat</b>" })).toHaveCount(
    2,
  );
});

test("a caption sets mathematics, and leaves prices, markup and mistakes as text", async ({
  open,
}) => {
  const caption =
    "From $5 to $10, <i>so</i> $x^2$ and $\\frac{1}$ and $\\href{https://example.com}{a}$. $\\overline{m}$ $$ \\sqrt{n} $$";
  const scope = await open(linkToLesson({ pages: [{ caption, scene: SUBSAMPLE }] }));
  await expect(scope.caption.locator("msup")).toHaveCount(1);
  await expect(scope.caption).toContainText("From $5 to $10, <i>so</i>");
  await expect(scope.caption).toContainText("$\\frac{1}$");
  await expect(scope.caption.locator("i, a, [href]")).toHaveCount(0);
  await expect(scope.caption.locator("menclose")).toHaveCSS("border-top-style", "solid");
  await expect(scope.caption.locator("math[display=block] msqrt")).toBeVisible();
});

test("the table that a page is about is on a projector, in an export and on a worksheet", async ({
  open,
  page,
}) => {
  const ROW = "zeros for a fully masked row";
  const pages = [lessonNamed("disagreements").pages[0], lessonNamed("attention").pages[5]];
  const scope = await open(linkToLesson({ pages }));
  await scope.project();
  await expect(scope.panel.getByRole("cell", { name: "every before, then" })).toBeInViewport();
  await scope.press("Next page");
  await expect(scope.panel.getByRole("cell", { name: ROW })).toBeInViewport({ ratio: 1 });
  const words = (svg) => svg.replaceAll(/(<[^>]*>|\s)+/g, " ");
  await scope.press("Export");
  await scope.root.getByRole("checkbox", { name: "Frameworks" }).check();
  const preview = scope.root.getByAltText("Preview of the figure");
  await expect
    .poll(async () => words(decodeURIComponent(await preview.getAttribute("src"))))
    .toContain(ROW);
  await page.evaluate(() => (window.print = () => {}));
  for (const name of ["Close", "Gallery", "This lesson", "Print worksheet"])
    await scope.press(name);
  await expect.poll(async () => words(await page.locator(".worksheet").innerHTML())).toContain(ROW);
});

test("a printed screen holds the whole figure", async ({ open, page }) => {
  await page.setViewportSize({ width: 1920, height: 1080 });
  const scope = await open();
  await page.emulateMedia({ media: "print" });
  await page.setViewportSize({ width: 700, height: 1000 });
  await expect(scope.cell("y", 0, 7)).toBeInViewport({ ratio: 1 });
  await expect(scope.cell("dy", 4, 7)).toBeInViewport({ ratio: 1 });
  expect((await scope.cell("y", 0, 7).boundingBox()).width).toBeGreaterThan(30);
});

test("a student downloads the answers to a whole lesson", async ({ open, page }) => {
  const pages = ["output", "shape"].map((ask) => ({
    caption: ask,
    scene: { ...SUBSAMPLE, view: { ask } },
  }));
  const scope = await open(linkToLesson({ title: "Strides", pages }));
  await scope.field("y[0]").fill("1");
  await scope.field("y[1]").fill("2");
  const download = page.waitForEvent("download");
  await scope.press("Download answers");
  const text = readFileSync(await (await download).path(), "utf8");
  expect(text).toContain(
    "  y[0]: 1 (right)\n  y[1]: 2 (wrong)\n  1 of 2 right\n\nPage 2. shape\nNot attempted.",
  );
});

test("an embed is as wide in a flex box, and reads as it does, in a right-to-left page", async ({
  page,
}) => {
  const element = `<tile-scope scene='${JSON.stringify(SUBSAMPLE)}'></tile-scope>`;
  const embed = await host(
    page,
    `<script type="module" src="site/tile-scope.js"></script>${element}<div dir="rtl" style="display: flex">${element}</div>`,
  );
  const places = async (i) => {
    await embed(i).settled();
    return embed(i)
      .root.locator("[data-picture] text, .options")
      .evaluateAll((all) => all.map((one) => Math.round(one.getBoundingClientRect().x)));
  };
  await expect(async () => expect(await places(1)).toEqual(await places(0))).toPass();
});

for (const [name, device] of Object.entries({ laptop: {}, phone: PHONE })) {
  test.describe(`on a ${name}`, () => {
    test.use(device);
    test("an answer box holds −17.33", async ({ open }) => {
      const scope = await open({
        input: counting(6, 7),
        steps: [{ op: "softmax" }],
        view: { ask: "output" },
      });
      const box = scope.field("y[0,0]");
      const overhang = () => box.evaluate((input) => input.scrollWidth - input.clientWidth);
      await box.fill("−17.33");
      await expect.poll(overhang).toBe(0);
      await box.blur();
      await expect.poll(overhang).toBe(0);
    });
  });
}

test("the attention example keeps its numbers on a projector", async ({ open }) => {
  const scope = await open();
  await scope.press("Gallery");
  await scope.press("Examples");
  await scope.root.getByRole("button", { name: /^Attention/ }).click();
  await scope.project();
  await scope.painted("weights").toContain("0.62");
});
