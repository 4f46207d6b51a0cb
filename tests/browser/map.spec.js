import { readFileSync } from "node:fs";
import { PHONE, counting, expect, expectNoViolations, test } from "./support.js";

const GPT = `class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.qkv, self.out = nn.Linear(8, 24), nn.Linear(8, 8)

    def forward(self, x):
        q, k, v = self.qkv(x).split(8, dim=-1)
        scores = q @ k.T / 8 ** 0.5
        weights = scores.masked_fill(torch.ones(4, 4).triu(1) > 0, -torch.inf).softmax(-1)
        return self.out(weights @ v)

class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.attention, self.second = nn.LayerNorm(8), Attention(), nn.LayerNorm(8)
        self.mlp = nn.Sequential(nn.Linear(8, 16), nn.GELU(), nn.Linear(16, 8))

    def forward(self, x):
        x = x + self.attention(self.first(x))
        return x + self.mlp(self.second(x))

class GPT(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.head = nn.Embedding(6, 8), nn.Linear(8, 6)
        self.blocks = nn.ModuleList(Block() for _ in range(12))

    def forward(self, tokens):
        x = self.words(tokens)
        for block in self.blocks:
            x = block(x)
        return self.head(x)

torch.manual_seed(0)
model = GPT()
tokens = torch.tensor([3, 1, 4, 1])
logits = model(tokens)`;

const mapOf = (scope) => scope.root.getByRole("group", { name: "Map", exact: true });
const boxes = (scope) => scope.root.locator(".node");
const box = (scope, name) => scope.root.getByRole("button", { name, exact: true });
const names = (scope) =>
  expect.poll(() => boxes(scope).evaluateAll((all) => all.map((one) => one.ariaLabel)));
const crumbs = (scope) =>
  scope.root.getByRole("list", { name: "Where this step is" }).getByRole("listitem");
const giving = (scope, title) => scope.root.locator(`.node[title*="Gives ${title},"]`);

async function expectOneScreen(scope) {
  await scope.settled();
  for (const one of await boxes(scope).all()) await expect(one).toBeInViewport({ ratio: 1 });
  await expect(scope.root.locator(".minimap")).toHaveCount(0);
}

test("twelve blocks are seen at once, and a cell of any of them is a few clicks away", async ({
  open,
  page,
}) => {
  const scope = await open({ code: GPT });
  await names(scope).toEqual([
    "Input tokens",
    "words Embedding",
    "first LayerNorm",
    "attention Attention",
    expect.stringMatching(/Add$/),
    "second LayerNorm",
    "mlp Sequential",
    expect.stringMatching(/Add$/),
    "head Linear",
  ]);
  await expect(mapOf(scope)).toContainText("× 12");
  await expectOneScreen(scope);
  const middles = [];
  for (const one of await scope.root.getByRole("button", { name: /^words|Add$|^head/ }).all()) {
    const { x, width } = await one.boundingBox();
    middles.push(Math.round(x + width / 2));
  }
  expect(new Set(middles).size, "the residual stream is straight").toBe(1);
  await expect(scope.root.locator("[data-box] image")).toHaveCount(7);
  await expectNoViolations(page, scope, "a network");

  await scope.press("Next copy of blocks");
  await scope.press("Look inside attention Attention");
  await expect(crumbs(scope)).toContainText(["model", "× 12", "blocks[1]", "attention"]);
  await expectOneScreen(scope);
  const [q, k, v] = await Promise.all(
    ["q", "k", "v"].map((name) => giving(scope, name).boundingBox()),
  );
  expect([k.y, v.y]).toEqual([q.y, q.y]);
  expect(q.x < k.x && k.x < v.x).toBe(true);

  await giving(scope, "weights").click();
  await expect(scope.root.locator(".code .marked")).toContainText("softmax(-1)");
  await expect(scope.root.locator(".code .marked").first()).toBeInViewport();
  await scope.root.locator("[data-grid^=weights] [data-index='0,0']").click();
  await expect(scope.strip).toContainText("= 1");
  await expect(crumbs(scope).last()).toHaveText("weights[0,0]");
  await expect.poll(() => decodeURIComponent(page.url())).not.toBe("");
  await scope.settled();
  await page.reload();
  await expect(giving(scope, "weights")).toHaveAttribute("aria-pressed", "true");
  await expect(crumbs(scope)).toContainText(["blocks[1]", "attention"]);
});

