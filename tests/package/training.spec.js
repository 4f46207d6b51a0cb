// A program's iterations in the package: against what the real libraries printed, and what a run notes of them.

import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url));
const first = (tensor) => tensor.toTypedArray()[0];

let run, page;
test.beforeAll(async () => {
  const api = await import("../../dist/package/node.js");
  await api.init();
  run = api.run;
  page = await import("../../www/wasm/page.js");
  page.initSync({ module: read("www/wasm/page_bg.wasm") });
});

/** As the page does it. */
function trained(code, rounds = Infinity) {
  const [trainer, inputs] = [new page.Trainer(), page.Inputs.withoutX()];
  inputs.keepIn(trainer);
  inputs.run(JSON.stringify({ code })).free();
  for (let i = 0; i < rounds && !trainer.status().isFinished; i++) trainer.advance(20);
  return trainer;
}

const descent = (turns, body = "", after = "") => `w = torch.tensor([2.0], requires_grad=True)
optimizer = torch.optim.SGD([w], 0.25)
for i in range(${turns}):
    optimizer.zero_grad()
    loss = (w * w).sum()
    loss.backward()
    optimizer.step()
    ${body}
${after}`;

for (const library of ["torch", "jax", "tensorflow", "numpy"])
  test(`each iteration has the numbers that the real ${library} had then, in any order`, () => {
    const [code, printed] = ["py", "txt"].map((end) =>
      String(read(`evidence/programs/${library}_iterations.${end}`)),
    );
    const lines = printed
      .trim()
      .split("\n")
      .map((line) => line.split(" "));
    const result = run({ code });
    expect(result.iterations).toBe(Number(lines.pop()[1]));
    for (const [member, i, name, real] of [...lines.toReversed(), ...lines.slice(-1)])
      expect(
        first(result.iteration(Number(i))[member](name)),
        `${member} ${i} ${name}`,
      ).toBeCloseTo(Number(real), 4);
  });

test("an iteration is a scene of its own, which can be stored, and has no more steps for being the first", () => {
  const result = run({
    code: `t = torch.arange(3.0).exp().sum()\n${descent(4, "print(i)", "y = w + t")}`,
  });
  const [second, again] = [result.iteration(1), run(result.iteration(1).scene)];
  for (const own of [second, again])
    expect([own.scene.iteration, own.iterations, first(own.value("w")), own.printed]).toEqual([
      1,
      1,
      1,
      "0\n",
    ]);
  expect(first(result.iteration(0).value(2))).toBe(4);
  expect(first(second.value(2))).toBe(1);
  const closing = run({ ...result.scene, iteration: "after" });
  expect(first(closing.gradient("t"))).toBe(1);
  expect(() => result.iteration(4)).toThrow(/^iteration: .*iterations 0 to 3$/);
  expect(() => result.iteration(0.5)).toThrow(/^iteration: /);
  expect(() => run({ code: "y = np.ones(2)", iteration: "last" })).toThrow(/^iteration: /);
  expect(run({ code: "y = np.ones(2)" }).iteration(0).shape("y")).toEqual([2]);
});

test("a weight has one name in every iteration, though it is made anew or a loop's variable holds it", () => {
  const names = (code, i) => {
    const session = page.Inputs.withoutX().run(JSON.stringify({ code, iteration: i }));
    return session.listing().inputs;
  };
  const anew = `params = {"w": jnp.ones(2)}
for _ in range(3):
    slopes = jax.grad(lambda own: (own["w"] ** 2).sum())(params)
    params = jax.tree.map(lambda p, g: p - 0.1 * g, params, slopes)`;
  const byHand = `net = nn.Linear(1, 1)
for _ in range(3):
    net(torch.ones(1)).sum().backward()
    for p in net.parameters():
        p.data -= p.grad`;
  for (const i of [0, 2]) {
    expect(names(anew, i)).toContain("params_w");
    expect(names(byHand, i)).toContain("net_bias");
  }
});

