// The Depth panel: its rows, its numbers, its sentences and its pinned version.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { PHONE, expect, expectNoViolations, host, linkToLesson, test } from "./support.js";

const read = (name) =>
  readFileSync(new URL(`../../evidence/depth/${name}`, import.meta.url), "utf8");
const inDepth = (code, view) => ({ version: 2, code, view: { aside: "depth", ...view } });

/** Each turn multiplies every cell by exactly this factor. */
const scaling = (factor, turns = 10) => `h = np.ones((8, 4), np.float32)
w = np.eye(4, dtype=np.float32) * ${factor}
for _ in range(${turns}):
    h = np.maximum(h @ w, 0)`;

const rowsOf = (scope) =>
  scope.root.getByRole("listbox", { name: "Rows of the chart" }).getByRole("option");
const textsOf = (scope) => rowsOf(scope).evaluateAll((rows) => rows.map((row) => row.ariaLabel));
const namesOf = async (scope) => (await textsOf(scope)).map((text) => text.split(": ")[0]);
const findingsOf = (scope) => scope.root.locator(".findings");
const counted = (count, name) => Array.from({ length: count }, (_, i) => name(i));

async function write(scope, code) {
  await scope.root.locator(".cm-content").fill(code);
  await scope.settled();
}

/** The pinned version, as a link holds it. */
async function pinOf(scope) {
  await scope.press("Pin to compare");
  await scope.settled();
  await scope.press("Embed");
  const snippet = await scope.field("snippet").inputValue();
  await scope.press("Close");
  await scope.press("Unpin");
  await scope.settled();
  const [, json] = /scene='(.*)'/s.exec(snippet);
  return JSON.parse(json).view.depthPin;
}

for (const [name, theirs] of Object.entries(JSON.parse(read("sizes.json"))))
  test(`the sizes and idle units of ${name} are PyTorch's own`, async ({ open }) => {
    const scope = await open(inDepth(read(`${name}.py`)));
    const expectSizes = (rows, sizes) => {
      expect(rows).toHaveLength(sizes.length);
      for (const [i, { values, gradient }] of rows.entries())
        for (const [j, { size }] of [values, gradient].entries())
          expect(size / sizes[i][j]).toBeCloseTo(1, 3);
    };
    const [, ...layers] = (await pinOf(scope)).rows;
    expectSizes(layers, theirs.layers);
    expect(layers.map(({ idle }) => [...idle.cells, ...idle.units])).toEqual(theirs.idle);
    await scope.choose("Rows", "weights");
    await scope.settled();
    expectSizes((await pinOf(scope)).rows, theirs.weights);
  });

test("a network that vanishes leans and is coloured unlike one that explodes", async ({ open }) => {
  const scope = await open(inDepth(scaling(0.5)));
  const seen = () =>
    scope.root.getByRole("img", { name: "Chart of sizes" }).evaluate((chart) => {
      const dots = [...chart.querySelector("circle").parentElement.children];
      const hills = [...chart.querySelectorAll('path[fill-opacity="0.8"]')];
      return [
        Math.sign(dots.at(-1).cx.baseVal.value - dots[0].cx.baseVal.value),
        ...new Set(hills.map((hill) => hill.getAttribute("fill"))),
      ];
    });
  await expect(findingsOf(scope)).toHaveText(
    "Values shrink: each layer multiplies their size by about 0.5. Going back, gradients shrink: each layer multiplies their size by about 0.5.",
  );
  expect(await seen()).toEqual([-1, "#1f5fb0"]);
  await write(scope, scaling(3));
  await expect(findingsOf(scope)).toContainText(
    "Values grow: each layer multiplies their size by about 3.",
  );
  expect(await seen()).toEqual([1, "#c2410c"]);
});

test("no factor is named unless every layer has it", async ({ open }) => {
  const by = (factors) =>
    `h = np.ones((2, 2))\nfor f in ${JSON.stringify(factors)}:\n    h = h @ (np.eye(2) * f)`;
  const scope = await open(inDepth(by([1, 1, 1, 0.001, 1, 1])));
  await expect(findingsOf(scope)).toContainText("Values shrink from 1 to 0.001.");
  await write(scope, by([1, 2, 8, 2, 8, 2, 8]));
  await expect(findingsOf(scope)).toContainText(
    "Values grow: on average, a layer multiplies their size by 4.",
  );
  await write(scope, by([1, 10, 10, 0.1, 0.1, 1]));
  await expect(findingsOf(scope)).toContainText("Values vary in size, between 1 and 100.");
  await write(scope, by([1, 1.1, 0.9, 1.1, 0.9, 1]));
  await expect(findingsOf(scope)).toContainText("Values keep their size, between 0.98 and 1.1.");
  // Three layers are too few to show a trend.
  await write(scope, `${by([0.1, 0.1, 0.1])} + 0`);
  await expect(findingsOf(scope)).toHaveText("");
});

