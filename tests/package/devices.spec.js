// What the Devices panel is told, held against the plain run and against the hop before.

import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { randomLcg } from "d3-random";

let wasm;
test.beforeAll(async () => {
  wasm = await import("../../www/wasm/page.js");
  wasm.initSync({ module: readFileSync(new URL("../../www/wasm/page_bg.wasm", import.meta.url)) });
});

const range = (count) => Array.from({ length: count }, (_, i) => i);
const sizeOf = (shape) => shape.reduce((size, len) => size * len, 1);
const indexOf = (offset, shape) =>
  shape.map((len, axis) => Math.floor(offset / sizeOf(shape.slice(axis + 1))) % len);
const read = (text) => Number(text.replace("−", "-"));

function sessionOf({ input, ...scene }) {
  const x = wasm.TensorHandle.fromJson(JSON.stringify(input), "");
  return new wasm.Inputs(x).run(JSON.stringify({ version: 2, ...scene }));
}

/** Small whole numbers, whose sums are exact in any order. */
function randomScene(seed) {
  const random = randomLcg(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const tensor = (...shape) => ({
    dtype: "float32",
    shape,
    data: range(sizeOf(shape)).map(() => pick([-2, -1, 1, 2])),
  });
  const mesh = pick([{ X: 2, Y: 3 }, { X: 3 }, { X: 6 }, { X: 1, Y: 2 }, { X: 3, Y: 1, Z: 2 }]);
  const placed = (rank) => {
    const shard = range(rank).map(() => []);
    for (const name of Object.keys(mesh)) pick([...shard, []]).push(name);
    return { shard: shard.map((names) => (names.length > 0 ? names : null)) };
  };
  return {
    input: tensor(6, 6),
    tensors: { w: tensor(6, 6) },
    steps: [
      { op: "matmul", inputs: ["x", "w"], name: "h" },
      { op: "matmul", inputs: ["h", "w"], name: "g" },
      { op: "add", inputs: ["g", "x"], name: "s" },
      { op: "sum", inputs: ["s"] },
    ],
    mesh,
    placement: Object.fromEntries(["x", "w", "h", "g"].map((name) => [name, placed(2)])),
  };
}

/** By its index, each cell that a device has a use for, with its piece. */
function cellsOn({ extent, held }) {
  const lengths = extent.map(([begin, end]) => end - begin);
  const entry = (cell, offset) => [
    indexOf(offset, lengths)
      .map((i, axis) => i + extent[axis][0])
      .join(),
    cell && { value: read(cell.now.exact), before: cell.before, ...held.pieces[cell.piece] },
  ];
  return new Map(held.cells.map(entry).filter(([, cell]) => cell));
}

const kept = (device) =>
  [...cellsOn(device)].flatMap(([index, { value, isSpent }]) =>
    isSpent ? [] : [[index, value + 0]],
  );

test("each hop moves or adds just what was sent, from a collective's source to its result", () => {
  const seen = new Set();
  for (const seed of range(12)) {
    const session = sessionOf(randomScene(seed));
    for (const { call, form } of session.overview().mesh.collectives) {
      const at = (hop) =>
        session.devices({ step: call.step, backward: call.pass === "backward", form, hop });
      const [result, faults] = [at(), []];
      expect([result.form, result.sentence]).toEqual([form, call.why]);
      const states = range(result.hops.count + 1).map((hop) => at(hop).devices);
      for (const [hop, devices] of states.slice(1).entries()) {
        const [before, after] = [states[hop], devices].map((all) => all.map(cellsOn));
        const wanted = before.map((cells) => new Map([...cells].map(([i, c]) => [i, c.value])));
        const isAdding = call.op.includes("reduce") && hop < result.axes[result.hops.over].size - 1;
        for (const [from, cells] of after.entries())
          for (const [index, { sentTo: to }] of [...cells].filter(
            ([, c]) => c.sentTo !== undefined,
          ))
            wanted[to].set(
              index,
              before[from].get(index).value + (isAdding ? before[to].get(index).value : 0),
            );
        for (const [device, cells] of after.entries())
          if (
            cells.size !== wanted[device].size ||
            [...cells].some(([i, c]) => c.value !== wanted[device].get(i))
          )
            faults.push(`hop ${hop + 1} on device ${device}`);
      }
      expect(faults, `${seed}: ${call.why}`).toEqual([]);
      expect(states.at(-1).map(kept)).toEqual(result.devices.map(kept));
      const sent = states.at(-1).reduce((sum, { held }) => sum + held.sent, 0);
      expect(sent / result.devices.length).toBeCloseTo(call.bytes);
      seen.add(call.op);
    }
  }
  expect(seen.size).toBe(4);
});

test("a cell is on just the devices that its trace names, and its parts add up to it", () => {
  let sums = 0;
  for (const seed of range(12)) {
    const session = sessionOf(randomScene(seed));
    for (const { name: tensor, shape } of session.overview().tensors) {
      const index = shape.map((_, axis) => (seed + 4 * axis) % 6);
      const window = { tensor, ranges: index.map((i) => [i, i + 1]), colouring: "tile" };
      const { exacts, numbers } = session.cells(window);
      const { devices } = session.devices({ step: 0, tensor });
      const holders = devices.filter((device) => cellsOn(device).has(index.join()));
      const values = new Set(holders.map((device) => cellsOn(device).get(index.join()).value + 0));
      expect([[...values], numbers[1]]).toEqual([[read(exacts) + 0], holders[0].number]);

      const { place, lines } = session.trace({ tensor, index });
      const named = place.endsWith("every device")
        ? range(devices.length)
        : place.split(" is on ")[1].match(/\d+/g).map(Number);
      expect(named).toEqual(holders.map(({ number }) => number));
      const [, terms, total] = / = ([^…]+) = (\S+): the .*parts of/.exec(lines[1] ?? "") ?? [];
      if (!terms) continue;
      const sum = terms
        .split(" + ")
        .reduce((all, term) => all + read(term.replaceAll(/[()]/g, "")), 0);
      expect([sum, read(total) + 0]).toEqual([read(exacts) + 0, read(exacts) + 0]);
      sums++;
    }
  }
  expect(sums).toBeGreaterThan(10);
});

test("a mesh too large to run still shows where its blocks lie, and says what it leaves out", () => {
  const session = sessionOf({
    input: { dtype: "float32", shape: [1024, 1024], fill: { kind: "constant", value: 1 } },
    steps: [{ op: "sum", axes: [0] }],
    mesh: { X: 1024, Y: 1024 },
    placement: { x: { shard: ["X", "Y"] } },
  });
  const { axes, devices, lack } = session.devices({ step: 0 });
  expect([axes.map(({ drawn }) => drawn), devices[17].number]).toEqual([[16, 16], 1025]);
  expect(lack).toContain("only its block’s place");
  expect(session.trace({ tensor: "x", index: [1023, 5] }).place).toBe(
    "x[1023,5] is on device 1047557 alone",
  );
  expect(session.trace({ tensor: "y", index: [5] }).lines[1]).toMatch(
    /the parts of 1,024 devices.*not shown/,
  );
});

test("a device's heat map shows a lone NaN", () => {
  const data = range(64 * 128).map((i) => (i === 64 * 128 - 127 ? "nan" : 1));
  const { devices } = sessionOf({
    input: { dtype: "float32", shape: [64, 128], data },
    steps: [{ op: "neg" }],
    mesh: { X: 2 },
    placement: { x: { shard: ["X", null] } },
  }).devices({ step: 0, tensor: "x" });
  const broken = ({ held }) => held.cells.findIndex(({ now }) => now.paint === 255);
  expect(devices.map(broken)).toEqual([-1, 31 * 32]);
});
