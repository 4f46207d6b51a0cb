// Where a walk starts, and what it types and opens.

import { deflateSync, crc32 } from "node:zlib";
import { network } from "../../package/model.js";
import { COURSE, counting, linkTo, linkToLesson } from "../support.js";

const FORMS = {
  input: counting(2, 3),
  tensors: { w: counting(3, 2) },
  steps: [{ op: "matmul", inputs: ["x", "w"] }, { op: "relu" }],
  placement: { y: { tile: 1 } },
  view: { labels: { y: [["p", "q"], []] }, pinned: { y: { split: [2, 1] } }, exchange: true },
};
const OWN_TENSORS = "a = torch.arange(8.).reshape(2, 4)\nw = torch.ones(4, 2)\ny = a @ w";
const ON_X = { input: counting(3, 4), code: "w = torch.ones(4, 2)\ny = F.pad(x @ w, (1, 0))" };
const CONVOLUTION = {
  input: counting(5, 5),
  tensors: { w: counting(2, 2) },
  steps: [{ op: "conv", inputs: ["x", "w"] }],
};

const TRAINING = `import torch
data = torch.tensor([[0., 1.], [1., 0.], [1., 1.]])
wanted = torch.tensor([1., -1., 0.5])
w = torch.tensor([0.25, 0.5], requires_grad=True)
sgd = torch.optim.SGD([w], lr=0.25)
for i in range(12):
    loss = ((data @ w - wanted) ** 2).mean()
    sgd.zero_grad()
    loss.backward()
    sgd.step()
fitted = data @ w`;

function png(side) {
  const word = (number) => Buffer.from(Uint32Array.of(number).buffer).toReversed();
  const chunk = (type, body) => {
    const named = Buffer.concat([Buffer.from(type), body]);
    return Buffer.concat([word(body.length), named, word(crc32(named))]);
  };
  const row = 3 * side + 1;
  const pixels = Buffer.alloc(side * row).map((_, i) => (i % row && (i * i) % 251) || 0);
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", Buffer.concat([word(side), word(side), Buffer.of(8, 2, 0, 0, 0)])),
    chunk("IDAT", deflateSync(pixels)),
    chunk("IEND", Buffer.of()),
  ]);
}

const noise = (rows, columns) =>
  Array.from({ length: rows }, (_, i) =>
    Array.from({ length: columns }, (_cell, j) => Math.sin(i * columns + j)).join(),
  ).join("\n");

export const FILES = {
  "small.csv": "1.5,2,3\n4,5,-6\n",
  "ragged.csv": "1,2\n3\n",
  "large.csv": noise(130, 130),
  "labels.txt": "tensor([2, 0, 1])",
  "photo.png": png(24),
  "net.onnx": network(),
  "forms.json": JSON.stringify(FORMS),
  "code.json": JSON.stringify({ code: OWN_TENSORS }),
  "faulty.json": JSON.stringify({ code: "y = torch.sofmax(" }),
  "lesson.json": JSON.stringify({ title: "Two", pages: [{ scene: ON_X }, { scene: FORMS }] }),
};

/** By a field's name, the first list that matches. Each has text that is refused. */
export const TEXTS = [
  [
    /^Code$/,
    [
      OWN_TENSORS,
      ON_X.code,
      "y = x.softmax(-1)",
      "h = torch.relu(x - 2)\ny = h.sofmax(0)",
      "v = np.arange(4.)\nz = v @",
      "y = (",
      "",
    ],
  ],
  [
    /numbers|Observed/,
    ["1 2 3\n4 5 6", "[[0.5, -1], [2, 7]]", "9 8 7 6", "1 2\n3", "tensor([1, 0])"],
  ],
  [/^shape/, ["2, 3", "3, 4", "4", "1, 2", "2, 2, 3", "two"]],
  [/name$/, ["z", "logits", "h1", "y", "w", "2 b"]],
  [/Paste a call/, ["F.pad(x, (1, 2))", "np.flip(x, 0)", "x.softmax(0)", "F.pad("]],
  [/label|caption|title|axis names|Search|calls/, ["a b", "one, two, three", "sum", ""]],
  [/go to/, ["x[0, 1]", "dy[0, 0]", "q[9]"]],
  [/./, ["1", "2", "3", "0", "-1", "0.5", "abc", ""]],
];

/** Each leads a walker to a kind of scene. */
export const STARTS = {
  forms: (walker) => walker.visit(linkTo(FORMS)),
  code: (walker) => walker.visit(linkTo(walker.pick([ON_X, { code: OWN_TENSORS }]))),
  "a photo": async (walker) => {
    await walker.visit(linkTo(CONVOLUTION));
    await walker.drop(["photo.png"]);
  },
  "a model": async (walker) => {
    const { scope } = walker;
    await walker.visit("./");
    await walker.drop(["net.onnx"]);
    await scope.press("Run the model");
    await walker.idle();
    // Inputs that are kept from earlier in the walk may make the run choose another node.
    await scope.find("layer");
    await scope.press("Open layer");
  },
  "a lesson": (walker) => {
    const lesson = walker.pick(COURSE);
    return walker.visit(
      `${linkToLesson(lesson)}&page=${walker.pick([...lesson.pages.keys()]) + 1}`,
    );
  },
  "a run": (walker) => walker.visit(linkTo({ code: TRAINING })),
};