test("tiny and huge numbers, zeros, NaN and masks are each shown as they are", async ({ open }) => {
  const scope = await open(
    inDepth(`x = np.array([3.0, -4.0, 0.0, 0.0])
tiny = x * 1e-310
huge = x * 4e307
narrow = (x * 1e-40).astype(np.float32)
none = x * 0
masked = np.where(x < 0, -np.inf, x)
over = huge * 1.25
broken = over - over`),
  );
  const sizes = Object.fromEntries(
    (await textsOf(scope)).map((text) => text.split(";")[0].split(": size ")),
  );
  expect(sizes).toMatchObject({
    x: "2.5",
    tiny: "2.5e−310",
    huge: "1e308",
    narrow: "2.5e−40",
    none: "0",
    masked: "1.73 beside −∞",
    over: "8.66e307 beside −∞",
    broken: "0 beside NaN",
  });
  await expect(findingsOf(scope)).toContainText("Values first hold NaN at broken.");
  // Only `none` is all zeros. The first panel is that of the values.
  const chart = scope.root.getByRole("img", { name: "Chart of sizes" });
  await expect(
    chart.locator("g:has(> g > circle)").first().getByText("0", { exact: true }),
  ).toHaveCount(1);
  await rowsOf(scope).nth(1).click();
  await expect(
    scope.root.getByRole("img", { name: "Histogram of values, from −4e−310 to 3e−310" }),
  ).toBeVisible();

  await write(scope, scaling(1e9, 6));
  await expect(findingsOf(scope)).toContainText("by about 1e9. They first hold ∞ at turn 4.");
  await write(scope, scaling(1e-10, 6));
  await expect(findingsOf(scope)).toContainText("They are all 0 from turn 4 on.");
});

test("a recurrent network has a row for each turn's state, and its units follow the product", async ({
  open,
}) => {
  const scope = await open(
    inDepth(`xs, h = np.ones((6, 2, 3)), np.zeros((2, 4))
u, w, v = np.ones((3, 4)), np.eye(4), np.ones((4, 1))
for t in range(6):
    h = np.tanh(xs[t] @ u + h @ w)
    y = h @ v`),
  );
  const [, ...turns] = await textsOf(scope);
  expect(turns).toEqual(
    counted(6, (t) => expect.stringMatching(`^turn ${t}: size 0.99.*100% of cells saturated`)),
  );
  await write(
    scope,
    "w = np.diag([1.0, -1, 1])\nh = np.ones((3, 8))\nfor _ in range(3):\n    h = np.maximum(w @ h, 0)",
  );
  expect((await textsOf(scope)).at(-1)).toContain("33% of cells at 0, 1 of 3 units dead");
  await expect(findingsOf(scope)).toHaveText("In turn 0, 33% of units are dead for this batch.");
  // One case cannot tell a dead unit from one that is only off.
  await write(
    scope,
    "w = np.diag([1.0, -1, 1])\nh = np.ones(3)\nfor _ in range(3):\n    h = np.maximum(w @ h, 0)",
  );
  expect((await textsOf(scope)).at(-1)).toMatch(/33% of cells at 0$/);
});

test("rows go by their layers, and by turns only where those tell them apart", async ({ open }) => {
  const scope = await open(
    inDepth(`pair = lambda: nn.ModuleList([nn.Sequential(nn.Linear(4, 4), nn.ReLU()) for _ in range(2)])
downs, ups = pair(), pair()
x = torch.randn(2, 4)
for i in range(2):
    x = downs[i](x) * 2
for i in range(2):
    x = ups[i](x * 2)`),
  );
  const layers = async () => (await namesOf(scope)).slice(1);
  await expect.poll(layers).toEqual(["downs[0]", "downs[1]", "ups[0]", "ups[1]"]);
  for (const kind of ["LSTM", "GRU"]) {
    await write(
      scope,
      `${kind.toLowerCase()} = nn.${kind}(3, 4)\nout, _ = ${kind.toLowerCase()}(torch.randn(5, 1, 3))\ny = out.sum()`,
    );
    await expect.poll(layers).toEqual(counted(5, (t) => `${kind.toLowerCase()}.turn ${t}`));
  }
  await write(
    scope,
    `model = nn.Sequential(*[nn.Linear(2, 2) for _ in range(4)])
for _ in range(3):
    model(torch.ones(3, 2)).sum().backward()`,
  );
  await expect.poll(layers).toEqual(counted(4, (i) => `model[${i}]`));
});

