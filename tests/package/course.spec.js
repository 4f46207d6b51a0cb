// The numbers in the course's captions are worked out in FACTS.
// On a page that trains, they must also come out of the curves that real PyTorch gave.

import { readFileSync, readdirSync } from "node:fs";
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
import { ourCurves, realCurves, sessionIn, trainerOf } from "./runs.js";

const root = new URL("../../", import.meta.url);

const kept = (page) => page.cells("y").filter(Boolean);
const below = (limit, value) => (value < limit ? limit : value);
const FLOAT16_MAX = (2 - 2 ** -10) * 2 ** 15;

/** By lesson and page, the caption's other numbers in order. */
const FACTS = {
  "what-a-tensor-is": {
    2: (p) => p.shape("x"),
    3: (p) => p.shape("x"),
    4: (p) => p.step.axes,
  },
  "pad-modes": { 1: (p) => [only(p.step.pads[0]), p.size("x"), p.size("y")] },
  "padding-a-picture": {
    1: (p) => [
      p.shape("x").slice(0, 2),
      only(p.step.pads.slice(0, 2).flat()),
      p.shape("y"),
      p.cells("y")[0],
    ],
  },
  "reflect-gradient": {
    2: (p) => [only(p.cells("dy"))],
    5: (p) => p.lit("y")[0].map((runs) => sum(runs.map(([begin, end]) => end - begin))),
  },
  "slice-gradient": {
    1: (p) => [p.size("y"), p.size("x")],
    2: (p) => [p.cells("dx").findIndex(Boolean), p.cells("dx").toReversed().findIndex(Boolean)],
    4: (p) => p.step.steps,
  },
  "views-and-copies": {
    1: (p) => [p.size("y"), p.memory().bytesAllocated],
    2: (p) => [p.memory().bytesAllocated],
    3: (p) => [p.memory().bytesAllocated],
    4: (p) => [p.size("y"), p.memory().aliases],
  },
  "one-hot": {
    1: (p) => [p.size("x"), p.step.depth, p.shape("y")],
    2: (p) => [p.step.axis, p.shape("y")],
  },
  "label-smoothing": {
    1: (p) => [p.cells("y")[0]],
    2: (p) => [p.step.off * p.step.depth, p.shape("y")[1], p.cells("y")[0]],
    3: (p) => [p.step.on - p.step.off, sum(p.cells("y").slice(0, p.step.depth))],
  },
  "channel-dropout": {
    1: (p) => [p.size("mask")],
    2: (p) => [p.step.shape, p.size("x") / p.step.shape[0]],
    3: (p) => p.step.shape,
  },
  "dropout-scale": {
    1: (p) => [p.size("y"), sum(p.cells("y"))],
    2: (p) => [p.step.ratio, only(kept(p)), kept(p).length, sum(kept(p))],
    3: (p) => [
      p.step.ratio,
      only(kept(p)),
      kept(p).length,
      sum(kept(p)),
      p.size("y") * (1 - p.step.ratio) * only(kept(p)),
    ],
    4: (p) => [Math.max(...p.cells("dx")), Math.min(...p.cells("dx"))],
  },
  "softmax-overflow": {
    2: (p) => [p.cells("x")[0], FLOAT16_MAX, p.cells("x")[2], Math.exp(p.cells("x")[2])],
    3: (p) => [Math.max(...p.cells("x")), Math.exp(0)],
    4: () => [Math.log(FLOAT16_MAX), Math.log((2 - 2 ** -23) * 2 ** 127)],
  },
  grains: {
    1: (p) => [p.size("x"), p.loads("x").length, only(p.loads("x"))],
    2: (p) => [
      p.tiles("x").grain,
      p.size("x") / p.tiles("x").grain,
      p.loads("x").length - p.tiles("x").tilesUsed,
    ],
    3: (p) => [p.tiles("x").minimum, p.tiles("x").tilesUsed],
    4: (p) => [p.size("x"), p.loads("x").length, Math.max(...p.loads("x")), p.tiles("x").tilesUsed],
    5: (p) => [
      p.size("x") / p.tiles("x").grain,
      p.tiles("x").tilesUsed,
      p.loads("x").map((_, tile, loads) => sum(loads.slice(0, tile))),
    ],
    6: (p) => [
      p.loads("x").length,
      p.tiles("x").grain,
      p.tiles("x").minimum,
      p.size("x"),
      p.tiles("x").tilesUsed,
    ],
  },
  "unbalanced-tiles": {
    1: (p) => [p.size("y"), p.tiles("y").tilesUsed],
    2: (p) => [only(p.loads("y"))],
    3: (p) => [p.size("y"), p.tiles("y").tilesUsed, only(p.loads("y").filter(Boolean))],
    4: (p) => [only([p.loads("y")[0], p.loads("y")[3]]), only(p.loads("y").slice(1, 3))],
  },
  "receptive-fields": {
    1: (p) => p.reach(),
    2: (p) => p.reach(),
    3: (p) => p.reach(),
    4: (p) => [p.reach(), p.size("w")],
  },
  "what-a-tile-is": {
    1: (p) => [p.tiles("x").tilesUsed],
    2: (p) => [p.exchange().work.filter(Boolean).length],
    3: (p) => [p.travelling() / 4],
    4: (p) => [p.scene.placement.x.split, p.travelling() / 4],
    5: (p) => [Math.max(...p.exchange().work), p.loads("x").length - p.tiles("x").tilesUsed],
    6: (p) => [p.loads("x").length],
  },
  halos: {
    1: (p) => [p.shape("x"), p.tiles("x").tilesUsed, p.shape("w"), p.fetched("x")],
    2: (p) => [
      p.scene.view.selection.tile,
      p.fetchedBy(1, "x") / 4,
      p.loads("w").findIndex(Boolean),
    ],
    3: (p) => [p.scene.placement.x.split.length, p.fetchedBy(0, "x") / 4, p.fetched("x")],
  },
  "splitting-a-product": {
    1: (p) => [p.fetched("w")],
    2: (p) => [p.share("w", 1), p.share("y", 1), p.fetched("x")],
    3: (p) => [p.share("x", 1), p.share("w", 0)],
    4: (p) => [p.travelling()],
  },
  initialisation: {
    1: (p) => [Array(3).fill(p.shape("w")[0]), p.rms("y") / p.rms("x")],
    2: (p) => [p.count("relu"), p.shape("h")[1] / 2, Math.floor(p.growth()), Math.ceil(p.growth())],
    3: (p) => [p.rms("layers_0_weight"), p.growth()],
    4: (p) => [p.rms("layers_0_weight") ** 2 * p.shape("h")[1]],
    5: (p) => [(100 * p.cells("h").filter((cell) => Math.abs(cell) > 0.99).length) / p.size("h")],
    8: (p) => [p.scene.steps.length],
  },
  recurrence: {
    1: (p) => [p.cells("x")[0]],
    2: (p) => [p.count("tanh")],
    5: (p) => [p.count("tanh")],
    6: (p) => [p.session.listing().steps.findLast(({ op }) => op === "mul").inputs[0]],
  },
  "transformer-block": {
    3: (p) => [p.shape("q")[0]],
    6: (p) => [p.shape("h")[1], p.shape("kept")[1]],
  },
  "key-value-cache": {
    1: (p) => [p.shape("x")[0]],
    4: (p) => [p.shape("k")[0]],
    5: (p) => {
      const pairs = p.results("softmax").map(p.size);
      return [pairs.length, pairs, sum(pairs), sum(pairs.map((keys) => keys ** 2))];
    },
    6: (p) => [p.shape("s")[0]],
  },
  "by-blocks": {
    4: (p) => [p.cells("x"), sum(p.cells("y"))],
    5: (p) => ["m1", "s1"].map(p.cells),
    6: (p) => ["m2", "mended", "s2"].map(p.cells),
  },
  "gradient-descent": {
    1: (p) => [p.at("w") - p.cells("dw")[0] / 2, p.at("w"), p.cells("dw")],
    2: (p) => [p.setting("lr"), p.at("w"), p.at("w", 1)],
    3: (p) => [p.scene.iteration, p.at("w")],
    4: (p) => [
      3 / -p.under({ iteration: 0 }).cells("dw")[0],
      p.setting("lr"),
      p.curves.w.slice(0, 3),
    ],
    5: (p) => [
      6 / -p.under({ iteration: 0 }).cells("dw")[0],
      p.setting("lr"),
      p.at("loss", 0),
      p.at("loss"),
      p.scene.iteration,
    ],
    7: (p) => [p.weights(), p.at("w"), p.at("b")],
  },
  "exclusive-or": {
    1: (p) => [p.at("loss")],
    2: (p) => [Math.exp(p.at("loss")), p.at("loss")],
    3: (p) => [p.at("loss")],
    4: (p) => [p.size("model_0_bias"), p.at("loss")],
    5: (p) => [p.at("loss"), p.cells("logits").filter((logit) => Math.abs(logit) > 4).length],
    6: (p) => [only(p.under({ iteration: 0 }).cells("model_0_weight")), p.size("model_0_bias")],
  },
  "momentum-and-adam": {
    1: (p) => [p.curvature("b") / p.curvature("a"), p.scene.iteration, p.at("a")],
    2: (p) => [below(0.001, p.at("loss")), p.page(1).at("loss")],
    3: (p) => [p.setting("momentum"), p.cells("da"), (p.at("a") - p.at("a", 3)) / p.setting("lr")],
    4: (p) => [p.setting("momentum"), Math.max(...p.curves.a)],
    5: (p) => [
      p.weights(),
      p.cells("db"),
      p.cells("da"),
      only(["a", "b"].map((name) => +Math.abs(p.at(name, 1) - p.at(name)).toFixed(4))),
    ],
    6: (p) => [p.scene.view.knobs[0].max],
  },
  batches: {
    1: (p) => [p.size("x"), p.at("loss", 1)],
    2: (p) => [p.size("x")],
    3: (p) => [64 / p.size("x"), p.at("whole_loss")],
    5: (p) => [p.at("whole_loss")],
    6: (p) => [p.size("x")],
  },
  overfitting: {
    1: (p) => [p.weights(), p.size("y"), below(0.01, p.at("loss"))],
    2: (p) => [p.at("test_loss")],
    3: (p) => [p.lowest("test_loss"), p.at("test_loss")],
    4: (p) => [p.at("test_loss")],
    5: (p) => [
      p.setting("weight_decay"),
      p.cells("dw")[0],
      100 * (1 - p.under({ iteration: 1 }).cells("w")[0] / p.cells("w")[0]),
    ],
    6: (p) => [p.at("test_loss")],
    7: (p) => [p.size("y"), p.at("test_loss")],
  },
  disagreements: {
    1: (p) => [
      p.step.pads,
      p.shape("x"),
      p.session
        .comparison(0)
        .elsewhere.readings.map(({ outcome }) => outcome.split("×").map(Number)),
    ],
    2: (p) => [p.size("x"), p.size("y") - p.size("x")],
    3: (p) => [p.under({ rules: "pytorch" }).cells("y")[3]],
    4: (p) => [
      [11, 12, 13, 14].find((opset) => p.under({ opset }).cells("y")[0] !== p.cells("y")[0]),
      p.size("y") / sum(p.cells("y")),
      p.under({ opset: 21 }).cells("y")[0],
    ],
  },
};

