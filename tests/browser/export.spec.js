import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { counting, expect, test } from "./support.js";

async function save(page, scope, format) {
  await scope.settled();
  const download = page.waitForEvent("download");
  await scope.press(`Save ${format}`);
  return readFileSync(await (await download).path());
}

/** The share of pixels that clearly differ between two PNGs, once both are shrunk to blur edges. */
function difference(page, ...pngs) {
  return page.evaluate(
    async (files) => {
      const read = async (base64) => {
        const bitmap = await createImageBitmap(
          await (await fetch(`data:image/png;base64,${base64}`)).blob(),
          { resizeWidth: 160, resizeHeight: 80, resizeQuality: "high" },
        );
        const context = new OffscreenCanvas(160, 80).getContext("2d");
        context.drawImage(bitmap, 0, 0);
        return context.getImageData(0, 0, 160, 80).data;
      };
      const [a, b] = await Promise.all(files.map(read));
      return a.filter((channel, i) => Math.abs(channel - b[i]) > 40).length / a.length;
    },
    pngs.map((png) => png.toString("base64")),
  );
}

for (const [what, shape] of [
  ["cells", [2, 3]],
  ["heat maps", [90, 90]],
]) {
  test(`another program draws an SVG of ${what} as the browser does`, async ({ open, page }) => {
    const scope = await open({
      input: counting(...shape),
      steps: [
        {
          op: "pad",
          pads: [
            [1, 1],
            [0, 2],
          ],
        },
      ],
      view: { selection: { tensor: "x", index: [1, 1] } },
    });
    await scope.press("Export");
    for (const panel of ["Arithmetic", "Tiles", "Memory", "Lowering step"])
      await scope.root.getByRole("checkbox", { name: panel, exact: true }).check();
    const svg = await save(page, scope, "SVG");
    expect(`${svg}`).not.toMatch(/foreignObject|var\(|<style|<script|class=|<!--/);
    expect(`${svg}`).toContain("goes to y[2,1]");
    const drawn = execFileSync("rsvg-convert", ["--zoom", "3"], { input: svg, maxBuffer: 1 << 26 });
    expect(await difference(page, drawn, await save(page, scope, "PNG"))).toBeLessThan(0.005);
  });
}

test("the colour range and cell size can be pinned across figures", async ({ open, page }) => {
  const scope = await open({ input: counting(2) });
  const firstCell = async () => /<rect [^>]*rx=[^>]*>/.exec(await save(page, scope, "SVG"))[0];
  await scope.press("Export");
  await scope.field("Colour range ±").fill("10");
  await scope.field("Cell size in pixels").fill("40");
  const pinned = await firstCell();
  await scope.press("Close");
  await scope.field("shape").fill("9");
  await scope.press("Export");
  expect(await firstCell()).toBe(pinned);
  expect(pinned).toContain('width="38"');
});

test("names from a scene stay text, in the page and in exports", async ({ open, page }) => {
  const scope = await open({
    input: counting(2, 2),
    view: { axisNames: ["<b>&amp;'\"\u0001", "</text><!--"] },
  });
  await expect(scope.root.locator(".canvas")).toContainText("</text><!-- →");
  await scope.press("Export");
  const svg = await save(page, scope, "SVG");
  expect(`${svg}`).toContain("&lt;b&gt;&amp;amp;");
  expect(execFileSync("rsvg-convert", { input: svg }).length).toBeGreaterThan(0);
});
