import { counting, expect, test } from "./support.js";

test("ticking in place removes the copy", async ({ open }) => {
  const scope = await open();
  await scope.press("Subsample");
  await scope.press("Memory");
  await expect(scope.panel).toContainText("Allocates 24 bytes");
  await scope.root.getByLabel("in place").check();
  await expect(scope.panel).toContainText("Allocates 0 bytes");
  await scope.panel.getByText("A15", { exact: true }).click();
  await expect(scope.strip).toContainText("y[1,1] = x[1·2, 1·3] = x[2,3] = 16");
});

test("256×256 float32 uses 1,425 tiles of a Mk2", async ({ open }) => {
  const scope = await open({ input: counting(256, 256) });
  await scope.press("Mk2");
  await expect(scope.panel).toContainText("1,425 of 1,472 tiles used");
  await expect(scope.panel.getByRole("row", { name: "tiles used" })).toContainText("⌈32,768 ÷ 23⌉");
  await scope.field("tile bytes").fill("180");
  await expect(scope.panel).toContainText("x exceeds the memory of 1,418 tiles");
});

test("a slice's gradient lies like its input", async ({ open }) => {
  const scope = await open({
    input: counting(8),
    steps: [{ op: "slice", starts: [2], ends: [5] }],
  });
  await scope.field("tiles").fill("4");
  await scope.press("tile");
  await scope.painted("dx").toEqual(["0 0", "0 0", "1 1", "1 1", "1 2", "0 2", "0 3", "0 3"]);
  await scope.painted("x").toEqual(["1 0", "2 0", "3 1", "4 1", "5 2", "6 2", "7 3", "8 3"]);
  await scope.choose("tensor on the tiles", "dy");
  await expect(scope.panel).toContainText("2 of 4 tiles used");
  await scope.panel.getByText("tile 1").click();
  await scope.lit("x").toBe("2 3");
  await scope.press("Steps");
  await scope.press("Backward");
  await scope.press("Next step");
  await expect(scope.panel).toContainText("Strategy 2");
});

test("float16 (12, 0) overflows at the exp step only when unstable", async ({ open }) => {
  const scope = await open({
    input: { dtype: "float16", shape: [1, 2], data: [12, 0] },
    steps: [{ op: "softmax", stable: false }],
    view: { panel: "steps" },
  });
  const exponentiate = scope.panel.getByRole("button", { name: "Exponentiate" });
  await exponentiate.click();
  await expect(scope.panel).toContainText("1 infinite");
  await scope.numbers("y").toBe("NaN 0");
  await scope.root.getByLabel("stable").check();
  await expect(scope.panel).toContainText("Row maximum");
  await exponentiate.click();
  await expect(scope.panel).toContainText("2 cells, finite values from 6.1393e−6 to 1.");
});

test("the steps play to the end", async ({ open }) => {
  const scope = await open({
    input: counting(3),
    steps: [{ op: "pad", pads: [[1, 1]] }],
    view: { panel: "steps" },
  });
  await scope.press("Play steps");
  await expect(scope.panel).toContainText("Strategy 3");
  await expect(scope.root.getByRole("button", { name: "Play steps" })).toBeVisible();
});

test("large tensors are summarised", async ({ open }) => {
  const scope = await open({
    input: counting(100, 100),
    steps: [{ op: "dropout", seed: 1 }],
    view: { panel: "memory" },
  });
  await expect(scope.panel).toContainText("Allocates 80,000 bytes");
  await scope.press("Steps");
  await expect(scope.panel).toContainText(/10,000 cells, finite ?values/);
  await expect(scope.panel).toContainText("this panel summarises");
});

test("PopART's rules refuse what PopART does", async ({ open }) => {
  const scope = await open();
  await scope.press("Compare");
  await scope.choose("Rules", "popart");
  await expect(scope.root).toContainText("PopART has no gradient for reflect padding");
  await expect(scope.grid("dx")).toBeHidden();
  await scope.choose("mode", "wrap");
  await expect(scope.root.getByRole("alert")).toContainText("not wrap");
});
