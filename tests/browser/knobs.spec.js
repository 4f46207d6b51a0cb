import { PHONE, counting, expect, expectNoViolations, host, test } from "./support.js";

const CODE = `lr, n = 1e-2, 3  # 7 of "8"
y = torch.arange(n) * lr
z = F.dropout(y, p=0.9, training=False)`;

const lines = (scope) => scope.root.locator(".cm-line");
const slider = (scope, name) => scope.root.getByRole("slider", { name, exact: true });

async function middleOf(locator) {
  await locator.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2, left: x };
}

const number = (scope, text) => middleOf(scope.root.locator(".tok-number", { hasText: text }));

async function drag({ mouse }, { x, y }, across, down = 0) {
  await mouse.move(x, y);
  await mouse.down();
  await mouse.move(x + across, y + down, { steps: 8 });
  await mouse.up();
}

test("a drag turns a number, and either Undo takes all of it back", async ({ open, page }) => {
  const scope = await open({ code: CODE });
  await drag(page, await number(scope, "3"), 20);
  await drag(page, await number(scope, "1e-2"), 60);
  await expect(lines(scope).first()).toHaveText('lr, n = 1e-1, 5  # 7 of "8"');
  await scope.numbers("y").toMatch(/^0 0\.1 0\.2 0\.3\d* 0\.4$/);
  await scope.press("Undo");
  await expect(lines(scope).first()).toContainText("= 1e-2, 5 ");
  await drag(page, await number(scope, "0.9"), -30);
  await expect(lines(scope).last()).toContainText("p=0.75,");
  await page.keyboard.press("Control+z");
  await expect(lines(scope).last()).toContainText("p=0.9,");
  await scope.press("Redo");
  await expect(lines(scope).last()).toContainText("p=0.75,");
  // The editor's own history has finer steps than the page's.
  await lines(scope)
    .last()
    .click({ position: { x: 8, y: 5 } });
  await page.keyboard.press("Control+End");
  await page.keyboard.insertText(" + 1");
  await page.keyboard.press("Control+Home");
  await page.keyboard.insertText("pass\n");
  await page.keyboard.press("Control+z");
  await expect(lines(scope)).toHaveCount(3);
  await scope.press("Redo");
  await expect(lines(scope).first()).toHaveText("pass");
  await scope.press("Undo");
  await scope.press("Undo");
  await expect(lines(scope).last()).toHaveText(/p=0.75, training=False\)$/);
});

test("text can still be selected from a number", async ({ open, page }) => {
  const scope = await open({ code: CODE });
  const selected = () => scope.root.evaluate((own) => `${own.shadowRoot.getSelection()}`);
  const at = await number(scope, "1e-2");
  await drag(page, { x: at.left + 1, y: at.y }, 56);
  await expect.poll(selected).toMatch(/^1e-2, /);
  await drag(page, await number(scope, "3"), 0, 20);
  await expect.poll(selected).toContain('"8"\ny = ');
  const share = await number(scope, "0.9");
  await page.mouse.dblclick(share.x + 6, share.y);
  await page.keyboard.type("5");
  await expect(lines(scope).last()).toContainText("p=0.5,");
  await expect(lines(scope).first()).toContainText("= 1e-2, 3 ");
});

test("a click opens a slider, which the keys reach and close", async ({ open, page }) => {
  const scope = await open({ code: CODE });
  const { x, y } = await number(scope, "0.9");
  await page.mouse.click(x, y);
  await expectNoViolations(page, scope, "a number's slider");
  await page.keyboard.press("Tab");
  await expect(slider(scope, "p")).toBeFocused();
  for (let i = 0; i < 3; i++) await page.keyboard.press("ArrowRight");
  await expect(lines(scope).last()).toContainText("p=0.99,");
  await page.keyboard.press("Escape");
  await expect(slider(scope, "p")).toHaveCount(0);
  await expect(scope.root.locator(".cm-content")).toBeFocused();
});

/** With `¦` for the cursor: a line, how many stops up, and what it becomes. */
const TURNS = [
  ["a = 1¦", -3, "a = -2"],
  ["a = -1¦", 1, "a = 0"],
  ["a = 5 - 1¦", 1, "a = 5 - 2"],
  ["a = 1¦ ** 2", -3, "a = 0 ** 2"],
  ["a = 64¦", 2, "a = 80"],
  ["a = 1337¦", 1, "a = 1338"],
  ["a = 10_000¦", 1, "a = 15_000"],
  ["a = 0.01¦", -2, "a = 0.005"],
  ["a = -1E-03¦", -1, "a = -1.5E-03"],
  ["lr = 1¦", -1, "lr = 0.7"],
  ["a = dict(weight_decay=0¦)", 1, "a = dict(weight_decay=0.00001)"],
  ["momentum = 0.995¦", 3, "momentum = 0.999"],
  ["a = .5¦", 1, "a = .55"],
  ["a = 2.50¦", 1, "a = 2.60"],
  ["a = [0.9¦]", 1, "a = [1.0]"],
  ["a = [1.¦, 2.]", -11, "a = [-0.1, 2.]"],
  ["a = [0.01¦]", -2, "a = [-0.01]"],
  ['a = "it\'s \\" 1¦"', 1, 'a = "it\'s \\" 1"'],
  ["a = 1  # 2¦", 1, "a = 1  # 2"],
  ["a1¦ = 0x1f", 1, "a1 = 0x1f"],
  ["a = 0x1¦f", 1, "a = 0x1f"],
];

