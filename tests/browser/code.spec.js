import { counting, expect, expectNoViolations, host, test } from "./support.js";

const CODE = `import torch
import torch.nn.functional as F

a = torch.arange(6.).reshape(2, 3)  # two rows
b = F.pad(a, (1, 0), mode="replicate")`;

const editorOf = (scope) => scope.root.locator(".cm-content");

async function typeLine(page, scope, line) {
  await editorOf(scope).click();
  await page.keyboard.press("Control+End");
  await page.keyboard.insertText(`\n${line}`);
}

test("the picture follows the code, and each line shows its shape", async ({ open, page }) => {
  const scope = await open({ code: CODE });
  await scope.numbers("b").toBe("0 0 1 2/3 3 4 5");
  await typeLine(page, scope, "total = b.sum(dim=1)");
  await scope.numbers("total").toBe("3 15");
  await expect(editorOf(scope).locator(".cm-line").nth(4)).toHaveAttribute("data-shape", "2×4");
  await expectNoViolations(page, scope, "code");
});

test("a failing line is named, the lines above show, and a reload keeps the text", async ({
  open,
  page,
}) => {
  const scope = await open({ code: CODE });
  await typeLine(page, scope, "c = torch.sofmax(b, 1)");
  await expect(page.getByRole("alert")).toContainText(/line 6.*softmax/i);
  await scope.numbers("b").toBe("0 0 1 2/3 3 4 5");
  await expect.poll(() => decodeURIComponent(page.url())).toContain("sofmax");
  await page.reload();
  await expect(editorOf(scope)).toContainText("c = torch.sofmax(b, 1)");
});

test("a form rewrites only its argument", async ({ open }) => {
  const scope = await open({ code: CODE, view: { step: 1 } });
  await scope.cell("b", 0, 0).click();
  await scope.choose("mode", "reflect");
  await scope.numbers("b").toBe("1 0 1 2/4 3 4 5");
  await expect(editorOf(scope)).toContainText('b = F.pad(a, (1, 0), mode="reflect")');
  await expect(editorOf(scope)).toContainText("# two rows");
});

test("a form changes a constant where it is set, or says why it cannot", async ({ open, page }) => {
  const scope = await open({
    code: "AXIS = 0\nx = torch.tensor([[0., 0.], [0., 0.]]).repeat(2, 1)\ny = x.softmax(AXIS)",
    view: { step: 99 },
  });
  await scope.field("axis").fill("1");
  await expect(editorOf(scope)).toContainText("AXIS = 1");
  await expect(editorOf(scope)).toContainText("x.softmax(AXIS)");
  await typeLine(page, scope, "z = y.softmax(AXIS)");
  await scope.field("axis").fill("0");
  await expect(scope.root.getByRole("alert")).toContainText("AXIS, on which more than this step");
  await expect(editorOf(scope)).toContainText("AXIS = 1");
});

test("a dropout keeps its mask as code", async ({ open }) => {
  const scope = await open({ input: counting(4), steps: [{ op: "dropout", seed: 3 }] });
  await scope.numbers("y").toBe("2 0 6 8");
  await scope.press("Code");
  await expect(editorOf(scope)).toContainText("y_mask");
  await scope.press("Step 2: Multiply");
  await scope.numbers("y").toBe("2 0 6 8");
});

test("a scene made with forms turns into code with the same values", async ({ open }) => {
  const scope = await open({ input: counting(3), steps: [{ op: "pad", pads: [[1, 0]] }] });
  await scope.press("Code");
  await expect(editorOf(scope)).toContainText("pad(");
  await scope.numbers("y").toBe("0 1 2 3");
});

test("a puzzle takes any line that works on other numbers too", async ({ open }) => {
  const puzzle = { input: counting(2, 2), code: "y = x[:, -1]", rules: "numpy" };
  const scope = await open({ ...puzzle, view: { ask: "code", calls: ["array"] } });
  await expect(scope.root).not.toContainText("-1]");
  for (const [line, verdict] of [
    ["np.array([2., 4.])", /Not yet/],
    ["np.max(x, axis=1)", /max/],
    ["x[:, 1]", /That is right/],
  ]) {
    await scope.field("code of y").fill(line);
    await scope.press("Check");
    await expect(scope.marking).toContainText(verdict);
  }
});

test("an embed shows a scene of code", async ({ page }) => {
  const scene = JSON.stringify({ code: CODE });
  const embed = await host(
    page,
    `<script type="module" src="site/tile-scope.js"></script><tile-scope scene='${scene}'></tile-scope>`,
  );
  await embed(0).numbers("b").toBe("0 0 1 2/3 3 4 5");
});

