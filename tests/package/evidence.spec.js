// Replays what the real libraries answered, so that no Python is needed.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { readRecord } from "../../evidence/stored.mjs";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const record = readRecord();
// Imported late, since they need the built package.
const evidence = (name) => import(`../../evidence/${name}.mjs`);

for (const { library, scenes } of record.totals) {
  test(`the ${library} rules give what the library gave, for the code that is copied`, async () => {
    const [{ difference }, { excuse }, { fingerprint, snippet }] = await Promise.all(
      ["judge", "known", "tilescope"].map(evidence),
    );
    expect(scenes).toBeGreaterThanOrEqual(2000);
    for (const {
      scene,
      answers: { [library]: answer },
    } of record.sample) {
      const code = snippet(scene, library);
      expect(code && fingerprint(code), `run npm run evidence for\n${code}`).toBe(answer?.code);
      const found = answer && difference(scene, library, answer);
      expect(found && (excuse(scene, library, found) ?? found), code).toBe(answer?.stated);
    }
  });
}

test("the judge notices a wrong cell, shape, gradient, scale or refusal", async () => {
  const { difference } = await evidence("judge");
  const tensor = (...data) => ({ dtype: "float32", shape: [data.length], data });
  const judged = (step, answer) =>
    difference({ input: tensor(1, 2), steps: [step] }, "pytorch", answer);
  const [pad, dropout] = [
    { op: "pad", pads: [[1, 0]] },
    { op: "dropout", seed: 1 },
  ];
  expect(judged(pad, { y: tensor(0, 1, 2), dx: tensor(1, 1) })).toBeUndefined();
  expect(judged(pad, { y: tensor(0, 1, 2.000001) })).toBe("y differs");
  expect(judged(pad, { y: tensor(1, 2) })).toBe("y differs");
  expect(judged(pad, { y: tensor(0, 1, 2), dx: tensor(1, 2) })).toBe("dx differs");
  expect(judged(pad, { error: "no" })).toBe("only the library refuses");
  expect(judged(dropout, { y: tensor(0, 4) })).toBeUndefined();
  expect(judged(dropout, { y: tensor(0, 2) })).toBe("y differs");
});

test("the page on disagreements is the record's", async () => {
  expect(read("docs/disagreements.md")).toBe((await evidence("page")).page(record));
});

test("copied JavaScript runs, and prints the scene's result and gradient", async () => {
  const { predict, snippet } = await evidence("tilescope");
  const runnable = record.sample.filter(
    ({ scene }) =>
      snippet(scene, "default")?.includes("data: [") && !predict(scene, "default").error,
  );
  const scenes = runnable.map(({ scene }) => scene);
  expect(scenes.length).toBeGreaterThan(150);
  const [imports] = snippet(scenes[0], "default").split("\n");
  const blocks = scenes.map((scene) => `{${snippet(scene, "default").replace(imports, "")}}`);
  const input = [
    imports,
    "const console = { log: (tensor) => process.stdout.write(JSON.stringify(tensor)) };",
    ...blocks,
  ].join("\n");
  const printed = execFileSync(process.execPath, ["--input-type=module"], {
    input,
    encoding: "utf8",
  });
  const expected = scenes.flatMap((scene) =>
    Object.values(predict(scene, "default")).filter(Boolean),
  );
  expect(printed).toBe(expected.map((tensor) => JSON.stringify(tensor)).join(""));
});

test("an even split lies as JAX's NamedSharding put it", async () => {
  const { init, run } = await import("tilescope");
  const { cases } = JSON.parse(read("evidence/sharding.json"));
  await init();
  expect(cases.length).toBeGreaterThan(50);
  for (const { shape, split, devices } of cases) {
    const input = { dtype: "float32", shape, fill: { kind: "count" } };
    const { data } = run({ input, target: { tiles: 16 }, placement: { x: { split } } })
      .layout("x")
      .toJSON();
    expect(data.map((tile) => tile.toString(16)).join(""), `${split} of ${shape}`).toBe(devices);
  }
});