test("steps suit the number, and its text keeps its style", async ({ open, page }) => {
  const scope = await open({ code: CODE });
  await scope.root.locator(".cm-content").focus();
  const turned = [];
  for (const [line, stops] of TURNS) {
    const [before, after] = line.split("¦");
    await page.keyboard.press("Control+a");
    await page.keyboard.insertText(before + after);
    for (const _ of after) await page.keyboard.press("ArrowLeft");
    for (let i = 0; i < Math.abs(stops); i++)
      await page.keyboard.press(stops > 0 ? "Alt+ArrowUp" : "Alt+ArrowDown");
    turned.push(await lines(scope).textContent());
  }
  expect(turned).toEqual(TURNS.map((turn) => turn[2]));
});

test("labelled sliders edit the code's number where the code is hidden", async ({ page }) => {
  const knobs = ["n", { variable: "lr", label: "Rate", min: 0, max: 2, step: 0.5 }, "p", "absent"];
  const view = { knobs, hide: ["code"], projector: true };
  const scope = (
    await host(
      page,
      `<script type="module" src="site/tile-scope.js"></script>
      <tile-scope scene='${JSON.stringify({ code: CODE, view })}'></tile-scope>`,
    )
  )(0);
  await scope.settled();
  await expect(scope.root.locator(".knob")).toHaveText([/n\s*3/, /Rate\s*1e-2/, /p\s*0.9/]);
  await expect(scope.root.locator(".cm-content")).toHaveCount(0);
  await slider(scope, "n").press("ArrowRight");
  const { left, y } = await middleOf(slider(scope, "Rate"));
  await drag(page, { x: left + 40, y }, 400);
  await scope.numbers("y").toBe("0 2 4 6");
  await scope.root.locator(".app").press("Control+z");
  await expect(scope.root.locator(".knob")).toHaveText([/n\s*4/, /Rate\s*1e-2/, /p\s*0.9/]);
});

test.describe("on a phone", () => {
  test.use(PHONE);

  test("a finger scrolls over a number, and turns one that it has tapped", async ({
    open,
    page,
  }) => {
    const scope = await open({ code: CODE });
    const device = await page.context().newCDPSession(page);
    const swipe = async ({ x, y }, across, down) => {
      const touch = (type, touchPoints) =>
        device.send("Input.dispatchTouchEvent", { type, touchPoints });
      await touch("touchStart", [{ x, y }]);
      for (let i = 1; i <= 6; i++)
        await touch("touchMove", [{ x: x + (across * i) / 6, y: y + (down * i) / 6 }]);
      await touch("touchEnd", []);
    };
    const editor = scope.root.locator(".cm-content");
    await editor.evaluate((own) => own.scrollIntoView({ block: "center" }));
    const { x, y } = await number(scope, "1e-2");
    await page.touchscreen.tap(x, y);
    await expect(slider(scope, "lr")).toBeVisible();
    // So no keyboard covers the picture.
    await expect(editor).not.toBeFocused();
    await swipe({ x, y }, 60, 0);
    await expect(lines(scope).first()).toContainText("= 1e-1, 3 ");
    await scope.settled();
    const [other, top] = [await number(scope, "0.9"), await page.evaluate(() => scrollY)];
    await swipe(other, 0, 90);
    await expect.poll(() => page.evaluate(() => scrollY)).toBeLessThan(top);
    await expect(lines(scope).last()).toContainText("p=0.9,");
  });
});

test.describe("Train", () => {
  const train = (scope) => scope.root.getByText("Train", { exact: true });

  test("is not on the first screen, and writes the loop that was chosen", async ({
    open,
    page,
  }) => {
    const scope = await open();
    await expect(train(scope)).toHaveCount(0);
    await scope.press("Gallery");
    await scope.press("Examples");
    await scope.root.getByRole("button", { name: /^Attention/ }).click();
    await train(scope).click();
    await expect(scope.root.getByText("The scene has no target")).toBeVisible();
    await expectNoViolations(page, scope, "Train");
    await scope.root.getByLabel("Wk", { exact: true }).uncheck();
    await scope.choose("Optimiser", "momentum");
    await scope.field("Target").fill("1, 2");
    await expect(scope.root.getByRole("alert")).toHaveText(
      "This takes one number or 16, and not 2.",
    );
    await scope.field("Target").fill("x");
    await scope.field("Rate").fill("0.02");
    await scope.field("Rate").press("Enter");
    await expect(slider(scope, "Learning rate")).toHaveAttribute("aria-valuetext", "0.02");
    const code = await scope.root.evaluate(({ store }) => store.scene.code);
    expect(code).toContain("torch.optim.SGD([Wq, Wv], lr=lr, momentum=0.9)");
    expect(code).toContain("F.mse_loss(y, x)");
    await expect(scope.root.locator(".time[data-state=finished]")).toBeVisible();
    await drag(page, await middleOf(slider(scope, "Learning rate")), -60);
    await expect(scope.root.locator("[data-curve=before]")).toBeVisible();
    await scope.press("Undo");
    await expect(slider(scope, "Learning rate")).toHaveAttribute("aria-valuetext", "0.02");
    await scope.press("Undo");
    await expect(train(scope)).toBeVisible();
    await expect(slider(scope, "Learning rate")).toHaveCount(0);
    await scope.numbers("masked").toMatch(/^0.70710677 −∞/);
  });

  test("says why a scene cannot be trained", async ({ open }) => {
    const scope = await open({
      input: counting(2),
      tensors: { w: { dtype: "float32", shape: [2], data: [0, 1] } },
      steps: [{ op: "div", inputs: ["x", "w"] }],
    });
    await train(scope).click();
    await expect(scope.root.getByRole("alert")).toHaveText(
      "This scene cannot be trained: the loss is inf before the first step.",
    );
  });
});
