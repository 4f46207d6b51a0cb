// What a trace lights, held against things that know nothing of it: gradients, nudged cells, and
// what a causal mask is for.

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
const floats = (shape, data) => ({ dtype: "float64", shape, data });
const holds = (block, index) =>
  block.every((runs, axis) => runs.some(([a, b]) => a <= index[axis] && index[axis] < b));

class Run {
  constructor({ input, ...scene }) {
    const inputs = input
      ? new wasm.Inputs(wasm.TensorHandle.fromJson(JSON.stringify(input), ""))
      : wasm.Inputs.withoutX();
    this.session = inputs.run(JSON.stringify(scene));
    this.overview = this.session.overview();
  }

  info(name) {
    return this.overview.tensors.find((info) => info.name === name);
  }

  cells(tensor) {
    const ranges = this.info(tensor).shape.map((len) => [0, len]);
    const { exacts } = this.session.cells({ tensor, ranges, colouring: "value" });
    return exacts.trim().replaceAll("−", "-").split("\n").map(Number);
  }

  /** The offsets of the cells of `tensor` that a selection lights. */
  lit([selected, ...index], tensor) {
    const { shape, subject } = this.info(tensor);
    const { lit } = this.session.trace({ tensor: selected, index }, [subject.id]);
    const { blocks, isWidened } = lit.find((one) => one.tensor === tensor);
    expect(isWidened).toBe(false);
    return range(sizeOf(shape)).filter((offset) =>
      blocks.some((block) => holds(block, indexOf(offset, shape))),
    );
  }
}

const ATTENTION = `
import math, torch, torch.nn as nn, torch.nn.functional as F
torch.manual_seed(0)
x = torch.randn(5, 4)
tril = torch.tril(torch.ones(5, 5))
hidden = tril == 0
def layer(h):
    q, k, v = nn.Linear(4, 12)(F.layer_norm(h, [4])).split(4, -1)
    s = q @ k.T / 2
    e = (s * tril).exp() * tril
    return h + F.gelu(MIXED)
y = layer(layer(x))
`;
const MASKS = [
  "s.masked_fill(hidden, -math.inf).softmax(-1) @ v",
  "s.masked_fill(hidden, -1e9).softmax(-1) @ v",
  "(s + torch.full((5, 5), -math.inf).triu(1)).softmax(-1) @ v",
  "(s + hidden * -1e9).softmax(-1) @ v",
  "(s.double() - 1e4 * (1 - tril)).softmax(-1).float() @ v",
  "(s + hidden * torch.finfo(s.dtype).min).softmax(-1) @ v",
  "(s + tril.log()).half().softmax(-1).float() @ v",
  "(s * tril - 1e10 * (1 - tril)).softmax(-1) @ v",
  "torch.where(hidden, -math.inf, s).softmax(-1) @ v",
  "torch.minimum(s, (2 * tril - 1) * 1e9).softmax(-1) @ v",
  "(s - 1e9 * hidden).log_softmax(-1).exp() @ v",
  "(lambda m: (m - m.logsumexp(-1, keepdim=True)).exp())(s - 1e9 * hidden) @ v",
  "(lambda m: m / m.sum(-1, keepdim=True))((lambda m: (m - m.amax(-1, keepdim=True)).exp())(s - 1e9 * hidden)) @ v",
  "e / e.sum(-1, keepdim=True) @ v",
  "s.tril() @ v",
  "torch.sigmoid(s - 1e9 * hidden) @ v",
  "tril / tril.sum(1, keepdim=True) @ v",
  "torch.einsum('ts,ts,sd->td', s, tril, v)",
  "((s * tril)[:, :, None] * v).sum(1)",
  "F.scaled_dot_product_attention(q[None], k[None], v[None], is_causal=True)[0]",
  "F.scaled_dot_product_attention(q[None], k[None], v[None], attn_mask=~hidden)[0]",
  "nn.MultiheadAttention(4, 2)(q, k, v, attn_mask=hidden)[0]",
  "nn.MultiheadAttention(4, 2)(q, k, v, attn_mask=hidden, is_causal=True, need_weights=False)[0]",
  "nn.TransformerEncoderLayer(4, 2, 8, 0.0)(v, nn.Transformer.generate_square_subsequent_mask(5))",
  "F.conv1d(v.T[None], torch.randn(4, 4, 9) * (torch.arange(9) < 5), padding=4)[0].T",
];

