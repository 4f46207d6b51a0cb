// The built page: the time from an edit to its painting, pauses on large work, and memory over many edits.

import { inChromium } from "./browser.mjs";
import { figure, median, printTable } from "./report.mjs";

/** @typedef {import("./browser.mjs").Open} Open */
/** A step, the field that is typed in, and the texts that take turns there. @typedef {[step: object, field: string, texts: string[]]} Edit */

/** The address of another build of the site, such as the last release, to time beside this one. */
const { BASELINE } = process.env;

/** The wait before an edit, in ms. Cells glide to their new places only after the longer one. */
const PAUSE = { none: 0, heldKey: 60, thought: 500 };

const pads = [
  [2, 2],
  [2, 2],
];

/** @type {Record<string, Edit>} */
const EDITS = {
  pad: [{ op: "pad", pads }, "axis 1 after", ["1", "2"]],
  reflect: [{ op: "pad", pads, mode: "reflect" }, "axis 1 after", ["1", "2"]],
  subsample: [{ op: "subsample", strides: [2, 2] }, "axis 1 stride", ["3", "2"]],
  "one-hot": [{ op: "one_hot", depth: 0 }, "on", ["2", "1"]],
  dropout: [{ op: "dropout", seed: 1 }, "ratio", ["0.25", "0.5"]],
  softmax: [{ op: "softmax" }, "axis", ["0", "1"]],
};

/**
 * Runs in the page. Makes each edit, and waits for the task after the frame that shows it.
 * @param {Element} field @param {{ texts: string[], count: number, pause: number }} edits
 */
async function makeEdits(field, { texts, count, pause }) {
  const app = /** @type {Element} */ (field.closest(".app"));
  const painted = async () => {
    await new Promise(requestAnimationFrame);
    await scheduler.postTask(() => {}, { priority: "user-blocking" });
  };
  const drawn = () =>
    new Promise((resolve) => {
      const isDone = () => app.ariaBusy === "false";
      const watch = new MutationObserver(() => isDone() && resolve(watch.disconnect()));
      watch.observe(app, { attributeFilter: ["aria-busy"] });
    });
  let [longestPause, tick] = [0, performance.now()];
  const pulse = setInterval(() => {
    longestPause = Math.max(longestPause, performance.now() - tick);
    tick = performance.now();
  }, 10);
  const times = [];
  for (let edit = 0; edit < count; edit++) {
    if (pause) await new Promise((resolve) => setTimeout(resolve, pause));
    const [start, done] = [performance.now(), drawn()];
    Object.assign(field, { value: texts[edit % texts.length] });
    field.dispatchEvent(new Event("input", { bubbles: true }));
    await done;
    await painted();
    times.push(performance.now() - start);
    if (app.querySelector(".stale")) throw new Error("the edit was refused");
  }
  clearInterval(pulse);
  return { times, longestPause };
}

/**
 * Opens a step on a square input, or with a square result for one-hot.
 * @param {Open} open @param {string} name @param {number} side
 * @param {{ site?: string, view?: object, prepare?: Parameters<Open>[1] }} [manner]
 */
async function editor(open, name, side, { site = "", view, prepare } = {}) {
  const [step, label, texts] = /** @type {Edit} */ (EDITS[name]);
  const fill = { kind: "uniform", high: name === "one-hot" ? side : 4 };
  const scene =
    name === "one-hot"
      ? { input: { dtype: "int32", shape: [side], fill }, steps: [{ ...step, depth: side }] }
      : { input: { dtype: "float32", shape: [side, side], fill }, steps: [step] };
  const page = await open(
    `${site}#scene=${encodeURIComponent(JSON.stringify({ ...scene, view }))}`,
    prepare,
  );
  await page.locator("[aria-busy=false] [data-picture]").first().waitFor({ timeout: 120_000 });
  const field = page.getByRole("textbox", { name: label, exact: true });
  return {
    page,
    edit: (/** @type {number} */ count, pause = PAUSE.heldKey) =>
      field.evaluate(makeEdits, { texts, count, pause }),
  };
}

