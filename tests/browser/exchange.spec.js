import { counting, expect, expectNoViolations, test } from "./support.js";

const CONVOLUTION = {
  input: counting(16, 16),
  tensors: { w: counting(3, 3) },
  steps: [{ op: "conv", inputs: ["x", "w"], pads: "same" }],
  target: { tiles: 4 },
};
const split = (...parts) => ({ x: { split: parts }, y: { split: parts } });
const exchanging = (scene) => ({ ...scene, view: { exchange: true } });

async function place(scope, name, parts) {
  await scope.choose(`placement of ${name}`, "split");
  for (const [axis, count] of parts.entries())
    await scope.field(`parts of ${name} on axis ${axis}`).fill(`${count}`);
  await scope.settled();
}

test("strips and blocks are placed, pinned side by side, and there after a reload", async ({
  open,
  page,
}) => {
  const scope = await open(CONVOLUTION);
  await scope.press("Exchange");
  for (const name of ["x", "y"]) await place(scope, name, [4, 1]);
  await expect(scope.panel).toContainText("384 bytes of x");
  await scope.panel.getByText("Cost", { exact: true }).click();
  await scope.press("Pin, to compare with another");
  for (const name of ["x", "y"]) await place(scope, name, [2, 2]);
  await expect(scope.panel).toContainText("272 bytes of x");
  await expectNoViolations(page, scope, "exchange");

  await expect.poll(() => decodeURIComponent(page.url())).toContain('"y":{"split":[2,2]}');
  await page.reload();
  const table = scope.panel.getByRole("table", { name: "Two placements" });
  await expect(table).toContainText(/bytes moved\s*492\s*380/);
  await scope.press("Swap");
  await expect(table).toContainText(/bytes moved\s*380\s*492/);
});

test("an arrow lights what travels, and a tile says what it holds, fetches and computes", async ({
  open,
}) => {
  const scope = await open(
    exchanging({ ...CONVOLUTION, input: counting(4, 4), placement: split(2, 2) }),
  );
  await scope.panel.locator('[data-from="1"][data-tile="0"] text').click();
  await expect(scope.strip).toContainText("From tile 1 to tile 0: 8 bytes of x");
  await scope.lit("x").toBe("0,2 1,2");
  await scope.panel.locator('[data-tile="3"]:not([data-from])').click();
  await expect(scope.strip).toContainText(
    /holds 16 bytes of x.*fetches 20 bytes of x.*36 operations/s,
  );
});

test("a step runs as an exchange and then a computation", async ({ open }) => {
  const scope = await open(exchanging({ ...CONVOLUTION, placement: split(4, 1) }));
  await scope.press("Run the step");
  await expect(scope.panel.locator(".flying").first()).toBeVisible();
  await expect(scope.panel).toContainText("all wait for the busiest", { timeout: 10_000 });
  await expect(scope.panel.locator(".flying")).toHaveCount(0);
});

test("a chip's exchange is a matrix, forward and backward", async ({ open }) => {
  const scope = await open(
    exchanging({ ...CONVOLUTION, input: counting(300, 300), target: "mk2" }),
  );
  await scope.panel.locator("[data-matrix]").click({ position: { x: 1, y: 1 } });
  await expect(scope.strip).toContainText(/From tiles 0–\d+ to tiles 0–\d+: [\d,]+ bytes of x/);
  await scope.press("Backward");
  await expect(scope.panel).toContainText("bytes of dy");
});

test("a split that is too fine says so, and keeps what was typed", async ({ open }) => {
  const scope = await open(exchanging({ ...CONVOLUTION, placement: split(2, 2) }));
  await scope.field("parts of x on axis 0").fill("3");
  await expect(scope.panel.getByRole("alert")).toContainText(
    "more blocks than the machine's 4 tiles",
  );
  await expect(scope.field("parts of x on axis 0")).toHaveValue("3");
});

test("a placement follows its tensor when a step is added", async ({ open }) => {
  const scope = await open(exchanging({ ...CONVOLUTION, placement: split(2, 2) }));
  await scope.add("ReLU");
  await expect(scope.root.getByLabel("placement of h1")).toHaveValue("split");
  await expect(scope.root.getByLabel("placement of y")).toHaveValue("automatic");
});

test("a budget shows what an answer costs, and hides its own", async ({ open }) => {
  const scope = await open({ ...CONVOLUTION, placement: split(2, 2), view: { ask: "placement" } });
  await expect(scope.root.locator(".question")).toContainText("at most 380 bytes");
  await expect(scope.panel).not.toContainText("272");
  for (const [answer, verdict] of [
    ["4 x 1", "moves 492 bytes"],
    ["2×2", "That is right"],
  ]) {
    for (const name of ["x", "y"]) await scope.field(`placement of ${name}`).fill(answer);
    await scope.press("Check");
    await expect(scope.marking).toContainText(verdict);
  }
  await expect(scope.panel).toContainText("272 bytes of x");
});

test("every kind of placement can be chosen", async ({ open }) => {
  const scope = await open(exchanging({ ...CONVOLUTION, placement: split(2, 2) }));
  for (const [kind, bytes] of [
    ["linear", 720],
    ["tile", 972],
  ]) {
    await scope.choose("placement of x", kind);
    await expect(scope.panel).toContainText(`${bytes} bytes of x`);
  }
});

test("the tiles' colours of Exchange do not follow into another example", async ({ open }) => {
  const scope = await open(CONVOLUTION);
  await scope.press("Exchange");
  const stage = scope.root.locator(".stage");
  await expect(stage).toContainText("Each tile has a colour");
  await scope.press("A transformer");
  await expect(scope.root.getByRole("group", { name: "Output" })).toBeVisible();
  await expect(stage).not.toContainText("Each tile has a colour");
});
