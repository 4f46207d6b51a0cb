import { counting, expect, expectNoViolations, test } from "./support.js";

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
  await scope.lit("x").toBe("0,0 0,1 1,0 1,1");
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
