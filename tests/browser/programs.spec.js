import { readFileSync } from "node:fs";
import { PHONE, Scope, expect, expectNoViolations, host, linkTo, test } from "./support.js";

const network = (widths, input) => `class Block(nn.Module):
    def __init__(self, before, after):
        super().__init__()
        self.fc = nn.Linear(before, after)
        nn.init.ones_(self.fc.weight); nn.init.zeros_(self.fc.bias)
    def forward(self, x):
        h = self.fc(x)
        print("width", h.shape[1])
        return h.relu()
model = nn.Sequential(*[Block(*pair) for pair in ${widths}])
y = model(torch.ones(${input}))`;

const SMALL = network("[(2, 3), (3, 4), (4, 1)]", "1, 2");
const MISFIT = network("[(2, 3), (5, 4)]", "1, 2");
const HUGE = network("[(20000, 30000), (30000, 10)]", "8, 20000");
const ENDLESS = `a = torch.ones(300, 300)
for i in range(10 ** 9):
    print("turn", i)
    b = sorted(range(20000))`;

const editorOf = (scope) => scope.root.locator(".cm-content");
const lineOf = (scope, text) => scope.root.locator(".cm-line", { hasText: text });
const outputOf = (scope) => scope.root.getByRole("group", { name: "Output" });
const button = (scope, name) => scope.root.getByRole("button", { name, exact: true });
const cellsOf = (scope, name) =>
  scope.root
    .getByRole("table", { name: "Modules" })
    .getByRole("row")
    .filter({ has: scope.root.page().getByRole("button", { name: `Show ${name}`, exact: true }) })
    .getByRole("cell");
/** The numbers of whichever tensor has the selected cell. */
const selected = (scope) => expect(scope.strip.locator(".working > p").first());

test("a long graph folds, and any step can be reached", async ({ open, page }) => {
  const code = "x = torch.zeros(2)\nfor i in range(1500):\n    x = x + 1";
  const scope = await open({ code, view: { labels: { x_1: [["left", "right"]] }, step: 1499 } });
  await scope.numbers("x").toBe("1500 1500");
  await expect(scope.root.locator("[data-picture=x]")).toContainText("left");
  await expect(lineOf(scope, "x + 1")).toHaveAttribute("data-shape", "2, …");
  const nodes = scope.root.locator(".node");
  expect(await nodes.count()).toBeLessThan(30);
  expect(await scope.root.locator("option").count()).toBeLessThan(300);
  await scope.find("step 700");
  await scope.press("Next step");
  await expect(scope.root.getByText("Step 701 of 1,500")).toBeVisible();
  await expect(nodes.and(page.locator("[aria-pressed=true]"))).toBeInViewport({ ratio: 1 });
  await scope.numbers("x_701").toBe("700 700");
  await scope.cell("x_701", 1).click();
  await scope.lit("x_702").toBe("1");
  await expectNoViolations(page, scope, "a long graph");
});

test("a shape error in a layer has its two shapes, its line, and all that ran before", async ({
  open,
  page,
}) => {
  const scope = await open({ code: MISFIT });
  const clash = scope.root.getByRole("img", { name: "The two shapes that do not fit" });
  await expect(clash).toBeInViewport({ ratio: 1 });
  await expect(clash).toContainText(/3.*5/s);
  await expect(scope.root.locator(".cm-line.built")).toContainText("nn.Linear(before, after)");
  await expect(lineOf(scope, "h = self.fc")).toHaveAttribute("data-shape", "1×3");
  await expect(outputOf(scope)).toHaveText("width 3");
  await scope.root.getByRole("button", { name: /Step \d+: Relu/i }).click();
  await scope.numbers("relu").toBe("2 2 2");
  await expectNoViolations(page, scope, "an error in a layer");

  await scope.press("Step through");
  const slider = scope.root.getByRole("slider", { name: "Statements run" });
  await expect(scope.root.getByText("Line 1 runs next")).toBeVisible();
  await slider.press("End");
  await expect(scope.root.getByText("The code has ended in its error")).toBeVisible();
  await scope.press("Back into calls");
  await expect(scope.root.locator(".cm-line.next")).toContainText("h = self.fc(x)");
  await expect(button(scope, "Show x, 1×3 float32")).toBeVisible();
});

