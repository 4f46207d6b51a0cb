import { readFileSync } from "node:fs";
import axe from "axe-core";
import { test as base, expect } from "@playwright/test";

export { expect };

export const counting = (...shape) => ({
  dtype: "float32",
  shape,
  fill: { kind: "count", start: 1 },
});
export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
export const linkToLesson = (lesson) => `./#lesson=${encodeURIComponent(JSON.stringify(lesson))}`;

const readCourse = (name) =>
  JSON.parse(readFileSync(new URL(`../../www/course/${name}.json`, import.meta.url)));
export const lessonNamed = (name) => readCourse(`lessons/${name}`);
export const COURSE = Object.values(readCourse("chapters")).flat().map(lessonNamed);
export const linkTo = (scene) => `./#scene=${encodeURIComponent(JSON.stringify(scene))}`;

const FILE_MENU = ["Open…", "Save", "Share", "Embed", "Export"];
/** Most tests are of what is behind the folds. */
const UNFOLDED = {
  motion: false,
  openFolds: ["step", "options", "input", "upstream", "display", "machine"],
};

/** One playground, as its users see it. */
export class Scope {
  constructor(root) {
    this.root = root;
    this.strip = root.getByRole("group", { name: "Arithmetic" });
    this.marking = root.getByRole("group", { name: "Marking" });
    this.caption = root.locator(".caption");
    this.panel = root.locator(".panel");
  }

  field(name) {
    return this.root.getByRole("textbox", { name, exact: true });
  }

  /** Opens one of the page's menus, unless it is open. */
  async menu(name) {
    const closed = this.root.locator(".top details:not([open]) > summary", { hasText: name });
    if (await closed.count()) await closed.click();
  }

  async press(name) {
    if (FILE_MENU.includes(name)) await this.menu("File");
    const edits = this.root.locator(".step-menu:not([open]) > summary");
    if (/^(Move|Remove) step/.test(name) && (await edits.count())) await edits.click();
    return this.root.getByRole("button", { name, exact: true }).click();
  }

  /** Goes to the first thing on the map that has this name. */
  async find(name) {
    const search = this.field("Search by name").last();
    await search.fill(name);
    await search.press("Enter");
  }

  choose(name, value) {
    return this.root.getByRole("combobox", { name, exact: true }).selectOption(value);
  }

  /** Adds a step from the picker. */
  async add(title) {
    await this.root.getByText("+ step").click();
    await this.press(`Add ${title}`);
    await this.settled();
  }

  /** Changes the operator of the step on show, from the picker. */
  async use(title) {
    await this.root.locator(".operators summary").click();
    await this.press(`Use ${title}`);
    await this.settled();
  }

  /** Drops files on it, given by name as text or bytes. */
  drop(files) {
    const listed = Object.entries(files).map(([name, bytes]) => [name, [...Buffer.from(bytes)]]);
    return this.root.evaluate((target, given) => {
      const dataTransfer = new DataTransfer();
      for (const [name, bytes] of given)
        dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
      target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }, listed);
  }

  async project() {
    await this.menu("View");
    await this.root.getByLabel("Projector").check();
    await this.root.getByLabel("Projector").press("Escape");
  }

  grid(name) {
    return this.root.locator(`[data-grid="${name}"]`);
  }

  cell(name, ...index) {
    return this.grid(name).locator(`[data-index="${index.join()}"]`);
  }

  /** The cells as rows of text, such as `1 2/3 4`. */
  numbers(name) {
    const read = (rows) =>
      rows.map((row) => [...row.children].map((cell) => cell.dataset.exact).join(" ")).join("/");
    return expect.poll(() => this.grid(name).getByRole("row").evaluateAll(read));
  }

