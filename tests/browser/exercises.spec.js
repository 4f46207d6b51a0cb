import { PHONE, counting, expect, lessonNamed, linkToLesson, test } from "./support.js";

const REFLECT = {
  input: counting(3),
  steps: [{ op: "pad", pads: [[2, 0]], mode: "reflect" }],
  upstream: { kind: "count" },
  target: { tiles: 3, grain: 1, minElements: 1 },
};
const asking = (ask, scene = REFLECT) => ({ ...scene, view: { ask } });
const pageOf = (name, number) => linkToLesson({ pages: [lessonNamed(name).pages[number - 1]] });

/** Types from the named box on, as a student does, where the last Enter checks. */
async function answer(scope, first, ...texts) {
  await scope.field(first).selectText();
  for (const text of texts) {
    await scope.root.page().keyboard.type(text);
    await scope.root.page().keyboard.press("Enter");
  }
}

const GRIDS = [
  ["output", "y[0]", ["3", "2", "1", "2", "3"], "y[0] comes from x[2]", "x", "2"],
  ["gradient", "dx[0]", ["3", "6", "6"], "dx[0] comes from dy[2]", "dy", "2"],
  ["layout", "tile of y[0]", ["2", "1", "0", "1", "2"], "y[0] comes from x[2]", "x", "2"],
];

for (const [ask, first, key, hint, source, lit] of GRIDS) {
  test(`asked for the ${ask}, a wrong cell shows its sources and a right one passes`, async ({
    open,
  }) => {
    const scope = await open(asking(ask));
    await answer(scope, first, "0", ...key.slice(1));
    await expect(scope.marking).toContainText(`${key.length - 1} right, 1 wrong.`);
    await scope.field(first).click();
    await expect(scope.marking).toContainText(hint);
    await scope.lit(source).toBe(lit);
    await answer(scope, first, ...key);
    await expect(scope.marking).toContainText(`Right, in ${key.length} cells`);
  });
}

test("asked for the shape, a wrong answer names the axis", async ({ open }) => {
  const scope = await open(
    asking("shape", { input: counting(2, 5), steps: [{ op: "subsample", strides: [1, 2] }] }),
  );
  await answer(scope, "shape of y", "2x2");
  await expect(scope.marking).toContainText("Look again at axis 1");
  await expect(scope.root.locator(".app")).not.toContainText("2×3");
  await answer(scope, "shape of y", "(2, 3)");
  await expect(scope.marking).toContainText("That is right.");
});

test("asked for the shape of a sum, its operands stand apart and unstretched", async ({ open }) => {
  const scope = await open(pageOf("broadcasting", 5));
  await scope.painted("x").toHaveLength(6);
  const [x, b] = await Promise.all(["x", "b"].map((name) => scope.grid(name).boundingBox()));
  expect(x.x + x.width).toBeLessThan(b.x);
  await expect(scope.root.locator(".stage")).not.toContainText("broadcast copy");
});

test("dropout shows its mask, and fractions and roundings both pass", async ({ open }) => {
  const scope = await open(
    asking("output", { input: counting(5), steps: [{ op: "dropout", ratio: 0.25, seed: 11 }] }),
  );
  const mask = await scope
    .grid("mask")
    .getByRole("gridcell")
    .evaluateAll((cells) => cells.map((cell) => Number(cell.dataset.exact)));
  const kept = (i) => (i % 2 ? `${4 * (i + 1)}/3` : ((i + 1) / 0.75).toFixed(2));
  await expect(scope.root.getByRole("group", { name: "Question" })).toContainText(
    "Round to 2 decimal places",
  );
  await answer(scope, "y[0]", ...mask.map((bit, i) => (bit ? kept(i) : "0")));
  await expect(scope.marking).toContainText("Right, in 5 cells");
});

test("the answer is nowhere until it is asked for", async ({ open, page }) => {
  const scope = await open({
    input: { dtype: "float32", shape: [2], data: [0, 1] },
    steps: [{ op: "softmax" }],
    view: { ask: "output", panel: "steps", selection: { tensor: "y", index: [1] } },
  });
  const ANSWER = /0\.(73|26[89]|27\b)/;
  const everything = () =>
    scope.root.evaluate(({ shadowRoot }) =>
      [...shadowRoot.querySelectorAll("*")]
        .flatMap((one) => [one.textContent, one.ariaLabel, one.value, one.dataset.exact])
        .join(" "),
    );
  await scope.cell("x", 1).click();
  await scope.settled();
  expect(await everything()).not.toMatch(ANSWER);
  for (const name of ["Save", "Share", "Embed", "Export"]) {
    await scope.press(name);
    await scope.settled();
    expect(await everything(), name).not.toMatch(ANSWER);
    if (name === "Save")
      await expect(scope.root.getByRole("dialog").getByRole("option", { name: /^y/ })).toHaveCount(
        0,
      );
    if (name === "Export") {
      const [download] = await Promise.all([
        page.waitForEvent("download"),
        scope.root.getByRole("button", { name: /SVG/ }).click(),
      ]);
      const svg = Buffer.concat(await (await download.createReadStream()).toArray()).toString();
      expect(svg.match(/>[^<]+</g).join()).not.toMatch(ANSWER);
    }
    await page.keyboard.press("Escape");
  }
  await scope.press("Show answer");
  await expect.poll(everything).toMatch(ANSWER);
  await scope.press("Hide answer");
  await expect.poll(everything).not.toMatch(ANSWER);
});

