import { readFileSync } from "node:fs";
import { PHONE, Scope, expect, expectNoViolations, host, linkToLesson, test } from "./support.js";

/** Each update takes w a share 2·lr of the way to 3, so iteration i has w = 3 − 2(1 − 2·lr)^i. */
const descent = ({ lr = 0.25, loop = "for i in range(6):", inside = "", after = "" } = {}) =>
  `import torch
w = torch.tensor([1.0], requires_grad=True)
sgd = torch.optim.SGD([w], lr=${lr})
${loop}
    gap = w - 3
    loss = (gap * gap).sum()
    sgd.zero_grad()
    loss.backward()
    sgd.step()${inside}
${after}`;
const ENDLESS = descent({ lr: 0.001, loop: "while True:" });
const selection = { tensor: "w", index: [0] };

const bandOf = ({ root }) => root.getByRole("group", { name: "Training" });
const scrubberOf = ({ root }) => root.getByRole("slider", { name: "Iteration", exact: true });
const shownIn = async (scope) =>
  Number((await bandOf(scope).locator(".count b").textContent()).replaceAll(",", ""));
const storeOf = (scope, read) => scope.root.evaluate((page, key) => page.store[key], read);

async function scrub(scope, iteration) {
  await scrubberOf(scope).fill(String(iteration));
  await expect(bandOf(scope)).toContainText(`Iteration ${iteration}`);
  await scope.settled();
}

async function retype(page, scope, code) {
  await scope.root.locator(".cm-content").click();
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(code);
}

test("a run is stepped, scrubbed and played through, and a reload keeps its iteration", async ({
  open,
  page,
}) => {
  const code = descent({ inside: "\n    print('turn', i)", after: "y = 2 * w\nprint('done')" });
  const scope = await open({ code, view: { selection, aside: "map" } });
  const [band, output] = [bandOf(scope), scope.root.getByRole("group", { name: "Output" })];
  await expect(band).toHaveAttribute("data-state", "finished");
  await scope.numbers("w").toBe("2.9375");
  await expect(output).toContainText("turn 5\ndone");
  expect((await storeOf(scope, "sharedScene")).iteration).toBeUndefined();
  await expectNoViolations(page, scope, "a finished run");

  await scope.press("Start again");
  await scope.numbers("w").toBe("1");
  await scope.press("Next iteration");
  await scrubberOf(scope).press("ArrowRight");
  await scope.numbers("w").toBe("2.5");
  await expect(band.getByRole("listitem")).toHaveText(/loss\s+0.2500/);
  await expect(output).toHaveText("turn 0\nturn 1");
  await expect(scope.root.getByRole("button", { name: "Undo" })).toHaveCount(0);

  await band.getByText("Curves").click();
  await band.getByRole("checkbox", { name: "i", exact: true }).check();
  await scope.press("Log");
  await expectNoViolations(page, scope, "the picker of curves");
  await scope.press("After training");
  await scope.numbers("y").toBe("5.9375");
  await scope.press("Previous iteration");
  await scrub(scope, 3);
  await expect(scope.strip).toContainText("w[0] = 2.75");
  await page.reload();
  await scope.numbers("w").toBe("2.75");
  await expect(band.getByRole("listitem")).toHaveText([/loss\s+0.06250/, /i\s+3/]);
  await expect(band.getByRole("img")).toContainText("0.01");

  // An iteration on the way is on show too briefly to be polled for.
  await scope.root.evaluate(({ shadowRoot }) => {
    const note = () =>
      window.seen.add(shadowRoot.querySelector('[data-grid="w"] [data-exact]')?.dataset.exact);
    window.seen = new Set();
    new MutationObserver(note).observe(shadowRoot, {
      subtree: true,
      attributes: true,
      childList: true,
    });
  });
  await scope.press("Run");
  await scope.numbers("w").toBe("2.9375");
  await expect(band).toHaveAttribute("data-state", "finished");
  expect(await page.evaluate(() => [...window.seen])).toContain("2.875");
});