for (const mixed of MASKS) {
  test(`a token goes back to none after it: ${mixed}`, () => {
    const run = new Run({ code: ATTENTION.replace("MIXED", mixed) });
    const tokens = (offsets) => [...new Set(offsets.map((offset) => offset >> 2))];
    for (const t of [0, 2, 4]) {
      expect(tokens(run.lit(["y", t, 1], "x"))).toEqual(range(t + 1));
      expect(tokens(run.lit(["x", t, 1], "y"))).toEqual(range(5).slice(t));
    }
  });
}

test("a mask after the softmax hides nothing, and the trace shows that", () => {
  const run = new Run({ code: ATTENTION.replace("MIXED", "s.softmax(-1) * tril @ v") });
  expect(run.lit(["y", 0, 0], "x")).toEqual(range(20));
});

/** Random graphs whose slopes are never negative, so that no two paths can cancel. */
class Dice {
  constructor(seed) {
    this.random = randomLcg(seed);
    this.tensors = {};
  }

  below = (count) => Math.floor(this.random() * count);
  among = (...choices) => choices[this.below(choices.length)];
  shuffled = (items) =>
    items
      .map((item) => [this.random(), item])
      .toSorted(([a], [b]) => a - b)
      .map(([, item]) => item);

  /** A quarter of the cells are 0, or else none are. */
  cells(shape) {
    const zeros = this.among(0, 0.25, 0.25);
    const cell = () => (this.random() < zeros ? 0 : 0.5 + this.random());
    return floats(shape, range(sizeOf(shape)).map(cell));
  }

  named(tensor) {
    const name = `t${Object.keys(this.tensors).length}`;
    this.tensors[name] = tensor;
    return name;
  }

  tensor = (...shape) => this.named(this.cells(shape));
  wholes = (shape, count, dtype = "int64") =>
    this.named({ dtype, shape, data: range(sizeOf(shape)).map(() => this.below(count)) });

  /** A step that may suit `h`. Some rows are longer than a word of bits. */
  step(h, shape) {
    const { among, below, tensor, wholes } = this;
    const axis = below(shape.length);
    const [len, last, other] = [shape[axis], shape.at(-1), among(1, 2, 3, 3, 67)];
    const stretched = shape.map((own) => among(own, own, 1)).slice(below(shape.length));
    const window = { strides: [1 + below(2)], dilations: [1 + below(2)], pads: [[1, below(2)]] };
    const groups = among(1, shape[1]);
    const taps = (first, end) => shape.slice(first, end).map(() => 1 + below(3));
    const choices = {
      pad: () => ({
        pads: shape.map(() => [below(3), below(3) - 1]),
        mode: among("constant", "edge", "reflect", "wrap"),
      }),
      slice: () => ({ axes: [axis], starts: [-1], ends: [-99], steps: [-1 - below(2)] }),
      transpose: () => ({ axes: this.shuffled(range(shape.length)) }),
      reshape: () => ({ shape: this.shuffled([...shape, 1].slice(0, 4)) }),
      triangle: () => ({}),
      concat: () => ({ inputs: [h, tensor(...shape), h], axis }),
      gather: () => ({ inputs: [h, wholes([3], len)], axis }),
      take_along: () => ({ inputs: [h, wholes(shape, len)], axis }),
      scatter: () => ({
        inputs: [h, wholes([9], sizeOf(shape)), tensor(9)],
        combine: among("set", "add", "mul", "max", "min"),
      }),
      ...Object.fromEntries([
        ...["sum", "max", "min", "prod"].map((op) => [
          op,
          () => ({ axes: [axis], keepDims: true }),
        ]),
        ...["cumsum", "cumprod"].map((op) => [op, () => ({ axis, reverse: among(true, false) })]),
        ...["add", "mul", "maximum", "minimum"].map((op) => [
          op,
          () => ({ inputs: this.shuffled([h, tensor(...stretched)]) }),
        ]),
        ...["max_pool", "avg_pool"].map((op) => [op, () => ({ window: [2, among(1, 3)] })]),
      ]),
      sort: () => ({ axis }),
      where: () => ({ inputs: [wholes(stretched, 2, "bool"), h, tensor(...shape)] }),
      dropout: () => ({ seed: below(99) }),
      matmul: () => ({
        inputs: among(
          () => [h, tensor(last, other)],
          () => [tensor(other, shape.at(-2) ?? last), h],
        )(),
      }),
      einsum: () =>
        among(
          () => ({ equation: "...i,ji->j...", inputs: [h, tensor(other, last)] }),
          () => ({ equation: "...i,ii->...i", inputs: [h, tensor(last, last)] }),
          () => ({ equation: "...i,ij,kj->...k", inputs: [h, tensor(last, 3), tensor(other, 3)] }),
        )(),
      conv: () => ({
        ...window,
        ...among(
          () => ({ channels: "none", inputs: [h, tensor(...taps(0))] }),
          () => ({ channels: "last", inputs: [h, tensor(...taps(1, -1), last, other)] }),
          () => ({
            groups,
            inputs: [h, tensor(2 * groups, shape[1] / groups, ...taps(2)), tensor(2 * groups)],
          }),
        )(),
      }),
      conv_transpose: () => ({ ...window, groups, inputs: [h, tensor(shape[1], 2, ...taps(2))] }),
      resize: () => ({ axes: [axis], shape: [1 + below(7)], mode: among("nearest", "linear") }),
    };
    const op = among(...Object.keys(choices), "conv", "conv", "matmul");
    return { op, ...choices[op]() };
  }

