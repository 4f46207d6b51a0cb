// The page as a first visitor finds it, on a laptop and on a phone.

import { readFileSync } from "node:fs";
import { PHONE, counting, expect, expectNoViolations, test } from "./support.js";

test.use({ isFirstVisit: true });

const WORKING = ".working > p:first-child";

for (const colorScheme of ["light", "dark"]) {
  test(`the ${colorScheme} first screen says what it is, with 33 controls at most`, async ({
    open,
    page,
  }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const scope = await open();
    for (const words of [/tensor operator/, /A tile is .* IPU/])
      await expect(scope.root.getByText(words)).toBeInViewport();
    const controls = scope.root
      .locator("a, button, input, select, summary, textarea")
      .filter({ visible: true });
    expect(await controls.count()).toBeLessThanOrEqual(33);
    for (const name of ["x", "y", "dx", "dy"])
      await expect(scope.grid(name)).toBeInViewport({ ratio: 1 });
    await expect(scope.root.locator("[data-tile]").last()).toBeInViewport({ ratio: 1 });
    await expect(scope.root.locator(".play")).toHaveText("Play");
    await expectNoViolations(page, scope, "first screen");
    await scope.press("Gallery");
    await expect(scope.root.locator(".gallery").first()).toContainText("Start here");
    await expect(scope.root.locator(".gallery li:not(:has(img))")).toHaveCount(0, {
      timeout: 20_000,
    });
    await expectNoViolations(page, scope, "gallery");
  });
}

test("it plays by itself, stays where it is paused, and plays again", async ({ open }) => {
  const scope = await open();
  await expect(scope.root.locator(WORKING)).toContainText("y[0,2]");
  await scope.press("Pause");
  await scope.settled();
  const paused = await scope.root.locator(WORKING).textContent();
  await expect(scope.root.getByRole("status").last()).toContainText(paused);
  await scope.press("Play");
  await expect(scope.root.locator(WORKING)).not.toHaveText(paused);
  await scope.cell("dx", 0, 0).click();
  await expect(scope.root.locator(".play")).toHaveText("Play");
});

test("each term is tied to its cell by a line of its colour", async ({ open }) => {
  const scope = await open({
    input: counting(3),
    steps: [{ op: "pad", pads: [[1, 1]], mode: "edge" }],
  });
  await scope.cell("dx", 0).click();
  await expect(scope.root.locator("[data-tie]")).toHaveCount(2);
  for (const name of ["dy[0]", "dy[1]"]) {
    const colour = await scope.root
      .locator(`[data-tie="${name}"] circle`)
      .evaluate((dot) => getComputedStyle(dot).fill);
    await expect(scope.strip.getByRole("button", { name })).toHaveCSS("color", colour);
  }
});

for (const [reducedMotion, moves] of [
  ["no-preference", true],
  ["reduce", false],
]) {
  test(`cells ${moves ? "move" : "jump"} to their new places under ${reducedMotion}`, async ({
    open,
    page,
  }) => {
    await page.emulateMedia({ reducedMotion });
    const scope = await open({
      input: counting(4),
      steps: [{ op: "pad", pads: [[2, 2]], mode: "edge" }],
    });
    const canvas = scope.root.locator(".stage canvas");
    await canvas.evaluate((element) =>
      new MutationObserver(() => (element.hasMoved = true)).observe(element, {
        attributeFilter: ["data-moving"],
      }),
    );
    await scope.choose("mode", "wrap");
    await scope.numbers("y").toBe("3 4 1 2 3 4 1 2");
    await expect(canvas).not.toHaveAttribute("data-moving");
    expect(await canvas.evaluate((element) => !!element.hasMoved)).toBe(moves);
  });
}

test("cells that glide are painted once in a frame", async ({ open, page }) => {
  await page.emulateMedia({ reducedMotion: "no-preference" });
  const scope = await open({
    input: counting(4),
    steps: [{ op: "pad", pads: [[2, 2]], mode: "edge" }],
  });
  const canvas = scope.root.locator(".stage canvas");
  await canvas.evaluate((element) => {
    const context = element.getContext("2d");
    const clear = context.clearRect.bind(context);
    element.paintings = [0];
    context.clearRect = (...box) => {
      element.paintings[0]++;
      clear(...box);
    };
    // Resize observers run after a frame's animation callbacks, so they mark its end.
    const watch = () => {
      const observer = new ResizeObserver(() => {
        observer.disconnect();
        element.paintings.unshift(0);
        requestAnimationFrame(watch);
      });
      observer.observe(element);
    };
    watch();
  });
  await scope.choose("mode", "wrap");
  await scope.numbers("y").toBe("3 4 1 2 3 4 1 2");
  await expect(canvas).not.toHaveAttribute("data-moving");
  expect(await canvas.evaluate(({ paintings }) => Math.max(...paintings))).toBe(1);
});

test("the stage stays where it is when Undo appears", async ({ open }) => {
  const scope = await open({ input: counting(4), steps: [{ op: "pad", pads: [[2, 2]] }] });
  const stage = scope.root.locator(".stage");
  const before = await stage.boundingBox();
  await scope.choose("mode", "wrap");
  await expect(scope.root.getByRole("button", { name: "Undo" })).toBeVisible();
  expect(await stage.boundingBox()).toEqual(before);
});