let wasm;
test.beforeAll(async () => {
  wasm = await import("../../www/wasm/page.js");
  wasm.initSync({ module: readFileSync(new URL("www/wasm/page_bg.wasm", root)) });
});

/** `curvesOf` gives the curves of a program that trains. */
function probe(scene, curvesOf = (code) => ourCurves(trainerOf(wasm, code))) {
  const { input, view, ...chain } = scene;
  const inputs = input
    ? new wasm.Inputs(wasm.TensorHandle.fromJson(JSON.stringify(input), ""))
    : wasm.Inputs.withoutX();
  const trains = scene.iteration !== undefined;
  const session = trains
    ? sessionIn(wasm, trainerOf(wasm, scene.code), chain)
    : inputs.run(JSON.stringify(chain));
  const curves = trains && curvesOf(scene.code);
  const at = (name, iteration = scene.iteration) =>
    curves[name][curves.iteration.indexOf(iteration)];
  const shape = (tensor) => session.overview().tensors.find(({ name }) => name === tensor).shape;
  const whole = (tensor) => ({
    tensor,
    ranges: shape(tensor).map((len) => [0, len]),
    colouring: "value",
  });
  const cells = (tensor) => session.cells(whole(tensor)).exacts.trim().split("\n").map(toNumber);
  const tiles = (tensor) => session.tiles(tensor);
  const pass = { step: view?.step ?? 0, backward: false };
  const exchange = () => session.exchange(pass);
  const rms = (tensor) => Math.hypot(...cells(tensor)) / Math.sqrt(cells(tensor).length);
  const results = (op) =>
    session.listing().steps.flatMap((step) => (step.op === op ? [step.name] : []));
  return {
    scene,
    rms,
    results,
    count: (op) => results(op).length,
    /** What each layer multiplies the size by, on average. */
    growth: () => (rms("h") / rms("x")) ** (1 / results("relu").length),
    exchange,
    travelling: () => sum(exchange().routes.map(({ bytes }) => bytes)),
    fetched: (tensor) => bytesOf(tensor, exchange().summary),
    fetchedBy: (tile, tensor) => bytesOf(tensor, session.traceExchange(pass, { tile }).lines[1]),
    share: (tensor, axis) => shape(tensor)[axis] / scene.placement[tensor].split[axis],
    session,
    shape,
    cells,
    tiles,
    step: chain.steps?.[0],
    size: (tensor) => cells(tensor).length,
    loads: (tensor) => tiles(tensor).bytes.map((bytes) => bytes / 4),
    memory: () => session.memory({ step: 0, backward: false }),
    lit: (tensor) => {
      const { blocks, read } = session
        .trace(view.selection)
        .lit.find((lit) => lit.tensor === tensor);
      return [...blocks, ...read];
    },
    reach: () =>
      session.trace(view.selection).lit[0].blocks[0].map((runs) => runs.at(-1)[1] - runs[0][0]),
    under: (changes) => probe({ ...scene, ...changes }, curvesOf),
    curves,
    at,
    lowest: (name) => curves.iteration[curves[name].indexOf(Math.min(...curves[name]))],
    curvature: (name) => cells(`d${name}`)[0] / cells(name)[0],
    setting: (name) => Number(RegExp(`\\b${name} ?= ?([\\d.]+)`).exec(scene.code)[1]),
    weights: () => sum(session.weights().map((name) => cells(name).length)),
    page: (number) => {
      const { pages } = LESSONS.find((one) => one.pages.some((own) => own.scene === scene));
      return probe(pages[number - 1].scene, curvesOf);
    },
  };
}