test("a pin stays for a model that is pasted, or opened from a file", async ({ open }) => {
  const scope = await open(inDepth(scaling(0.5)));
  await scope.press("Pin to compare");
  await scope.press("Paste your model");
  await scope.field("Your model’s code").fill(scaling(3));
  await scope.press("Show my model");
  await expect(findingsOf(scope)).toHaveText([/about 0\.5\./, /about 3\./]);
  await scope.press("Paste your model");
  const file = { name: "net.py", mimeType: "text/plain", buffer: Buffer.from(scaling(2)) };
  await scope.root.getByLabel("model file").setInputFiles(file);
  await expect(findingsOf(scope)).toHaveText([/about 0\.5\./, /about 2\./]);
});

test("in a narrow column the chart is not cut", async ({ open, page }) => {
  await page.setViewportSize({ width: 760, height: 600 });
  const scope = await open(inDepth(scaling(0.5)));
  await scope.press("Pin to compare");
  await scope.settled();
  const chart = scope.root.getByRole("img", { name: "network: Now" });
  await chart.evaluate((own) => own.scrollIntoView({ block: "center" }));
  await expect(chart).toBeInViewport({ ratio: 0.99 });
});

test("a chain of forms has a row for each activation, or for each step", async ({ open }) => {
  const steps = counted(3, (i) => [
    { op: "matmul", inputs: [i ? `a${i - 1}` : "x", "w"] },
    { op: "tanh", name: `a${i}` },
  ]).flat();
  const square = { dtype: "float32", shape: [2, 2], data: [1, 0, 0, 1] };
  const scope = await open({ version: 2, input: square, tensors: { w: square }, steps });
  await scope.press("Depth");
  await expect(rowsOf(scope)).toHaveCount(4);
  await scope.choose("Rows", "steps");
  await expect(rowsOf(scope)).toHaveCount(7);
});

test("a long network is thinned, says so, and keeps its factor", async ({ open }) => {
  const scope = await open(inDepth(scaling(0.9, 600)));
  await expect(rowsOf(scope)).toHaveCount(301);
  await expect(scope.panel).toContainText("one layer in 2 is shown");
  await expect(findingsOf(scope)).toContainText(
    "on average, a layer multiplies their size by 0.9.",
  );
});

test("rows and steps choose one another, by pointer and by keys", async ({ open, page }) => {
  const scope = await open(inDepth(read("residual.py")));
  const [names, where] = [
    await namesOf(scope),
    scope.root.getByRole("list", { name: "Where this step is" }),
  ];
  expect(names.slice(1)).toEqual(counted(6, (i) => expect.stringContaining(`[${i}]`)));
  const marked = rowsOf(scope).and(page.locator("[aria-selected=true]"));
  await rowsOf(scope).nth(3).click();
  await expect(where).toContainText("[2]");
  await page.keyboard.press("ArrowDown");
  await expect(where).toContainText("[3]");
  await scope.press("Next step");
  await expect(marked).toHaveAccessibleName(/\[4]/);
  await expect(scope.root.getByRole("button", { name: "Undo" })).toHaveCount(0);
});

