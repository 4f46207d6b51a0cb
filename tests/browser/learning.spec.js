import { readFileSync } from "node:fs";
import { expect, expectNoViolations, test } from "./support.js";

const XOR = `torch.manual_seed(0)
X = torch.tensor([[0., 0.], [0., 1.], [1., 0.], [1., 1.]])
Y = torch.tensor([[0.], [1.], [1.], [0.]])
first, second = nn.Linear(2, 4), nn.Linear(4, 1)
optimizer = torch.optim.Adam([*first.parameters(), *second.parameters()], lr=0.1)
for step in range(120):
    h = first(X).tanh()
    z = second(h)
    optimizer.zero_grad()
    F.binary_cross_entropy_with_logits(z, Y).backward()
    optimizer.step()
`;
const BOWL = `p = torch.tensor([-2., 1.], requires_grad=True)
optimizer = torch.optim.SGD([p], lr=0.25)
for step in range(30):
    optimizer.zero_grad()
    loss = p[0] ** 2 + 3 * p[1] ** 2
    loss.backward()
    optimizer.step()
`;

const learningOf = (scope) => scope.root.getByRole("group", { name: "Learning" });

/** Clicks a picture at these shares of the box of one of its parts. */
async function clickAt(page, part, across, down) {
  const { x, y, width, height } = await part.boundingBox();
  await page.mouse.click(x + across * width, y + down * height);
}

test("the regions follow the run, and a point or a unit selects its cell", async ({
  open,
  page,
}) => {
  const scope = await open({ version: 2, code: XOR, iteration: 0 });
  const panel = learningOf(scope);
  await expect(panel).toContainText("On X: 2 of 4 right");
  await scope.press("Run");
  await expect(scope.root.locator(".time")).toHaveAttribute("data-state", "finished");
  await expect(panel).toContainText("On X: 4 of 4 right");
  await expect(panel.getByRole("img", { name: /^Decision regions/ })).toBeInViewport({ ratio: 1 });

  await clickAt(page, panel.locator(".points [data-role=batch]").last(), 0.98, 0.98);
  await expect(panel).toContainText(
    "Row 2 of the batch, at 1, 0: the target is class 1, and the network gives class 1.",
  );
  await expect(scope.strip).toContainText("z[2,0]");
  await panel.getByRole("option").nth(1).click();
  await expect(scope.strip).toContainText("h[2,1]");
  await page.keyboard.press("End");
  await expect(scope.strip).toContainText("h[2,3]");
  await panel.getByRole("application").press("Home");
  await expect(scope.strip).toContainText("z[0,0]");
  await expectNoViolations(page, scope, "regions");
});

test("a path on the contours leads back to its iterations, and is exported", async ({
  open,
  page,
}) => {
  const scope = await open({ version: 2, code: BOWL, iteration: 2 });
  const panel = learningOf(scope);
  await expect(panel).toContainText("p[0] = −0.5, p[1] = 0.25");
  await expect(panel).toContainText("loss 0.438, gradient (−1, 1.5)");
  await clickAt(page, panel.locator("[data-role=path]"), 0.67, 1);
  await expect(panel).toContainText("p[0] = −1, p[1] = −0.5");
  await scope.press("Export");
  const saving = page.waitForEvent("download");
  await scope.root.getByRole("button", { name: /SVG/ }).first().click();
  expect(readFileSync(await (await saving).path(), "utf8")).toContain("gradient (−2, −3)");
});

test("a table with words becomes a tensor for code, and then a program that trains on it", async ({
  open,
}) => {
  const record = (i) =>
    `${i + 1};${(i % 2) * 4 + (i % 3)},5;${i % 7};${i % 5};${i % 2 ? "Eiche" : "Föhre"}`;
  const rows = Array.from({ length: 20 }, (_, i) => record(i));
  const scope = await open({ code: "print(my_trees.shape, my_trees[1].tolist())" });
  await scope.drop({
    "my trees.csv": `\ufeffNr;Höhe;Alter;"Ort\nimport os";Art\r\n${rows.join("\r\n")}\r\n`,
  });
  await expect(scope.root.getByText("([20, 5]) [2.0, 5.5, 1.0, 1.0, 0.0]")).toBeVisible();
  await expect(scope.root.getByText("numbered from 0: Eiche, Föhre")).toBeInViewport();
  await scope.press("Train on it…");
  await expect(scope.root.getByRole("checkbox", { name: "Nr" })).not.toBeChecked();
  await scope.root.getByRole("checkbox", { name: "Alter" }).uncheck();
  await scope.press("Write the program");
  const panel = learningOf(scope);
  await expect(panel).toContainText("On X_test, held out: 4 of 4 right", { timeout: 30_000 });
  await expect(
    panel.getByRole("img", { name: /over Höhe from .* and Ort import os from/ }),
  ).toBeVisible();
  await expect(panel).toContainText("Föhre");
});

test("NumPy reads a dropped file by its name", async ({ open }) => {
  const code = `a = np.genfromtxt("data/2 points.csv", delimiter=",")\nprint(a.tolist())`;
  const scope = await open({ code });
  await expect(scope.root.getByText(/Drop 2 points.csv on the page/).first()).toBeVisible();
  await scope.drop({ "2 points.csv": "x,y\r\n1,2.5\r\n3,\r\n" });
  await expect(scope.root.getByText("[[nan, nan], [1.0, 2.5], [3.0, nan]]")).toBeVisible();
});