  /** What is painted on each cell of a tensor: its number, and then any tag. */
  painted(name) {
    const read = (cells) => {
      const canvas = cells[0]?.closest(".canvas").querySelector("canvas");
      const corner = canvas?.parentElement.getBoundingClientRect();
      return cells.map((cell) => {
        const { left, right, top, bottom } = cell.getBoundingClientRect();
        const isInside = ([, x, y]) =>
          left < corner.x + x &&
          corner.x + x < right &&
          top < corner.y + y &&
          corner.y + y < bottom;
        return (canvas.texts ?? [])
          .filter(isInside)
          .map(([text]) => text)
          .join(" ");
      });
    };
    return expect.poll(() => this.grid(name).getByRole("gridcell").evaluateAll(read));
  }

  /** The indices of the cells that lie under a ring. */
  lit(name) {
    const read = (picture) => {
      const rings = [...picture.querySelectorAll("[data-light]")].map((ring) => ring.getBBox());
      const isRinged = (cell) => {
        const box = cell.getBBox();
        const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
        return rings.some(
          (ring) => x > ring.x && x < ring.x + ring.width && y > ring.y && y < ring.y + ring.height,
        );
      };
      const grid = `[data-grid="${picture.dataset.picture}"]`;
      return [...picture.closest(".layers").querySelectorAll(`${grid} [role=gridcell]`)]
        .filter(isRinged)
        .map((cell) => cell.dataset.index)
        .join(" ");
    };
    return expect.poll(() => this.root.locator(`[data-picture="${name}"]`).evaluate(read));
  }

  async settled() {
    const idle = this.root.locator(".app[aria-busy=false]:not(:has([data-grid][aria-busy]))");
    await expect(idle.locator("[data-picture], .output-pane.alone, .survey").first()).toBeVisible();
  }
}

export async function expectNoViolations(page, scope, state) {
  await scope.settled();
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const violations = await page.evaluate(async () => {
    // Only colours differ between the themes, so the light one answers for every other rule.
    const isDark = matchMedia("(prefers-color-scheme: dark)").matches;
    const rules = isDark && { runOnly: ["color-contrast", "link-in-text-block"] };
    return (await window.axe.run({ resultTypes: ["violations"], ...rules })).violations;
  });
  expect(
    violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`),
    state,
  ).toEqual([]);
}

/** Opens someone else's page, and gives the embeds in it by number. */
export async function host(page, body) {
  await page.route("**/course.html", (route) =>
    route.fulfill({ contentType: "text/html; charset=utf-8", body: `<!doctype html>${body}` }),
  );
  await page.goto("../course.html");
  return (i) => new Scope(page.locator("tile-scope").nth(i));
}

/** Text cannot be read back from a canvas, so each keeps a list of what it shows. */
function recordPaintedText() {
  const { prototype } = CanvasRenderingContext2D;
  const { clearRect, fillText } = prototype;
  prototype.clearRect = function (...box) {
    this.canvas.texts = [];
    clearRect.apply(this, box);
  };
  prototype.fillText = function (...placed) {
    this.canvas.texts?.push([...placed, this.font, this.measureText(placed[0]).width]);
    fillText.apply(this, placed);
  };
}

/** Every test also fails on an uncaught error, or on a request to another origin. */
export const test = base.extend({
  /** Whether the page is as a first visitor finds it. */
  isFirstVisit: [false, { option: true }],
  page: async ({ page, context, baseURL, isFirstVisit }, use) => {
    if (!isFirstVisit) {
      await context.addInitScript((settings) => {
        try {
          localStorage["tilescope preferences"] ??= settings;
        } catch {
          // Some tests switch storage off.
        }
      }, JSON.stringify(UNFOLDED));
    }
    await context.addInitScript(recordPaintedText);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("request", (request) => {
      const url = new URL(request.url());
      if (url.protocol.startsWith("http") && url.origin !== new URL(baseURL).origin)
        faults.push(url.href);
    });
    await use(page);
    expect(faults).toEqual([]);
  },
  open: async ({ page }, use) => {
    await use(async (scene) => {
      await page.goto(typeof scene === "object" ? linkTo(scene) : (scene ?? "./"));
      const scope = new Scope(page.locator("tilescope-page"));
      await scope.settled();
      return scope;
    });
  },
});
