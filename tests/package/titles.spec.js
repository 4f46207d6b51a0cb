// What people call the tensors of programs and of models.

import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { init, openOnnx, run } from "tilescope";
import { exported } from "./model.js";

let wasm;
test.beforeAll(async () => {
  await init();
  wasm = await import("../../www/wasm/page.js");
  wasm.initSync({ module: readFileSync(new URL("../../www/wasm/page_bg.wasm", import.meta.url)) });
});

const sessionOf = (scene) => wasm.Inputs.withoutX().run(JSON.stringify(scene));
const titlesOf = (scene, role = "value") =>
  sessionOf(scene)
    .overview()
    .tensors.filter(({ subject }) => subject.role === role)
    .map(({ title }) => title);

const NETWORK = `class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.projection = nn.LayerNorm(8), nn.Linear(8, 8)
    def forward(self, x):
        att = self.projection(self.norm(x))
        att = att.masked_fill(att.detach().abs() > 100.0, float("-inf"))
        att = F.softmax(att, dim=-1)
        x = x + att
        return x
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.blocks = nn.ModuleList([Block() for _ in range(5)])
    def forward(self, x):
        for block in self.blocks:
            x = block(x)
        return x * 2
model = Net()
batch = torch.randn(4, 8)
out = model(batch)`;

const PROGRAMS = {
  "a variable that is assigned again gets a prime": [
    "x = np.ones(2)\nx = x + np.exp(x)\nx[0] = 3",
    ["x", "exp(x)", "x′", "x″"],
  ],
  "a loop numbers its turns": [
    "h = np.ones(2)\nfor t in range(2):\n    h = np.tanh(h * 2)",
    ["h₀", "(h * 2)₀", "h₁", "(h * 2)₁", "h₂"],
  ],
  "a function's calls number its variables": [
    "def f(x):\n    s = x * 2\n    s = s + 1\n    return s\ny = f(f(np.ones(2))).sum()",
    ["ones(2)", "s₀", "s₀′", "s₁", "s₁′", "y"],
  ],
  "brackets stay where they matter": [
    "a = np.ones((2, 2))\ny = -((a - (a - 1)) ** 2)[:, 0].sum()",
    ["a - 1", "a - (a - 1)", "(a - (a - 1)) ** 2", "((a - (a - 1)) ** 2)[…]"],
  ],
  "a loop's variable does not title every parameter": [
    "ws = [np.ones(2), np.ones(2)]\ny = 1\nfor w in ws:\n    y = y * w",
    ["ws[0]", "ws[1]"],
  ],
  "nor the last of the layers that it goes through": [
    "layers = [nn.Linear(2, 2) for _ in range(2)]\nh = torch.ones(2)\nfor i, layer in enumerate(layers):\n    h = layer(h).relu()",
    ["layers[0].weight", "layers[1].weight", "layers[1].bias"],
  ],
  "a comparison stands in brackets under a tighter sign, and never chains by accident": [
    "a = np.ones(2)\ny = (((a < 1) < a) & (a > 0)).sum() + (a * 2 < a).sum()",
    ["(a < 1) < a", "a * 2 < a"],
  ],
  "a layer that is called on its own output claims no argument": [
    "f = nn.Linear(2, 2)\nx = torch.ones(2)\ny = f(f(x)) + 1",
    ["f.weight", "x @ f.weight.T", "f(x)", "f(…)"],
  ],
  "a variable belongs to the module that assigns it, whichever made its value": [
    `class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.f = nn.Linear(2, 2)
    def forward(self, x):
        out = x
        for i in range(3):
            out = self.f(out)
            out = out.relu()
        return out
y = nn.Sequential(Block(), Block())(torch.ones(2)).sum()`,
    ["out₀", "out₀′", "out₂′"],
  ],
  "a step inside a call that names no operand goes by that call": [
    "a = torch.ones(2)\ny = F.smooth_l1_loss(a, a * 3, reduction='sum')",
    ["a - a * 3", "not in smooth_l1_loss", "(where in smooth_l1_loss)₀"],
  ],
  "attention names its stages": [
    "x = torch.ones(3, 4)\ny, w = nn.MultiheadAttention(4, 2)(x, x, x)",
    ["q", "k", "v", "scores", "weights", "heads"],
  ],
};

for (const [claim, [code, titles]] of Object.entries(PROGRAMS))
  test(claim, () => expect(titlesOf({ code })).toEqual(expect.arrayContaining(titles)));

