import { readFileSync } from "node:fs";
import { counting, expect, expectNoViolations, test } from "./support.js";

const floats = (shape, ...data) => ({ dtype: "float32", shape, data });
const PRODUCT = {
  input: counting(2, 3),
  tensors: { w: floats([3, 2], 1, -1, 2, 0, -2, 3) },
  steps: [{ op: "matmul", inputs: ["x", "w"] }],
  upstream: { kind: "count" },
};
const RESIDUAL = {
  input: floats([1, 2], 1, 2),
  tensors: { w: floats([2, 2], 1, 2, 0, -1) },
  steps: [
    { op: "matmul", inputs: ["x", "w"], name: "z" },
    { op: "relu" },
    { op: "add", inputs: ["h2", "x"] },
  ],
};

test("a two-layer network is built with the mouse, read, and there after a reload", async ({
  open,
  page,
}) => {
  const scope = await open();
  await scope.use("Matrix product");
  for (const title of ["Add", "ReLU", "Matrix product"]) await scope.add(title);
  for (const node of await scope.root.locator(".node").all())
    await expect(node).toBeInViewport({ ratio: 1 });
  await expect(scope.root.locator(".node")).toHaveCount(8);
  for (const name of ["h3", "w2", "y", "dh3", "dw2", "dy"])
    await expect(scope.grid(name)).toBeInViewport({ ratio: 1 });
  await expect(scope.root.getByRole("grid")).toHaveCount(6);
  await expectNoViolations(page, scope, "a network");
  await expect.poll(() => decodeURIComponent(page.url())).toContain("w2");
  await page.reload();
  await scope.press("Step 1: Matrix product");
  await scope.numbers("h1").toBe("−6 7 8 −4/−12 13 23 −7");
});

/** It runs in the page, since a click from outside takes longer than the drawing does. */
async function tourOperators({ shadowRoot: root }, titles) {
  const press = async (control) => {
    control.click();
    do await new Promise(requestAnimationFrame);
    while (root.querySelector("[aria-busy=true], .picker[open]:not(:has(button))"));
  };
  const seen = [];
  for (const title of titles) {
    await press(root.querySelector(".operators summary"));
    await press(root.querySelector(`[aria-label="Use ${title}"]`));
    const figures = [];
    for (const tab of root.querySelectorAll("[aria-label=Panel] button")) {
      await press(tab);
      figures.push(root.querySelector(".panel svg")?.checkVisibility());
    }
    seen.push({ title, strip: root.querySelector(".strip").innerText, figures });
  }
  return seen;
}

test("every operator's example runs, with its tiles, memory, steps and comparison", async ({
  open,
}) => {
  const catalog = JSON.parse(readFileSync(new URL("../../www/wasm/catalog.json", import.meta.url)));
  const [scope, titles] = [await open(), catalog.map(({ about }) => about.title)];
  const strip = expect.stringMatching(/y(\[[\d,]+])?\s=\s/);
  expect(await scope.root.evaluate(tourOperators, titles)).toEqual(
    titles.map((title) => ({ title, strip, figures: [true, true, true, true] })),
  );
});

test("the picker finds an operator by another library's name for it", async ({ open }) => {
  const scope = await open({ input: counting(2, 3) });
  await scope.root.getByText("+ step").click();
  await scope.field("Search operators").fill("permute");
  await scope.field("Search operators").press("Enter");
  await scope.numbers("y").toBe("1 4/2 5/3 6");
});

test("a weight's gradient lights what makes it, and its terms lead back", async ({ open }) => {
  const scope = await open(PRODUCT);
  await scope.cell("dw", 2, 1).click();
  await expect(scope.strip).toContainText(
    "dw[2,1] = dy[0,1]×x[0,2] + dy[1,1]×x[1,2] = 2×3 + 4×6 = 30",
  );
  await scope.lit("x").toBe("0,2 1,2");
  await scope.lit("dy").toBe("0,1 1,1");
  await scope.press("dy[1,1]");
  await expect(scope.strip).toContainText("dy[1,1] = 4 arrives from upstream");
});

test("a long sum shows its largest terms first", async ({ open }) => {
  const view = { selection: { tensor: "y", index: [] } };
  const scope = await open({
    input: counting(40),
    steps: [{ op: "matmul", inputs: ["x", "x"] }],
    view,
  });
  await expect(scope.strip).toContainText("y = x[39]×x[39] + x[38]×x[38]");
});