test("a form still rewrites a call that ran before an error", async ({ open }) => {
  const code = "a = torch.arange(3.)[None]\nb = F.pad(a, (1, 0))\nc = b @ a";
  const scope = await open({ code });
  await lineOf(scope, "F.pad").click();
  await scope.choose("mode", "reflect");
  await expect(editorOf(scope)).toContainText('mode="reflect")c = b @ a');
  await scope.numbers("b").toBe("1 0 1 2");
});

test("long code says how far it is, and stays when it is stopped", async ({ open, page }) => {
  const scope = await open({ code: "a = torch.ones(2)" });
  await editorOf(scope).fill(ENDLESS);
  const progress = scope.root.locator(".progress");
  await expect(progress).toContainText(/Working… at line \d, after [\d,]+ statements\s*turn \d+/);
  await scope.press("Stop");
  await expect(progress).toContainText(/Stopped at line \d/);
  await expectNoViolations(page, scope, "stopped");
  await expect.poll(() => decodeURIComponent(page.url())).toContain("sorted");
  await page.reload();
  await expect(editorOf(scope)).toContainText("b = sorted");
  await scope.press("Run again");
  await scope.press("Stop");
  await expect(button(scope, "Run again")).toBeVisible();
  await editorOf(scope).fill(ENDLESS.replace("10 ** 9", "2").replace("300, 300", "2"));
  await expect(outputOf(scope)).toHaveText("turn 0\nturn 1");
  await scope.press("Undo");
  await expect(button(scope, "Run again")).toBeVisible();
  await expect(editorOf(scope)).toContainText("10 ** 9");
});

test("a link whose code is stopped while it opens leaves that code in the editor", async ({
  page,
}) => {
  await page.goto(linkTo({ code: ENDLESS }));
  const scope = new Scope(page.locator("tilescope-page"));
  await scope.press("Stop");
  await expect(editorOf(scope)).toContainText("b = sorted");
  await expect(button(scope, "Run again")).toBeVisible();
});

async function expectHuge(scope) {
  await expect(cellsOf(scope, "model Sequential")).toHaveText([
    "8×10",
    "600.3 M",
    "4.8 G",
    "2.4 GB",
    "2.9 MB",
  ]);
  await expect(lineOf(scope, "h = self.fc")).toHaveAttribute("data-shape", "8×30000, 8×10");
}

test("code that is too large opens with shapes alone, through Undo, a reload, Save and Open", async ({
  open,
  page,
}) => {
  const scope = await open({ code: HUGE });
  await scope.press("Show shapes alone");
  await expectHuge(scope);
  await expect(outputOf(scope)).toHaveText("width 30000\nwidth 10");
  await scope.press("Parts of model[1]");
  await scope.press("Show model[1].fc Linear");
  await expect(scope.root.locator(".code .marked")).toHaveText("self.fc(x)");
  await expectNoViolations(page, scope, "shapes alone");

  await lineOf(scope, "h = self.fc").click();
  await scope.press("Choose the call of line 7");
  await scope.choose("Call", { label: "2 of 2: model[1]" });
  await expect(lineOf(scope, "h = self.fc")).toHaveAttribute("data-shape", "8×10");

  await scope.press("Work out the values");
  await expect(button(scope, "Show shapes alone")).toBeVisible();
  await scope.press("Undo");
  await expectHuge(scope);
  await page.reload();
  await expectHuge(scope);
  await scope.press("Save");
  const [saved] = await Promise.all([page.waitForEvent("download"), scope.press("Save scene")]);
  await scope.press("Close");
  await scope.use("Pad");
  await expect(scope.grid("y")).toBeVisible();
  await scope.drop({ "scene.json": readFileSync(await saved.path(), "utf8") });
  await expectHuge(scope);
});

