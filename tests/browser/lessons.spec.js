import { readFileSync } from "node:fs";
import {
  COURSE,
  PHONE,
  counting,
  expect,
  expectNoViolations,
  host,
  lessonNamed,
  linkToLesson,
  test,
} from "./support.js";

const strided = (stride) => ({
  input: counting(4),
  steps: [{ op: "subsample", strides: [stride] }],
});
const LESSON = {
  title: "Strides",
  pages: [2, 3].map((stride) => ({ caption: `A stride of ${stride}`, scene: strided(stride) })),
};

test("the gallery lists the course, and opens a lesson of it", async ({ open }) => {
  const scope = await open();
  await scope.press("Gallery");
  await expect(scope.root.locator(".gallery b")).toHaveText(COURSE.map(({ title }) => title));
  await scope.root.locator(".gallery").getByText(COURSE[3].title, { exact: true }).click();
  await expect(scope.caption).toContainText(COURSE[3].pages[0].caption.split("$")[0]);
});

test("a lesson of the course leads on to the next, after a reload too", async ({ open, page }) => {
  const last = lessonNamed("broadcasting");
  const scope = await open(`${linkToLesson(last)}&page=${last.pages.length}`);
  await scope.press("Next lesson");
  await expect(page).not.toHaveURL(/page=[^1]/);
  await page.reload();
  await expect(scope.root.getByRole("heading", { name: "The five pad modes" })).toBeVisible();
  await expect(scope.root.getByText("Next lesson")).toHaveCount(0);
  await page.goBack();
  await expect(scope.root.getByText("Next lesson")).toBeVisible();
});

test("a page keeps its edits when turned from, and its number on a reload", async ({
  open,
  page,
}) => {
  const scope = await open(linkToLesson(LESSON));
  await scope.field("axis 0 stride").fill("1");
  await scope.numbers("y").toBe("1 2 3 4");
  await page.keyboard.press("PageDown");
  await scope.numbers("y").toBe("1 4");
  await page.keyboard.press("PageUp");
  await scope.numbers("y").toBe("1 2 3 4");
  await scope.press("Reset page");
  await scope.numbers("y").toBe("1 3");
  await scope.press("Next page");
  await expect(page).toHaveURL(/&page=2$/);
  await page.reload();
  await expect(scope.caption).toHaveText("A stride of 3");

  await scope.field("axis 0 stride").fill("2");
  await scope.numbers("y").toBe("1 3");
  const address = page.url();
  await page.goto("about:blank");
  await page.goto(address);
  await scope.numbers("y").toBe("1 4");
  await scope.press("Restore my edits");
  await scope.numbers("y").toBe("1 3");
});

test("a broken lesson names its page and the cause, and the playground goes on", async ({
  open,
}) => {
  const cases = [
    [{ scene: strided(0) }, "page 2: steps[0].strides[0]: the stride along axis 0 is 0"],
    [{ caption: "No scene" }, "page 2: a page needs a scene"],
    [{ text: "", scene: strided(1) }, 'page 2: unknown key "text"'],
    [{ scene: { ...strided(1), view: { ask: "ouptut" } } }, "page 2: view.ask: the choices are"],
    [
      { scene: { ...strided(1), input: counting(300), view: { ask: "output" } } },
      "past the limit of 256",
    ],
  ];
  for (const [broken, cause] of cases) {
    const scope = await open(linkToLesson({ pages: [LESSON.pages[0], broken] }));
    await expect(scope.root.getByRole("alert")).toContainText(cause);
    await scope.press("Subsample");
    await scope.numbers("y").toBe("1 4/13 16/25 28");
  }
});

test("a lesson embeds by attribute, address or property, and lets go of the keys at its end", async ({
  page,
}) => {
  await page.route("**/lesson.json", (route) => route.fulfill({ json: LESSON }));
  const scope = await host(
    page,
    `<script type="module" src="site/tile-scope.js"></script>
    <tile-scope lesson='${JSON.stringify(LESSON)}'></tile-scope>
    <tile-scope src="lesson.json"></tile-scope><tile-scope id="early"></tile-scope>
    <script>
      early.lesson = ${JSON.stringify(LESSON)};
      seen = [];
      addEventListener("keydown", (event) => seen.push(event.key));
    </script>`,
  );
  for (const i of [0, 1, 2]) await expect(scope(i).caption).toHaveText("A stride of 2");
  await scope(0).caption.press("PageDown");
  await scope(0).numbers("y").toBe("1 4");
  await scope(1).numbers("y").toBe("1 3");
  expect(await page.evaluate("seen")).toEqual([]);
  await scope(0).caption.press("PageDown");
  expect(await page.evaluate("seen")).toEqual(["PageDown"]);
});

test("a stored lesson opens as it did, with the same problems", async ({ open }) => {
  const { fragment, caption, problems } = JSON.parse(
    readFileSync(new URL("stored-lesson.json", import.meta.url)),
  );
  const scope = await open(`./${fragment}`);
  await expect(scope.caption).toContainText(caption.split("$")[0]);
  for (const x of problems) {
    await scope.numbers("x").toBe(x);
    await scope.press("Another");
  }
});

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds no violation in a lesson or its editor, in the ${colorScheme} theme`, async ({
    open,
    page,
  }) => {
    await page.emulateMedia({ colorScheme });
    const scope = await open(`${linkToLesson(lessonNamed("pad-modes"))}&page=5`);
    await expectNoViolations(page, scope, "a page");
    await scope.press("Next page");
    await scope.field("y[0,0]").fill("99");
    await scope.field("y[0,1]").fill("many");
    for (const name of [
      "Check",
      "Sources of y[0,0]",
      "Show answer",
      "Next page",
      "Gallery",
      "This lesson",
      "Edit a copy",
      "Link",
    ]) {
      await scope.press(name);
      await expectNoViolations(page, scope, name);
    }
  });
}

test.describe("on a phone", () => {
  test.use(PHONE);

  test("the View menu opens on screen, though it stands under the lesson", async ({ open }) => {
    const scope = await open(`${linkToLesson(lessonNamed("pad-modes"))}&page=3`);
    await scope.menu("View");
    await expect(scope.root.locator(".menu[open] > div")).toBeInViewport({ ratio: 1 });
  });

  test("one button leads through a lesson, and on to the next", async ({ open }) => {
    const scope = await open(linkToLesson(COURSE[0]));
    for (const { caption } of [...COURSE[0].pages.slice(1), COURSE[1].pages[0]]) {
      await scope.root.getByRole("button", { name: /^On to / }).tap();
      await expect(scope.caption).toContainText(caption.split("$")[0]);
      await scope.settled();
    }
  });
});
