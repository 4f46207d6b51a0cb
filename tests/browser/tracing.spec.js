import { counting, expect, test } from "./support.js";

const GRADIENTS = [
  [
    { op: "pad", pads: [[2, 1]], mode: "reflect" },
    ["dx", 1],
    "1 3 5",
    "dx[1] = dy[1] + dy[3] + dy[5] = 2 + 4 + 6 = 12",
  ],
  [{ op: "slice", starts: [2], ends: [0], steps: [-1] }, ["dx", 1], "1", "dx[1] = dy[1] = 2"],
  [{ op: "subsample", strides: [2] }, ["dx", 1], "", "dx[1] = 0: no cell of y reads x[1]"],
  [{ op: "one_hot", depth: 3 }, ["dv", 1], "0,1 1,2", "d on = dy[0,1] + dy[1,2] = 2 + 6 = 8"],
  [{ op: "one_hot", depth: 2 }, ["dv", 0], "0,0 1,0 1,1 2,0 2,1", "= 1 + 3 + 4 + 5 + 6 = 19"],
  [
    { op: "dropout", seed: 11 },
    ["dx", 0],
    "0",
    "dx[0] = dy[0] × mask[0] × 1/(1 − 0.5) = 1 × 1 × 2 = 2",
  ],
  [{ op: "softmax" }, ["dx", 0], "0 1 2", "y[:] × (δ − y[0]) = [0.081925, −0.022033, −0.059892]"],
];

for (const [step, cell, lit, sum] of GRADIENTS) {
  test(`${step.op}: selecting ${cell} lights what adds into it`, async ({ open }) => {
    const scope = await open({ input: counting(3), steps: [step], upstream: { kind: "count" } });
    await scope.cell(...cell).click();
    await expect(scope.strip).toContainText(sum);
    await scope.lit("dy").toBe(lit);
  });
}

test("hovering previews, a click pins, and Escape clears", async ({ open, page }) => {
  const scope = await open({
    input: counting(3),
    steps: [{ op: "pad", pads: [[2, 0]], mode: "edge" }],
  });
  await scope.cell("x", 2).click();
  await scope.cell("x", 0).hover();
  await scope.lit("y").toBe("0 1 2");
  await page.mouse.move(0, 0);
  await scope.lit("y").toBe("4");
  await expect(scope.strip).toContainText("x[2] is at offset 2, on tile 2");
  await expect(scope.panel.locator("[data-tile='2'] [data-light=selected]")).toBeVisible();
  await page.keyboard.press("Escape");
  await scope.lit("y").toBe("");
});

test("a selection is traced through a chain, both ways", async ({ open }) => {
  const scope = await open({
    input: counting(2),
    steps: [
      { op: "pad", pads: [[2, 1]], mode: "wrap" },
      { op: "subsample", strides: [2] },
    ],
  });
  await scope.cell("x", 0).click();
  await scope.lit("dy").toBe("0 1 2");
  await scope.cell("y", 1).click();
  await scope.lit("h1").toBe("2");
  await scope.lit("dx").toBe("0");
});

test("a mask cell lights every cell that it is broadcast to", async ({ open }) => {
  const scope = await open({
    input: counting(2, 3),
    steps: [{ op: "dropout", shape: [3], seed: 11 }],
  });
  await scope.numbers("mask").toBe("1 0 0/1 0 0");
  await scope.cell("mask", 0, 1).click();
  await scope.lit("y").toBe("0,1 1,1");
  await expect(scope.strip).toContainText("mask[1] = 0 drops 2 cells of x");
});

test("a large tensor is a heat map that zooms in to numbers", async ({ open, page }) => {
  const scope = await open({
    input: counting(1000, 1000),
    steps: [{ op: "subsample", strides: [2, 2] }],
    target: "mk2",
  });
  await expect(scope.root.locator("[data-picture=y] image")).toHaveAttribute(
    "href",
    /^data:image\/bmp/,
  );
  await scope.grid("y").click();
  await expect(scope.strip).toContainText(/y\[2\d\d,2\d\d] = x/);
  await scope.field("go to").fill("x[700, 3]");
  await page.keyboard.press("Enter");
  await expect(scope.strip).toContainText("x[700,3] = 700004 is read by no cell of y");
  const zoomIn = scope.root.getByRole("button", { name: "Zoom in", exact: true });
  while (await zoomIn.isEnabled()) {
    await zoomIn.click();
    await scope.settled();
  }
  await expect(scope.cell("x", 700, 3)).toBeVisible();

  const { x, y } = await scope.cell("x", 700, 3).boundingBox();
  await page.mouse.move(x + 5, y + 5);
  await page.mouse.down();
  await page.mouse.move(x + 5, y - 200, { steps: 3 });
  await page.mouse.up();
  await expect(scope.cell("x", 700, 3)).toBeHidden();
  await expect(scope.cell("x", 706, 3)).toBeVisible();
});

