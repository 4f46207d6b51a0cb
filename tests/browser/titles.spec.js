import { exported } from "../package/model.js";
import { PHONE, expect, expectNoViolations, test } from "./support.js";

const code = `class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.projection = nn.Linear(2, 2)
    def forward(self, x):
        att = self.projection(x)
        att = F.softmax(att @ x.T, dim=-1)
        return x + att
model = nn.Sequential(OrderedDict(encoder=nn.Sequential(Block(), Block())))
tokens = torch.eye(2)
out = model(tokens)`;
const NETWORK = { code: `from collections import OrderedDict\n${code}` };

async function goTo(scope, text) {
  await scope.field("go to").fill(text);
  await scope.field("go to").press("Enter");
}

test("go to takes a title or a path, and the strip's terms lead on", async ({ open, page }) => {
  const scope = await open(NETWORK);
  await goTo(scope, "model.encoder.1.projection.weight[0, 1]");
  await expect(scope.strip).toContainText(/^\s*encoder\[1]\.projection\.weight\[0,1] = /);
  await expect(
    scope.root.getByRole("grid", { name: /^encoder\[1]\.projection\.weight,/ }),
  ).toBeVisible();
  await goTo(scope, "att' 1 0");
  await expect(scope.strip).toContainText("att′[1,0] = exp((att @ x.T)[1,0]");
  await expect(scope.root.getByRole("grid", { name: /^att′,/ })).toHaveAttribute(
    "data-grid",
    /^att_\d/,
  );
  await scope.press("(att @ x.T)[1,0]");
  await expect(scope.strip).toContainText("(att @ x.T)[1,0] = att[1,0]×x.T[0,0] + att[1,1]×");
  await expectNoViolations(page, scope, "titles");
  await goTo(scope, "d(att @ x.T)");
  await expect(scope.strip).toContainText("d(att @ x.T)[0,0] = ");
  await goTo(scope, "nothing[0]");
  await expect(scope.root.getByText(/no tensor nothing; there are .*att′/)).toBeVisible();
});

test("panels and lists show no generated name", async ({ open }) => {
  const scope = await open({ ...NETWORK, view: { step: 1 } });
  const generated = /[a-z]_\d|model_|\bdmatmul/;
  for (const panel of ["Tiles", "Memory", "Steps", "Compare"]) {
    await scope.press(panel);
    await scope.settled();
    await expect(scope.panel).not.toContainText(generated);
  }
  await scope.press("Save");
  const list = scope.root.getByRole("combobox", { name: "tensor to save" });
  await expect(list).toContainText("att′ in encoder[1]: 2×2 float32");
  await expect(list).not.toContainText(generated);
});

for (const [screen, options] of Object.entries({ laptop: {}, phone: PHONE })) {
  test.describe(`on a ${screen}`, () => {
    test.use(options);
    test("long titles are whole, and touch neither one another nor the cells", async ({ open }) => {
      const scope = await open(NETWORK);
      await goTo(scope, "encoder[0].projection.bias");
      const titles = scope.root.locator("[data-picture] > text:first-of-type");
      await expect(titles.filter({ hasText: "encoder[0].projection.bias" })).toHaveCount(1);
      await scope.settled();
      const boxes = await titles
        .or(scope.root.locator("[data-grid]"))
        .evaluateAll((all) => all.map((one) => one.getBoundingClientRect().toJSON()));
      const meet = (a, b) =>
        a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
      expect(boxes.filter((a, i) => boxes.slice(0, i).some((b) => meet(a, b)))).toEqual([]);
    });
  });
}

test("a model's titles follow its edits, and give way to code", async ({ open, page }) => {
  const scope = await open();
  await scope.drop({ "net.onnx": exported("old") });
  await scope.press("Open the whole model");
  const grid = (title) => scope.root.getByRole("grid", { name: `${title},` }).first();
  await expect(scope.root.getByText("Step 5 of 5")).toBeVisible();
  await scope.settled();
  await goTo(scope, "query.weight");
  await expect(grid("encoder.layer.0.query.weight")).toBeVisible();
  await page.reload();
  await expect(grid("encoder.layer.0.query.MatMul")).toBeVisible();

  await scope.field("result name").fill("queries");
  await scope.field("result name").press("Enter");
  await expect(grid("queries")).toBeVisible();
  await scope.choose("Inputs", { label: "encoder.layer.0.query.weight" });
  await scope.field("input name").fill("Wq");
  await scope.field("input name").press("Enter");
  await expect(grid("Wq")).toBeVisible();
  await scope.press("Undo");
  await expect(grid("encoder.layer.0.query.weight")).toBeVisible();

  await scope.press("Code");
  await expect(grid("x")).toBeVisible();
  await expect(scope.root.getByRole("alert")).toHaveCount(0);
});

test("an exercise on code asks in the code's words", async ({ open }) => {
  const scope = await open({
    code: "f = nn.Linear(1, 1, bias=False)\nloss = f(torch.tensor([2.0])).sum()\nloss.backward()",
    view: { ask: "gradient" },
  });
  const question = scope.root.getByRole("group", { name: "Question" });
  await expect(question).toContainText("Fill in d f.weight, the gradient of f.weight.");
  await expect(scope.field("d f.weight[0,0]")).toBeVisible();
});