test("the cursor in the code chooses a box, and a search finds any weight", async ({ open }) => {
  const scope = await open({ code: GPT });
  await scope.root
    .locator(".cm-line", { hasText: "return self.head(x)" })
    .getByText("head")
    .click();
  await expect(box(scope, "head Linear")).toHaveAttribute("aria-pressed", "true");
  await scope.find("blocks.7.attention.qkv.weight");
  await expect(crumbs(scope)).toContainText(["blocks[7]", "attention", "qkv"]);
  await expect(box(scope, /^Input .*qkv\.weight$/)).toBeInViewport();
  await scope.field("Search by name").fill("no such thing");
  await expect(mapOf(scope)).toContainText("Nothing has that name");
});

test("a trace shows on the map, both ways", async ({ open }) => {
  const code = `a = torch.ones(2)\nb = torch.ones(2) * 2\nx = a.exp()\ny = b.sin()\nz = x * y\nw = z.cos()`;
  const scope = await open({ code, view: { selection: { tensor: "x", index: [1] } } });
  await expect(box(scope, "Input a")).toHaveAccessibleDescription(/comes from here/);
  await expect(giving(scope, "w")).toHaveAccessibleDescription(/Reads z\..*goes here/);
  await expect(giving(scope, "y")).not.toHaveAccessibleDescription(/selected cell/);
  await expect(scope.root.locator("[data-reach=sources]")).toHaveCount(1);
  await expect(scope.root.locator("[data-reach=readers]")).toHaveCount(2);
  await expect(scope.root.locator("[data-box=w] [data-ring]")).toHaveCount(1);
});

test("the keys go through the map, into a box and out again", async ({ open, page }) => {
  const scope = await open({ code: GPT });
  await box(scope, "words Embedding").focus();
  for (const key of ["ArrowDown", "ArrowDown"]) await page.keyboard.press(key);
  await expect(box(scope, "attention Attention")).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(box(scope, "attention Attention")).toHaveAttribute("aria-pressed", "true");
  await page.keyboard.press("Enter");
  await expect(box(scope, "out Linear")).toBeFocused();
  await page.keyboard.press("Backspace");
  await expect(box(scope, "first LayerNorm")).toBeVisible();
  await expect(mapOf(scope).locator(".node:focus")).toHaveCount(1);
});

test("all of it unfolds, with a minimap, and exports as it stands", async ({ open, page }) => {
  const scope = await open({ code: GPT });
  await scope.press("Export");
  await scope.root.getByRole("dialog").getByLabel("Map").check();
  const [download] = await Promise.all([page.waitForEvent("download"), scope.press("Save SVG")]);
  const file = readFileSync(await download.path(), "utf8");
  expect(file).toMatch(/blocks\[0].*× 12/);
  expect(file).toContain("data:image/png");
  await scope.press("Close");

  await scope.press("Unfold all");
  const minimap = scope.root.locator(".minimap");
  const { height } = await minimap.boundingBox();
  await minimap.click({ position: { x: 10, y: height - 1 } });
  await expect(giving(scope, "logits")).toBeInViewport();
  await scope.press("Fold");
  await expectOneScreen(scope);
});

test("turns of a loop, calls of a function and plain copies all fold", async ({ open }) => {
  const recurrent = await open({
    code: `def cell(x, h):\n    return np.tanh(x @ w + h @ u)
w, u, xs, h = np.ones((2, 3)), np.eye(3), np.ones((9, 2)), np.zeros(3)
for t in range(9):\n    h = cell(xs[t], h) * 0.5\ny = h.sum()`,
  });
  await expect(mapOf(recurrent)).toContainText(/turn 0.*× 9/s);
  await expectOneScreen(recurrent);
  const steps = Array.from({ length: 60 }, (_, k) => ({ op: ["tanh", "sin", "relu"][k % 3] }));
  const forms = await open({ input: counting(2), steps });
  await expect(mapOf(forms)).toContainText("× 20");
  await expectOneScreen(forms);
});