test("outer axes of a rank 6 tensor become sliders, and cells keep their numbers", async ({
  open,
}) => {
  const scope = await open({ input: counting(3, 3, 3, 3, 3, 3), steps: [{ op: "softmax" }] });
  await scope.root.getByRole("slider", { name: "x, y: axis 0" }).fill("2");
  await scope.painted("x").toContain("491");
  await expect(scope.cell("dy", 2, 0, 0, 0, 1, 1)).toBeVisible();
});

test("zoomed maps each show the cell that is lit in them", async ({ open }) => {
  const scope = await open({
    input: counting(900, 900),
    steps: [
      {
        op: "pad",
        pads: [
          [300, 0],
          [0, 300],
        ],
      },
    ],
    view: { zoom: 4096 },
  });
  await scope.field("go to").fill("y[1000, 800]");
  await scope.field("go to").press("Enter");
  await scope.lit("x").toBe("700,800");
  await scope.lit("dy").toBe("1000,800");
});

test("a chain too wide for the screen can be shown whole", async ({ open }) => {
  const scope = await open({
    input: counting(2, 9),
    steps: [{ op: "softmax" }, { op: "softmax" }, { op: "softmax" }],
  });
  await expect(scope.root.getByRole("grid")).toHaveCount(4);
  await scope.press("Show all");
  await expect(scope.root.getByRole("grid")).toHaveCount(8);
});

test("a gradient lost to underflow says why", async ({ open }) => {
  const scope = await open({
    input: { dtype: "float32", shape: [2], data: [200, -200] },
    steps: [{ op: "softmax" }],
    upstream: { kind: "cross_entropy", label: 1 },
  });
  await scope.cell("dx", 0).click();
  await expect(scope.strip).toContainText("NaN: y[1] underflowed to 0");
});

const row = (...data) => ({ dtype: "float32", shape: [data.length], data });

test("a weight of 0 cuts its cell off, inside a dashed outline of all that is read", async ({
  open,
}) => {
  const scope = await open({
    input: counting(3),
    tensors: { w: row(2, 0, 5) },
    steps: [{ op: "matmul", inputs: ["x", "w"] }],
  });
  const dashed = (name) => scope.root.locator(`[data-picture=${name}] [data-read]`);
  await scope.cell("y").click();
  await scope.lit("x").toBe("0 2");
  await scope.lit("w").toBe("0 1 2");
  await expect(scope.strip).toContainText("It does not come from x[1], because of a factor of 0");
  await expect(dashed("x")).toBeVisible();
  await expect(dashed("w")).toHaveCount(0);
  await scope.cell("x", 1).click();
  await scope.lit("y").toBe("");
  await expect(scope.strip).toContainText("x[1] = 2 does not go to y, because of a factor of 0");
});

test("a receptive field is told from the cells in it that reach the result", async ({ open }) => {
  const scope = await open({
    input: row(1, 5, 2, 0, 3, 1),
    steps: [
      { op: "max_pool", window: [2] },
      { op: "avg_pool", window: [2] },
    ],
    view: { step: 1 },
  });
  await scope.cell("y", 0).click();
  await scope.lit("x").toBe("1 2");
  await expect(scope.strip).toContainText("it reads 4 cells of x[0:4], and goes back to 2 of them");
});

test("a heat map admits that its outline is loose, until it is zoomed in on", async ({ open }) => {
  const fill = { kind: "uniform", seed: 1, low: -1, high: 1 };
  const scope = await open({
    input: { dtype: "float32", shape: [200, 200], fill },
    steps: [{ op: "relu" }, { op: "sum" }],
    view: { selection: { tensor: "y", index: [] } },
  });
  await expect(scope.strip).toContainText("too scattered to outline");
  for (let i = 0; i < 3; i++) await scope.press("Zoom in");
  await expect(scope.strip).not.toContainText("too scattered");
});