test("a term of another step turns to that step", async ({ open }) => {
  const scope = await open({
    ...RESIDUAL,
    view: { step: 2, selection: { tensor: "y", index: [0, 0] } },
  });
  await scope.press("h2[0,0]");
  await expect(scope.root.getByRole("button", { name: "Step 2: ReLU" })).toHaveAttribute(
    "aria-pressed",
    "true",
  );
});

test("shapes that clash are drawn, and the picture returns when they fit", async ({ open }) => {
  const scope = await open(PRODUCT);
  await scope.field("shape").fill("2, 4");
  await expect(scope.root.locator("[data-clash] + text")).toHaveText(["4", "3"]);
  await scope.field("shape").fill("1, 3");
  await scope.numbers("y").toBe("−1 8");
});

test("an input is renamed, typed, edited and opened from a file", async ({ open }) => {
  const scope = await open(PRODUCT);
  await scope.press("w");
  await scope.field("input name").fill("x");
  await scope.field("input name").press("Enter");
  await expect(scope.root.getByRole("alert")).toContainText("x");
  await scope.field("input name").fill("W1");
  await scope.field("input name").press("Enter");
  await scope.numbers("dW1").toBe("13 18/17 24/21 30");
  await scope.field("numbers").fill("1\t0\n0\t1\n0.5\t0");
  await scope.numbers("y").toBe("2.5 2/7 5");
  await scope.cell("W1", 2, 0).dblclick();
  await scope.field("value of W1[2,0]").fill("0");
  await scope.field("value of W1[2,0]").press("Enter");
  await scope.numbers("y").toBe("1 2/4 5");
  await scope.press("Open…");
  const file = { name: "w.csv", mimeType: "text/csv", buffer: Buffer.from("1.0\n1.0\n1.0\n") };
  await scope.root.getByLabel("file to open").setInputFiles(file);
  await scope.numbers("y").toBe("6/15");
});

test("a step is pointed at another tensor, a number or a new input", async ({ open }) => {
  const scope = await open({ ...RESIDUAL, view: { step: 2 } });
  await scope.choose("operand b", "z");
  await scope.numbers("y").toBe("2 0");
  await scope.choose("operand b", "a number");
  await scope.field("b number").fill("0,5");
  await scope.numbers("y").toBe("1.5 0.5");
  await scope.choose("operand b", "a new input");
  await scope.numbers("y").toBe("2 2");
});

test("a tensor in use stays, and a cycle is refused with nothing lost", async ({ open }) => {
  const steps = [...RESIDUAL.steps.slice(0, 2), { op: "add", inputs: ["h2", "z"] }];
  const scope = await open({ ...RESIDUAL, steps, view: { input: "w" } });
  await scope.press("Remove w");
  await expect(scope.root).toContainText("w is read by step 1, so it stays");
  await scope.press("Remove step");
  await expect(scope.root).toContainText("z is read by step 3, so it stays");
  const cycle = await open({ input: counting(2) });
  await cycle.root.evaluate((_, scene) => (location.hash = `scene=${JSON.stringify(scene)}`), {
    input: counting(2),
    steps: [{ op: "add", inputs: ["x", "y"] }],
  });
  await expect(cycle.root.getByRole("alert")).toContainText(/y.*(own|cycle|later)/);
  await expect(cycle.root.getByText("Mend its text")).toBeVisible();
});

test("a product past the limit is refused at once", async ({ open }) => {
  const scope = await open({
    input: counting(2, 2),
    steps: [{ op: "matmul", inputs: ["x", "x"] }],
  });
  await scope.field("shape").fill("4700, 4700");
  await expect(scope.strip).toContainText(/multiplications.*limit/);
});

test("Memory gives a transpose's strides, and says when there are none", async ({ open }) => {
  const steps = [{ op: "transpose" }, { op: "reshape", shape: [-1] }];
  const scope = await open({ input: counting(2, 3), steps, view: { panel: "memory" } });
  await expect(scope.panel).toContainText("h1 reads x from offset 0, with strides (1, 3)");
  await scope.press("Step 2: Reshape");
  await expect(scope.panel).toContainText("No strides describe y");
});

test("a product is an exercise", async ({ open }) => {
  const scope = await open({ ...PRODUCT, view: { ask: "output" } });
  for (const [cell, answer] of Object.entries({ "0,0": "-1", "0,1": "8", "1,0": "2", "1,1": "14" }))
    await scope.field(`y[${cell}]`).fill(answer);
  await scope.press("Check");
  await expect(scope.root.locator(".answer.right")).toHaveCount(4);
});
