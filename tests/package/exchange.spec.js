import { expect, test } from "@playwright/test";

// Imported late, since they need the built package.
const evidence = (name) => import(`../../evidence/${name}.mjs`);

const filled = (shape) => ({ dtype: "float32", shape, fill: { kind: "constant", value: 1 } });
const product = ([rows, inner, columns], tiles, placement) => ({
  input: filled([rows, inner]),
  tensors: { w: filled([inner, columns]) },
  steps: [{ op: "matmul", inputs: ["x", "w"], name: "y" }],
  target: { tiles, grain: 1, minElements: 1 },
  placement,
});

test("an exchange with too many pairs of tiles is refused before they are counted", async () => {
  const { run } = await evidence("calls/rows");
  // Each of the 65,535 tiles has one cell of y, and reads a column of w from 256 tiles.
  const byRows = { w: { split: [256, 1] } };
  for (const placement of [{}, byRows])
    expect(() => run(product([255, 256, 257], 65535, placement)).exchange("y")).toThrow(
      `at least ${65535 * 255} pairs of tiles, past the limit of ${2 ** 23}`,
    );
  // It fetches as many cells here, but all from one tile.
  const together = { x: { tile: 0 }, w: { tile: 0 } };
  expect(run(product([255, 256, 257], 65535, together)).exchange("y")).toHaveLength(65534);
});

test("the page, which counts tiles in groups, adds up the package's routes", async () => {
  const [{ run }, { wasm }] = await Promise.all(["calls/rows", "tilescope"].map(evidence));
  for (const placement of [{}, { w: { split: [40, 1] }, y: { split: [3, 50] } }]) {
    const scene = product([30, 40, 50], 200, placement);
    const session = wasm.Inputs.withoutX().run(JSON.stringify(scene));
    const { span, routes } = session.exchange({ step: 0, backward: false });
    const [expected, all] = [{}, run(scene).exchange("y")];
    for (const { from, to, bytes } of all) {
      const ends = String([from - (from % span), to - (to % span)]);
      expected[ends] = (expected[ends] ?? 0) + bytes;
    }
    expect(span).toBeGreaterThan(1);
    expect(Object.fromEntries(routes.map(({ from, to, bytes }) => [[from, to], bytes]))).toEqual(
      expected,
    );
    expect(session.cost(false).whole.bytes).toBe(all.reduce((sum, { bytes }) => sum + bytes, 0));
  }
});
