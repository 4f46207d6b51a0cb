// Every page of the course, on each kind of screen. The walk and its checks run inside the page,
// since asking from outside would take several times as long as the drawing does.

import { expectNumbersKept, numberedCells } from "./numbered.js";
import { COURSE, PHONE, expect, linkToLesson, test } from "./support.js";

/** By the width of the screen, pages with so many numbers that a projector's type gives way to keep them. */
const CROWDED = {
  1280: /^(Channels and 1×1 kernels, page 5|Pooling and its gradients, page 7|A convolution’s halo, page 5|Three ways to split a product, page [124]|Batches, page 1|A mesh of devices, page 7|Four ways to split a product on a mesh, page 8|Data parallelism and tensor parallelism, page 7|Data parallelism and FSDP, page [17]|A transformer block over several devices, page [57])$/,
  1920: /^(Channels and 1×1 kernels, page 5|Pooling and its gradients, page 7|A convolution’s halo|Three ways to split a product|Batches, page 1|A transformer block over several devices, page (5|7|11)$)/,
};

/** Pages whose list of collectives is longer than a projector's panel, which then scrolls. */
const SCROLLED =
  /^(Data parallelism and FSDP, page [18]|A transformer block over several devices, page [47])$/;

const PAGES = COURSE.flatMap(({ title, pages }) =>
  pages.map(({ caption, scene }, i) => ({
    name: `${title}, page ${i + 1}`,
    words: caption.split("$")[0],
    view: scene.view,
    crowds: Object.keys(CROWDED).filter((width) => CROWDED[width].test(`${title}, page ${i + 1}`)),
    scrolls: SCROLLED.test(`${title}, page ${i + 1}`),
    // An exercise on shardings is about blocks, and not about the numbers in them.
    isLarge:
      (scene.mesh && scene.view?.ask === "placement") ||
      scene.input?.shape.reduce((size, len) => size * len, 1) >= 64 ||
      /randn|make_moons/.test(scene.code ?? ""),
  })),
);

/** Gives what is wrong, and the numbered cells, page by page. `least` is the smallest type that a projector may show. */
async function walk(host, { pages, screen, least }) {
  const root = host.shadowRoot;
  const all = (selector) => [...root.querySelectorAll(selector)];
  const isInSight = (element) =>
    element &&
    new Promise((resolve) => {
      const observer = new IntersectionObserver(([{ intersectionRatio }]) => {
        observer.disconnect();
        resolve(intersectionRatio > 0);
      });
      observer.observe(element);
    });
  const hasText = (element) =>
    [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  const scaleOf = (matrix) => (matrix ? Math.hypot(matrix.a, matrix.b) : 1);
  const overflows = (part) =>
    part.scrollHeight > part.clientHeight + 1 || part.scrollWidth > part.clientWidth + 1;

  const faultsOn = {
    laptop: async ({ view: { ask, selection, spotlight } }) => [
      ...all(".message, .stale").map(({ textContent }) => `message: ${textContent}`),
      ask && !all(".app")[0].textContent.includes("not secure grading") && "no self-check",
      selection?.tensor && !(await isInSight(all("[data-light=selected]")[0])) && "no selection",
      spotlight && !(await isInSight(all("[data-spotlight]")[0])) && "no spotlight",
    ],
    phone: async () => [
      !(await isInSight(all(".caption")[0])) && "the caption is out of sight",
      document.documentElement.scrollWidth !== 390 && "too wide",
    ],
    projector: async ({ isLarge, crowds, scrolls }) => [
      ...all(".app :not(.unseen, math *, [data-grid] *)")
        .filter(
          (one) =>
            hasText(one) &&
            one.checkVisibility() &&
            !(crowds.includes(`${innerWidth}`) && one.closest(".stage")),
        )
        .filter(
          (one) =>
            parseFloat(getComputedStyle(one).fontSize) * scaleOf(one.getScreenCTM?.()) < least,
        )
        .map(({ textContent }) => `small: ${textContent}`),
      ...all(".app, .caption, .across .map-window, .options, .stage, .inspector, .figure, .strip")
        .filter((part) => overflows(part) && !(scrolls && part.matches(".inspector")))
        .map(({ className }) => `cut: ${className}`),
      all(".stage [data-raster]").length > 0 &&
        !isLarge &&
        !all(".app")[0].textContent.includes("red, green") &&
        "heat map",
    ],
  };

  /** A new caption moves the stage, which is then laid out again, a frame later. */
  const settle = async () => {
    for (let quiet = 0; quiet < 2;) {
      await new Promise(requestAnimationFrame);
      quiet = all("[aria-busy=true], [data-grid][aria-busy]").length > 0 ? 0 : quiet + 1;
    }
  };
  const faultsOf = async (page) => {
    await settle();
    const hasCaption = all(".caption")[0].textContent.includes(page.words);
    const isDrawn = all("[data-picture], .survey").length > 0;
    const leadsOn = page === pages.at(-1) || !all(".onward")[0].hidden;
    const faults = [!hasCaption && "no caption", !isDrawn && "no picture", !leadsOn && "no way on"];
    return [...faults, ...(await faultsOn[screen](page))].filter(Boolean);
  };

  const [found, numbered] = [[], []];
  for (const page of pages) {
    let faults = await faultsOf(page);
    // Formulas, the code editor and the next lesson are fetched on first use.
    for (let tries = 0; faults.length > 0 && tries < 60; tries++) faults = await faultsOf(page);
    found.push(...faults.map((fault) => `${page.name}: ${fault}`));
    if (found.length > 8) break;
    numbered.push([page.name, window.numberedCells(host)]);
    const [onward] = all(".onward");
    onward.scrollIntoView({ block: "nearest" });
    if (screen === "phone" && page !== pages.at(-1) && !(await isInSight(onward)))
      found.push(`${page.name}: the way on is out of sight`);
    onward.click();
  }
  return { found, numbered };
}

test.describe.configure({ mode: "parallel" });

/** Goes through the course, and gives its numbered cells. */
async function expectWhole({ open, page }, settings) {
  test.setTimeout(600_000);
  const scope = await open(linkToLesson(COURSE[0]));
  if (settings.screen === "projector") await scope.project();
  await page.evaluate(`window.numberedCells = ${numberedCells}`);
  const { found, numbered } = await scope.root.evaluate(walk, { pages: PAGES, ...settings });
  expect(found).toEqual([]);
  return numbered;
}

test.describe(() => {
  test.use({ isFirstVisit: true, reducedMotion: "reduce" });
  test("every page of the course is whole on a laptop, and keeps its numbers on a 1280×720 projector", async ({
    open,
    page,
  }) => {
    const usual = await expectWhole({ open, page }, { screen: "laptop" });
    expectNumbersKept(usual, await expectWhole({ open, page }, { screen: "projector", least: 14 }));
  });
});

test.describe(() => {
  test.use({ isFirstVisit: true, viewport: { width: 1920, height: 1080 } });
  test("every page of the course is whole on a 1920×1080 projector", async ({ open, page }) => {
    await expectWhole({ open, page }, { screen: "projector", least: 21 });
  });
});

test.describe(() => {
  test.use(PHONE);
  test("every page of the course is whole on a phone", async ({ open, page }) => {
    await expectWhole({ open, page }, { screen: "phone" });
  });
});