test("a turn has its first statement too", () => {
  const code = "w = np.ones(1)\nfor i in range(9000):\n    y = w * 4\n    w = y * 0.25 + 0";
  expect(first(run({ code, iteration: 5 }).gradient("w"))).toBe(1);
});

test("by hand, an iteration's gradients and its first curve are those of the loss that it reports", () => {
  const code = `x, w, b = np.array([1.0, 2.0]), np.ones(2), np.zeros(1)
for i in range(2000):
    error = x @ w + b
    right = np.mean(error > 0)
    cost = np.sum(error ** 2) / 2
    w -= 0.0001 * error * x
    b -= 0.0001 * error
    size = np.abs(w).sum() + b.sum()`;
  expect([...run({ code, iteration: 0 }).gradient("w").toTypedArray()]).toEqual([3, 6]);
  expect(trained(code, 1).curves()[0]).toMatchObject({ name: "cost", isLoss: true });
});

test("by hand, gradients start from the last loss of a short loop, and a turn with no loss has none", () => {
  const code = (turns, every) => `x, w = np.array([1.0, 2.0]), np.ones(2)
for i in range(${turns}):
    error = x @ w - 1
    if i % ${every} == 0: cost = error ** 2 / 2
    w -= 0.1 * error * x`;
  // The error starts at 2 and halves in each turn, and the gradient is the error times x.
  const gradient = (scene) => [...run(scene).gradient("w").toTypedArray()];
  const near = (...cells) => cells.map((cell) => expect.closeTo(cell, 9));
  expect(gradient({ code: code(4, 1) })).toEqual(near(0.25, 0.5));
  expect(gradient({ code: code(4, 2) })).toEqual(near(0.5, 1));
  expect(gradient({ code: code(4000, 2), iteration: 2 })).toEqual(near(0.5, 1));
  expect(() => gradient({ code: code(4000, 2), iteration: 1 })).toThrow(/works out no loss/);
  const layers = "w = h = np.ones(2)\nfor i in range(3):\n    print(h.sum())\n    h = h + h * h";
  expect(gradient({ code: layers })).toEqual([195, 195]);
});

test("a pass through a graph that was made before its loop still has the whole of it", () => {
  const result = run({
    code: `x = torch.tensor([1.0, 2.0, 3.0], requires_grad=True)
y = x * x
for i in range(3):
    y[i].backward(retain_graph=True)`,
  });
  expect([...result.iteration(2).gradient("x").toTypedArray()]).toEqual([0, 0, 6]);
});

test("data that is worked out from the scene's own tensors serves every iteration", () => {
  const tensors = { t: { dtype: "float32", shape: [2], data: [1, 2] } };
  const code = `w, x = torch.ones(1, requires_grad=True), t * t
for i in range(3): (w * x).sum().backward()
print(w.grad)`;
  expect(run({ tensors, code }).printed).toBe("tensor([15.])\n");
});

test("a listing has the first optimiser, and how many tensors that keeps for a weight", () => {
  const optimizer = (call) => {
    const code = `w = nn.Linear(1, 1).parameters()\no = torch.optim.${call}`;
    return page.Inputs.withoutX().run(JSON.stringify({ code })).listing().optimizer;
  };
  expect(["SGD(w)", "AdamW(w, amsgrad=True)", "RMSprop(w, momentum=0.9)"].map(optimizer)).toEqual([
    { name: "SGD", states: 0 },
    { name: "AdamW", states: 3 },
    { name: "RMSprop", states: 2 },
  ]);
});

test("a long curve keeps its spikes", () => {
  const code = `w = torch.ones(1, requires_grad=True)
for i in range(33000):
    spike = 100 if i == 777 else i % 2
    w.backward()`;
  const { iterations, values } = trained(code)
    .curves()
    .find(({ name }) => name === "spike");
  expect([values.length < 20000, iterations[values.indexOf(100)]]).toEqual([true, 777]);
});

