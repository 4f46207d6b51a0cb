// The loops that Train writes, against what real PyTorch makes of the same text.

import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { init, run } from "tilescope";
import { CASES, loopOf } from "../../evidence/loops/cases.mjs";

const RECORD = JSON.parse(
  readFileSync(new URL("../../evidence/loops/record.json", import.meta.url)),
);

test.beforeAll(() => init());

test("each loop ends on PyTorch's weights", () => {
  for (const [name, [scene, choices]] of Object.entries(CASES)) {
    const { code, kept } = loopOf(scene, choices);
    expect(code, name).toBe(RECORD[name].code);
    const result = run({ code, ...(kept.includes("x") && { input: scene.input }) });
    for (const [weight, wanted] of Object.entries(RECORD[name].weights))
      expect(result.value(weight).toJSON().data, `${name}: ${weight}`).toEqual(
        wanted.map((cell) => expect.closeTo(cell, 3)),
      );
  }
});

test("the weights and the loss are the scene's own where it has any", () => {
  const chosen = (name, changes) => {
    const { weights, loss, goal } = loopOf({ ...CASES[name][0], ...changes });
    return `${weights} ${loss} ${goal}`.trim();
  };
  expect(chosen("gather")).toBe("x squared_error 1");
  expect(chosen("a spare input as the target")).toBe("w1,b,w2 squared_error t");
  expect(chosen("a typed target", { weights: ["w2"] })).toBe("w2 squared_error 1");
  expect(chosen("dropout and the upstream's labels")).toBe("w1,b,w2 cross_entropy 0,2,1,0");
  expect(chosen("its own cross-entropy")).toBe("w1,b,w2 own");
  expect(chosen("its own squared error")).toBe("w1,b,w2 own");
});

test("a choice that cannot be met says why", () => {
  const [scene] = CASES["a typed target"];
  for (const [choices, reason] of [
    [{ weights: [] }, "at least one input"],
    [{ goal: [1, 2] }, "one number or 12, and not 2"],
    [{ goal: ["x"] }, "has to be 4×3 float32"],
    [{ goal: ["1); import os"] }, "neither a number nor an input"],
    [{ loss: "cross_entropy", goal: [3] }, "no class 3"],
    [{ loss: "own" }, "does not suit"],
    [{ rate: 0 }, "above 0"],
  ])
    expect(() => loopOf(scene, choices)).toThrow(reason);
});
