import { PHONE, counting, expect, expectNoViolations, test } from "./support.js";

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds no violation in the ${colorScheme} theme`, async ({ open, page }) => {
    test.slow();
    await page.emulateMedia({ colorScheme });
    const scope = await open();
    await expect(scope.root).toHaveAttribute("data-theme", colorScheme);
    for (const name of [
      "Pad",
      "Slice",
      "Memory",
      "One-hot",
      "Dropout",
      "Steps",
      "Softmax",
      "Subsample",
      "Compare",
      "What I got",
      "Copy as code",
      "Tiles",
      "tile",
      "Mk2",
    ]) {
      await scope.press(name);
      await expectNoViolations(page, scope, name);
    }
    for (const name of ["Gallery", "Open…", "Save", "Share", "Embed", "Export"]) {
      await scope.press(name);
      await expectNoViolations(page, scope, name);
      await page.keyboard.press("Escape");
    }
    await scope.field("shape").fill("3, 200, 200");
    await expectNoViolations(page, scope, "heat maps");
    await scope.menu("View");
    await scope.root.getByLabel("Projector").check();
    await page.keyboard.press("Escape");
    await scope.press("Show controls");
    await scope.field("axis 0 stride").fill("0");
    await expectNoViolations(page, scope, "a refusal on the projector");
  });
}

test("arrow keys reach every cell, and a screen reader hears its index, value and source", async ({
  open,
  page,
}) => {
  const scope = await open({
    input: counting(2, 1, 2),
    steps: [
      {
        op: "pad",
        pads: [
          [0, 0],
          [0, 0],
          [1, 0],
        ],
        mode: "edge",
      },
    ],
  });
  await scope.field("go to").focus();
  for (const key of ["Tab", "Tab", "Tab", "ArrowRight", "ArrowDown", "End"])
    await page.keyboard.press(key);
  await expect(scope.grid("y")).toBeFocused();
  await expect(scope.grid("y")).toHaveAttribute("aria-activedescendant", "cell-y-1-0-2");
  await expect(scope.cell("y", 1, 0, 2)).toHaveAccessibleName("y[1,0,2] = 4, tile 3");
  await expect(scope.root.locator(".unseen[role=status]")).toHaveText(
    "y[1,0,2] = x[1,0,1] = 4: a core cell",
  );
});

test.describe("on a phone", () => {
  test.use(PHONE);

  test("everything fits the width and answers to touch", async ({ open, page }) => {
    const scope = await open();
    const tap = (name) =>
      scope.root
        .getByRole("button", { name: new RegExp(`^${name}`) })
        .first()
        .tap();
    for (const name of [
      "Slice",
      "Memory",
      "One-hot",
      "Steps",
      "Dropout",
      "Softmax",
      "Compare",
      "What I got",
      "Copy as code",
      "Tiles",
      "Subsample",
    ]) {
      await tap(name);
      await scope.settled();
      expect(await page.evaluate(() => document.documentElement.scrollWidth), name).toBe(390);
    }
    await scope.cell("x", 0, 3).tap();
    await expect(scope.strip).toContainText("x[0,3] = 4 goes to y[0,1]");
    await expect(scope.strip).toBeInViewport();
    await tap("Edit cell");
    await scope.field("value of x[0,3]").fill("40");
    await page.keyboard.press("Enter");
    await scope.numbers("y").toBe("1 40/13 16/25 28");
    await expectNoViolations(page, scope, "phone");
  });
});
