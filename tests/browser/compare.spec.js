import { counting, expect, test } from "./support.js";

const comparing = (compare, scene) => ({ ...scene, view: { panel: "compare", compare } });
const CROP = {
  input: counting(5),
  steps: [{ op: "pad", pads: [[-3, 3]], mode: "reflect" }],
  rules: "onnx",
};
const PAD = {
  input: counting(2, 3),
  steps: [
    {
      op: "pad",
      pads: [
        [1, 2],
        [3, 4],
      ],
    },
  ],
};

test("a badge leads to the frameworks, grouped, with differing cells marked", async ({ open }) => {
  const scope = await open(CROP);
  await scope.root.getByRole("img", { name: /Differs in PyTorch/ }).click();
  const cards = scope.root.getByRole("list", { name: "Results" }).getByRole("listitem");
  await expect(cards.nth(1)).toContainText('F.pad(x[None], (-3, 3), mode="reflect")[0]');
  await expect(cards.nth(1).getByRole("img")).toHaveAccessibleName(
    "4, 5, 4, 3 (differs), 2 (differs)",
  );
  await expect(cards.nth(2)).toContainText("np.pad never crops");
  await expect(scope.panel).toContainText("in PyTorch, the border is laid before cropping");
});

test("agreement has no badge, and the same numbers are read three ways", async ({ open }) => {
  const scope = await open(comparing("frameworks", PAD));
  await expect(scope.panel.getByRole("table").first()).toContainText(/5×10.*6×9.*9×6/s);
  await expect(scope.root.locator(".badge")).toHaveCount(0);
});

test("a maximum over NaN is not modelled for ONNX Runtime", async ({ open }) => {
  const input = { dtype: "float32", shape: [3], data: [1, "nan", 2] };
  const scope = await open(comparing("frameworks", { input, steps: [{ op: "max" }] }));
  await expect(scope.panel).toContainText("Not modelled: ONNX Runtime, ONNX and PopART.");
  await expect(scope.root.locator(".badge")).toHaveCount(0);
});

test("a pasted call stands beside the step, and then sets it and the rules", async ({ open }) => {
  const scope = await open(comparing("frameworks", PAD));
  const call = scope.field("Paste a call");
  await call.fill("np.pad(x, width)");
  await expect(scope.panel.getByRole("alert")).toContainText(/width has no value/i);
  await call.fill('F.pad(x, (0, 1, 1, 2), mode="circular")');
  await expect(scope.panel.locator(".differs th")).toHaveText(["rules", "mode", "value", "axis 1"]);
  await call.press("Enter");
  await scope.numbers("y").toBe("4 5 6 4/1 2 3 1/4 5 6 4/1 2 3 1/4 5 6 4");
  await expect(scope.root.getByRole("combobox", { name: "Rules" })).toHaveValue("pytorch");
});

test("a pasted call of several steps becomes them all", async ({ open }) => {
  const steps = [{ op: "relu" }, { op: "add", inputs: ["h1", "x"] }];
  const input = { dtype: "float32", shape: [3], data: [1, 2, 3] };
  const scope = await open(comparing("frameworks", { input, steps }));
  await scope.field("Paste a call").fill("F.pad(x, (1, 0))[:3] * torch.tensor([5., 10., 20.])");
  await expect(scope.panel.locator(".options-table")).toContainText("pad, slice, mul");
  await scope.press("Use these 3 steps");
  await scope.press("Step 4: Add");
  await scope.numbers("y").toBe("1 12 43");
});

test("an observed output is counted, located and put down to a framework", async ({ open }) => {
  const scope = await open(comparing("observed", CROP));
  await scope.field("Observed output").fill("tensor([4., 5., 4., 3., 2.])");
  await expect(scope.panel).toContainText("2 mismatches in 5 cells");
  await scope.press("Go to the worst cell");
  await expect(scope.strip).toContainText("y[3] =");
  await scope.field("absolute tolerance").fill("2");
  await expect(scope.panel).toContainText("No mismatch");
  await scope.field("absolute tolerance").fill("-1");
  await expect(scope.panel.getByRole("alert")).toContainText("0 or more");
  await scope.field("absolute tolerance").fill("0");
  await scope.press("Use PyTorch");
  await scope.numbers("y").toBe("4 5 4 3 2");
});

