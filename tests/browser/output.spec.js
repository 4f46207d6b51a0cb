import { readFileSync } from "node:fs";
import { PHONE, Scope, expect, expectNoViolations, host, linkTo, test } from "./support.js";

const TRAINING = `w = torch.tensor([2., -1.])
losses = [1 / (i + 1) for i in range(20)]
print("<b>last</b>", losses[-1])
plt.plot(losses, label="<i>loss</i>")
plt.title("Loss")
y = w * 3`;

const outputOf = (scope) => scope.root.getByRole("group", { name: "Output" });
const plotsOf = (scope) => outputOf(scope).getByRole("img");

async function typeLine(page, scope, line) {
  await scope.root.locator(".cm-content").click();
  await page.keyboard.press("Control+End");
  await page.keyboard.insertText(`\n${line}`);
}

async function expectTraining(scope) {
  await expect(outputOf(scope)).toContainText("<b>last</b> 0.05");
  await expect(plotsOf(scope)).toHaveAccessibleName(/loss.*20 points from 0.05 to 1/);
  await scope.numbers("y").toBe("6 −3");
}

test("text and plots stand under the tensors, through Undo, a reload, Save and Open", async ({
  open,
  page,
}) => {
  const scope = await open({ code: TRAINING });
  await expectTraining(scope);
  await expect(outputOf(scope).locator("figcaption")).toHaveText("<i>loss</i>");
  await expect(outputOf(scope)).toContainText("Passed over here: plt.title.");
  await expect(scope.grid("y")).toBeInViewport({ ratio: 1 });
  await expectNoViolations(page, scope, "output");

  await typeLine(page, scope, "print(y)");
  await expect(outputOf(scope)).toContainText("tensor([ 6., -3.])");
  await scope.press("Undo");
  await expect(outputOf(scope)).not.toContainText("tensor(");
  await page.reload();
  await expectTraining(scope);

  await scope.press("Save");
  const [saved] = await Promise.all([page.waitForEvent("download"), scope.press("Save scene")]);
  const text = readFileSync(await saved.path(), "utf8");
  expect(JSON.parse(text).version).toBe(2);
  await scope.press("Close");
  await scope.use("Pad");
  await expect(outputOf(scope)).toBeHidden();
  await scope.drop({ "scene.json": text });
  await expectTraining(scope);
  await scope.root.locator(".output-pane summary").click();
  await expect(outputOf(scope)).toBeHidden();
});

test("the charts are fetched only for a plot, and each kind is drawn", async ({ open, page }) => {
  const fetched = [];
  page.on("request", (request) => request.url().includes("/chart-") && fetched.push(request));
  const scope = await open({ code: "print(1)" });
  await expect(outputOf(scope)).toHaveText("1");
  expect(fetched).toEqual([]);
  await typeLine(
    page,
    scope,
    `plt.plot([1, nan, 2, 3]); plt.scatter([0, 1], [2, 3], c=[0, 8]); plt.show()
plt.hist([1, 1, 2, 4], bins=3); plt.show()
plt.imshow([[0, 1, 2], [3, 4, 5]]); plt.show()
plt.imshow([[[1., 0., 0.]]])`,
  );
  const plots = plotsOf(scope);
  await expect(plots).toHaveCount(4);
  await expect(plots.nth(0).locator("circle")).toHaveCount(2);
  await expect(plots.nth(0).locator("path[d*=L]").last()).toHaveAttribute("d", /^M[^L]*M[^M]*L/);
  const heights = await plots
    .nth(1)
    .locator("rect")
    .evaluateAll((bars) => bars.map((bar) => bar.height.baseVal.value));
  expect(heights.map((height) => Math.round(height / heights[1]))).toEqual([2, 1, 1]);
  await expect(plots.nth(2)).toHaveAccessibleName(/2×3 picture from 0 to 5/);
  const colour = await plots
    .nth(3)
    .locator("image")
    .evaluate(async (image) => {
      const context = new OffscreenCanvas(1, 1).getContext("2d");
      context.drawImage(
        await createImageBitmap(await (await fetch(image.href.baseVal)).blob()),
        0,
        0,
      );
      return [...context.getImageData(0, 0, 1, 1).data];
    });
  expect(colour).toEqual([255, 0, 0, 255]);
});