  /** Steps that are refused, or grow too large, are drawn again. */
  scene() {
    const sizes = range(2 + this.below(3)).map((axis) => this.among(2, 3, 4, axis === 1 ? 66 : 5));
    const scene = { input: this.cells(sizes), tensors: {}, steps: [] };
    for (let [h, shape, left] = ["x", sizes, 1 + this.below(4)]; left > 0;) {
      this.tensors = { ...scene.tensors };
      const name = `h${scene.steps.length}`;
      const steps = [...scene.steps, { ...this.step(h, shape), name }];
      let run;
      try {
        run = new Run({ ...scene, tensors: this.tensors, steps });
      } catch (error) {
        if (error.name !== "TilescopeError") throw error;
        continue;
      }
      const [made, cells] = [run.info(name).shape, run.cells.bind(run)];
      const isModest = sizeOf(made) > 0 && sizeOf(made) < 5000;
      const isTame = (cell) => cell === 0 || (cell > 1e-9 && cell < 1e9);
      if (isModest && cells(name).every(isTame)) {
        Object.assign(scene, { tensors: this.tensors, steps });
        [h, shape, left] = [name, made, left - 1];
      }
      run.session.free();
    }
    return scene;
  }
}

test("a cell's sources are the cells that its gradient reaches, and it is their reader", () => {
  const tried = new Set();
  for (const seed of range(Number(process.env.TRACED_SCENES ?? 400))) {
    const dice = new Dice(seed * 7919);
    const scene = dice.scene();
    const [plain, y] = [new Run(scene), scene.steps.at(-1).name];
    const offset = dice.below(sizeOf(plain.info(y).shape));
    const index = indexOf(offset, plain.info(y).shape);
    const run = new Run({ ...scene, upstream: { kind: "cell", index } });
    const { sources } = run.session.trace({ tensor: y, index }, []);
    for (const { name, subject, shape } of run.overview.tensors) {
      if (subject.role !== "value" || !run.info(`d${name}`)) continue;
      const [gradient, where] = [
        run.cells(`d${name}`),
        `${name} of ${JSON.stringify(scene.steps)}`,
      ];
      const reached = range(gradient.length).filter((cell) => gradient[cell] !== 0);
      expect(run.lit([y, ...index], name).join(), where).toBe(reached.join());
      expect(sources.includes(subject.id), where).toBe(reached.length > 0);
      for (const cell of [dice.below(gradient.length), ...reached.slice(-1)]) {
        const readers = plain.lit([name, ...indexOf(cell, shape)], y);
        expect(readers.includes(offset), where).toBe(gradient[cell] !== 0);
      }
    }
    for (const { op } of scene.steps) tried.add(op);
    for (const { session } of [plain, run]) session.free();
  }
  expect(tried.size).toBe(29);
});

