import { counting, expect, test } from "./support.js";

test.describe("at first sight", () => {
  test.use({ isFirstVisit: true });

  test("opens on a working example that fits the screen", async ({ open, page }) => {
    const scope = await open();
    await scope.numbers("x").toBe("1 2 3 4/5 6 7 8/9 10 11 12");
    for (const name of ["Slice", "Subsample", "One-hot", "Dropout", "Softmax", "Pad"]) {
      await scope.press(name);
      await scope.settled();
      await expect(scope.strip).toContainText("is at offset");
      const overflow = (elements) =>
        elements
          .filter(
            (one) =>
              one.scrollHeight > one.clientHeight + 1 || one.scrollWidth > one.clientWidth + 1,
          )
          .map((one) => one.className);
      await expect
        .poll(
          () => page.locator("html, .stage, .options, .inspector, .strip").evaluateAll(overflow),
          name,
        )
        .toEqual([]);
    }
  });
});

test("typed and pasted numbers run through every operator's controls", async ({ open }) => {
  const scope = await open();
  await scope
    .field("numbers")
    .fill("tensor([[1., 2., 3.],\n        [4., 5., 6.]], dtype=torch.float64)");
  await expect(scope.field("shape")).toHaveValue("2, 3");
  await expect(scope.root.getByLabel("element type")).toHaveValue("float64");

  await scope.choose("mode", "constant");
  await scope.field("axis 0 before").fill("0");
  await scope.field("axis 1 before").fill("-1");
  await scope.field("pad value").fill("-inf");
  await scope.root.getByLabel("flip axis 1").check();
  await scope.numbers("y").toBe("2 1 −∞ −∞/5 4 −∞ −∞/−∞ −∞ −∞ −∞");

  await scope.press("Slice");
  await scope.field("axis 1 step").fill("-2");
  await scope.numbers("y").toBe("6 4");

  await scope.press("Subsample");
  await scope.field("axis 0 stride").press("ArrowDown");
  await scope.numbers("y").toBe("1 3/4 6");

  await scope.press("Dropout");
  await scope.field("ratio").fill("1");
  await scope.numbers("y").toBe("0 0 0/0 0 0");
  await scope.root.getByLabel("training").uncheck();
  await scope.numbers("y").toBe("1 2 3/4 5 6");

  await scope.field("numbers").fill("1\t1\n");
  await scope.press("Softmax");
  await scope.numbers("y").toBe("0.5 0.5");

  await scope.press("One-hot");
  await scope.field("depth").fill("2");
  await scope.field("axis").fill("0");
  await scope.field("on").fill("0,5");
  await scope.numbers("y").toBe("0 0/0.5 0.5");
});

for (const [what, field, text, cause] of [
  ["a zero stride", "axis 1 stride", "0", "must be at least 1"],
  ["a word", "axis 0 stride", "two", '"two" is not a number'],
  ["ragged rows", "numbers", "1 2\n3", "line 2 has length 1"],
  ["10^12 cells", "shape", "1000000 × 1000000", "past the limit of 67108864"],
  ["too many axes", "shape", "1 1 1 1 1 1 1 1 1", "limit of 8"],
  ["no tiles", "tiles", "0", "must be at least 1"],
]) {
  test(`${what} is explained beside the field, and nothing is lost`, async ({ open }) => {
    const scope = await open({
      input: counting(2, 2),
      steps: [{ op: "subsample", strides: [1, 2] }],
    });
    const before = await scope.field(field).inputValue();
    await scope.field(field).fill(text);
    await expect(scope.field(field)).toHaveAccessibleDescription(
      new RegExp(cause.replace("^", "\\^")),
    );
    await expect(scope.field(field)).toHaveValue(text);
    await expect(scope.root.locator(".stage")).toHaveClass(/stale/);
    await scope.numbers("y").toBe("1/3");
    await scope.field(field).fill(before);
    await expect(scope.root.locator(".stage")).not.toHaveClass(/stale/);
  });
}

test("a mask of the wrong rank is refused", async ({ open }) => {
  const scope = await open({ input: counting(4), steps: [{ op: "dropout" }] });
  await scope.field("mask shape").fill("1, 4");
  await expect(scope.field("mask shape")).toHaveAccessibleDescription(
    /rank 2, more than the input's 1/,
  );
});