test("an endless loop is followed, paused and edited, beside its old curve", async ({
  open,
  page,
}) => {
  const scope = await open({ code: ENDLESS, view: { aside: "map" } });
  await scope.press("Pause");
  await scope.press("Run");
  await expect.poll(() => shownIn(scope)).toBeGreaterThan(100);
  await scope.press("Pause");
  await scope.settled();
  expect((await storeOf(scope, "sharedScene")).iteration).toBe(await shownIn(scope));
  await scrub(scope, 1);
  await scope.numbers("w").toBe("1.004");

  const before = bandOf(scope).locator("[data-curve=before] path");
  await expect(before).toHaveCount(0);
  await retype(page, scope, ENDLESS.replace("0.001", "0.001 +"));
  await expect(scope.root.locator(".time")).toHaveAttribute("inert");
  await retype(page, scope, ENDLESS.replace("0.001", "0.125"));
  await scope.numbers("w").toBe("1.5");
  await expect(before).toHaveCount(1);
});

test("the grey curve stays that of before a drag", async ({ open, page }) => {
  const code = `lr = 0.25\n${descent({ lr: "lr" })}`;
  const scope = await open({
    code,
    view: { knobs: [{ variable: "lr", min: 0.1, max: 0.4 }], aside: "map" },
  });
  const pathOf = (run) =>
    bandOf(scope).locator(`[data-curve=${run}] path[stroke]`).first().getAttribute("d");
  const first = await pathOf("now");
  const { x, y, width, height } = await scope.root
    .getByRole("slider", { name: "lr" })
    .boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  for (const share of [0.3, 0.1]) {
    const last = await pathOf("now");
    await page.mouse.move(x + share * width, y + height / 2);
    await expect.poll(() => pathOf("now")).not.toBe(last);
    await scope.settled();
    expect(await pathOf("before")).toBe(first);
  }
});

test("a link finds its way to a late iteration, or says that there is none", async ({ open }) => {
  const code = descent({ lr: 0.0005, loop: "for i in range(200):" });
  const scope = await open({ code, iteration: 80, view: { aside: "map" } });
  expect(await shownIn(scope)).toBe(80);
  const w = Number(await scope.cell("w", 0).getAttribute("data-exact"));
  expect(w).toBeCloseTo(3 - 2 * 0.999 ** 80, 4);

  await open({ code: descent(), iteration: 50 });
  await expect(bandOf(scope)).toContainText("This run has no iteration 50: its last is 5.");
  await scope.press("Go to the last");
  await expect(bandOf(scope)).not.toContainText("no iteration");
  expect((await storeOf(scope, "sharedScene")).iteration).toBe(5);
});

test("a late fault is shown in the editor, and leaves the iterations before it", async ({
  open,
}) => {
  const inside = "\n    if i == 50: w.sofmax()";
  const scope = await open({ code: descent({ loop: "for i in range(99):", inside }) });
  await expect(scope.root.getByRole("alert")).toContainText("sofmax");
  await expect(bandOf(scope)).toContainText("The code fails after iteration 50.");
  await scrub(scope, 2);
  await scope.numbers("w").toBe("2.5");
  await expect(scope.root.locator(".stage.stale")).toHaveCount(0);
  await expect(scope.root.getByRole("alert")).toContainText("sofmax");
});

test("a run that diverges says where, and its early colours are not blanked", async ({
  open,
  page,
}) => {
  const scope = await open({ code: descent({ lr: 50.5, loop: "for i in range(30):" }) });
  const band = bandOf(scope);
  // The gap is −2 × (−100)^i, whose square passes the largest float32 at 10.
  await expect(band).toContainText("Infinity first appears in iteration 10.");
  await scope.press("Go to the first infinity");
  await expect(band).toContainText("in iteration 10, in (gap * gap)[0]");
  await scope.press("Go to the first NaN");
  await expect(band).toContainText(
    /NaN first appears in iteration 21, in w\[0]\. It came from the update of iteration 20/,
  );
  await expect(scope.strip).toContainText("w[0] = NaN");
  await expectNoViolations(page, scope, "a run that went wrong");

  const limitAt = async (iteration, name = "w") => {
    await scrub(scope, iteration);
    return scope.root.evaluate(({ store }, own) => store.tensor(own).scale.limit, name);
  };
  expect(await limitAt(15)).toBeGreaterThan(1e30);
  expect(await limitAt(0)).toBe(1);
  await open({ code: descent({ loop: "for i in range(12):" }) });
  expect([await limitAt(0), await limitAt(2), await limitAt(5)]).toEqual([3, 3, 3]);
  // The gradient is −4 ÷ 2^i. It fades on one scale, until nothing would be left to see.
  const ofGradient = [await limitAt(0, "dw"), await limitAt(2, "dw"), await limitAt(11, "dw")];
  expect(ofGradient).toEqual([5, 5, 0.005]);
});