const bytesOf = (tensor, text) => Number(RegExp(`(\\d+) bytes of ${tensor}`).exec(text)[1]);

const NAMES = Object.values(readCourse("chapters")).flat();
const LESSONS = NAMES.map((name) => ({ name, ...readCourse(`lessons/${name}`) }));
const SCENES = LESSONS.flatMap(({ name, pages }) =>
  pages.map(({ scene }, i) => [`${name} ${i + 1}`, scene]),
);

test("each lesson is in one chapter", () => {
  const files = readdirSync(new URL("www/course/lessons/", root));
  expect(NAMES.map((name) => `${name}.json`).toSorted()).toEqual(files.toSorted());
});

for (const { name, pages } of LESSONS.filter((own) => !ON_MESHES.includes(own.name))) {
  test(`the numbers in ${name} are the kernels'`, () => {
    for (const [i, { caption, scene }] of pages.entries()) {
      const page = probe(scene);
      expectCells(caption, page);
      const isRecorded = page.curves && !scene.view.ask;
      const real = isRecorded ? [probe(scene, (code) => realCurves(SCENES, code))] : [];
      for (const source of [page, ...real]) expectFacts(caption, FACTS[name]?.[i + 1]?.(source));
    }
  });
}

/** A page, after a reader has made this edit. */
function tried(name, from = "", to = "", changes = {}) {
  const [, scene] = SCENES.find(([own]) => own === name);
  expect(scene.code).toContain(from);
  return probe({ ...scene, code: scene.code.replace(from, to), ...changes });
}