test("a shape that is only typed through loses no options", async ({ open }) => {
  const scope = await open();
  await scope.field("shape").fill("2");
  await scope.numbers("y").toBe("1 2 1 2 1 2");
  await scope.field("shape").fill("2, 2");
  await expect(scope.field("axis 0 before")).toHaveValue("1");
});

test("steps are added, reordered, removed, undone and redone", async ({ open, page }) => {
  const scope = await open({ input: counting(4), steps: [{ op: "pad", pads: [[1, 0]] }] });
  await scope.root.getByText("+ step").click();
  await scope.press("Add Subsample");
  await scope.numbers("y").toBe("0 2 4");
  await scope.press("Move step earlier");
  await scope.numbers("y").toBe("0 1 3");
  await scope.press("Remove step");
  await scope.numbers("y").toBe("0 1 2 3 4");
  await scope.press("Undo");
  await scope.numbers("y").toBe("0 1 3");
  await page.keyboard.press("Control+z");
  await scope.numbers("y").toBe("0 2 4");
  await scope.press("Redo");
  await scope.numbers("y").toBe("0 1 3");
});

test("cells are edited in place", async ({ open, page }) => {
  const scope = await open({
    input: counting(3),
    steps: [{ op: "pad", pads: [[1, 0]], mode: "edge" }],
  });
  await scope.cell("x", 0).dblclick();
  await scope.field("value of x[0]").fill("seven");
  await page.keyboard.press("Enter");
  await expect(scope.root.getByRole("alert")).toContainText("is not a number");
  await scope.field("value of x[0]").fill("7");
  await page.keyboard.press("Enter");
  await scope.numbers("y").toBe("7 7 2 3");
  await expect(scope.grid("x")).toBeFocused();

  await scope.cell("dy", 0).click();
  await scope.press("Edit cell");
  await scope.field("value of dy[0]").fill("5");
  await page.keyboard.press("Enter");
  await scope.numbers("dx").toBe("6 1 1");
});

test("a picked upstream survives a change of shape, and a typed one is set aside", async ({
  open,
}) => {
  const scope = await open({
    input: counting(4),
    steps: [{ op: "subsample", strides: [1] }],
    upstream: { kind: "cell", index: [3] },
  });
  await scope.field("axis 0 stride").fill("2");
  await scope.numbers("dy").toBe("0 1");
  await expect(scope.root.locator(".messages")).toContainText("moved to dy[1]");

  await scope.choose("upstream gradient", "typed");
  await scope.field("upstream numbers").fill("5 6");
  await scope.numbers("dx").toBe("5 0 6 0");
  await scope.field("axis 0 stride").fill("1");
  await expect(scope.root.locator(".messages")).toContainText("set aside");
  await scope.numbers("dy").toBe("1 1 1 1");
  await scope.field("shape").fill("2");
  await scope.press("Bring back the typed gradient");
  await scope.numbers("dx").toBe("5 6");
});

test("long work can be cancelled, and the page goes on", async ({ open }) => {
  const slow = Array.from({ length: 6 }, () => ({ op: "softmax" }));
  const scope = await open({ input: { ...counting(2), dtype: "float16" }, steps: slow });
  await scope.field("shape").fill("60000000");
  await scope.press("Cancel");
  await expect(scope.field("shape")).toHaveValue("2");
  await scope.field("shape").fill("3");
  await scope.numbers("x").toBe("1 2 3");
});

test("a new operator is not kept waiting by long work, and the last one chosen wins", async ({
  open,
}) => {
  const slow = Array.from({ length: 6 }, () => ({ op: "softmax" }));
  const scope = await open({ input: { ...counting(2), dtype: "float16" }, steps: slow });
  await scope.field("shape").fill("60000000");
  await expect(scope.root.getByText("Working…")).toBeVisible();
  for (const title of ["Slice", "Subsample"]) {
    await scope.root.getByText("Replace step").click();
    await scope.press(`Use ${title}`);
  }
  await expect(scope.field("axis 0 stride")).toHaveValue("2");
  await scope.field("shape").fill("3");
  await scope.numbers("h1").toBe("1 3");
});
