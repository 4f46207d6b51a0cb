// The chapter on meshes: every number in its captions, what they claim, and its exercises on shardings.

import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import {
  ON_MESHES,
  expectCells,
  expectFacts,
  only,
  readCourse,
  sum,
  toNumber,
} from "./captions.js";
import { RECORD } from "./runs.js";

let wasm;
test.beforeAll(async () => {
  wasm = await import("../../www/wasm/page.js");
  const module = readFileSync(new URL("../../www/wasm/page_bg.wasm", import.meta.url));
  wasm.initSync({ module });
});

const sceneOf = (name, number) => readCourse(`lessons/${name}`).pages[number - 1].scene;
const pageOf = (name, number) => probe(sceneOf(name, number));
const product = (sizes) => sizes.reduce((size, len) => size * len, 1);

function probe(scene) {
  const { view, ...graph } = scene;
  const [inputs, text] = [wasm.Inputs.withoutX(), JSON.stringify(graph)];
  const session = graph.values === false ? inputs.survey(text) : inputs.run(text);
  const shape = (tensor) => session.overview().tensors.find(({ name }) => name === tensor).shape;
  const devices = (changes) =>
    session.devices({
      step: 0,
      tensor: view.tilesOf ?? view.selection?.tensor,
      ...view,
      ...changes,
    });
  const stored = (tensor) => devices({ form: undefined, tensor }).devices;
  const numbers = ({ held }) => held.cells.filter(Boolean).map(({ now }) => toNumber(now.exact));
  const calls = (which = {}) =>
    (graph.values === false ? session.mesh() : session.overview().mesh).collectives
      .map(({ call }) => call)
      .filter((call) => Object.entries(which).every(([key, value]) => call[key] === value));
  const sizes = ({ precision, zero } = view.sizes ?? {}) =>
    session.strategy({ regime: { isMixed: precision === "mixed", zero } }).sizes;
  const cells = (tensor) =>
    session
      .cells({ tensor, ranges: shape(tensor).map((len) => [0, len]), colouring: "value" })
      .exacts.trim()
      .split("\n")
      .map(toNumber);
  /** The devices whose shards have the selected cell. */
  const holders = () =>
    devices().devices.filter(({ block }) =>
      block.every(([begin, end], axis) => {
        const at = view.selection.index[axis];
        return begin <= at && at < end;
      }),
    );
  const selectedIn = (device) => {
    const offset = device.block.reduce(
      (before, [begin, end], axis) => before * (end - begin) + view.selection.index[axis] - begin,
      0,
    );
    return numbers(device)[offset];
  };
  return {
    scene,
    session,
    shape,
    cells,
    calls,
    sizes,
    stored,
    mesh: Object.values(graph.mesh ?? {}),
    count: product(Object.values(graph.mesh ?? {})),
    shard: (tensor) => stored(tensor)[0].block.map(([begin, end]) => end - begin),
    bytes: (tensor) => 4 * product(shape(tensor)),
    holders: () => holders().map(({ number }) => number),
    /** Each device's part of the selected cell. */
    parts: () => holders().map(selectedIn),
    /** The numbers that each device shows. */
    held: (changes) => devices(changes).devices.map(numbers),
    hops: () => devices().hops.count,
    sent: (which) => sum(calls(which).map(({ bytes }) => bytes)),
    each: (kind) => sizes().memory[kind] / sizes().parameters,
    /** The terms of a formula such as `4 + 12/N`, and its value. */
    formula: () => [
      sizes().perParameter.formula[0].match(/\d+/g).map(Number),
      sizes().perParameter.bytes,
    ],
    pinned: () => probe({ ...scene, ...view.sizes.pinned, precision: undefined }),
    under: (changes) => probe({ ...scene, ...changes }),
  };
}

const FORWARD = { pass: "forward" };
const BACKWARD = { pass: "backward" };
const copies = (...ranks) => ({ shard: ranks.map(() => null) });
/** Of an A100 or an H100. */
const DEVICE_GB = 80;