test("an embed has shapes alone, of code or of forms", async ({ page }) => {
  const input = { dtype: "float32", shape: [2], fill: { kind: "count" } };
  const scenes = [{ code: HUGE }, { input, steps: [{ op: "pad", pads: [[1, 0]] }] }];
  const elements = scenes.map(
    (scene) => `<tile-scope scene='${JSON.stringify({ ...scene, values: false })}'></tile-scope>`,
  );
  const script = `<script type="module" src="site/tile-scope.js"></script>`;
  const embed = await host(page, script + elements.join(""));
  await expectHuge(embed(0));
  await expect(embed(1).root.getByRole("row").last()).toHaveText(/y\s*3\s*float32\s*3/);
  await embed(1).press("Work out the values");
  await embed(1).numbers("y").toBe("0 0 1");
});

test("a row of the table of modules puts its result on the stage", async ({ open, page }) => {
  const scope = await open({ code: SMALL });
  await scope.root.getByText("Modules", { exact: true }).click();
  await expect(cellsOf(scope, "model[1] Block")).toHaveText(["1×4", "16", "12", "64 B", "48 B"]);
  await scope.press("Show model[1] Block");
  await selected(scope).toContainText(/^model\[1]\(.*\)\[0,0] = .* = 6$/);
  await expectNoViolations(page, scope, "modules");
});

test("one step has neither a stepper nor a table", async ({ open }) => {
  const scope = await open({ code: "a = torch.ones(2)\nb = a * 2" });
  await expect(editorOf(scope)).toBeVisible();
  await expect(scope.root.locator(".step-through, .modules-pane")).toHaveCount(0);
});

test("the keyboard steps into and over calls, with that call's shapes, values and output", async ({
  open,
  page,
}) => {
  const scope = await open({ code: SMALL });
  const [next, calls] = [".cm-line.next", ".calls"].map((part) => scope.root.locator(part));
  await lineOf(scope, "h = self.fc").click();
  await scope.press("Choose the call of line 7");
  await scope.choose("Call", { label: "2 of 3: model[1]" });
  await expect(lineOf(scope, "h = self.fc")).toHaveAttribute("data-shape", "1×4");
  await selected(scope).toContainText(/= 6$/);
  await expect(outputOf(scope)).toHaveText("width 3");
  await lineOf(scope, "h.relu").getByText("relu").hover();
  await expect(scope.root.locator(".cm-tooltip")).toHaveText("1×4 float32");
  await expectNoViolations(page, scope, "stepping");

  await button(scope, "Forward into calls").focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  await expect(next).toContainText("return h.relu()");
  await expect(outputOf(scope)).toHaveText("width 3\nwidth 4");
  await expect(calls.locator("summary")).toHaveText([/forward\s+line 9/, /program\s+line 11/]);
  await scope.press("Show x, 1×3 float32");
  await selected(scope).toContainText(/= 2$/);

  await lineOf(scope, "model = ").click();
  await expect(next).toContainText("model = ");
  await scope.press("Forward over calls");
  await expect(next).toContainText("y = model");
  await page.keyboard.press("ArrowUp");
  await expect(next).toContainText("nn.init.ones_");
  await page.keyboard.press("Escape");
  await expect(button(scope, "Step through")).toBeFocused();
  await expect(lineOf(scope, "h = self.fc")).toHaveAttribute("data-shape", "1×3, 1×4, 1×1");

  await page.keyboard.press("Enter");
  await expect(next).toContainText("class Block");
  await editorOf(scope).press("Control+End");
  await page.keyboard.insertText(" * 2");
  await expect(next).toHaveCount(0);
});

test.describe("on a phone", () => {
  test.use(PHONE);

  test("the stepper's buttons stay under the finger, with the line in sight", async ({
    open,
    page,
  }) => {
    const scope = await open({ code: SMALL });
    await button(scope, "Step through").tap();
    const forward = button(scope, "Forward over calls");
    await expect(scope.root.getByText("Line 1 runs next")).toBeVisible();
    const place = await forward.boundingBox();
    for (const line of [10, 11]) {
      await forward.tap();
      await expect(scope.root.getByText(`Line ${line} runs next`)).toBeInViewport();
      await scope.settled();
      await expect(scope.root.locator(".cm-line.next")).toBeInViewport();
      expect(await forward.boundingBox()).toEqual(place);
    }
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  });
});
