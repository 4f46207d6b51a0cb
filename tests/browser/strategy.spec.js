// Making a mesh, splitting axes, the presets and the Sizes panel.

import { readFileSync } from "node:fs";
import { counting, expect, expectNoViolations, test } from "./support.js";

const TWO_MATRICES = {
  version: 2,
  input: counting(8, 6),
  tensors: { w1: counting(6, 8), w2: counting(8, 6) },
  steps: [
    { op: "matmul", inputs: ["x", "w1"] },
    { op: "relu" },
    { op: "matmul", inputs: ["h2", "w2"] },
  ],
};

const rowOf = (scope, name) =>
  scope.root.getByRole("group", { name: `Sharding of ${name}`, exact: true });
const chipOf = (scope, name, axis) =>
  rowOf(scope, name).getByRole("button", { name: new RegExp(`^${axis}`) });
const presetOf = (scope, name) => scope.root.getByRole("button", { name, exact: true });
const figuresOf = (scope, table, title) =>
  scope.root
    .getByRole("table", { name: table })
    .getByRole("row", { name: new RegExp(`^${title}`) })
    .getByRole("cell");

async function click(scope, control) {
  await control.click();
  await scope.settled();
}

test("a scene goes to a mesh and back, and clicks split its axes", async ({ page, open }) => {
  const scope = await open({ ...TWO_MATRICES, placement: { x: { split: [2, 1] } } });
  await scope.press("Use a mesh of devices");
  await scope.field("devices along X").fill("4");
  await scope.press("Add a mesh axis");
  await scope.settled();

  const x = rowOf(scope, "x");
  await click(scope, chipOf(scope, "x", "batch"));
  await expect(x).toContainText("JAX P('X', None) DTensor [Shard(0), Replicate()]");
  await click(scope, chipOf(scope, "x", "batch"));
  await click(scope, x.getByRole("button", { name: "X", exact: true }));
  await expect(x).toContainText("P(('Y', 'X'), None)");
  await expect(x).toContainText("cuts an axis in the mesh’s order, so it cannot say this");
  await expect(chipOf(scope, "h1", "batch")).toHaveText("batch 8 over Y X");
  await click(scope, chipOf(scope, "x", "columns"));
  await expect(x).toContainText("P('X', 'Y')");
  await expect(x.getByRole("status")).toHaveText(
    "6 does not divide among the 8 devices of Y and X.",
  );
  await expectNoViolations(page, scope, "chips");

  await scope.field("name of mesh axis 1").fill("Y");
  await page.keyboard.press("Enter");
  await expect(scope.panel.getByRole("alert")).toHaveText("The mesh has two axes named Y.");
  await scope.field("name of mesh axis 1").fill("data");
  await page.keyboard.press("Enter");
  await expect(x).toContainText("P('data', 'Y')");

  const size = scope.field("devices along data");
  await size.fill("0");
  await expect(scope.panel.getByRole("alert")).toContainText("needs at least one device");
  await expect(size).toHaveAttribute("aria-invalid", "true");
  await size.fill("3");
  await expect(scope.panel.getByRole("alert")).toContainText("among the 3 devices of data");
  await scope.press("Drop 1 sharding that cannot fit");
  await expect(x).toContainText("P(None, None)");
  await expect(size).toHaveValue("3");
  await scope.settled();
  await scope.press("Data parallel");
  await expect(scope.panel).toContainText("size of 8 does not divide among the 6 devices");

  await scope.press("Remove the mesh");
  await expect(scope.panel).toContainText("Where");
  await scope.press("Undo");
  await expect(size).toHaveValue("3");
});

test("a preset and a pinned strategy follow a variable, and lose what no longer fits", async ({
  open,
}) => {
  const code = (name, rows) => `${name} = torch.randn(${rows}, 4)
w, v = torch.randn(4, 8), torch.randn(8, 4)
y = (${name} @ w).relu() @ v`;
  const scope = await open({ version: 2, code: code("batch", 8), values: false });
  await scope.press("Use a mesh of devices");
  await click(scope, presetOf(scope, "FSDP"));
  await scope.press("Pin, to compare with another");
  const editor = scope.root.locator(".cm-content");
  await editor.fill(code("rows", 8));
  await scope.settled();
  await expect(presetOf(scope, "FSDP")).toHaveAttribute("aria-pressed", "true");
  await expect(figuresOf(scope, "A device holds", "weights")).toHaveText(["32 B", "32 B"]);
  await editor.fill(code("rows", 9));
  await expect(scope.root).toContainText("The placement of rows no longer fits, and was removed.");
  await expect(scope.panel).toContainText("The pinned strategy no longer fits.");
});

test("a tensor's bytes can be read off its row", async ({ open }) => {
  const input = { dtype: "int8", shape: [128, 2048], fill: { kind: "constant", value: 0 } };
  const mesh = { X: 2, Y: 8, Z: 2 };
  const scope = await open({ version: 2, input, steps: [], values: false, mesh });
  await click(scope, chipOf(scope, "x", "rows"));
  await scope.press("Y");
  await expect(rowOf(scope, "x")).toContainText("16,384 bytes a device, 512 KiB in all");
});