const spread = (values) => Math.max(...values) - Math.min(...values);
const lastEpoch = (page) => page.curves.w.slice(-64 / page.size("x"));

test("what the lessons on descent say will happen, happens", () => {
  expect(tried("gradient-descent 3", "0.1", "0.5").at("w", 1)).toBe(3);
  expect(tried("gradient-descent 4", "0.9", "0.95").at("loss")).toBeLessThan(1);
  expect(Math.abs(tried("gradient-descent 4", "0.9", "1.0").at("w") - 3)).toBe(3);
  expect(spread(tried("gradient-descent 6").curves.w.slice(-15))).toBeGreaterThan(5.9);

  expect(tried("exclusive-or 1", "1, 1, 1]", "0, 0, 1]").at("loss")).toBeLessThan(0.1);
  expect(tried("exclusive-or 3", "hidden = 2", "hidden = 8").at("loss")).toBeCloseTo(Math.LN2, 2);
  expect(tried("exclusive-or 5", "hidden = 2", "hidden = 3").at("loss")).toBeLessThan(0.05);
  const twins = tried("exclusive-or 6");
  expect(spread(twins.cells("model_0_weight"))).toBe(0);
  expect(spread(twins.cells("model_0_bias"))).toBe(0);
  expect(twins.at("loss")).toBeGreaterThan(0.4);
  expect(tried("exclusive-or 6", "nn.init.constant_(p, 0.5)", "pass").at("loss")).toBeLessThan(
    0.05,
  );

  expect(tried("momentum-and-adam 1", "0.035", "0.045").at("loss")).toBeGreaterThan(1000);
  const [plain, scaled] = ["1", "100"].map((by) =>
    tried("momentum-and-adam 6", "scale = 1", `scale = ${by}`),
  );
  expect(spread(scaled.curves.a.map((a, i) => a - plain.curves.a[i]))).toBeLessThan(1e-4);

  const jitter = (...edit) => spread(lastEpoch(tried(...edit)));
  expect(jitter("batches 4", "size = 4", "size = 2")).toBeGreaterThan(jitter("batches 4"));
  expect(jitter("batches 4", "size = 4", "size = 16", { iteration: 0 })).toBeLessThan(
    jitter("batches 4") / 2,
  );
  expect(jitter("batches 5")).toBeLessThan(jitter("batches 4") / 10);
  const { w } = tried("batches 6").curves;
  expect(spread(w.slice(-16).map((own, i) => own - w.at(i - 32)))).toBeLessThan(0.01);
});

