// Where the backward pass of new work starts.

import { counting, expect, test } from "./support.js";

const startOf = (scope) => scope.root.getByText("The backward pass starts from dy[");
const pickOf = (scope) => scope.root.getByRole("combobox", { name: "upstream gradient" });

async function typeAtEnd({ root }, text, { erasing = 0 } = {}) {
  const { keyboard } = root.page();
  await root.locator(".cm-content").click();
  await keyboard.press("Control+End");
  for (let i = 0; i < erasing; i++) await keyboard.press("Backspace");
  await keyboard.insertText(text);
}

test("code that comes to end in a softmax starts from one cell, for as long as it does", async ({
  open,
  page,
}) => {
  const scope = await open({ code: "x = torch.arange(4.)\ny = (x / 2)" });
  await scope.numbers("dy").toBe("1 1 1 1");
  await typeAtEnd(scope, ".softmax(0)");
  await scope.numbers("dy").toBe("1 0 0 0");
  await expect(startOf(scope)).toContainText("dy[0] alone, since ones would leave d");
  await typeAtEnd(scope, ".view(2, 2)");
  await scope.numbers("dy").toBe("0 0/1 0");

  await expect.poll(() => decodeURIComponent(page.url())).toContain("view(2");
  await page.reload();
  await scope.numbers("dy").toBe("0 0/1 0");
  await typeAtEnd(scope, "", { erasing: ".softmax(0).view(2, 2)".length });
  await scope.numbers("dy").toBe("1 1 1 1");
  await expect(startOf(scope)).toBeHidden();
});

test("a stored scene keeps its ones, also when a number in it is edited", async ({ open }) => {
  const scope = await open({ code: "x = torch.arange(3.)\ny = x.softmax(0) * 2" });
  await scope.numbers("dy").toBe("1 1 1");
  await expect(scope.root.getByText("Ones leave dx at 0")).toBeVisible();
  await typeAtEnd(scope, "0");
  await scope.numbers("y").toMatch(/^1\.8/);
  await scope.numbers("dy").toBe("1 1 1");
});

test("an opened program starts from one cell, unless it has a backward pass", async ({ open }) => {
  const scope = await open();
  const code = "x = torch.randn(3, requires_grad=True)\ny = F.layer_norm(x, [3])\n";
  await scope.drop({ "norm.py": code });
  await scope.numbers("dy").toBe("1 0 0");
  await typeAtEnd(scope, "y.backward(torch.ones(3))");
  await scope.numbers("dy").toBe("1 1 1");
  await expect(startOf(scope)).toBeHidden();
});

test("a form's norm starts from one cell, and Undo takes both back", async ({ open }) => {
  const scope = await open({ input: counting(3), steps: [{ op: "exp" }] });
  await scope.add("Normalize");
  await scope.numbers("dy").toBe("1 0 0");
  await expect(pickOf(scope)).toHaveValue("auto");
  await scope.press("Undo");
  await scope.numbers("dy").toBe("1 1 1");
  await expect(pickOf(scope)).toHaveValue("ones");
});

test("ones that were chosen stay, whatever the steps become", async ({ open }) => {
  const scope = await open({
    input: counting(3),
    steps: [{ op: "exp" }],
    upstream: { kind: "count" },
  });
  await scope.choose("upstream gradient", "ones");
  for (const title of ["Normalize", "Softmax"]) {
    await scope.add(title);
    await scope.numbers("dy").toBe("1 1 1");
  }
});
