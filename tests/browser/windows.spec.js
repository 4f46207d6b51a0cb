import { PHONE, counting, expect, expectNoViolations, test } from "./support.js";

const floats = (shape, ...data) => ({ dtype: "float32", shape, data });
const convolved = (options, input = counting(4, 4)) => ({
  input,
  tensors: { w: floats([3, 3], 0, 0, 0, 0, 1, 0, 0, 0, 2) },
  steps: [{ op: "conv", inputs: ["x", "w"], ...options }],
});

test("a window follows the pointer, and its size is worked out", async ({ open, page }) => {
  const scope = await open(convolved({ pads: "same" }));
  await expect(scope.root.getByRole("group", { name: "Size of the result" })).toContainText("= 4");
  await scope.cell("y", 0, 0).click();
  await scope.lit("x").toBe("0,0 1,1");
  await scope.lit("w").toBe("1,1 1,2 2,1 2,2");
  await expect(scope.root.locator("[data-window]")).toBeVisible();
  await expectNoViolations(page, scope, "a convolution");

  await scope.cell("x", 1, 1).hover();
  await page.mouse.down();
  await scope.cell("x", 2, 2).hover();
  await page.mouse.up();
  await page.mouse.move(0, 0);
  await expect(scope.strip).toContainText(/y\[2,2] = .* = 43/);
});

test("a preset replaces the kernel, and is still there after a reload", async ({ open, page }) => {
  const scope = await open(convolved({}));
  await scope.choose("kernel preset", "vertical edges");
  await scope.numbers("y").toBe("−8 −8/−8 −8");
  await expect.poll(() => decodeURIComponent(page.url())).toContain("-2");
  await page.reload();
  await expect(scope.root.getByLabel("kernel preset")).toHaveValue("vertical edges");
});

test("a selected cell shows its receptive field through two layers", async ({ open }) => {
  const pool = { op: "avg_pool", window: [3], strides: [1] };
  const scope = await open({ input: counting(8), steps: [pool, pool] });
  await scope.cell("y", 1).click();
  await scope.lit("x").toBe("1 2 3 4 5");
});

test("a kernel larger than its input is refused with both sizes", async ({ open, page }) => {
  const scope = await open(convolved({ dilations: [1, 1] }));
  await scope
    .field("H dilations")
    .or(scope.root.getByLabel(/dilation/).first())
    .fill("3");
  await expect(page.getByRole("alert")).toContainText(/7.*4|4.*7/);
});

/** Opens a corner of the screen as a photo of 160×120 pixels. */
async function openPhoto(scope) {
  const buffer = await scope.root
    .page()
    .screenshot({ clip: { x: 0, y: 0, width: 160, height: 120 } });
  await scope.press("Open…");
  await scope.root
    .getByLabel("file to open")
    .setInputFiles({ name: "photo.png", mimeType: "image/png", buffer });
  await expect(scope.grid("x")).toHaveAttribute("aria-label", /120×160×3/);
  await scope.settled();
}

const mapOf = (scope, name) => scope.root.locator(`[data-raster=${name}]`);

test("a photo goes through several steps, and keeps its colours at any stride", async ({
  open,
}) => {
  const scene = convolved({}, counting(8, 8));
  const pads = [
    [1, 0],
    [0, 2],
  ];
  scene.steps.push({ op: "relu" }, { op: "pad", pads }, { op: "max_pool", window: [2, 2] });
  const scope = await open(scene);
  await openPhoto(scope);
  await scope.field("strides").fill("2");
  await scope.choose("channels", "last");
  await scope.press("Add a bias");
  await scope.settled();
  await expect(scope.grid("h1")).toHaveAttribute("aria-label", /59×79×3/);
  await expect(scope.root.locator(".stage")).toContainText("red, green and blue");
  await scope.numbers("w").toBe("0 0 0/0 1 0/0 0 2");
  await scope.field("go to").fill("y[29, 39, 2]");
  await scope.field("go to").press("Enter");
  await expect(scope.grid("y")).toHaveAttribute("aria-label", /30×40×3/);
});