test("each problem keeps its answers, over a reload too", async ({ open, page }) => {
  const scope = await open(asking("gradient"));
  const question = scope.root.locator(".middle");
  await scope.field("dx[0]").fill("3");
  const first = await question.ariaSnapshot();
  await scope.press("Another");
  await expect(scope.marking).toContainText("Problem 2.");
  await scope.field("dx[0]").fill("1/2");
  const second = await question.ariaSnapshot();
  expect(second.replace("1/2", "")).not.toBe(first.replace(': "3"', ": "));
  await page.reload();
  await expect.poll(() => question.ariaSnapshot()).toBe(second);
  await scope.press("Earlier problem");
  await expect.poll(() => question.ariaSnapshot()).toBe(first);
});

test.describe("on a phone", () => {
  test.use(PHONE);

  test("a box in the question keeps its size, so the first tap on Check lands", async ({
    open,
  }) => {
    const scope = await open(pageOf("splitting-a-product", 5));
    const box = scope.field("placement of y");
    const { width } = await box.boundingBox();
    await box.tap();
    await box.fill("1×4");
    expect((await box.boundingBox()).width).toBe(width);
    await scope.root.getByRole("button", { name: "Check" }).tap();
    await expect(scope.marking).toContainText("Not yet.");
  });

  test("boxes are large enough to tap, and zeros need no typing", async ({ open }) => {
    const scope = await open(
      asking("output", {
        input: { dtype: "int32", shape: [1], data: [2] },
        steps: [{ op: "one_hot", depth: 4 }],
      }),
    );
    expect((await scope.field("y[0,2]").boundingBox()).width).toBeGreaterThan(36);
    await scope.field("y[0,2]").fill("1");
    await scope.press("Fill the rest with 0");
    await scope.press("Check");
    await expect(scope.marking).toContainText("Right, in 4 cells");
  });
});

test("the key that is shown passes, and is gone on the next visit", async ({ open, page }) => {
  const input = { dtype: "float32", shape: [3], data: [10, 36.75, 101.125] };
  const scope = await open(
    asking("output", { input, steps: [{ op: "dropout", ratio: 0.25, shape: [1], seed: 1 }] }),
  );
  await scope.painted("x").toEqual(["10", "36.75", "101.125"]);
  await scope.press("Show answer");
  const key = ["13.33", "49", "134.83"];
  await scope.painted("y").toEqual(key);
  await page.reload();
  await answer(scope, "y[0]", ...key);
  await expect(scope.marking).toContainText("Right, in 3 cells");
  await scope.press("Clear answers");
  await page.reload();
  await expect(scope.field("y[0]")).toHaveValue("");
});

test("a puzzle typed over a scene takes its own key, and the editor refuses one that fails", async ({
  open,
}) => {
  const code = "x = torch.tensor([[3., 1.], [4., 2.]])\nh = x + 1\ny = h.sum(0)";
  const scope = await open(asking("code", { input: counting(3, 4), code }));
  const key = "h = x + 1; y = h.sum(0)";
  await answer(scope, "code of y", key);
  await scope.press("Show answer");
  await expect(scope.marking).toContainText(`That is right. One answer: ${key}`);
  for (const name of ["Gallery", "Write a lesson", "Add this scene to a lesson"])
    await scope.press(name);
  await scope.field("calls allowed on page 1").fill("mean");
  await scope.field("calls allowed on page 1").blur();
  await expect(scope.root.getByRole("dialog").getByRole("alert")).toContainText(
    "does not pass: this puzzle is to be solved without sum",
  );
});

test("the key to a layout shows the tiles, and not the values", async ({ open }) => {
  const scope = await open(asking("layout"));
  await scope.press("Show answer");
  await scope.painted("y").toEqual(["2", "1", "0", "1", "2"]);
});

test("a placement needs every box, and is shared with its own budget", async ({ open }) => {
  const scope = await open(lessonNamed("splitting-a-product").pages[4].scene);
  await answer(scope, "placement of y", "1×4");
  await expect(scope.marking).toContainText("Not yet. Place x and w too.");
  await scope.field("placement of x").fill("4×1");
  await answer(scope, "placement of w", "linear");
  await expect(scope.marking).toContainText("This placement moves");
  await scope.press("Share");
  await expect(scope.field("link")).toHaveValue(/placement/);
  await expect(scope.field("link")).not.toHaveValue(/linear/);
});

test("stored answers are found, but only for the problem that they answer", async ({
  open,
  context,
}) => {
  const input = '{"dtype":"float32","shape":[3,3],"data":[0,"-inf","-inf",1,1,"-inf",2,2,2]}';
  await context.addInitScript((key) => {
    const sheets = { 0: { answers: ["1"] }, 1: { answers: ["0.09"] } };
    localStorage[key] = JSON.stringify({ draw: 0, sheets });
  }, `tilescope answers ["output",${input},[{"op":"softmax"}],null,null,null,null]`);
  const scope = await open(pageOf("attention", 7));
  await expect(scope.field("y[0,0]")).toHaveValue("1");
  await scope.press("Another");
  await scope.numbers("x").toBe("1 1 −∞/2 2 2/0 −∞ −∞");
  await expect(scope.field("y[0,0]")).toHaveValue("");
});
