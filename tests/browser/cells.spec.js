// How the stage colours and writes its cells.

import { PHONE, counting, expect, expectNoViolations, test } from "./support.js";

const ofCode = (code, view = {}) => ({ code, view: { hide: ["backward"], ...view } });
const LAST = { step: 999 };
const legendOf = (scope) => scope.root.locator(".stage .drawing");

/** The RGBA near a cell's corner, clear of its number. */
const colourOf = (scope, name, ...index) =>
  scope.cell(name, ...index).evaluate((cell) => {
    const canvas = cell.getRootNode().querySelector(".stage canvas");
    const [inner, outer] = [cell, canvas].map((element) => element.getBoundingClientRect());
    const [x, y] = [inner.x - outer.x + 6, inner.y - outer.y + 6];
    return [...canvas.getContext("2d").getImageData(x, y, 1, 1).data];
  });

/** The RGBA of a heat map, at shares of its width and height. */
const pixelOf = (scope, name, across, down) =>
  scope.root.locator(`[data-picture="${name}"] image`).evaluate(
    async (element, [x, y]) => {
      const image = Object.assign(new Image(), { src: element.getAttribute("href") });
      await image.decode();
      const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
      context.drawImage(image, 0, 0);
      return [...context.getImageData(x * image.width, y * image.height, 1, 1).data];
    },
    [across, down],
  );

const MAGENTA = [224, 0, 157, 255];
const masked = (
  size,
  fill,
) => `s = torch.arange(${size * size}.).reshape(${size}, ${size}) / ${size * size}
y = s.masked_fill(torch.ones(${size}, ${size}).tril() == 0, ${fill})`;

for (const fill of ['float("-inf")', "-1e4", "-1e9", "torch.finfo(torch.float32).min"]) {
  test(`a mask of ${fill} is the quietest cell, and leaves the scale alone`, async ({ open }) => {
    const scope = await open(ofCode(masked(3, fill), LAST));
    expect((await colourOf(scope, "y", 0, 2))[3]).toBeLessThan(40);
    expect(await colourOf(scope, "y", 2, 1)).toEqual(await colourOf(scope, "s", 2, 1));
    await expect(legendOf(scope)).toContainText("masked");
  });
}

test("in a heat map a mask is faint, and hides no cell that shares its pixel", async ({ open }) => {
  const code = `${masked(600, "-1e9")}\nz = torch.where(torch.arange(600) % 2 == 0, -1e9, y)`;
  const scope = await open(ofCode(code, LAST));
  expect((await pixelOf(scope, "z", 0.9, 0.1))[3]).toBeLessThan(40);
  expect((await pixelOf(scope, "z", 0.1, 0.9))[3]).toBe(255);
});

test("NaN, and an infinity of either sign that a step makes, stand out", async ({ open }) => {
  const scope = await open({
    input: { dtype: "float32", shape: [4], data: [0, -1, "inf", 2] },
    steps: [{ op: "log" }],
  });
  for (const i of [0, 1, 2]) expect(await colourOf(scope, "y", i)).toEqual(MAGENTA);
  await expect(legendOf(scope)).not.toContainText("masked");
});

test("a zero has its sign only where it was typed, or where it matters", async ({ open }) => {
  const input = { dtype: "float32", shape: [2], data: ["-0", -3] };
  const times = { op: "mul", inputs: ["x", 0] };
  let scope = await open({ input, steps: [times] });
  await scope.painted("x").toEqual(["−0", "−3"]);
  await scope.painted("y").toEqual(["0", "0"]);
  await scope.numbers("y").toBe("−0 −0");
  scope = await open({ input, steps: [times, { op: "reciprocal" }] });
  await scope.painted("h1").toEqual(["−0", "−0"]);
});

for (const [what, factor] of Object.entries({ usual: 1, tiny: 1e-11, huge: 1e7 })) {
  test(`${what} numbers have one size, one line, and room between them`, async ({ open }) => {
    const code = `x = np.sin(np.arange(48.)).reshape(4, 12) * ${factor}\ny = x + np.arange(12) * ${factor}`;
    const scope = await open(
      ofCode(code, { ...LAST, hide: ["backward", "code", "tiles", "memory", "steps"] }),
    );
    await scope.painted("y").toEqual(Array(48).fill(expect.stringMatching(/^\S+$/)));
    const texts = await scope.root.locator(".stage canvas").evaluate((canvas) => canvas.texts);
    const fonts = [...new Set(texts.map(([, , , font]) => font))];
    expect(fonts).toHaveLength(1);
    expect(parseFloat(fonts[0])).toBeGreaterThanOrEqual(8.5);
    const { width } = await scope.cell("y", 0, 0).boundingBox();
    expect(Math.max(...texts.map((text) => text[4]))).toBeLessThan(width - 4);
  });
}

test("a residual sum and its operands have one scale and one legend", async ({ open }) => {
  const code = "a = np.array([[8., 1.]])\nb = np.array([[0., 1.]])\ny = a + b";
  const scope = await open(ofCode(code, LAST));
  expect(await colourOf(scope, "b", 0, 1)).toEqual(await colourOf(scope, "a", 0, 1));
  await expect(legendOf(scope).getByText("8", { exact: true })).toHaveCount(1);
  await expect(legendOf(scope)).not.toContainText("b:");
});