test("ZeRO's stages can be read for billions of parameters, beside a pinned strategy", async ({
  page,
  open,
}) => {
  const code = readFileSync(new URL("../../evidence/networks/gpt2.py", import.meta.url), "utf8");
  const scope = await open({
    version: 2,
    code: code.replace("768, 12, 12", "8192, 64, 4"),
    values: false,
  });
  await scope.press("Use a mesh of devices");
  await click(scope, presetOf(scope, "Data parallel"));
  await scope.choose("precision", "mixed");
  const perParameter = figuresOf(scope, "A device holds", "bytes a parameter of 3.6 G");
  await expect(perParameter).toHaveText("16");
  for (const [stage, text] of [
    ["1", "(N = 8) 4 + 12/N = 5.5"],
    ["2", "(N = 8) 2 + 14/N = 3.75"],
    ["3", "(N = 8) 16/N = 2"],
  ]) {
    await scope.press(stage);
    await expect(perParameter).toHaveText(text);
  }
  await scope.press("Pin, to compare with another");
  await scope.press("off");
  await expect(figuresOf(scope, "A device sends", "in all")).toHaveText(["19.1 GB", "14.2 GB"]);

  await expect(scope.root.getByRole("table", { name: "A step takes" })).toHaveCount(0);
  await scope.root.getByText("Time, from your speeds").click();
  await scope.field("bandwidth, GB/s").fill("fast");
  await expect(scope.panel.getByRole("alert")).toContainText("A bandwidth is a number");
  await scope.field("bandwidth, GB/s").fill("100");
  await expect(figuresOf(scope, "A step takes", "sending")).toHaveText(["191 ms", "142 ms"]);
  await expect(scope.panel).toContainText("A model, not a measurement");
  await expectNoViolations(page, scope, "sizes");

  await page.reload();
  await scope.press("Swap");
  await expect(perParameter).toHaveText(["16", "(N = 8) 16/N = 2"]);
});

test("an exercise on shardings is answered with the chips, and keeps its answer", async ({
  open,
  page,
}) => {
  const placement = { x: { shard: [null, "X"] } };
  const input = { dtype: "float32", shape: [4, 4], fill: { kind: "count" } };
  const steps = [{ op: "softmax", axis: 0 }];
  const scope = await open({
    version: 2,
    input,
    steps,
    mesh: { X: 4 },
    placement,
    view: { ask: "placement" },
  });
  const chips = scope.root.locator(".to-shard .axis-chip");
  await chips.first().click();
  await scope.settled();
  await scope.press("Check");
  await expect(scope.root.getByText(/too many/)).toBeVisible();
  await chips.first().click();
  await expect(chips.first()).not.toHaveClass(/split/);
  await chips.last().click();
  await expect(chips.last()).toHaveClass(/split/);
  await page.reload();
  await expect(chips.last()).toHaveClass(/split/);
  await scope.press("Check");
  await expect(scope.root.getByText(/Each device sends .* and holds/)).toBeVisible();
  await expectNoViolations(page, scope, "an exercise on shardings");
});

test("a sharding that code gives can be dropped where it no longer fits", async ({ open }) => {
  const code = `import jax, jax.numpy as jnp
from jax.sharding import NamedSharding, PartitionSpec as P
jax.config.update("jax_num_cpu_devices", 2)
mesh = jax.make_mesh((2,), ("X",))
x = jax.device_put(jnp.arange(8.0).reshape(4, 2), NamedSharding(mesh, P("X", None)))
y = x * 2`;
  const scope = await open({ code });
  await scope.field("devices along X").fill("3");
  await scope.press("Drop 1 sharding that cannot fit");
  await expect(scope.root.locator(".messages")).toContainText("Every device now holds all of x.");
  await scope.settled();
  await expect(scope.root.getByRole("group", { name: "Sharding of x" })).toContainText(
    "P(None, None)",
  );
  await expect(scope.panel.getByRole("alert")).toHaveCount(0);
  await expect(scope.field("devices along X")).toHaveValue("3");
});

test("Sizes counts the optimiser that the code builds, until another is chosen", async ({
  open,
}) => {
  const code = `import torch
from torch import nn
model = nn.Linear(8, 8)
optimizer = torch.optim.RMSprop(model.parameters())
model(torch.ones(8, 8)).sum().backward()
`;
  const scope = await open({ version: 2, code, values: false, mesh: { X: 2 } });
  const perParameter = figuresOf(scope, "A device holds", "bytes a parameter");
  await expect(scope.panel.locator(".regime option:checked").first()).toHaveText(
    "RMSprop, as in the code",
  );
  await expect(perParameter).toHaveText("12");
  await scope.choose("optimiser", "adam");
  await expect(perParameter).toHaveText("16");
  await scope.choose("optimiser", "code");
  await expect(perParameter).toHaveText("12");
});
