// The box that tries out a function, and pages that train in lessons: turned, written and printed.

import { expect, lessonNamed, linkTo, linkToLesson, test } from "./support.js";

const DESCENT = lessonNamed("gradient-descent");
const TRIED = {
  code: `w = torch.tensor(0.0, requires_grad=True)
def times(text):
    return f"{w.item() * float(text):.2f}"
for step in range(5):
    ((w - 3) ** 2).backward()
    w.data -= 0.1 * w.grad
    w.grad = None`,
  iteration: 1,
  view: { tryOut: { function: "times", label: "A number", text: "10" } },
};

const scrubber = (scope) => scope.root.getByRole("slider", { name: "Iteration", exact: true });

test("the box answers for the iteration on show, says what it cannot read, and outlasts a reload", async ({
  open,
  page,
}) => {
  const scope = await open(linkTo(TRIED));
  const [box, answer] = [
    scope.field("A number"),
    scope.root.getByRole("status", { name: "answer" }),
  ];
  await expect(answer).toHaveText("6.00");
  await scrubber(scope).fill("2");
  await expect(answer).toHaveText("10.80");
  await box.fill("<b>");
  await expect(answer).toContainText("Line 3: could not convert string to float: '<b>'");
  await box.fill("100");
  await expect(answer).toHaveText("108.00");
  await expect(scope.root.locator("[data-curve=before]")).toHaveCount(0);
  await scope.settled();
  await page.reload();
  await expect(box).toHaveValue("100");
  await expect(answer).toHaveText("108.00");
});

test("each page opens on its own iteration, and only a turned knob counts as an edit", async ({
  open,
}) => {
  const scope = await open(linkToLesson({ pages: DESCENT.pages.slice(1, 3) }));
  const reset = scope.root.getByRole("button", { name: "Reset page" });
  await scrubber(scope).fill("1");
  await scope.press("Next page");
  await expect(scrubber(scope)).toHaveValue("19");
  await scrubber(scope).fill("3");
  await scope.settled();
  await expect(reset).toHaveCount(0);
  await scope.root.getByRole("slider", { name: "Learning rate" }).press("ArrowRight");
  await reset.click();
  await expect(scrubber(scope)).toHaveValue("19");
  await scope.press("Previous page");
  await expect(scrubber(scope)).toHaveValue("0");
});

test("a paused run becomes a page, and is printed at that iteration", async ({ open, page }) => {
  const scope = await open(linkTo({ ...TRIED, view: { ...TRIED.view, aside: "learning" } }));
  await scrubber(scope).fill("2");
  await scope.settled();
  await page.evaluate(() => (window.print = () => (document.title = "printed")));
  for (const name of ["Gallery", "Write a lesson", "Add this scene to a lesson"])
    await scope.press(name);
  await expect(scope.root.getByRole("list", { name: "Pages" })).toContainText("at iteration 2");
  await scope.press("Print worksheet");
  await expect(page).toHaveTitle("printed");
  await expect(page.locator(".worksheet")).toContainText("Iteration 2");
  await expect(page.locator(".worksheet")).toContainText("10 → 10.80");
});

test("paper has a page's update, a far iteration, and the key to an update", async ({
  open,
  page,
}) => {
  const scope = await open(linkToLesson({ pages: [1, 6, 7].map((i) => DESCENT.pages[i]) }));
  await page.evaluate(() => (window.print = () => (document.title = "printed")));
  for (const name of ["Gallery", "This lesson", "Print with key"]) await scope.press(name);
  await expect(page).toHaveTitle("printed");
  const sections = page.locator(".worksheet section");
  await expect(sections.nth(0)).toContainText("w − lr × dw");
  await expect(sections.nth(1)).toContainText("Iteration 120");
  await expect(sections.nth(3)).toContainText("w′ = −1 − 0.1 × (−30) = 2");
});
