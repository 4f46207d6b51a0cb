import { execFileSync } from "node:child_process";
import { PHONE, counting, expect, expectNoViolations, host, test } from "./support.js";

/** Four devices hold 0, 1, 2, 3 plus their number. */
const SUM = {
  version: 2,
  input: {
    dtype: "float32",
    shape: [4, 4],
    data: [0, 1, 2, 3, 1, 2, 3, 4, 2, 3, 4, 5, 3, 4, 5, 6],
  },
  steps: [{ op: "sum", axes: [0] }],
  mesh: { X: 4 },
  placement: { x: { shard: ["X", null] } },
};
const LAYERS = {
  version: 2,
  input: counting(2, 2),
  tensors: { w1: counting(2, 2), w2: counting(2, 2) },
  steps: [
    { op: "matmul", inputs: ["x", "w1"], name: "h" },
    { op: "matmul", inputs: ["h", "w2"] },
  ],
  mesh: { X: 2, Y: 2 },
  placement: { x: { shard: ["X", null] }, w1: { shard: [null, "Y"] }, w2: { shard: ["Y", null] } },
};
const REDUCING = { form: { tensor: "y", as: "all_reduce" } };

const figureOf = (scope) => scope.panel.getByRole("application", { name: /^Devices/ });
const heldOn = (scope) =>
  scope.panel.getByRole("list", { name: "What each device holds" }).getByRole("listitem");
const said = (scope) => scope.panel.locator(".said");
const drawnTexts = (scope) =>
  expect.poll(async () => (await figureOf(scope).locator("text").allTextContents()).join("|"));

test("an all-reduce goes from partial sums to 6, 10, 14, 18, hop by hop", async ({
  open,
  page,
}) => {
  const scope = await open(SUM);
  await expect(scope.root.getByRole("group", { name: "Panel" }).getByRole("button")).toHaveText([
    "Devices",
    /Compare/,
    "Sizes",
  ]);
  await scope.press("y, partial sums");
  await expect(heldOn(scope)).toHaveText([
    /: 0, 1, 2, 3$/,
    /: 1, 2, 3, 4$/,
    /: 2, 3, 4, 5$/,
    /: 3, 4, 5, 6$/,
  ]);
  await drawnTexts(scope).toContain("+|+|+|0|1|2|3|1|2|3|4|");
  await scope.press("y, all-reduce over X");
  await drawnTexts(scope).toContain(`=|=|=${"|6|10|14|18".repeat(4)}`);

  await scope.root.getByRole("slider", { name: "Hop" }).fill("1");
  await expect(said(scope)).toHaveText(
    /2 of 4 terms. On device 1, 3 \+ 4 = 7. Each has sent 4 of 24 bytes/,
  );
  await scope.press("Next hop");
  await expect(heldOn(scope).nth(2)).toHaveText("Device 2 has sent 8 bytes: 4, 12");
  await expect(figureOf(scope).locator("[data-route]")).toHaveCount(4);
  await expect(figureOf(scope).locator(".travelling")).toHaveCount(0);
  await expectNoViolations(page, scope, "a hop");
  await page.reload();
  await expect(said(scope)).toContainText("8 of 24 bytes");

  await scope.root.getByRole("slider", { name: "Hop" }).fill("5");
  await scope.press("Play the hops");
  await expect(said(scope)).toContainText("24 of 24 bytes");
  await expect(heldOn(scope).last()).toHaveText(/as device 0 does: 6, 10, 14, 18$/);
  await expect(scope.root.getByRole("button", { name: "Play the hops" })).toBeVisible();
});

test("a cell is lit wherever it is held, and a device lights its cells", async ({ open, page }) => {
  const scope = await open({ ...LAYERS, view: { step: 1, colouring: "tile", panel: "memory" } });
  const litDevices = () =>
    expect.poll(() =>
      figureOf(scope)
        .locator("[data-lights]:has([data-light])")
        .evaluateAll((all) => all.map((one) => one.dataset.lights).join()),
    );
  await scope.painted("w2").toEqual(["1 0", "2 0", "3 1", "4 1"]);
  await scope.cell("y", 1, 0).click();
  await expect(scope.strip).toContainText(
    "y[1,0] = 15 + 66 = 81: the parts of devices 2 and 3, added along Y",
  );
  await expect(scope.strip).toContainText("y[1,0] is on devices 2 and 3");
  await litDevices().toBe("2,3");
  await scope.cell("dw2", 1, 0).click();
  await expect(scope.strip).toContainText(
    "dw2[1,0] = 10 + 22 = 32: the parts of devices 1 and 3, added along X",
  );
  await expect(scope.root.getByRole("button", { name: "Backward", exact: true })).toHaveAttribute(
    "aria-pressed",
    "true",
  );

  await page.mouse.move(0, 0);
  for (const key of ["ArrowRight", "ArrowRight", "ArrowDown"]) await figureOf(scope).press(key);
  await expect(scope.strip).toContainText(
    "Device 3 stores h[1:2, 1:2] (4 bytes), w2[1:2, :] (8 bytes)",
  );
  await scope.lit("w2").toBe("1,0 1,1");
  await litDevices().toBe("3");
  await expect(scope.root.locator(".app")).not.toContainText(/\btiles?\b/i, { useInnerText: true });
});

