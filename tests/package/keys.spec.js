// Marks the key of every exercise in the course, and of every one that an example can be made into.

import { readFileSync, readdirSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { ATTENTION } from "../../www/page/attention.js";
import { CODE } from "../../www/page/code-example.js";

const root = new URL("../../www/", import.meta.url);
const lessonIn = (file) => JSON.parse(readFileSync(new URL(`course/lessons/${file}`, root)));
const EXERCISES = readdirSync(new URL("course/lessons/", root))
  .flatMap((file) => lessonIn(file).pages.map(({ scene }, i) => [`${file} ${i + 1}`, scene]))
  .filter(([, { view }]) => view.ask);

let wasm;
test.beforeAll(async () => {
  wasm = await import("../../www/wasm/page.js");
  wasm.initSync({ module: readFileSync(new URL("wasm/page_bg.wasm", root)) });
});

const run = (scene) => wasm.Inputs.withoutX().run(JSON.stringify(scene));
const taskOf = ({ ask, decimals = 2 }) => ({ ask, decimals });
const redrawn = (scene, draw) => ({
  ...scene,
  ...JSON.parse(run(scene).another(taskOf(scene.view), draw)),
});

/** The kinds of verdict that the page gives these answers. */
function marks(session, view, answers) {
  const marking = {
    code: () => [session.puzzle(view.calls, answers[0] ?? "")[1]],
    placement: () =>
      (session.shardingBudget(answers)?.[1].marked ?? session.budget(answers)[1]).verdicts,
  }[view.ask];
  return [...new Set((marking?.() ?? session.mark(taskOf(view), answers)).map(({ kind }) => kind))];
}

/** Why the editor refuses it. Otherwise its key must pass, and fail with any one box left blank. */
function refusalOf(name, scene) {
  const [session, { view }] = [run(scene), scene];
  try {
    session.checkKey(taskOf(view), view.calls);
  } catch (error) {
    return `${name}: ${error.reason}`;
  }
  const key = session.key(taskOf(view));
  expect(marks(session, view, key), name).toEqual(["right"]);
  expect(marks(session, view, []), name).toEqual(["blank"]);
  // On a mesh, a tensor that is left alone is copied.
  if (view.ask === "placement" && scene.mesh)
    expect(marks(session, view, key.fill("")), name).toEqual(["wrong"]);
  else
    for (const box of view.ask === "placement" ? key.keys() : [0])
      expect(marks(session, view, key.with(box, "")), name).toContain("blank");
  return undefined;
}

const isUpdate = ([, { view }]) => view.ask === "update";

test("each update that the course asks for has the key that the rule gives", () => {
  const keys = EXERCISES.filter(isUpdate).map(([name, scene]) => {
    const [session, task] = [run(scene), { weight: scene.view.weight, decimals: 2 }];
    const { key } = session.updateProblem(task, "");
    expect(session.updateProblem(task, key).verdict.kind, name).toBe("right");
    return Number(key.replace("−", "-"));
  });
  const rules = [
    -1 - 0.1 * -30,
    -3.84 - 0.02 * (0.5 * -8 + 2 * -3.84),
    -4 + 0.2,
    4 - 0.1 * (6 + 0.5 * 4),
  ];
  expect(keys).toEqual(rules.map((key) => expect.closeTo(key, 2)));
});

test("every exercise of the course can be solved, and so can its further problems", () => {
  const refusals = EXERCISES.filter((exercise) => !isUpdate(exercise)).flatMap(([name, scene]) => {
    const draws = ["code", "placement"].includes(scene.view.ask) ? [] : [1, 2];
    return [scene, ...draws.map((draw) => redrawn(scene, draw))].map((one) => refusalOf(name, one));
  });
  expect(refusals.length).toBeGreaterThan(120);
  expect(refusals.filter(Boolean)).toEqual([]);
});

const withoutGradient = (ops) => ops.split(" ").map((op) => `${op} gradient`);

test("every example can be solved as each kind of exercise, or is refused for a reason", () => {
  const examples = [
    ...wasm.catalog().map(({ op, example }) => [op, example]),
    ["attention", ATTENTION],
    ["code", CODE],
  ];
  const refusals = examples.flatMap(([name, scene]) =>
    ["output", "gradient", "shape", "layout", "code"].map((ask) =>
      refusalOf(`${name} ${ask}`, { ...scene, view: { ask } }),
    ),
  );
  expect(refusals.length).toBeGreaterThan(200);
  expect(refusals.filter(Boolean).map((refusal) => refusal.split(":")[0])).toEqual([
    "dropout code",
    "less gradient",
    "greater gradient",
    "equal gradient",
    ...withoutGradient("less_equal greater_equal not_equal is_nan and or xor not"),
    ...withoutGradient("shift_left shift_right"),
    "stop_gradient code",
    "broadcast shape",
    ...withoutGradient("any all argmax argmin argsort"),
    "resize shape",
    "attention shape",
    "attention code",
  ]);
});

test("a caption about the numbers holds for further problems too", () => {
  const [masked, equal] = [
    lessonIn("attention.json").pages[6].scene,
    lessonIn("cross-entropy.json").pages[4].scene,
  ];
  for (let draw = 1; draw <= 10; draw++) {
    const { data } = redrawn(masked, draw).input;
    const scores = [0, 3, 6].map((at) => data.slice(at, at + 3).filter((cell) => cell !== "-inf"));
    expect(scores.map(({ length }) => length).toSorted()).toEqual([1, 2, 3]);
    expect(scores.map((row) => new Set(row).size)).toEqual([1, 1, 1]);
    expect(new Set(redrawn(equal, draw).input.data).size).toBe(1);
  }
});

test("further problems stay as released, since answers to them are stored", () => {
  const second = (file, page) => redrawn(lessonIn(file).pages[page - 1].scene, 1).input.data;
  expect(second("pad-modes.json", 6)).toEqual([4, 5, 6, 2, 3, 1]);
  expect(second("convolution.json", 7)).toEqual([2, 0, 1, 1, 0, 3, 3, 3, 3]);
  expect(second("softmax-overflow.json", 5)).toEqual([37, 39, 36, 30, 30, 32]);
});