test("a pinned version outlasts edits, Undo, a reload and an embed, and shares the scales", async ({
  open,
  page,
}) => {
  const scope = await open(inDepth(scaling(0.5)));
  await write(scope, scaling(0.25));
  await scope.press("Pin to compare");
  await scope.field("Title of the pinned version").fill("<b>A quarter");
  await write(scope, scaling(3, 12));
  const expectBoth = async (own, factor) => {
    await expect(findingsOf(own)).toHaveText([/about 0\.25\./, new RegExp(`about ${factor}\\.`)]);
    await expect(own.root.getByRole("img", { name: "network: <b>A quarter" })).toBeVisible();
  };
  await expectBoth(scope, 3);
  // Both begin at a size of 1.
  const starts = await scope.root
    .getByRole("img", { name: "Chart of sizes" })
    .evaluateAll((charts) => charts.map((chart) => chart.querySelector("circle").outerHTML));
  expect(starts[0]).toBe(starts[1]);
  await scope.press("Undo");
  await scope.press("Undo");
  await expectBoth(scope, 0.5);
  await scope.press("Unpin");
  await expect(findingsOf(scope)).toHaveCount(1);
  await scope.press("Put back");
  await scope.settled();
  await page.reload();
  await expectBoth(scope, 0.5);
  await scope.press("Embed");
  const embedded = await host(page, await scope.field("snippet").inputValue());
  await expectBoth(embedded(0), 0.5);
});

test("a lesson's page carries a pin", async ({ open }) => {
  const rows = [1, 10, 100, 1000].map((size, i) => ({ name: `layer ${i}`, values: { size } }));
  const depthPin = { title: "Too large", grain: "layers", alike: [0, 4], rows };
  const pages = [depthPin, undefined].map((own) => ({
    caption: "Look.",
    scene: inDepth(scaling(1), { depthPin: own }),
  }));
  const scope = await open(linkToLesson({ version: 2, title: "Depth", pages }));
  await expect(findingsOf(scope)).toHaveText([/about 10\./, /keep their size, at 1\./]);
  await scope.root.locator(".app").press("PageDown");
  await expect(findingsOf(scope)).toHaveCount(1);
});

test("a damaged pin costs nothing else", async ({ open }) => {
  const depthPin = { title: "", grain: "layers", rows: [{ name: "a", values: { size: -1 } }] };
  const scope = await open(inDepth(scaling(2), { depthPin }));
  await expect(scope.root.getByText("view.depthPin")).toBeVisible();
  await expect(findingsOf(scope)).toHaveText([/about 2\./]);
});

test("the chart exports as plain SVG, even if its panel was never opened", async ({
  open,
  page,
}) => {
  const fetched = [];
  page.on("request", (request) => fetched.push(request.url()));
  const scope = await open({ version: 2, code: scaling(0.5) });
  await scope.press("Export");
  expect(fetched.join()).not.toContain("/plot-");
  await scope.root.getByRole("checkbox", { name: "Depth" }).check();
  const download = page.waitForEvent("download");
  await scope.press("Save SVG");
  expect(fetched.join()).toContain("/plot-");
  const svg = readFileSync(await (await download).path(), "utf8");
  expect(svg).not.toMatch(/foreignObject|var\(|<style|<script|class=|<!--/);
  expect(svg).toContain("turn 9");
  expect(svg).toContain("by about 0.5.");
  expect(execFileSync("rsvg-convert", { input: svg }).length).toBeGreaterThan(0);
});

for (const colorScheme of ["light", "dark"])
  test(`it has a table, and axe finds nothing in the ${colorScheme} theme`, async ({
    open,
    page,
  }) => {
    await page.emulateMedia({ colorScheme });
    const scope = await open(inDepth(scaling(0.5, 7)));
    await expectNoViolations(page, scope, "alone");
    await scope.press("Pin to compare");
    await scope.root.getByText("Table, and what is counted").click();
    const row = scope.root
      .getByRole("table", { name: "Before" })
      .getByRole("row", { name: "turn 1" });
    await expect(row.getByRole("cell")).toHaveText([
      "0.25",
      "0.0313",
      "0% of cells at 0, 0 of 4 units dead",
    ]);
    await expectNoViolations(page, scope, "pinned");
  });

test.describe("on a phone", () => {
  test.use(PHONE);

  test("two versions stand side by side within the screen, and a tap chooses a row", async ({
    open,
  }) => {
    const scope = await open(inDepth(scaling(0.5)));
    await scope.press("Pin to compare");
    await expect(findingsOf(scope)).toHaveCount(2);
    await scope.settled();
    const charts = await scope.root.getByRole("img", { name: "Chart of sizes" }).all();
    const [left, right] = await Promise.all(charts.map((chart) => chart.boundingBox()));
    expect(left.y).toBe(right.y);
    expect(right.x + right.width).toBeLessThanOrEqual(390);
    await rowsOf(scope).nth(5).tap();
    await expect(scope.root.getByRole("list", { name: "Where this step is" })).toContainText(
      "turn 4",
    );
  });
});
