// The map of about 2,000 steps in the built page: the time from asking for it to its painting.

import { readFileSync } from "node:fs";
import { inChromium } from "./browser.mjs";
import { median, printTable } from "./report.mjs";

const ROUNDS = 3;
const OPERATORS = ["tanh", "sin", "relu", "cos", "neg", "abs", "sigmoid"];

const gpt = readFileSync("evidence/networks/gpt2.py", "utf8").replace(
  /= 768, 12, 12, 50257, 1024/,
  "= 16, 2, 52, 32, 8",
);

/** No stretch of it is like another, so nothing folds as a repeat. @param {number} k */
const irregular = (k) =>
  k % 11 === 10
    ? { op: "add", inputs: [`h${k}`, `h${k - 1 - (k % 7)}`] }
    : { op: OPERATORS[Math.floor(Math.abs(Math.sin(k * k)) * 1e4) % OPERATORS.length] };

const SCENES = {
  "a GPT of 52 blocks, from code": { code: gpt },
  "2,000 steps with no scopes and no repeats": {
    input: { dtype: "float32", shape: [8, 8], fill: { kind: "uniform" } },
    steps: Array.from({ length: 2000 }, (_, k) => irregular(k)),
  },
};

/** Runs in the page. @param {Element} button */
async function timeOfPress(button) {
  const app = /** @type {Element} */ (button.closest(".app"));
  const start = performance.now();
  /** @type {HTMLElement} */ (button).click();
  do await new Promise(requestAnimationFrame);
  while (app.ariaBusy === "true" || !app.querySelector(".map image"));
  await scheduler.postTask(() => {}, { priority: "user-blocking" });
  return performance.now() - start;
}

await inChromium("dist/site", async (open) => {
  const rows = [];
  for (const [name, scene] of Object.entries(SCENES)) {
    const link = `#scene=${encodeURIComponent(JSON.stringify({ ...scene, view: { aside: "panel", panel: "steps" } }))}`;
    /** @type {number[][]} */
    const times = [[], []];
    let steps = "";
    for (let round = 0; round < ROUNDS; round++) {
      const page = await open(link);
      steps = (await page.getByText(/^Step 1 of/).innerText()).replace("Step 1 of ", "");
      for (const [i, button] of ["Map", "Unfold all"].entries()) {
        await page.locator(".app[aria-busy=false]").waitFor();
        times[i]?.push(
          await page.getByRole("button", { name: button, exact: true }).evaluate(timeOfPress),
        );
      }
      await page.close();
    }
    rows.push([name, steps, ...times.map(median)]);
  }
  printTable(
    "Drawing the map with its thumbnails, its library's fetch included, in ms",
    ["Scene", "Steps", "Folded", "All unfolded"],
    rows,
  );
});