/** By lesson and page, the caption's other numbers in order. */
const FACTS = {
  meshes: {
    1: (p) => p.mesh,
    2: (p) => [p.count, p.mesh],
    3: (p) => [p.holders(), p.held().flat().length, product(p.shape("x"))],
    4: (p) => {
      const held = p.stored("x").map(({ bytes }) => bytes);
      const all = sum(held);
      return [p.shape("x"), p.shard("x")[0], only(held), all / product(p.shape("x")), all / 1024];
    },
    5: (p) => p.holders(),
    7: (p) => [p.mesh.length],
  },
  collectives: {
    1: (p) => [p.shape("x"), p.shard("x")],
    2: (p) => [p.hops(), p.sent(FORWARD), p.bytes("x")],
    3: (p) => [p.count, [0, 1, 2, 3].map((j) => only(p.held().map((own, d) => own[j] - d)))],
    4: (p) => {
      const [before, after] = [0, 1].map((hop) => p.held({ hop }));
      const taker = after.findIndex((own, d) => own[0] !== before[d][0]);
      return [taker - 1, taker, before[taker - 1][0], before[taker][0], after[taker][0]];
    },
    5: (p) => [p.hops(), p.held({ hop: undefined }), p.sent(FORWARD)],
    6: (p) => [[0, 1, 2, 3].map((j) => only(p.held().map((own) => own[j]))), p.hops(), p.sent()],
    7: (p) => [p.count, p.bytes("y"), p.hops(), p.sent()],
    8: (p) => [
      p.sent({ ...FORWARD, op: "all_to_all" }),
      p.under({ placement: { ...p.scene.placement, y: copies(0, 1) } }).sent(FORWARD),
    ],
  },
  "sharded-products": {
    1: (p) => p.holders(),
    2: (p) => [p.sent({ ...FORWARD, op: "all_gather", tensor: "x" })],
    3: (p) => p.parts(),
    4: (p) => [p.sent({ op: "all_reduce" }), pageOf("sharded-products", 2).sent(FORWARD)],
    5: (p) => [p.sent({ op: "reduce_scatter" })],
    8: (p) => [p.sizes().operations / (2 * product([...p.shard("x"), p.shape("y")[1]])) - 1],
  },
  parallelism: {
    1: (p) => [p.stored("y").findIndex(({ block }) => block[0][0] === 1)],
    2: (p) => p.parts(),
    3: (p) => [p.sent({ op: "all_reduce", tensor: "w" })],
    4: (p) => [p.shard("w")[1], p.shard("y")[1]],
    5: (p) => [p.parts(), p.sent({ op: "all_reduce", tensor: "x" })],
    6: (p) => [p.shape("x")[0], p.sizes().sent, p.pinned().sizes().sent],
  },
  fsdp: {
    1: (p) => [p.scene.steps.length, p.count, p.calls({ op: "all_reduce" }).length, p.sent()],
    2: (p) => [
      ["state", "weights", "gradients", "optimizer"].map(p.each),
      (p.each("optimizer") - 4) / 4,
      p.sizes().memory.state,
      p.sizes().parameters,
    ],
    3: (p) => p.formula(),
    4: (p) => [p.scene.view.sizes.zero, p.formula()],
    5: (p) => [p.scene.view.sizes.zero, p.formula()],
    8: (p) => [
      ["all_gather", "reduce_scatter"].map((op) => p.calls({ op }).length),
      p.sizes().sent,
      p.pinned().sizes().sent,
      p.sizes().sent / p.pinned().sizes().sent,
    ],
  },
  megatron: {
    1: (p) => [Object.keys(p.scene.tensors).length],
    2: (p) => p.parts(),
    3: (p) => p.parts(),
    6: (p) => [FORWARD, BACKWARD].map((pass) => p.calls({ ...pass, op: "all_reduce" }).length),
    7: (p) => ["Y", "X"].map((over) => p.calls({ over, op: "all_reduce" }).length),
    8: (p) => [
      p.session.tensors().filter(({ name }) => name.endsWith("attention_q_weight")).length,
      only([p.sizes().parameters, RECORD["megatron 8"].parameters]) / 1e9,
      p.count,
      p.each("state"),
      p.sizes().memory.state / 1e9,
      DEVICE_GB,
    ],
    9: (p) => [p.count, p.mesh, p.sizes().memory.state / 1e9],
  },
};

for (const name of ON_MESHES)
  test(`the numbers in ${name} are the devices'`, () => {
    for (const [i, { caption, scene }] of readCourse(`lessons/${name}`).pages.entries()) {
      const page = probe(scene);
      expectCells(caption, page);
      expectFacts(caption, FACTS[name][i + 1]?.(page));
      // The page ignores a form that its step does not have.
      if (scene.view.form)
        expect(page.session.devices({ step: 0, ...scene.view }).form).toEqual(scene.view.form);
    }
  });

test("the pages send what their captions say, and nothing else", () => {
  for (const [name, number, which, sent] of [
    ["meshes", 5, {}, ""],
    ["sharded-products", 1, FORWARD, ""],
    ["sharded-products", 3, {}, "all_reduce y"],
    ["sharded-products", 6, FORWARD, "all_gather w"],
    ["parallelism", 1, {}, "all_reduce dw"],
    ["parallelism", 4, {}, "all_reduce dx"],
    ["fsdp", 1, {}, "all_reduce dw2, all_reduce dw1"],
    ["fsdp", 6, FORWARD, "all_gather w1, all_gather w2"],
    ["fsdp", 7, { ...BACKWARD, step: 0 }, "all_gather w1, reduce_scatter dw1"],
    ["megatron", 3, {}, "all_reduce z"],
    ["megatron", 4, {}, "all_reduce y, all_reduce dx"],
    ["megatron", 5, {}, "all_reduce a, all_reduce m, all_reduce dn2, all_reduce dn"],
  ]) {
    const calls = pageOf(name, number).calls(which);
    const written = calls.map(
      ({ op, tensor, isGradient }) => `${op} ${isGradient ? "d" : ""}${tensor}`,
    );
    expect.soft(written.join(", "), `${name} ${number}`).toBe(sent);
  }
  const [second, third] = [2, 3].map((number) => pageOf("sharded-products", number));
  expect(second.shard("y")).toEqual(second.shape("y"));
  expect(third.sizes().operations).toBeLessThan(second.sizes().operations);
  const [staged, sharded] = [5, 8].map((number) => pageOf("fsdp", number).sizes({ zero: 3 }));
  expect([staged.sent, staged.memory]).toEqual([sharded.sent, sharded.memory]);
  const { scene, sizes } = pageOf("megatron", 9);
  expect(
    sizes()
      .traffic.filter(({ over }) => over === "Y")
      .map(({ count }) => count),
  ).toEqual([64, 64]);
  expect(RECORD["seven-billion"]).toEqual(RECORD["megatron 8"]);
  expect(scene.code).toBe(sceneOf("megatron", 8).code);
});

