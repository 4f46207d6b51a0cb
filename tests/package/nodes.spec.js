// Replays what ONNX Runtime answered for one-node models, so that no Python is needed.

import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const { sample } = JSON.parse(read("evidence/nodes/record.json"));
// Imported late, since it needs the built package.
const judging = () => import("../../evidence/nodes/judge.mjs");

test("every ONNX row has evidence, and gives what was recorded", async () => {
  const { OPERATORS, judge } = await judging();
  const untried = OPERATORS.filter((op) => !sample.some((one) => one.op === op));
  expect(untried, "run npm run evidence").toEqual([]);
  for (const one of sample) {
    const { verdict, ours } = await judge(one);
    expect(verdict, JSON.stringify({ ...one, ours })).toBe(one.verdict);
  }
});

test("the judge of nodes notices a wrong cell, type or later output", async () => {
  const { VERDICTS, judge } = await judging();
  const top = sample.find(({ op, verdict }) => op === "TopK" && verdict === VERDICTS.runtime);
  const [values, indices] = top.runtime.outputs;
  for (const outputs of [
    [{ ...values, data: values.data.with(0, 77) }, indices],
    [{ ...values, dtype: "int16" }, indices],
    [values, { ...indices, data: indices.data.with(0, 77) }],
  ])
    expect((await judge({ ...top, runtime: { outputs } })).verdict).toBe(VERDICTS.different);
});

test("the manual lists the operators that have rows", async () => {
  const { OPERATORS } = await judging();
  const [, table] = read("docs/models.md").match(
    /\| Kind \| Operators \|\n.*\n([^]*?)\n\| Graphcore/,
  );
  const listed = table.split("\n").flatMap((row) => row.split(" | ")[1].match(/\w+/g));
  expect(listed.toSorted()).toEqual(OPERATORS.toSorted());
});
