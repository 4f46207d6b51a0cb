// The course's code and the showpieces, against what PyTorch and NumPy made of them.

import { existsSync, readFileSync, readdirSync } from "node:fs";
import { expect, test } from "@playwright/test";

const root = new URL("../../", import.meta.url);
const read = (path) => readFileSync(new URL(path, root), "utf8");
const stems = (folder, ending) =>
  readdirSync(new URL(folder, root))
    .filter((file) => file.endsWith(ending))
    .map((file) => file.slice(0, -ending.length));

const RECORD = JSON.parse(read("evidence/course/values.json"));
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

for (const [name, scene] of SCENES)
  test(`${name} gives what the real library gives`, () => {
    const session = run(scene);
    const shared = session
      .overview()
      .tensors.filter((tensor) => Object.hasOwn(RECORD[name], tensor.name))
      .filter(({ dtype }) => dtype !== "bool");
    expect(shared.length).toBeGreaterThan(2);
    if (scene.upstream) expect(shared.map((tensor) => tensor.name)).toContain("dx");
    for (const tensor of shared) {
      const [cells, [size, ...theirs]] = [cellsOf(session, tensor), RECORD[name][tensor.name]];
      const stride = cells.length <= MOST_CELLS ? 1 : Math.floor(cells.length / 7);
      const ours = cells.filter((_, i) => i % stride === 0);
      const ourSize = Math.sqrt(cells.reduce((sum, cell) => sum + cell ** 2, 0) / cells.length);
      const gaps = [ourSize - size, ...theirs.map((cell, i) => ours[i] - cell)].map(Math.abs);
      // A deep tanh network with large weights magnifies rounding, as it does its gradient.
      const share = name === "initialisation 5" ? 0.05 : 1e-4;
      expect.soft(Math.max(...gaps), tensor.name).toBeLessThanOrEqual(share * size);
    }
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