/**
 * The median time of an edit and, in brackets, its share of the baseline's. The two sites take turns.
 * @param {Open} open @param {string} name @param {number} side
 * @param {{ view?: object, pause?: number }} [manner]
 */
async function timed(open, name, side, { view, pause } = {}) {
  const runs = [];
  for (const site of BASELINE ? ["", BASELINE] : [""]) {
    const opened = await editor(open, name, side, { site, view });
    await opened.edit(10);
    runs.push({ ...opened, times: /** @type {number[]} */ ([]) });
  }
  for (let round = 0; round < 3; round++)
    for (const { edit, times } of runs) times.push(...(await edit(8, pause)).times);
  for (const { page } of runs) await page.close();
  const [own = NaN, other] = runs.map(({ times }) => median(times));
  return other ? `${figure(own)} (${(own / other).toFixed(2)})` : own;
}

/** The browser's own account of its main thread. @param {Open} open @param {string} name @param {number} side */
async function profile(open, name, side) {
  const EDITS_MADE = 20;
  const { page, edit } = await editor(open, name, side);
  const devtools = await page.context().newCDPSession(page);
  await edit(10);
  await devtools.send("Performance.enable");
  await edit(EDITS_MADE);
  const { metrics } = await devtools.send("Performance.getMetrics");
  await page.close();
  const [all = 0, style = 0, layout = 0] = ["Task", "RecalcStyle", "Layout"].map(
    (part) =>
      (1000 * (metrics.find((one) => one.name === `${part}Duration`)?.value ?? NaN)) / EDITS_MADE,
  );
  return [`${name}, ${side}×${side}`, style, layout, all - style - layout];
}

/** Holds the wasm file back until the worker has been made to note its memory. @param {import("./browser.mjs").Page} page */
function watchMemory(page) {
  const watching = page.waitForEvent("worker").then((worker) =>
    worker.evaluate(`{
      const instantiate = WebAssembly.instantiate;
      WebAssembly.instantiate = async (...given) => (self.instance = await instantiate(...given));
    }`),
  );
  return page.route("**/*.wasm", (route) => watching.then(() => route.continue()));
}

await inChromium("dist/site", async (open) => {
  const sides = [4, 8, 16, 64, 1000];
  const rows = [];
  for (const name of Object.keys(EDITS)) {
    const medians = [];
    for (const side of sides) medians.push(await timed(open, name, side));
    medians.push(await timed(open, name, 24, { view: { showAll: true } }));
    medians.push(await timed(open, name, 8, { pause: PAUSE.thought }));
    rows.push([name, ...medians]);
  }
  printTable(
    "From an edit to the painted page, in ms",
    ["Case", ...sides.map((side) => `${side}×${side}`), "24×24, Show all", "8×8, after a pause"],
    rows,
  );

  printTable(
    "Where an edit's time goes on the main thread, in ms",
    ["Case", "Style", "Layout", "Script, painting and the rest"],
    [await profile(open, "softmax", 8), await profile(open, "pad", 64)],
  );

  const large = await editor(open, "reflect", 5000);
  const { times, longestPause } = await large.edit(3);
  await large.page.close();
  printTable(
    "Reflecting 5000×5000, in ms",
    ["An edit", "The page's longest pause"],
    [[median(times), longestPause]],
  );

  const { page, edit } = await editor(open, "reflect", 64, { prepare: watchMemory });
  const kibibytes = async () =>
    `${await page.workers()[0]?.evaluate("instance.exports.memory.buffer.byteLength / 1024")}`;
  await edit(100, PAUSE.none);
  const before = await kibibytes();
  await edit(9900, PAUSE.none);
  printTable(
    "The page's wasm memory, in KiB",
    ["After 100 edits", "After 10,000"],
    [[before, await kibibytes()]],
  );
});