const SCORES = [0.3, -1e9, 1.2, -0.4, -0.7, 0.9, -1e9, -1e9, 2, -2, 0.6, 0.1];
const NUDGED = [
  { op: "softmax" },
  { op: "log_softmax" },
  { op: "logsumexp", axes: [1] },
  { op: "cross_entropy", inputs: ["x", "labels"] },
  { op: "logaddexp", inputs: ["x", 0] },
  { op: "exp" },
  { op: "sigmoid" },
  { op: "relu" },
  { op: "clamp", inputs: ["x", -0.5, 1] },
  { op: "div", inputs: ["w", "x"] },
];

for (const step of NUDGED) {
  test(`${step.op}: a cell changes with its sources, and with no others`, () => {
    const tensors = {
      labels: { dtype: "int64", shape: [3], data: [1, 0, 2] },
      w: floats([4], [0, 1, 2, 0]),
    };
    const runOn = (data) => new Run({ input: floats([3, 4], data), tensors, steps: [step] });
    const run = runOn(SCORES);
    const nudged = SCORES.map((cell, i) => runOn(SCORES.with(i, cell * 1.001)).cells("y"));
    for (const [offset, cell] of run.cells("y").entries()) {
      expect(run.lit(["y", ...indexOf(offset, run.info("y").shape)], "x")).toEqual(
        range(12).filter((i) => nudged[i][offset] !== cell),
      );
    }
  });
}

test("a 0 is a source of what it zeroes, and cuts off no infinity or NaN", () => {
  const [input, w] = [floats([4], [2, "inf", "nan", 0]), floats([4], [0, 0, 0, 0])];
  for (const step of [{ op: "matmul" }, { op: "conv" }, { op: "einsum", equation: "i,i" }]) {
    const run = new Run({ input, tensors: { w }, steps: [{ ...step, inputs: ["x", "w"] }] });
    const y = ["y", ...run.info("y").shape.map(() => 0)];
    expect([run.lit(y, "x"), run.lit(y, "w")]).toEqual([
      [1, 2],
      [0, 1, 2],
    ]);
  }
  const litBy = (other) => {
    const run = new Run({ input, tensors: { w }, steps: [{ op: "mul", inputs: ["x", other] }] });
    return range(4).flatMap((i) => run.lit(["y", i], "x"));
  };
  expect([litBy("w"), litBy("x")]).toEqual([[1, 2], range(4)]);
});

test("an infinity cuts a value off from a sum, but not a gradient", () => {
  const run = new Run({ input: floats([1], [1]), steps: [{ op: "add", inputs: ["x", "-inf"] }] });
  expect([run.lit(["y", 0], "x"), run.lit(["dx", 0], "dy")]).toEqual([[], [0]]);
});

test("a trace lists the tensors that it reaches each way", () => {
  const code = `x = torch.ones(2)
w = torch.ones(2)
a = x * 2
b = w * 3
c = torch.where(torch.tensor([True, False]), a, b)
y = c[1:] + 1`;
  const run = new Run({ code });
  const reached = (tensor, ...index) => {
    const { sources, readers } = run.session.trace({ tensor, index }, []);
    const among = (ids) => [..."xwabcy"].filter((name) => ids.includes(run.info(name).subject.id));
    return [sources, readers].map((ids) => among(ids).join(""));
  };
  expect([reached("c", 0), reached("c", 1), reached("a", 1)]).toEqual([
    ["xac", "c"],
    ["wbc", "cy"],
    ["xa", "a"],
  ]);
});

test("cells too scattered to outline are admitted to be, and are exact in a smaller window", () => {
  const fill = { kind: "uniform", seed: 1, low: -1, high: 1 };
  const input = { dtype: "float32", shape: [200, 200], fill };
  const run = new Run({ input, steps: [{ op: "relu" }, { op: "sum" }] });
  const traced = (...ranges) =>
    run.session.trace({ tensor: "y", index: [] }, [0], { windows: [["x", ranges]], onTiles: "" });
  expect(traced([0, 200], [0, 200]).lines.at(-1)).toContain("In x its cells are too scattered");

  const { lines, lit } = traced([50, 60], [70, 90]);
  expect(lines.join()).not.toContain("scattered");
  for (const [offset, cell] of run.cells("x").entries()) {
    const [row, column] = indexOf(offset, [200, 200]);
    const isLit = lit[0].blocks.some((block) => holds(block, [row, column]));
    const isSeen = row >= 50 && row < 60 && column >= 70 && column < 90;
    if (isSeen || !isLit) expect(isLit).toBe(cell >= 0);
  }
});

