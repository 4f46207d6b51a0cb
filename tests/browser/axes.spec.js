// Names for axes and labels for their positions, and how far along the graph they go.

import { counting, expect, expectNoViolations, test } from "./support.js";

const picture = (scope, name) => scope.root.locator(`[data-picture="${name}"]`);
const ofCode = (code, view) => ({ code, view: { hide: ["backward"], step: 999, ...view } });

test("a comment names axes at every call, and a batch of one goes unsaid", async ({ open }) => {
  const scope = await open(
    ofCode(`def split(x):
    heads = x.view(1, 3, 2, 2).transpose(1, 2)  # (B, T, C) -> (batch, head, token, C // 2)
    return heads
x = torch.ones(1, 3, 4)
a = split(x)
y = split(x * 2).exp()  # see f(a, b, c, d)`),
  );
  await expect(picture(scope, "y")).toContainText(/token ↓.*head 0.*head 1/s);
  await expect(picture(scope, "y")).not.toContainText(/batch|→/);
});

test("labels reach a result through any operand, and through a reshape", async ({ open }) => {
  const code = `tokens = torch.tensor([[2, 0]])
x = torch.ones(2, 4) + torch.eye(4)[tokens]
y = x.view(1, 2, 2, 2).transpose(1, 2)`;
  const scope = await open(ofCode(code, { labels: { tokens: [null, ["big", "cat"]] } }));
  await expect(scope.cell("y", 0, 0, 1, 0)).toHaveAttribute("aria-label", /, cat,/);
});

test("labels stop where positions change, and names go on", async ({ open }) => {
  const scope = await open({
    input: counting(3),
    steps: [{ op: "sort", descending: true }],
    view: { axisNames: ["pet"], labels: { x: [["cat", "dog", "fox"]] } },
  });
  await expect(picture(scope, "y")).toContainText("pet →");
  await expect(picture(scope, "y")).not.toContainText("cat");
});

test("any tensor of code takes names and labels, which a reload keeps and Undo takes back", async ({
  open,
  page,
}) => {
  const scope = await open(ofCode("h = torch.arange(8.).reshape(2, 2, 2)\ny = -h"));
  await scope.root.getByText("Axes", { exact: true }).click();
  await scope.choose("tensor whose axes are named", "h");
  await scope.field("name of axis 0").fill("head");
  await expect(picture(scope, "y")).toContainText("head 1");
  await scope.field("labels of axis 0").fill("near, far");
  await expect(picture(scope, "y")).toContainText("head far");
  await expectNoViolations(page, scope, "naming axes");
  await page.keyboard.press("Escape");
  await scope.press("Undo");
  await expect(picture(scope, "y")).toContainText("head 1");
  await scope.settled();
  await page.reload();
  await expect(picture(scope, "y")).toContainText("head 1");
});

test("a convolution's kernel slides with the channels of each side", async ({ open }) => {
  const scope = await open({
    input: counting(1, 64, 4, 4),
    tensors: { w: counting(64, 64, 3, 3) },
    steps: [{ op: "conv", inputs: ["x", "w"] }],
  });
  await expect(scope.root.locator(".toolbar").getByRole("slider")).toHaveCount(2);
  await scope.root.getByRole("slider", { name: /filter/ }).fill("40");
  await scope.root.getByRole("slider", { name: /channel/ }).fill("7");
  await expect(picture(scope, "x")).toContainText("channel 7");
  await expect(picture(scope, "w")).toContainText("filter 40, channel 7");
  await expect(picture(scope, "y")).toContainText("channel 40");
  await scope.cell("y", 0, 40, 0, 0).click();
  await expect(picture(scope, "x")).toContainText("channel 40");
  await expect(picture(scope, "w")).toContainText("filter 40, channel 40");
});
