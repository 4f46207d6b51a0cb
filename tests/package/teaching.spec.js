// The course's code and the showpieces, against what PyTorch and NumPy made of them.

import { existsSync, readFileSync, readdirSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { RECORD, ourCurves, sessionIn, trainerOf } from "./runs.js";

const root = new URL("../../", import.meta.url);
const read = (path) => readFileSync(new URL(path, root), "utf8");
const stems = (folder, ending) =>
  readdirSync(new URL(folder, root))
    .filter((file) => file.endsWith(ending))
    .map((file) => file.slice(0, -ending.length));

const MOST_CELLS = 64;

function showpiece(name) {
  const tensors = `www/showpieces/${name}.json`;
  const given = existsSync(new URL(tensors, root)) ? JSON.parse(read(tensors)) : {};
  return { ...given, code: read(`www/showpieces/${name}.py`) };
}

const SCENES = [
  ...stems("www/course/lessons/", ".json")
    .flatMap((name) =>
      JSON.parse(read(`www/course/lessons/${name}.json`)).pages.map(({ scene }, i) => [
        `${name} ${i + 1}`,
        scene,
      ]),
    )
    .filter(([, { code, view }]) => code && !view.ask),
  ...stems("www/showpieces/", ".py").map((name) => [name, showpiece(name)]),
];

let wasm;
test.beforeAll(async () => {
  wasm = await import("../../www/wasm/page.js");
  wasm.initSync({ module: readFileSync(new URL("www/wasm/page_bg.wasm", root)) });
});

const run = (scene) => wasm.Inputs.withoutX().run(JSON.stringify(scene));

function cellsOf(session, { name, shape }) {
  const whole = { tensor: name, ranges: shape.map((len) => [0, len]), colouring: "value" };
  return session.cells(whole).exacts.trim().replaceAll("−", "-").split("\n").map(Number);
}

/** Rounding grows in these runs until they only learn alike. */
const DRIFTING = ["overfitting 7", "sorting"];

/** The share of a size by which rounding may have parted two runs. */
const driftOf = (name, iteration) =>
  iteration <= 30 ? 1e-4 : DRIFTING.includes(name) ? 0.25 : 1e-2;

for (const [name, scene] of SCENES.filter(([, { values }]) => values !== false))
  test(`${name} gives what the real library gives`, () => {
    const trains = scene.code.includes(".backward()");
    const trainer = scene.iteration > 0 ? trainerOf(wasm, scene.code) : new wasm.Trainer();
    const session = trains ? sessionIn(wasm, trainer, { iteration: 0, ...scene }) : run(scene);
    const shared = session
      .overview()
      .tensors.filter((tensor) => Object.hasOwn(RECORD[name], tensor.name))
      .filter(({ dtype }) => dtype !== "bool");
    expect(shared.length).toBeGreaterThan(trains ? 1 : 2);
    if (scene.upstream) expect(shared.map((tensor) => tensor.name)).toContain("dx");
    for (const tensor of shared) {
      const [cells, [size, ...theirs]] = [cellsOf(session, tensor), RECORD[name][tensor.name]];
      const stride = cells.length <= MOST_CELLS ? 1 : Math.floor(cells.length / 7);
      const ours = cells.filter((_, i) => i % stride === 0);
      const ourSize = Math.sqrt(cells.reduce((sum, cell) => sum + cell ** 2, 0) / cells.length);
      const gaps = [ourSize - size, ...theirs.map((cell, i) => ours[i] - cell)].map(Math.abs);
      // A deep tanh network with large weights magnifies rounding, as it does its gradient.
      const share = name === "initialisation 5" ? 0.05 : driftOf(name, scene.iteration ?? 0);
      expect.soft(Math.max(...gaps), tensor.name).toBeLessThanOrEqual(share * size);
    }
  });

for (const [name, { code }] of SCENES.filter(([own]) => RECORD[`curves of ${own}`]))
  test(`${name} trains as it does in the real library`, () => {
    const { iteration, ...theirs } = RECORD[`curves of ${name}`];
    const ours = ourCurves(trainerOf(wasm, code));
    expect(ours.iteration.at(-1)).toBe(iteration.at(-1));
    for (const [scalar, values] of Object.entries(theirs)) {
      const size = Math.max(...values.map(Math.abs));
      const gaps = iteration.map(
        (at, i) => Math.abs(ours[scalar][at] - values[i]) / driftOf(name, at),
      );
      expect.soft(Math.max(...gaps), scalar).toBeLessThanOrEqual(size);
    }
  });

test("the examples that train learn their tasks, and the sorter answers as it stood", () => {
  for (const name of ["moons", "shapes", "sorting"]) {
    const { accuracy } = ourCurves(trainerOf(wasm, showpiece(name).code));
    expect.soft(accuracy[0], name).toBeLessThan(0.6);
    expect.soft(accuracy.at(-1), name).toBeGreaterThan(0.95);
  }
  const { code } = showpiece("sorting");
  const [first, last] = [0, 599].map((iteration) =>
    sessionIn(wasm, trainerOf(wasm, code), { code, iteration }),
  );
  expect(first.call("sort", "banana")).toBe("ljllll");
  for (const word of ["banana", "Tensor", "hello", "cat", ""])
    expect.soft(last.call("sort", word)).toBe([...word.toLowerCase()].toSorted().join(""));
  for (const word of ["letters", "é", "a1"])
    expect(last.call("sort", word)).toBe("(up to 6 letters, a to z)");
});

test("the transformer continues any words as they went on before", () => {
  const { code } = showpiece("transformer");
  for (const [words, next] of [
    ["to be or not to be", "or"],
    ["eins zwei drei eins", "zwei"],
    ["a b a c a c a", "c"],
    ["la la", "la"],
    ["alone", "alone"],
  ]) {
    const session = run({ code: code.replace(/^words = ".*"/m, `words = "${words}"`) });
    expect(session.listing().output.printed).toBe(`Next word: ${next}\n`);
  }
});