test("a photo is still a photo when its steps turn into code", async ({ open }) => {
  const scope = await open(convolved({}, counting(8, 8)));
  await openPhoto(scope);
  await scope.press("Code");
  await expect(scope.grid("transpose")).toBeVisible();
  const { width, height } = await mapOf(scope, "x").boundingBox();
  expect(width / height).toBeCloseTo(4 / 3, 1);
});

test("a projected photo is large, and keeps its proportions", async ({ open, page }) => {
  await page.setViewportSize({ width: 1920, height: 1080 });
  const scope = await open({ ...convolved({}), view: { projector: true } });
  await openPhoto(scope);
  const { width, height } = await mapOf(scope, "x").boundingBox();
  expect(width).toBeGreaterThan(200);
  expect(width / height).toBeCloseTo(4 / 3, 1);
  await expect(mapOf(scope, "y")).toBeInViewport({ ratio: 0.99 });
});

test("zooming keeps in sight a cell that was selected at the edge of a zoomed map", async ({
  open,
}) => {
  const scope = await open({ input: counting(300, 300), steps: [], view: { zoom: 2 } });
  await mapOf(scope, "x").click({ position: { x: 5, y: 5 } });
  const ring = scope.root.locator(".stage [data-light=selected]");
  for (let i = 0; i < 3; i++) {
    await expect(ring).toBeVisible();
    await scope.press("Zoom in");
    await scope.settled();
  }
  await expect(ring).toBeVisible();
});

test("a pinch that runs ahead of the drawing keeps the selection in sight", async ({ open }) => {
  const view = { selection: { tensor: "x", index: [30, 40] } };
  const scope = await open({ input: counting(300, 300), steps: [], view });
  await scope.root.locator(".stage").evaluate((stage) => {
    for (let i = 0; i < 12; i++)
      stage.dispatchEvent(new WheelEvent("wheel", { ctrlKey: true, deltaY: -25 }));
  });
  await expect(scope.root.getByRole("button", { name: "Zoom out" })).toBeEnabled();
  await scope.settled();
  await expect(scope.root.locator(".stage [data-light=selected]")).toBeVisible();
});

test.describe("with a finger", () => {
  test.use(PHONE);

  async function drag(page, from, to) {
    const screen = await page.context().newCDPSession(page);
    const touch = (type, ...touchPoints) =>
      screen.send("Input.dispatchTouchEvent", { type, touchPoints });
    await touch("touchStart", from);
    for (const share of [0.25, 0.5, 0.75, 1]) {
      const [x, y] = ["x", "y"].map((side) => from[side] + share * (to[side] - from[side]));
      await touch("touchMove", { x, y });
    }
    await touch("touchEnd");
  }

  async function middleOf(element) {
    const { x, y, width, height } = await element.boundingBox();
    return { x: x + width / 2, y: y + height / 2 };
  }

  test("a window is dragged down and across", async ({ open, page }) => {
    const scope = await open(convolved({ pads: "same" }));
    await scope.cell("x", 3, 1).scrollIntoViewIfNeeded();
    await drag(page, await middleOf(scope.cell("x", 3, 1)), await middleOf(scope.cell("x", 0, 2)));
    await expect(scope.strip).toContainText("y[0,2] =");
  });

  test("a zoomed map pans up and down", async ({ open, page }) => {
    const scope = await open({ input: counting(300, 300), steps: [], view: { zoom: 64 } });
    const corner = scope.grid("x").getByRole("gridcell").first();
    const row = async () => parseInt(await corner.getAttribute("data-index"));
    const [before, from] = [await row(), await middleOf(scope.grid("x"))];
    await drag(page, from, { ...from, y: from.y - 130 });
    await expect.poll(row).toBeGreaterThanOrEqual(before + 3);
  });
});