const ENDINGS = {
  "x.softmax(-1)": "dy[2,0]",
  "x.softmax(-1).reshape(2, 6).T": "dy[5,0]",
  "(25 * x).softmax(-1)": /^dy/,
  "x.half().softmax(0)": "dy[2,0]",
  "x.exp() / x.exp().sum(-1, keepdim=True)": "dy[2,0]",
  "x.log_softmax(-1).exp()": "dy[2,0]",
  "(x + torch.full((3, 4), -1e9).triu(1)).softmax(-1)": "dy[2,0]",
  "nn.LayerNorm(4)(nn.Linear(4, 4)(x))": "dy[2,0]",
  "nn.BatchNorm1d(4)(x)": "dy[2,0]",
  "(x - x.mean(-1, keepdim=True)) / x.std(-1, keepdim=True)": "dy[2,0]",
  "x.log_softmax(-1)": undefined,
  "x.softmax(-1)[:, :2]": undefined,
  "x.softmax(-1) @ x.T": undefined,
  "F.layer_norm(x, [4], torch.randn(4))": undefined,
  "x - x.amax(-1, keepdim=True).detach()": undefined,
  "x.softmax(-1); y.backward(torch.ones_like(y))": undefined,
};

for (const [ending, wanted] of Object.entries(ENDINGS)) {
  test(`an automatic upstream gradient after ${ending}`, () => {
    const code = `torch.manual_seed(0)\nx = torch.randn(3, 4, requires_grad=True)\ny = ${ending}`;
    const [run, plain] = [new Run({ code, upstream: { kind: "auto" } }), new Run({ code })];
    expect(new Set(plain.cells("dy"))).toEqual(new Set([1]));
    const start = run.overview.cancelled?.start;
    if (!wanted) return expect([start, run.cells("dy")]).toEqual([undefined, plain.cells("dy")]);
    expect(`${start.tensor}[${start.index}]`).toMatch(wanted);
    expect(run.cells("dy").filter(Boolean)).toEqual([1]);
    const largest = (of) => Math.max(...of.cells("dx").map(Math.abs));
    expect(largest(run)).toBeGreaterThan(20 * largest(plain));
  });
}

const TIED = `torch.manual_seed(0)
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.table, self.head = nn.LayerNorm(4), nn.Embedding(9, 4), nn.Linear(4, 9)
        self.table.weight = self.head.weight
    def forward(self, ids):
        h = self.norm(self.table(ids))
        s = (h @ h.T).masked_fill(torch.ones(3, 3).tril() == 0, float("-inf"))
        p = s.softmax(-1)
        return self.head(p @ h)
net = Net()
ids = torch.tensor([3, 1, 4])
y = net(ids)`;

test("the strip goes back to the data, and a gradient adds into no masked cell", () => {
  const run = new Run({ code: TIED, upstream: { kind: "count" } });
  const lines = (title, ...index) => {
    const { name } = run.overview.tensors.find((info) => info.title === title);
    return run.session.trace({ tensor: name, index }, []).lines;
  };
  expect(lines("p", 1, 0)).toContain("In ids it goes back to ids[0], ids[1]");
  expect(lines("dp", 1, 0)).toContain("It adds into ds[1,0], ds[1,1]");
});

test("a scale reaches the winners, but not an outlying feature", () => {
  const scaleOf = (code) => new Run({ code: `${code}\ny = -x` }).info("x").scale;
  expect(scaleOf("x = np.array([4e-4, 4e-4, 5, 2e-4, 2e-4])").limit).toBe(5);
  const rows = "x = np.full((8, 40), 0.01)\n";
  expect(scaleOf(`${rows}x = x + np.eye(8, 40)`).limit).toBe(1.01);
  expect(scaleOf(`${rows}x = x + np.eye(1, 40)`).limit).toBe(0.01);
});

test("one part of a subscript is not called parts", () => {
  expect(() => new Run({ code: "y = torch.ones(3).sum()[0]" })).toThrow("has 1 part, but");
});