test("a network's tensors go by paths, variables, layers and expressions, with or without values", () => {
  const titles = titlesOf({ code: NETWORK });
  for (const title of [
    "blocks[4].projection.weight",
    "projection.weight.T",
    "normalize(batch)",
    "norm(x)",
    "att.detach().abs()",
    "att″",
    "x₄",
    "out",
  ])
    expect(titles).toContain(title);
  expect(titles.filter((title) => /_\d/.test(title))).toEqual([]);
  const survey = wasm.Inputs.withoutX().survey(JSON.stringify({ code: NETWORK, values: false }));
  expect(survey.tensors().map(({ title }) => title)).toEqual(titles);

  const { tensors, steps } = sessionOf({ code: NETWORK }).overview();
  const titleOf = (id) =>
    tensors.find(({ subject }) => subject.id === id && subject.role === "value").title;
  for (const { inputs, result } of steps)
    expect(new Set([...inputs, result].map(titleOf)).size).toBe(inputs.length + 1);
});

test("a gradient's title reads well, and is not that of a variable", () => {
  const code = "f = nn.Linear(2, 2)\nx = torch.ones(2)\ndx = f(x * x) + 1";
  expect(titlesOf({ code }, "gradient")).toEqual(
    expect.arrayContaining(["d(x)", "d(x * x)", "d f.weight", "ddx"]),
  );
});

test("a long sum gives the ends of paths, and each term says which cell it is", () => {
  const session = sessionOf({ code: NETWORK });
  const titled = (wanted) => session.overview().tensors.find(({ title }) => title === wanted).name;
  const weight = titled("blocks[0].projection.weight");
  expect(session.trace({ tensor: weight, index: [1, 2] }).lines[0]).toMatch(
    /^blocks\[0]\.projection\.weight\[1,2] = /,
  );
  const turned = titled("projection.weight.T");
  const product = session.overview().steps.find(({ formula }) => formula?.includes("@")).result;
  const { name } = session.overview().tensors.find(({ subject }) => subject.id === product);
  const { lines, terms } = session.trace({ tensor: name, index: [0, 1] });
  expect(terms.map((line) => line.map(({ text }) => text).join(""))).toEqual(lines);
  expect(terms[0].filter(({ cell }) => cell?.tensor === turned)).toEqual(
    [0, 1, 2, 3, 4, 5, 6, 7].map((i) => ({
      text: `${i ? "(…)" : "projection.weight.T"}[${i},1]`,
      cell: { tensor: turned, index: [i, 1] },
      tie: i,
    })),
  );
});

test("the two sides of a clash are titled, also inside a layer and after training", () => {
  const code = `net = nn.Sequential(nn.Flatten(), nn.Linear(5, 2))
net(torch.ones(1, 5)).sum().backward()
image = torch.ones(1, 2, 3)
y = net(image)`;
  const sides = (scene) => {
    try {
      return sessionOf(scene);
    } catch ({ clash }) {
      return clash.sides.map(({ name }) => name);
    }
  };
  expect(sides({ code })).toEqual(["net[0](image)", "net[1].weight.T′"]);
});

for (const exporter of ["old", "new"]) {
  test(`a model from the ${exporter} exporter keeps its modules and its own names`, async () => {
    const { scene, names } = await openOnnx(exported(exporter));
    expect(scene.steps.map(({ scope }) => scope.join(" "))).toEqual([
      "encoder layer.0 query MatMul",
      "encoder layer.0 Add₁",
      "encoder layer.0 Add₂",
      "head Gemm",
      "head Gemm",
    ]);
    expect(scene.weights.map((name) => scene.titles[name])).toEqual([
      "encoder.layer.0.query.weight",
      "encoder.layer.0.shift",
      "head.weight",
    ]);
    expect(scene.titles.x).toBe("tokens");
    expect(titlesOf(scene)).toContain("encoder.layer.0.Add₂");
    const [result, steps] = [
      run(scene),
      scene.steps.map((step) => ({ ...step, scope: undefined })),
    ];
    const bare = run({ ...scene, steps, titles: undefined, weights: undefined });
    expect(result.value(names.logits).toJSON()).toEqual(bare.value(names.logits).toJSON());
    expect(result.scene).toEqual(scene);
  });
}

test("titles, weights and scopes that mean nothing are refused at their paths", () => {
  const scene = { input: { dtype: "float32", shape: [], data: [1] }, steps: [{ op: "exp" }] };
  for (const [changes, message] of [
    [{ titles: { w: "weight" } }, 'titles.w: there is no tensor named "w"'],
    [{ titles: { x: "two\nlines" } }, "titles.x: this takes one line"],
    [{ titles: { x: "a".repeat(257) } }, "past the limit of 256"],
    [{ weights: ["y"] }, "weights[0]: y is a step's result"],
    [{ steps: [{ op: "exp", scope: ["a", " "] }] }, "steps[0].scope[1]: "],
    [{ steps: [], code: "y = x", titles: { x: "a" } }, "titles: code gives"],
  ])
    expect(() => run({ ...scene, ...changes })).toThrow(message);
});