test("each cure for overfitting trades the training loss for the held-out one", () => {
  const [overfit, ...cured] = [2, 4, 6, 7].map((page) => tried(`overfitting ${page}`));
  expect(overfit.at("test_loss")).toBeGreaterThan(1.2 * Math.LN2);
  for (const page of cured) {
    expect(page.at("test_loss")).toBeLessThan(overfit.at("test_loss") / 2);
    expect(page.at("loss")).toBeGreaterThan(10 * overfit.at("loss"));
  }
  const tooMuch = tried("overfitting 4", "decay = 1.0", "decay = 10.0");
  expect(tooMuch.at("test_loss")).toBeGreaterThan(1.5 * cured[0].at("test_loss"));
});

/** How many times larger the values are after the last layer, and the gradient before the first. */
function gains(name, number) {
  const page = probe(readCourse(`lessons/${name}`).pages[number - 1].scene);
  const first = name === "recurrence" ? "dh_1" : "dx";
  return [page.rms("h") / page.rms("x"), page.rms(first) / page.rms("dh")];
}

const fate = (gain) =>
  gain > 1000 ? "explodes" : gain < 0.001 ? "vanishes" : gain > 0.1 && gain < 10 ? "keeps" : gain;

test("deep networks explode, vanish or keep their size as their captions say", () => {
  for (const [name, number, ...fates] of [
    ["initialisation", 2, "explodes", "explodes"],
    ["initialisation", 3, "vanishes", "vanishes"],
    ["initialisation", 4, "keeps", "keeps"],
    ["initialisation", 5, "keeps", "explodes"],
    ["initialisation", 6, "keeps", "keeps"],
    ["initialisation", 7, "keeps", "keeps"],
    ["recurrence", 5, "keeps", "vanishes"],
    ["recurrence", 6, "keeps", "keeps"],
  ])
    expect.soft(gains(name, number).map(fate), `${name} ${number}`).toEqual(fates);
});

test("a pinned version has the sizes of the page that it was taken from", () => {
  for (const [name, number, source, op] of [
    ["initialisation", 3, 2, "relu"],
    ["initialisation", 4, 3, "relu"],
    ["initialisation", 6, 2, "relu"],
    ["recurrence", 6, 5, "tanh"],
  ]) {
    const { pages } = readCourse(`lessons/${name}`);
    const [, ...rows] = pages[number - 1].scene.view.depthPin.rows;
    const page = probe(pages[source - 1].scene);
    expect(rows).toHaveLength(page.count(op));
    for (const [i, layer] of page.results(op).entries()) {
      expect(rows[i].values.size / page.rms(layer)).toBeCloseTo(1, 2);
      expect(rows[i].gradient.size / page.rms(`d${layer}`)).toBeCloseTo(1, 2);
    }
  }
});