test("the canvas shows each cell under its place, values in blue and gradients in green", async ({
  open,
}) => {
  const scope = await open({ input: counting(2), steps: [{ op: "subsample", strides: [1] }] });
  const colourOf = (name) =>
    scope.cell(name, 1).evaluate((cell) => {
      const canvas = cell.getRootNode().querySelector("canvas");
      const [inner, outer] = [cell, canvas].map((element) => element.getBoundingClientRect());
      return [
        ...canvas.getContext("2d").getImageData(inner.x - outer.x + 6, inner.y - outer.y + 6, 1, 1)
          .data,
      ];
    });
  const [value, gradient] = [await colourOf("y"), await colourOf("dy")];
  expect(value[2]).toBeGreaterThan(value[1] + 30);
  expect(gradient[1]).toBeGreaterThan(gradient[2] + 30);
});

test("a fold opens for a refusal inside it, which is named as the page names it", async ({
  open,
  page,
}) => {
  const pad = { op: "pad", pads: [[1, 1]] };
  const scope = await open({ input: counting(3), steps: [pad, pad], view: { step: 1 } });
  await scope.field("axis 0 after").fill("a");
  await expect(scope.strip).toContainText("Step 2, axis 0 after: ");
  await scope.field("axis 0 after").fill("1");
  await scope.root.getByText("Input x", { exact: true }).last().click();
  await page.reload();
  await expect(scope.field("shape")).toBeVisible();
});

test("the gallery starts a lesson, opens an example, and the manual is beside the page", async ({
  open,
  page,
}) => {
  const scope = await open();
  await scope.press("Gallery");
  await scope.root.getByRole("button", { name: /^Start here/ }).click();
  await expect(scope.caption).toContainText("A tensor is a grid of numbers");
  await scope.press("Gallery");
  await scope.press("Examples");
  await scope.root.getByRole("button", { name: /^Gather/ }).click();
  await expect(scope.grid("ids")).toBeVisible();
  await page.goto(
    await scope.root.getByRole("link", { name: "Manual" }).evaluate((link) => link.href),
  );
  const broken = await page
    .locator("a[href^='#']")
    .evaluateAll((links) =>
      links.map(({ hash }) => hash).filter((hash) => !document.getElementById(hash.slice(1))),
    );
  expect(broken).toEqual([]);
  await expect(page.getByRole("heading", { name: "The playground" })).toBeVisible();
});

test("Play is saved as a looping GIF, with a frame for each cell", async ({ open, page }) => {
  const scope = await open({
    input: counting(2),
    steps: [{ op: "pad", pads: [[1, 0]], mode: "edge" }],
  });
  await scope.press("Export");
  const download = page.waitForEvent("download");
  await scope.press("Save GIF");
  const bytes = readFileSync(await (await download).path());
  const track = await page.evaluate(
    async (data) => {
      const decoder = new ImageDecoder({ type: "image/gif", data: Uint8Array.from(data) });
      await Promise.all([decoder.tracks.ready, decoder.completed]);
      const { frameCount, repetitionCount } = decoder.tracks.selectedTrack;
      return [frameCount, repetitionCount];
    },
    [...bytes],
  );
  expect(track).toEqual([3, Infinity]);
});

test.describe("on a phone", () => {
  test.use({ ...PHONE, viewport: { width: 390, height: 664 } });

  test("the first screen shows x and y whole, clear of the arithmetic", async ({ open, page }) => {
    await page.emulateMedia({ reducedMotion: "reduce" });
    const scope = await open();
    for (const name of ["x", "y"]) await expect(scope.grid(name)).toBeInViewport({ ratio: 1 });
    const [y, strip] = await Promise.all([
      scope.grid("y").boundingBox(),
      scope.strip.boundingBox(),
    ]);
    expect(y.y + y.height).toBeLessThanOrEqual(strip.y);
  });

  test("one finger on a heat map scrolls the page, and two zoom it", async ({ open, page }) => {
    const scope = await open({ input: counting(300, 300), steps: [{ op: "softmax" }] });
    const devtools = await page.context().newCDPSession(page);
    const { x, y, width, height } = await scope.grid("x").boundingBox();
    const middle = { x: x + width / 2, y: y + height / 2 };
    const gesture = async (fingersAt) => {
      for (let step = 0; step <= 8; step++) {
        await devtools.send("Input.dispatchTouchEvent", {
          type: step ? "touchMove" : "touchStart",
          touchPoints: fingersAt(step * 12),
        });
        await page.evaluate(() => new Promise(requestAnimationFrame));
      }
      await devtools.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    };
    await gesture((by) => [{ x: middle.x, y: middle.y - by }]);
    await expect.poll(() => page.evaluate(() => scrollY)).toBeGreaterThan(40);
    // A touch during the fling would only stop it.
    await page.reload();
    await scope.settled();
    middle.y = (await scope.grid("x").boundingBox()).y + height / 2;
    await gesture((by) =>
      [-1, 1].map((side, id) => ({ id, x: middle.x + side * (20 + by), y: middle.y })),
    );
    await expect(scope.root.locator(".stage")).toHaveClass(/pannable/);
  });
});
