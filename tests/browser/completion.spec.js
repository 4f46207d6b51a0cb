import { PHONE, expect, expectNoViolations, test } from "./support.js";

const START = "import torch.nn.functional as fun\na = torch.ones(2)\nn = np.ones(2)\n";

async function editing(open, page) {
  const scope = await open({ code: START });
  const editor = scope.root.locator(".cm-content");
  await editor.click();
  await page.keyboard.press("Control+End");
  const option = (text) => scope.root.getByRole("option", { name: RegExp(`^${text}`) }).first();
  return { scope, editor, option, last: editor.locator(".cm-line").last() };
}

/** CodeMirror ignores a key that comes too soon after its list opens to have been meant for it. */
const choose = (page, option) =>
  expect(async () => {
    await page.keyboard.press("ArrowDown");
    await expect(option).toHaveAttribute("aria-selected", "true", { timeout: 200 });
  }).toPass();

test("modules and tensors offer their own names, with signatures", async ({ open, page }) => {
  const { scope, option, last } = await editing(open, page);
  for (const [typed, wanted] of [
    ["np.linsp", "linspace ?\\(start, stop"],
    ["fun.soft", "softmax ?\\(input"],
    ["F.soft", "softmax ?\\(input"],
    ["torch.linalg.", "norm"],
    ["a.unsq", "unsqueeze ?\\(dim"],
    ["n.ast", "astype ?\\(dtype"],
    ["a.sum(keep", "keepdim="],
    ["from einops import rea", "rearrange"],
    ["jn", "jnp"],
  ]) {
    await page.keyboard.type(typed);
    await expect(option(wanted), typed).toBeVisible();
    await page.keyboard.press("Shift+Home");
    await page.keyboard.press("Backspace");
  }
  await page.keyboard.type("y = a.unsq");
  await choose(page, option("unsqueeze"));
  await expectNoViolations(page, scope, "completing");
  await page.keyboard.press("Tab");
  await expect(last).toHaveText("y = a.unsqueeze");
  await page.keyboard.type("(");
  await expect(scope.root.getByRole("tooltip")).toContainText("a.unsqueeze(dim");
  await page.keyboard.type("1)");
  await expect(scope.root.getByRole("tooltip")).toBeHidden();
  await scope.numbers("y").toBe("1/1");
});

test("Enter and Tab keep their meanings until a name is chosen", async ({ open, page }) => {
  const { scope, editor, option } = await editing(open, page);
  await page.keyboard.type("y = n.T");
  await expect(option("T")).toBeVisible();
  await page.keyboard.press("Enter");
  await page.keyboard.type("z = np.e");
  await expect(option("exp")).toBeVisible();
  await page.keyboard.press("Tab");
  await expect(editor).not.toBeFocused();
  await expect(scope.root.getByRole("listbox")).toBeHidden();
  await expect(editor.locator(".cm-line")).toContainText([/^y = n\.T$/, /^z = np\.e$/]);
});

test.describe("on a phone", () => {
  test.use(PHONE);

  test("a tap takes a name", async ({ open, page }) => {
    const { option, last } = await editing(open, page);
    await page.keyboard.type("y = np.linsp");
    await expect(option("linspace")).toBeInViewport({ ratio: 0.99 });
    await option("linspace").tap();
    await expect(last).toHaveText("y = np.linspace");
  });
});

test("the site lists every call that code knows", async ({ page }) => {
  await page.goto("manual.html");
  await page.getByRole("link", { name: "Calls that code knows", exact: true }).click();
  await page.getByRole("link", { name: "torch.Tensor", exact: true }).click();
  await expect(page.getByRole("heading", { name: "torch.Tensor" })).toBeInViewport();
  await expect(page.getByText(/^linspace\(start, stop/).first()).toBeVisible();
});