test("an observed file leaves the input alone", async ({ open }) => {
  const scope = await open(comparing("observed", CROP));
  const file = { name: "y.csv", mimeType: "text/csv", buffer: Buffer.from("4,5,4,5,4\r\n") };
  await scope.panel.getByLabel("file of the observed output").setInputFiles(file);
  await expect(scope.panel).toContainText("No mismatch in 5 cells");
  await scope.numbers("x").toBe("1 2 3 4 5");
});

test("the scene is copied as code for each library", async ({ open }) => {
  const scope = await open(comparing("code", PAD));
  const calls = {
    PyTorch: /F\.pad\(x, \(3, 4, 1, 2\)\).*autograd/s,
    JAX: /jnp\.pad.*vjp/s,
    "ONNX Runtime": /Pad\(x, \[1, 3, 2, 4]\)/,
    JavaScript: /from "tilescope".*gradient/s,
    NumPy: /np\.pad\(x, \(\(1, 2\), \(3, 4\)\)\)/,
  };
  for (const [library, call] of Object.entries(calls)) {
    await scope.press(library);
    await expect(scope.field("code")).toHaveValue(call);
  }
});

test("a scene that chose its panels gains no other", async ({ open }) => {
  const scope = await open({ ...CROP, view: { hide: ["tiles", "memory", "steps"] } });
  await expect(scope.panel).toHaveCount(0);
});

test("copied code warns of what it will do, and is copied afresh for each library", async ({
  open,
  context,
}) => {
  await context.grantPermissions(["clipboard-write"]);
  const scope = await open({
    input: { dtype: "int64", shape: [2], data: [-1, 0] },
    steps: [{ op: "one_hot", depth: 3 }],
    view: { panel: "compare", compare: "code" },
  });
  await scope.press("Copy");
  await expect(scope.panel).toContainText("Copied.");
  await scope.press("PyTorch");
  await expect(scope.field("code")).toHaveValue(/^# PyTorch raises an error at y/);
  await expect(scope.panel).toContainText("PyTorch raises an error at y");
  await expect(scope.panel).not.toContainText("Copied.");
});

test("a pasted output and its tolerance are there after a reload", async ({ open, page }) => {
  const scope = await open(comparing("observed", CROP));
  await scope.field("Observed output").fill("[4, 5, 4, 3, 2]");
  await scope.field("absolute tolerance").fill("2");
  await expect(page).toHaveURL(/absolute/);
  await page.reload();
  await expect(scope.field("Observed output")).toHaveValue("[4, 5, 4, 3, 2]");
  await expect(scope.panel).toContainText("No mismatch");
});

test("an output stays with its own scene, through edits, Open and Undo", async ({ open }) => {
  const scope = await open(comparing("observed", CROP));
  const file = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
  const [finding, box] = [scope.panel.locator(".finding"), scope.field("Observed output")];
  const openAnother = async () => {
    await scope.press("Open…");
    const text = JSON.stringify(comparing("observed", { ...CROP, rules: "pytorch" }));
    await scope.root.getByLabel("file to open").setInputFiles(file("other.json", text));
    await scope.numbers("y").toBe("4 5 4 3 2");
  };
  await scope.panel
    .getByLabel("file of the observed output")
    .setInputFiles(file("y.csv", "4,5,4,3,2"));
  await scope.press("Use PyTorch");
  await expect(finding).toContainText("No mismatch");
  await scope.press("Undo");
  await expect(finding).toContainText("2 mismatches");

  await openAnother();
  await expect(box).toHaveAttribute("placeholder", /^Paste/);
  await expect(finding).toHaveCount(0);
  await box.fill("4 5 4 3 0");
  await expect(finding).toContainText("1 mismatch");
  await scope.press("Undo");
  await expect(finding).toContainText("2 mismatches");
  await expect(box).toHaveValue("");

  await scope.field("shape").fill("6");
  await expect(scope.panel).toContainText("y.csv is set aside");
  await expect(finding).toHaveCount(0);
  await scope.press("Use y.csv here");
  await expect(finding).toContainText("Its shape is");
});