const answerOf = (...shard) => JSON.stringify({ shard });
const marked = (session, answers) => session.shardingBudget(answers)[1];

/** Each way to give every mesh axis to one axis of a tensor, or to none. */
function shardings(rank, [over, ...rest]) {
  if (!over) return [Array.from({ length: rank }, () => [])];
  return shardings(rank, rest).flatMap((axes) => [
    axes,
    ...axes.map((own, axis) => axes.with(axis, [over, ...own])),
  ]);
}

/** Every right answer of an exercise. */
function solutions({ session, scene, shape }) {
  const choices = (name) => shardings(shape(name).length, Object.keys(scene.mesh));
  const all = marked(session, []).marked.names.reduce(
    (earlier, name) =>
      earlier.flatMap((own) => choices(name).map((axes) => [...own, answerOf(...axes)])),
    [[]],
  );
  return all
    .map((answers) => marked(session, answers))
    .filter((own) => own.marked.verdicts[0].kind === "right")
    .map(({ spelled }) =>
      spelled
        .join(" ")
        .replaceAll(/P|'| (?=[^P])/g, "")
        .replaceAll("None", "-"),
    );
}

test("only the strategy that an exercise is about meets its budget", () => {
  const found = ON_MESHES.flatMap((name) =>
    readCourse(`lessons/${name}`).pages.flatMap(({ scene }, i) =>
      scene.view.ask === "placement" ? [[`${name} ${i + 1}`, solutions(probe(scene))]] : [],
    ),
  );
  expect(Object.fromEntries(found)).toEqual({
    "meshes 6": ["(-,X)"],
    "meshes 7": ["(Y,X,-)", "(X,Y,-)"],
    "sharded-products 8": ["(-,X) (X,-)"],
    "parallelism 7": ["(X,-) (-,-)"],
    "parallelism 8": ["(-,-) (-,X)"],
    "fsdp 9": ["(X,-) (X,-) (X,-)", "(X,-) (X,-) (-,X)", "(X,-) (-,X) (X,-)", "(X,-) (-,X) (-,X)"],
    "megatron 10": ["(-,Y) (Y,-)"],
    "megatron 11": ["(X,-) (-,Y) (Y,-)", "(Y,-) (-,X) (X,-)"],
  });
});

test("a sharding is marked by its cost, and told where the excess lies", () => {
  const page = pageOf("parallelism", 7);
  const { session } = page;
  const remarks = (...answers) => {
    const { hints, marked: own } = marked(session, answers);
    return [own.verdicts[0].remark ?? own.verdicts[0].reason ?? own.verdicts[0].kind, ...hints];
  };
  expect(session.shardingBudget([])[0].request).toContain(
    "sends at most 16 bytes and holds at most 96 bytes",
  );
  expect(remarks()).toEqual(["blank"]);
  expect(remarks(answerOf("X", null), "")).toEqual([
    "right",
    "Each device sends 16 bytes and holds 96 bytes.",
  ]);
  expect(remarks("", "")).toEqual([
    "Each device holds 128 bytes, which is 32 too many",
    "It needs 16 for weights, 16 for gradients, 32 for Adam’s state and 64 for inputs. Look again at x, which is copied along X.",
  ]);
  expect(remarks("", answerOf(null, "X"))).toEqual([
    "Each device sends 64 bytes, which is 48 too many",
    expect.stringContaining("64 bytes go in the all-reduce of dx over X, going backward."),
  ]);
  expect(remarks(answerOf("X", "X"), "")[0]).toContain("uses a mesh axis once");
  expect(remarks("2×1", "")[0]).toBe('For x, "2×1" is not a sharding');

  const task = { ask: "placement", decimals: 0 };
  const allCopied = page.under({ placement: { x: copies(0, 1) } });
  expect(() => allCopied.session.checkKey(task)).toThrow("it would open solved");
  expect(() => session.question({ ...task, ask: "layout" })).toThrow("several devices");
});