test("a small weight keeps a scale of its own, which the legend gives", async ({ open }) => {
  const code = "x = np.full((1, 2), 50.)\nw = np.array([[-.25], [.125]])\ny = x @ w";
  await expect(legendOf(await open(ofCode(code, LAST)))).toContainText("w: ±0.25");
});

for (const [name, device] of Object.entries({ laptop: {}, phone: PHONE })) {
  test.describe(`on a ${name}`, () => {
    test.use(device);

    test("a large product of code shows both factors, and their gradients", async ({ open }) => {
      const code = `the_hidden_states = torch.randn(1, 40, 300)
the_projection_weight = torch.randn(300, 900)
y = the_hidden_states @ the_projection_weight`;
      const scope = await open({ code, view: LAST });
      await expect(scope.root.locator("[data-picture]")).toHaveCount(6);
      const stage = scope.root.locator(".stage");
      expect(await stage.evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
      await expect(scope.root.locator(".toolbar").getByRole("slider")).toHaveCount(0);
    });

    test("the strip shows its last line under a long sum", async ({ open }) => {
      const code =
        "x = torch.randn(1, 2, 3, 20)\nscores = x @ x.transpose(-2, -1)\ny = scores.softmax(-1)";
      const selection = { tensor: "scores", index: [0, 1, 2, 1] };
      const scope = await open(ofCode(code, { step: 1, selection }));
      await scope
        .cell("scores", 0, 1, 2, 1)
        .or(scope.grid("scores"))
        .first()
        .scrollIntoViewIfNeeded();
      const last = scope.strip.locator(".working > p").last();
      await expect(last).toContainText("It goes to");
      await expect(last).toBeInViewport({ ratio: 0.99 });
      expect(await scope.strip.evaluate((box) => box.scrollHeight - box.clientHeight)).toBe(0);
    });
  });
}

test("a long preview moves nothing under the pointer", async ({ open }) => {
  const scope = await open(
    ofCode("x = torch.randn(1, 1, 3, 12)\nw = torch.randn(12, 3)\nscores = x @ w\ny = -scores", {
      step: 0,
    }),
  );
  const cell = scope.cell("scores", 0, 0, 1, 1);
  const before = await cell.boundingBox();
  await cell.hover();
  await expect(scope.strip).toContainText("the largest terms come first");
  await scope.settled();
  expect(await cell.boundingBox()).toEqual({ ...before, y: expect.closeTo(before.y, 1) });
});

test("only the largest terms of a product have lines", async ({ open }) => {
  const scope = await open({
    input: counting(1, 1),
    tensors: { w: { dtype: "float32", shape: [1, 5], data: [1, -9, 2, 7, 8] } },
    steps: [{ op: "matmul", inputs: ["x", "w"] }],
    upstream: { kind: "ones" },
    view: { selection: { tensor: "dx", index: [0, 0] } },
  });
  const ties = scope.root.locator('[data-tie^="w"]');
  await expect(ties).toHaveCount(5);
  const lined = ties.filter({ has: scope.root.page().locator('path[d^="M"]') });
  expect(await lined.evaluateAll((all) => all.map(({ dataset }) => dataset.tie))).toEqual([
    "w[0,1]",
    "w[0,3]",
    "w[0,4]",
  ]);
});

test("probabilities can be bars, which a reload keeps", async ({ open, page }) => {
  const input = { dtype: "float32", shape: [3], data: [0, Math.log(3), "-inf"] };
  const view = { labels: { x: [["cat", "dog", "fox"]] } };
  const scope = await open({ input, steps: [{ op: "softmax" }], view });
  await scope.press("Bars");
  await scope.settled();
  await page.reload();
  await scope.painted("y").toEqual(["0.25", "0.75", "0"]);
  const [first, second] = await Promise.all([0, 1].map((i) => scope.cell("y", i).boundingBox()));
  expect([second.x, second.y]).toEqual([first.x, first.y + first.height]);
  await expect(scope.root.locator("[data-picture=y]")).toContainText(/cat\s*dog\s*fox/);
  await scope.cell("y", 0).click();
  await page.keyboard.press("ArrowDown");
  await expect(scope.strip).toContainText("y[1] =");
  await expectNoViolations(page, scope, "bars");
  await scope.press("Slice");
  await expect(scope.root.getByRole("button", { name: "Bars" })).toHaveCount(0);
});

test("of many probabilities the largest are bars, with the selected one", async ({ open }) => {
  const code =
    "x = torch.arange(200.).reshape(2, 100) * torch.tensor([[.1], [-.1]])\ny = x.softmax(-1)";
  const scope = await open(
    ofCode(code, { ...LAST, bars: true, selection: { tensor: "y", index: [0, 5] } }),
  );
  const indices = () =>
    expect.poll(() =>
      scope
        .grid("y")
        .getByRole("gridcell")
        .evaluateAll((all) => all.map(({ dataset }) => dataset.index)),
    );
  await indices().toEqual([99, 98, 97, 96, 95, 94, 93, 92, 91, 90, 5].map((i) => `0,${i}`));
  await expect(scope.root.locator("[data-picture=y]")).toContainText("top 10 of 100");
  await scope.root.getByRole("slider", { name: /axis 0/ }).fill("1");
  await indices().toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9].map((i) => `1,${i}`));
});