test("a graph that has been forgotten is an error to go back through, as it is in PyTorch", () => {
  const again = descent(1000, "old = loss if i == 0 else old", "old.backward()");
  expect(() => run({ code: again })).toThrow(/^line 9: .*a second time/);
});

test("the iterations before an error can be reached", () => {
  const code = descent(9, "assert i < 5");
  expect(() => run({ code })).toThrow(/^line 8: AssertionError \(after 6 iterations\)$/);
  expect(first(run({ code, iteration: 3 }).value("w"))).toBe(0.25);
  expect(trained(code.replace("9", "90").replace("< 5", "< 50")).status()).toMatchObject({
    iterations: 51,
    hasFailed: true,
  });
});

test("a loop with no end goes on for as long as it is asked to", () => {
  const trainer = trained(descent(1).replace("for i in range(1)", "while True"), 3);
  const { iterations, isFinished } = trainer.status();
  trainer.advance(20);
  expect([isFinished, trainer.status().iterations > iterations]).toEqual([false, true]);
});

test("every number that changes has a curve, wherever the code keeps it", () => {
  const code = `def size():
    print(w.abs().max())
log = {"seen": []}
${descent(3, 'log["seen"].append(10.5 * i); size()')}`;
  const curves = trained(code).curves();
  const points = Object.fromEntries(
    curves.map(({ name, iterations, values }) => [name, [iterations, values]]),
  );
  expect(curves[0]).toMatchObject({ name: "loss", isLoss: true, values: [4, 1, 0.25] });
  expect(points['log["seen"][-1]']).toEqual([
    [0, 1, 2],
    [0, 10.5, 21],
  ]);
  expect(points["w.abs().max()"]).toEqual([
    [0, 1, 2],
    [1, 0.5, 0.25],
  ]);
});

test("a plain number has a point in each iteration that assigns it, though it levels off", () => {
  const body = `accuracy = min(i, 2) / 2; log["best"] = min(i, 1) * 3
    if i % 2: rare = i`;
  const code = `accuracy, log = -1.0, {}\n${descent(5, body)}`;
  const curves = trained(code.replace("optimizer.zero_grad()", "early = i // 2")).curves();
  const points = (wanted) => {
    const { iterations, values } = curves.find(({ name }) => name === wanted);
    return iterations.map((i, at) => `${i}:${values[at]}`).join(" ");
  };
  expect(["accuracy", 'log["best"]', "rare", "early", "i"].map(points)).toEqual([
    "0:0 1:0.5 2:1 3:1 4:1",
    "0:0 1:3 2:3 3:3 4:3",
    "1:1 3:3",
    "0:0 1:0 2:1 3:1 4:2",
    "0:0 1:1 2:2 3:3 4:4",
  ]);
});

test("slips are remarked on, and sound habits are not", () => {
  const remarks = (code) =>
    trained(code)
      .status()
      .remarks.map(({ kind, names }) => `${kind} ${names}`);
  expect(remarks(descent(6).replace("optimizer.zero_grad()", "pass"))).toEqual(["unzeroed w"]);
  expect(remarks(`idle = nn.Linear(1, 1)\n${descent(6)}`)).toEqual([
    "unreached idle.weight,idle.bias",
  ]);
  const gathering = descent(12).replace(
    "optimizer.zero_grad()",
    "if i % 4 == 0: optimizer.zero_grad()",
  );
  expect(remarks(gathering.replace("optimizer.step()", "if i % 4 == 3: optimizer.step()"))).toEqual(
    [],
  );
  expect(remarks(String(read("evidence/programs/torch_iterations.py")))).toEqual([]);
  // Each update multiplies w by −2^20, so its square passes 2^128 in iteration 4.
  const { firstInfinite, firstNan } = trained(descent(12).replace("0.25", "524288.5")).status();
  expect([firstInfinite, firstNan]).toEqual([4, 8]);
});