test("slips are remarked on", async ({ open }) => {
  const code = descent()
    .replace("    sgd.zero_grad()\n", "")
    .replace("sgd =", "spare = torch.ones(2, requires_grad=True)\nsgd =")
    .replace("SGD([w]", "SGD([w, spare]");
  const band = bandOf(await open({ code }));
  await expect(band).toContainText("The gradient of w is never zeroed");
  await expect(band).toContainText("No gradient reaches spare");
});

test("a run is saved as an animation, and its curves as CSV", async ({ open, page }) => {
  const scope = await open({ code: descent(), iteration: 2, view: { aside: "map" } });
  const saved = async (name) => {
    const download = page.waitForEvent("download");
    await scope.press(name);
    return readFileSync(await (await download).path());
  };
  await scope.press("Export");
  const [headings, ...rows] = `${await saved("Save curves as CSV")}`
    .trim()
    .split("\n")
    .map((row) => row.split(","));
  const [after, ...ends] = rows.pop();
  expect([after, ends[headings.indexOf("w") - 1]]).toEqual(["after", "2.96875"]);
  expect(rows.map((row) => Number(row[headings.indexOf("loss")]))).toEqual([
    4,
    1,
    1 / 4,
    1 / 16,
    1 / 64,
    1 / 256,
  ]);
  expect(`${await saved("Save SVG")}`).toMatch(/Iteration 2.*loss 0.2500/);
  const frames = await page.evaluate(
    async (bytes) => {
      const decoder = new ImageDecoder({ type: "image/gif", data: Uint8Array.from(bytes) });
      await Promise.all([decoder.tracks.ready, decoder.completed]);
      return decoder.tracks.selectedTrack.frameCount;
    },
    [...(await saved("Save the run as GIF"))],
  );
  expect(frames).toBe(6);
  await scope.press("Close");
  await scope.numbers("w").toBe("2.5");
});

test("an embed trains only when asked, and not once it is hidden or removed", async ({ page }) => {
  await page.addInitScript(() => {
    const { postMessage } = Worker.prototype;
    window.questions = 0;
    Worker.prototype.postMessage = function (...message) {
      window.questions++;
      postMessage.apply(this, message);
    };
  });
  const isIdle = () =>
    page.evaluate(async () => {
      const before = window.questions;
      await new Promise((resolve) => setTimeout(resolve, 400));
      return window.questions === before;
    });
  const hide = (value) =>
    page.evaluate((hidden) => {
      Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  const body = `<script type="module" src="site/tile-scope.js"></script><tile-scope scene='${JSON.stringify({ code: ENDLESS })}'></tile-scope>`;
  const scope = (await host(page, body))(0);
  await expect(bandOf(scope)).toHaveAttribute("data-state", "paused");
  await expect.poll(isIdle).toBe(true);
  expect(await shownIn(scope)).toBe(0);
  await scope.press("Run");
  await expect.poll(() => shownIn(scope)).toBeGreaterThan(0);
  await hide(true);
  await expect.poll(isIdle).toBe(true);
  await hide(false);
  await expect.poll(isIdle).toBe(false);
  await scope.root.evaluate((element) => element.remove());
  await expect.poll(isIdle).toBe(true);
});

test.describe("on a phone", () => {
  test.use({ ...PHONE, colorScheme: "dark" });

  test("a lesson's page trains unless it names an iteration, and a finger scrubs", async ({
    page,
  }) => {
    const code = descent({ loop: "for i in range(21):" });
    const pages = [{ scene: { code, iteration: 1 } }, { scene: { code } }];
    await page.goto(linkToLesson({ version: 2, title: "Descent", pages }));
    const scope = new Scope(page.locator("tilescope-page"));
    await scope.numbers("w").toBe("2");
    await expect(bandOf(scope)).toContainText("21 in all");
    await scope.press("Next page");
    await expect(bandOf(scope)).toContainText("Iteration 20");
    await scrubberOf(scope).tap();
    await expect(bandOf(scope)).toContainText("Iteration 10");
    await expect(scope.root.getByRole("button", { name: "Reset page" })).toHaveCount(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    await expectNoViolations(page, scope, "a run on a phone");
  });
});
