import { expect, expectNoViolations, linkToLesson, test } from "./support.js";

/** The gradient is 2 × w, so every number can be checked by hand. */
const code = `w = torch.tensor([1.0, -2.0], requires_grad=True)
opt = torch.optim.SGD([w], lr=0.1, momentum=0.5)
for step in range(11):
    opt.zero_grad()
    loss = (w * w).sum()
    loss.backward()
    opt.step()`;
const sceneWith = (view) => ({ version: 2, code, iteration: 1, view });
const weight = { tensor: "w", index: [1] };

test("a weight, a knob or a curve that the code lacks gets a notice, and a pasted loop opens on Learning", async ({
  open,
}) => {
  const named = { knobs: ["lr", "rate"], curves: ["loss", "accuracy"] };
  const scope = await open(
    sceneWith({ aside: "update", weight: { tensor: "v", index: [0] }, ...named }),
  );
  const messages = scope.root.locator(".messages");
  await expect(messages).toContainText("view.weight was ignored, since v[0] is not");
  await expect(messages).toContainText("view.knobs has no slider for rate");
  await expect(messages).toContainText("view.curves has no curve for accuracy");
  await expect(messages).not.toContainText(/for (lr|loss)/);
  await scope.press("Paste your model");
  await scope.field("Your model’s code").fill(code);
  await scope.press("Show my model");
  await expect(scope.root.getByRole("group", { name: "Learning" })).toBeVisible();
});

test("a selected weight leads to its update, its gradient and other iterations", async ({
  open,
  page,
}) => {
  const scope = await open(sceneWith({ aside: "panel" }));
  await scope.cell("w", 1).click();
  await scope.press("Why it moved");
  const lines = scope.root.getByRole("list", { name: "Working" }).getByRole("listitem");
  const second = [
    /v′\s+= μ × v \+ dw\s+velocity\s+= 0.5 × \(−4\) \+ \(−3.2\) = −5.2/,
    /w′\s+= w − lr × v′\s+step\s+= −1.6 − 0.1 × \(−5.2\) = −1.08/,
  ];
  await expect(lines).toHaveText(second);
  await expect(scope.panel).toContainText("w rose by 0.52.");
  await expectNoViolations(page, scope, "an update");

  await lines.getByRole("button", { name: "dw" }).click();
  await expect(scope.strip).toContainText("dw[1] =");
  await scope.strip.locator(".term").first().click();
  await expect(scope.strip).not.toContainText("dw[1] =");
  await expect(lines).toHaveText(second);
  await scope.settled();
  await page.reload();
  await expect(lines).toHaveText(second);

  const history = scope.root.getByRole("slider", { name: "History of w[1]" });
  await history.press("ArrowLeft");
  await expect(lines).toHaveText([
    /v\s+= dw\s+first velocity\s+= −4/,
    /= −2 − 0.1 × \(−4\) = −1.6/,
  ]);
  await scope.root.getByRole("spinbutton", { name: "position on axis 0" }).press("ArrowDown");
  await expect(scope.panel).toContainText("w fell by 0.2.");
  const first = scope.root.getByRole("slider", { name: "History of w[0]" });
  const { width } = await first.boundingBox();
  await first.click({ position: { x: width - 9, y: 40 } });
  await expect(first).toHaveAttribute("aria-valuenow", "10");

  await scope.press("Export");
  await scope.root.getByRole("checkbox", { name: "Update", exact: true }).check();
  const saved = page.waitForEvent("download");
  await scope.root.getByRole("button", { name: /SVG/ }).click();
  const svg = Buffer.concat(await (await (await saved).createReadStream()).toArray()).toString();
  expect(svg).toContain("w is w[0], at iteration 10");
  expect(svg).toContain("w′ = w − lr × v′");
});

test("an exercise asks for a weight after its update, on the page and on paper", async ({
  open,
  page,
}) => {
  const pages = [{ caption: "One step.", scene: sceneWith({ ask: "update", weight }) }];
  const scope = await open(linkToLesson({ version: 2, pages }));
  const question = scope.root.getByRole("group", { name: "Question" });
  await expect(question).toContainText("where μ = 0.5, v = −4, dw = −3.2, w = −1.6 and lr = 0.1.");
  await expect(question).toContainText("What is w′, to 2 decimal places?");
  await expect(scope.root.locator(".app")).not.toContainText("1.08");
  await expectNoViolations(page, scope, "the exercise");
  const box = scope.field("update of w");
  for (const [answer, remark] of [
    ["-2.12", "That moves w the wrong way"],
    ["3", "Begin with v′ = 0.5 × (−4) + (−3.2)"],
    ["-1.08", "That is right."],
  ]) {
    await box.fill(answer);
    await box.press("Enter");
    await expect(scope.marking).toContainText(remark);
  }
  await scope.press("Another");
  await expect(question).toContainText("At iteration 2");
  await expect(box).toHaveValue("");
  await scope.press("Show answer");
  await expect(scope.marking).toContainText(/The answer: w′ = (0.3|−0.6)v/);

  await page.evaluate(() => (window.print = () => (document.title = "printed")));
  for (const name of ["Gallery", "This lesson", "Print with key"]) await scope.press(name);
  await expect(page).toHaveTitle("printed");
  const sections = page.locator(".worksheet section");
  await expect(sections).toContainText(["w′ = w − lr × v′", "w′ = −1.6 − 0.1 × (−5.2) = −1.08"]);
  await expect(sections.first()).not.toContainText("1.08");
});

test("one step of an optimiser has an update too, and an author can ask for it", async ({
  open,
}) => {
  const once = `w = torch.tensor([1.0, -2.0], requires_grad=True)
(w * w).sum().backward()
torch.optim.SGD([w], lr=0.25).step()`;
  const scope = await open({ version: 2, code: once, view: { aside: "update" } });
  await expect(scope.panel).toContainText("= 1 − 0.25 × 2 = 0.5");
  await scope.root.getByRole("spinbutton").press("ArrowUp");
  await expect(scope.panel).toContainText("w rose by 1.");
  await scope.menu("View");
  await scope.choose("Exercise", "update");
  await expect(scope.root.getByRole("group", { name: "Question" })).toContainText("dw = −4");
  await scope.menu("View");
  await scope.root.getByRole("combobox", { name: "Exercise" }).press("Escape");
  await scope.press("Another");
  await expect(scope.root.getByRole("group", { name: "Question" })).toContainText("dw = 2");
});