test("the band and the list lead to each collective, and say why it is needed", async ({
  open,
  page,
}) => {
  await page.emulateMedia({ colorScheme: "dark" });
  const scope = await open(LAYERS);
  const tags = scope.root.locator(".map").getByRole("button", { name: /^(Forward|Backward) all/ });
  await expect(tags).toHaveCount(4);
  await scope.root
    .getByRole("button", {
      name: /^Backward all-reduce of dw2 over X. Each device along X has summed/,
    })
    .click();
  await expect(scope.root.getByRole("button", { name: "dw2, all-reduce over X" })).toHaveAttribute(
    "aria-pressed",
    "true",
  );
  await expect(said(scope)).toContainText("0 of 8 bytes");
  await scope.panel.getByText("4 collectives: each device sends 32 B").click();
  await scope.panel.getByRole("list", { name: "Forward collectives" }).getByRole("button").click();
  await expect(figureOf(scope).getByRole("img")).toHaveAccessibleName(
    "y, all-reduce over Y. X splits axis 0. Y is the ring",
  );
  await expect(scope.root.getByText("A real compiler weighs costs")).toBeVisible();
  await expectNoViolations(page, scope, "the list, in the dark");
});

test("a network's folded boxes count their collectives, with values or without", async ({
  open,
  page,
}) => {
  const code = `import torch
model = torch.nn.Sequential(*[torch.nn.Linear(4, 4 + i // 5) for i in range(6)])
x = torch.randn(2, 4)
y = model(x)`;
  const scene = { version: 2, code, mesh: { X: 2 }, placement: { x: { shard: ["X", null] } } };
  const scope = await open(scene);
  const counted = scope.root.getByRole("button", { name: /^\d+ backward collectives/ }).first();
  await counted.focus();
  await expect(scope.root.locator(".why")).toContainText("so the partial sums are added");
  await expectNoViolations(page, scope, "the map");
  await counted.press("Enter");
  await expect(said(scope)).toContainText("Each device cuts its partial sums into 2 chunks");
  await page.goto("about:blank");
  await open({ ...scene, values: false });
  await expect(scope.root.locator(".survey")).toBeVisible();
  await counted.click();
  await expect(scope.root.locator(".why")).toContainText("Backward all-reduce");
});

test("a hop is exported as plain SVG", async ({ open }) => {
  const scope = await open({ ...SUM, view: { ...REDUCING, hop: 3 } });
  await scope.press("Export");
  const dialog = scope.root.getByRole("dialog");
  await expect(dialog.getByLabel("Memory")).toHaveCount(0);
  await dialog.getByLabel("Devices", { exact: true }).check();
  await dialog.getByLabel("Tensors", { exact: true }).uncheck();
  await scope.settled();
  const source = await dialog.getByAltText("Preview of the figure").getAttribute("src");
  const svg = decodeURIComponent(source.slice(source.indexOf(",") + 1));
  expect(svg).not.toMatch(/foreignObject|var\(|<style|class=|NaN|undefined/);
  expect(svg).toMatch(/y, all-reduce over X: hop 3 of 6.*>18<.*12 of 24 bytes/);
  expect(execFileSync("rsvg-convert", { input: svg }).length).toBeGreaterThan(5000);
});

test("in an embed the cells fly, unless the reader wants no motion", async ({ page }) => {
  const scene = JSON.stringify({ ...SUM, view: { ...REDUCING, hop: 1 } });
  const embeds = await host(
    page,
    `<script type="module" src="site/tile-scope.js"></script><tile-scope scene='${scene}'></tile-scope>`,
  );
  const scope = embeds(0);
  await expect(figureOf(scope).locator(".travelling text")).toHaveText(["3", "1", "3", "5"]);
  await page.emulateMedia({ reducedMotion: "reduce" });
  await scope.press("Next hop");
  await expect(said(scope)).toContainText("8 of 24 bytes");
  await expect(figureOf(scope).locator(".travelling")).toHaveCount(0);
});

test.describe("on a phone", () => {
  test.use(PHONE);

  test("a large tensor on 32 devices fits, with its bytes", async ({ open }) => {
    const scope = await open({
      version: 2,
      input: { dtype: "int8", shape: [128, 2048], fill: { kind: "constant", value: 1 } },
      steps: [{ op: "transpose" }],
      mesh: { X: 2, Y: 8, Z: 2 },
      placement: { x: { shard: [["X", "Y"], null] } },
    });
    await expect(scope.panel).toContainText(
      "16,384 bytes. In all they hold 524,288 bytes (512 KiB)",
    );
    await expect(figureOf(scope).locator("[data-tile]")).toHaveCount(32);
    expect(await figureOf(scope).evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
    await figureOf(scope).locator('[data-tile="5"]').tap();
    await expect(scope.strip).toContainText("Device 5 stores x[16:24, :] (16,384 bytes)");
  });
});