test("one copy never passes for another", async ({ open }) => {
  const code = `ws = [np.eye(2) * 1e90 for _ in range(9)]\nh = x = np.ones((1, 2))
for w in ws:\n    h = np.abs(h @ w)\ny = h.sum()`;
  const scope = await open({ code });
  await expect(boxes(scope).and(scope.root.getByLabel(/^Input/))).toHaveCount(1);
  await expect(giving(scope, "y")).toHaveAccessibleDescription(/Reads h by way of other copies/);
  await expect(scope.root.locator("[data-mark]")).toHaveText(/NaN in turn 4/);
});

test("the first NaN is marked, in the block where it appears", async ({ open }) => {
  const code = GPT.replace(
    "tokens = ",
    "model.blocks[5].mlp[0].bias = nn.Parameter(torch.full((16,), torch.nan))\ntokens = ",
  );
  const scope = await open({ code });
  await mapOf(scope)
    .getByRole("button", { name: /^NaN first appears in .*bias/ })
    .click();
  await expect(crumbs(scope)).toContainText(["blocks[5]", "mlp"]);
  await expect(scope.root.locator("[data-mark=NaN]")).toBeInViewport();
});

test("with shapes alone there is a map too", async ({ open }) => {
  const scope = await open({ code: GPT, values: false });
  await box(scope, "mlp Sequential").click();
  await expect(scope.root.locator(".code .marked")).toHaveText("self.mlp(self.second(x))");
});

test("looking never edits", async ({ open }) => {
  const steps = [{ op: "exp" }, { op: "log" }, { op: "softmax" }];
  const scope = await open({ input: counting(2), steps });
  for (const name of ["Next step", "Next step", "Previous step", "Step 3: Softmax"])
    await scope.press(name);
  await expect(scope.root.getByText("Step 3 of 3")).toBeVisible();
  await expect(box(scope, "Slice")).toHaveCount(0);
  await expect(box(scope, "Undo")).toHaveCount(0);
  await scope.press("Move step earlier");
  await names(scope).toEqual([
    "Input x",
    expect.stringContaining("1: Exp"),
    "Step 2: Softmax",
    expect.stringContaining("3: Log"),
  ]);
});

test("a half-typed line leaves a network's page in its shape", async ({ open, page }) => {
  const scope = await open({ code: GPT });
  await scope.root.locator(".cm-content").click();
  const before = await scope.root.locator(".cm-editor").boundingBox();
  await page.keyboard.press("Control+End");
  await page.keyboard.press("Backspace");
  await expect(scope.root.getByRole("alert").first()).toBeVisible();
  expect((await scope.root.locator(".cm-editor").boundingBox()).width).toBe(before.width);
});

test("a projector shows the map and the stage, and the controls when they are asked for", async ({
  open,
}) => {
  const scope = await open({ code: GPT });
  await scope.project();
  await expect(scope.root.locator(".cm-editor")).toHaveCount(0);
  await expectOneScreen(scope);
  await scope.press("Show controls");
  await expect(scope.root.locator(".cm-editor")).toBeVisible();
});

test.describe(() => {
  test.use(PHONE);
  test("a finger opens a box on a phone, where the stage is still on the first screen", async ({
    open,
    page,
  }) => {
    const scope = await open({ code: GPT });
    const band = scope.root.getByRole("group", { name: "Chain of steps" });
    await band.getByRole("button", { name: "Look inside blocks × 12" }).tap();
    await expect(
      band.getByRole("button", { name: "blocks[11] Block", exact: true }),
    ).toBeInViewport();
    await expect(scope.root.locator("[data-picture]").first()).toBeInViewport();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    await expectNoViolations(page, scope, "a network on a phone");
  });
});