test("a picture follows origin, vmin and vmax, and other keywords are named", async ({ open }) => {
  const scope = await open({
    code: `plt.imshow([[-5, 0], [1, 9]], vmin=0, vmax=1, origin="lower", cmap="gray", alpha=None)
plt.show(); plt.imshow([[0, 0], [1, 1]])
plt.show(); plt.plot([1, 2], "r--", lw=2); plt.scatter([0], [1], s=4); plt.hist([1], log=True)`,
  });
  await expect(outputOf(scope)).toContainText(
    /imshow\(cmap=…\), plot\(lw=…\), the style 'r--', scatter\(s=…\),? and hist\(log=…\)\./,
  );
  const [scaled, plain] = [0, 1].map((i) => plotsOf(scope).nth(i));
  const cells = await plain.locator("image").getAttribute("href");
  await expect(scaled.locator("image")).toHaveAttribute("href", cells);
  await expect(outputOf(scope).locator("figcaption").first()).toHaveText("01");
  const rises = async (plot) => {
    const top = async (row) => (await plot.getByText(row, { exact: true }).first().boundingBox()).y;
    return (await top("1")) < (await top("0"));
  };
  expect([await rises(scaled), await rises(plain)]).toEqual([true, false]);
});

test("a program with no tensor shows its output and no stage", async ({ open, page }) => {
  const scope = await open({ code: 'for i in range(3):\n    print(f"\\r{i}", end="")' });
  await expect(outputOf(scope)).toHaveText("2");
  for (const part of [scope.root.locator("[data-picture]"), scope.panel, scope.strip])
    await expect(part).toHaveCount(0);
  await expectNoViolations(page, scope, "output alone");
  await typeLine(page, scope, "y = np.arange(2)");
  await scope.numbers("y").toBe("0 1");
  await expect(outputOf(scope)).toHaveText("2");
  await page.keyboard.press("Backspace");
  await expect(page.getByRole("alert")).toContainText(/line 3/i);
  await scope.settled();
  await expect(scope.panel).toBeVisible();
});

test("a program with no tensor has none to save, and takes one from a file", async ({ open }) => {
  const scope = await open({ code: "print(1)" });
  await scope.press("Save");
  await expect(scope.root.getByRole("dialog").getByRole("button", { name: /^Save/ })).toHaveText([
    "Save scene",
  ]);
  await scope.press("Close");
  await scope.drop({ "a.csv": "5,6\n7,8" });
  await scope.numbers("x").toBe("5 6/7 8");
  await expect(outputOf(scope)).toHaveText("1");
});

test("an error has what was printed before it, and the lines that led there", async ({
  open,
  page,
}) => {
  const code = `a = np.arange(2)
def inner(i):
    print("turn", i)
    return 1 / (2 - i)
def outer(i):
    return inner(i)
b = a + 1
i = 0
while True:
    b = b * 2
    outer(i)
    i += 1`;
  const scope = await open({ code });
  await expect(page.getByRole("alert")).toContainText(/line 4: .*division by zero/i);
  await expect(outputOf(scope)).toHaveText("turn 0\nturn 1\nturn 2");
  await scope.root.getByRole("button", { name: /^Step 4/ }).click();
  await scope.numbers("b").toBe("8 16");
  const led = scope.root.getByRole("list", { name: "The lines that led there" });
  await expect(led.getByRole("button")).toHaveText([/6:\s+return inner\(i\)/, /11:\s+outer\(i\)/]);
  await expectNoViolations(page, scope, "an error in a function");
  await led.getByRole("button").last().click();
  await page.keyboard.insertText("if i > 1: break\n    ");
  await expect(outputOf(scope)).toHaveText("turn 0\nturn 1");
  await expect(led).toBeHidden();
});

test("an exercise keeps the output to itself, and an embed may", async ({ page }) => {
  const element = (view) =>
    `<tile-scope scene='${JSON.stringify({ code: TRAINING, view })}'></tile-scope>`;
  const embed = await host(
    page,
    `<script type="module" src="site/tile-scope.js"></script>
    ${[{}, { hide: ["output"] }, { ask: "output" }].map(element).join("")}`,
  );
  await expectTraining(embed(0));
  for (const i of [1, 2]) {
    await embed(i).settled();
    await expect(outputOf(embed(i))).toHaveCount(0);
  }
});

test("the offline file plots with no network", async ({ open, context }) => {
  await context.setOffline(true);
  const file = new URL("../../dist/tilescope.html", import.meta.url).href;
  await expectTraining(await open(file + linkTo({ code: TRAINING }).slice(2)));
});

test.describe("on a phone", () => {
  test.use(PHONE);

  test("a long line scrolls in the pane, and a plot fits", async ({ page }) => {
    await page.goto(linkTo({ code: `${TRAINING}\nprint("wide " * 60)` }));
    const scope = new Scope(page.locator("tilescope-page"));
    await expectTraining(scope);
    await plotsOf(scope).scrollIntoViewIfNeeded();
    // The page scrolls by whole pixels, and the plot may lie between two.
    await expect(plotsOf(scope)).toBeInViewport({ ratio: 0.99 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  });
});