test("a form stays with its step when the rewritten call gains another", async ({ open }) => {
  const scope = await open({
    code: "x = torch.arange(6.).reshape(2, 3)\ny = F.pad(x, (1, 0, 1, 0))",
  });
  await scope.choose("mode", "edge");
  await expect(editorOf(scope)).toContainText("x[None]");
  await expect(scope.root.getByRole("combobox", { name: "mode" })).toHaveValue("edge");
});

test("cross-entropy goes when the code stops ending in a softmax", async ({ open, page }) => {
  const scope = await open({
    code: "x = torch.tensor([1., 2., 3.])\np = x.softmax(0)",
    upstream: { kind: "cross_entropy", label: 0 },
  });
  await typeLine(page, scope, "loss = (x * x).sum()");
  await scope.press("Step 2: Multiply");
  await scope.numbers("dx").toBe("2 4 6");
});

test("the upstream goes with a program that is replaced, and stays with a new version", async ({
  open,
  page,
}) => {
  const lines = "x = torch.zeros(2)\nh = x + 1\ny = h.softmax(0)";
  const scope = await open({ code: lines, upstream: { kind: "cross_entropy", label: 0 } });
  const replace = async (code) => {
    await editorOf(scope).click();
    await page.keyboard.press("Control+A");
    await page.keyboard.insertText(code);
  };
  await replace(lines.replace("zeros(2)", "zeros(4)"));
  await scope.numbers("dy").toBe("−4 0 0 0");
  await replace("a = torch.ones(3)\ny = a.softmax(0)");
  await scope.numbers("dy").toBe("1 0 0");
  await expect.poll(() => decodeURIComponent(page.url())).not.toContain("cross_entropy");
  await scope.press("Undo");
  await scope.numbers("dy").toBe("−4 0 0 0");
});

test("a pasted call takes a step's place in the code, or changes nothing", async ({ open }) => {
  const paste = async (line) => {
    const scope = await open({ code: `k = 2\nx = torch.zeros(2, 3)\n${line}` });
    await scope.press("Compare");
    await scope.field("Paste a call").fill("F.softmax(x, dim=0)");
    await scope.press("Use as this step");
    return scope;
  };
  const taken = await paste("y = x * 2");
  await expect(editorOf(taken)).toContainText(/y = .*softmax\(x, dim=0\)/);
  await taken.numbers("y").toBe("0.5 0.5 0.5/0.5 0.5 0.5");
  const refused = await paste("y = x * k");
  await expect(refused.root.getByText(/The code stays as it is: .* lose k/).first()).toBeVisible();
  await expect(refused.root.getByRole("heading", { name: "Multiply" })).toBeVisible();
  await expect(refused.field("Paste a call")).toHaveValue("F.softmax(x, dim=0)");
});

test("a Python file opens as a scene of code", async ({ open }) => {
  const scope = await open({ input: counting(3), steps: [] });
  await scope.press("Open…");
  const buffer = Buffer.from(`\uFEFFbook = {"pages": 1}\n${CODE}`.replaceAll("\n", "\r\n"));
  await scope.root
    .getByLabel("file to open")
    .setInputFiles({ name: "pad.py", mimeType: "", buffer });
  await scope.numbers("b").toBe("0 0 1 2/3 3 4 5");
  await expect(editorOf(scope).locator(".cm-line").nth(5)).toHaveAttribute("data-shape", "2×4");
});

test("a long formula in a narrow embed leaves the result in view", async ({ page }) => {
  const code = 'q = torch.arange(6.).reshape(3, 2)\ns = torch.einsum("id,jd->ij", q, q)';
  const embed = await host(
    page,
    `<script type="module" src="site/tile-scope.js"></script>
    <div style="width: 760px"><tile-scope scene='${JSON.stringify({ code })}'></tile-scope></div>`,
  );
  await embed(0).settled();
  const overflow = () =>
    embed(0)
      .root.locator(".stage")
      .evaluate((stage) => stage.scrollWidth - stage.clientWidth);
  await expect.poll(overflow).toBe(0);
});

test("the line being typed stays in sight when a message takes room from the editor", async ({
  open,
  page,
}) => {
  const scope = await open({ version: 2, code: `h = np.ones(2)\n${"h = h + 1\n".repeat(60)}` });
  await scope.root.locator(".cm-content").focus();
  await page.keyboard.press("Control+End");
  await page.keyboard.type("z = foo(h, ");
  await expect(scope.root.getByText(/^Line 62: this bracket/)).toBeVisible();
  await expect(scope.root.locator(".cm-line").last()).toBeInViewport({ ratio: 0.9 });
});
