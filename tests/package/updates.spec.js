// A weight's written update, read as a person would read it, gives the weight that the run goes on with.

import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";

let wasm;
test.beforeAll(async () => {
  wasm = await import("../../www/wasm/page.js");
  wasm.initSync({ module: readFileSync(new URL("../../www/wasm/page_bg.wasm", import.meta.url)) });
});

class Run {
  trainer = new wasm.Trainer();

  constructor(code) {
    this.code = code;
  }

  at(iteration) {
    const inputs = wasm.Inputs.withoutX();
    inputs.keepIn(this.trainer);
    return inputs.run(JSON.stringify({ version: 2, code: this.code, iteration }));
  }

  /** `weight` is a place among the weights. */
  update(iteration, index, weight = 0) {
    const session = this.at(iteration);
    return session.update({ tensor: session.weights()[weight], index });
  }

  /** From the scene of that iteration, which knows nothing of updates. */
  cell(iteration, index, weight = 0) {
    const session = this.at(iteration);
    const tensor = session.weights()[weight];
    const ranges = index.map((i) => [i, i + 1]);
    return evaluated(session.cells({ tensor, ranges, colouring: "value" }).exacts.trim());
  }
}

/** Printed arithmetic, worked out by JavaScript. */
function evaluated(text) {
  const source = text
    .replaceAll("−", "-")
    .replaceAll("×", "*")
    .replaceAll("²", "**2")
    .replaceAll("^", "**")
    .replaceAll(/√([\d.]+)/g, "√($1)")
    .replaceAll("√", "sqrt")
    .replaceAll(/\b(sqrt|min|max|abs|sign)\(/g, "Math.$1(");
  return new Function(`return ${source}`)();
}

const symbolsOf = ({ name, formula }) =>
  `${name.text}${formula.length > 0 ? " = " : ""}${formula.map(({ text }) => text).join("")}`;
const ruleOf = ({ lines }) => lines.map(symbolsOf);

function expectTrue(run, iteration, index, weight) {
  const report = run.update(iteration, index, weight);
  const [old, next] = [iteration, iteration + 1].map((own) => run.cell(own, index, weight));
  const about = `${run.code}\niteration ${iteration}: ${JSON.stringify(report.lines)} ${report.outcome}`;
  const worked = report.lines.filter(({ numbers }) => numbers);
  expect(worked.length, about).toBeGreaterThan(0);
  for (const [i, line] of report.lines.entries()) {
    const result = evaluated(line.result);
    const off = line.numbers ? Math.abs(evaluated(line.numbers) - result) : 0;
    expect(off, about).toBeLessThanOrEqual(3e-4 * Math.abs(result));
    // What a line arrives at is what later ones read.
    const reads = ({ formula }) => formula.some(({ text }) => text === line.name.text);
    const readers = report.lines.slice(i + 1).filter(reads);
    expect(readers.length > 0, about).toBe(line !== worked.at(-1));
    if (!line.rounding)
      for (const { numbers } of readers) expect(numbers, about).toContain(line.result);
  }
  const off = Math.abs(evaluated(worked.at(-1).numbers) - next);
  expect(off, about).toBeLessThanOrEqual(2e-3 * Math.abs(next - old) + 2e-7 * Math.abs(next));
  expect(report.history.values[iteration], about).toBe(report.value);
  return report;
}

function dice(seed) {
  const roll = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  const pick = (...all) => all[Math.floor(roll() * all.length)];
  const between = (least, most) => Number((least + roll() * (most - least)).toPrecision(3));
  return { pick, between, maybe: (text) => pick("", text) };
}

const torch = (setUp, update, seed = 0) => `torch.manual_seed(${seed})
W = torch.randn(2, 3, requires_grad=True)
b = torch.randn(3, requires_grad=True)
X = torch.randn(4, 2)
${setUp}
for step in range(6):
    loss = ((X @ W + b).tanh() - 0.5).pow(2).sum()
    loss.backward()
    ${update.replaceAll("\n", "\n    ")}
`;
const STEP = "opt.step()\nopt.zero_grad()";
const using = (optimiser, update = STEP) => torch(`opt = torch.optim.${optimiser}`, update);

const adams = ({ between, maybe }) => [
  maybe(`betas=(${between(0.5, 0.95)}, ${between(0.9, 0.999)})`),
  maybe("eps=1e-3"),
  maybe("amsgrad=True"),
];
const OPTIONS = {
  SGD: ({ pick, between }) => [
    pick(
      "",
      ...["", ", nesterov=True", ", dampening=0.3"].map(
        (own) => `momentum=${between(0.3, 0.99)}${own}`,
      ),
    ),
  ],
  Adam: adams,
  AdamW: adams,
  RMSprop: ({ between, maybe }) => [
    maybe(`alpha=${between(0.5, 0.99)}`),
    maybe("centered=True"),
    maybe(`momentum=${between(0.3, 0.9)}`),
  ],
  Adagrad: ({ maybe }) => [maybe("lr_decay=0.1"), maybe("initial_accumulator_value=0.2")],
  Adadelta: ({ between, maybe }) => [maybe(`rho=${between(0.5, 0.99)}`), maybe("eps=1e-3")],
};

for (const [name, options] of Object.entries(OPTIONS))
  test(`${name}'s written update gives the next weight, whatever its options`, () => {
    const own = dice(1000 * name.length + name.charCodeAt(3 % name.length));
    const { pick, between, maybe } = own;
    for (let seed = 0; seed < 8; seed++) {
      const all = [
        `lr=${between(0.001, 0.3)}`,
        ...options(own),
        maybe(`weight_decay=${between(0.001, 0.3)}`),
        maybe("maximize=True"),
      ];
      const setUp = `opt = torch.optim.${name}([W, b], ${all.filter(Boolean).join(", ")})
schedule = torch.optim.lr_scheduler.ExponentialLR(opt, ${pick(1, 0.9)})`;
      const clip = pick(
        "",
        `nn.utils.clip_grad_norm_([W, b], ${between(0.1, 5)})`,
        "nn.utils.clip_grad_value_([W, b], 0.2)",
      );
      const update = `if step % ${pick(1, 2)} == 0:
    ${clip}
    opt.step()
    schedule.step()
    opt.zero_grad(${maybe("set_to_none=False")})`;
      const run = new Run(torch(setUp, update, seed));
      expectTrue(run, pick(0, 2), [pick(0, 1), pick(0, 1, 2)], 0);
      expectTrue(run, 4, [pick(0, 1, 2)], 1);
    }
  });

const byHand = (body) =>
  `with torch.no_grad():\n    ${body.replaceAll("\n", "\n    ")}\nW.grad = None`;
const BY_HAND = [
  [
    (lr) => torch(`lr = ${lr}`, "with torch.no_grad():\n    W -= lr * W.grad\nW.grad.zero_()"),
    ["W′ = W − lr × dW"],
  ],
  [
    (lr) => torch("", `for p in (W, b):\n    p.data -= ${lr} * p.grad\n    p.grad = None`),
    (lr) => [`W′ = W − ${lr} × dW`],
  ],
  [
    (lr) =>
      torch(
        `lr, mu, v = ${lr}, 0.9, torch.zeros(2, 3)`,
        byHand("v.mul_(mu).add_(W.grad)\nW.add_(v, alpha=-lr)"),
      ),
    ["v′ = v × mu + dW", "W′ = W + v′ × (−lr)"],
  ],
  [
    (lr) => torch(`lr = ${lr}`, byHand("W[:] = W - lr * W.grad.T.T / W.grad.std()")),
    ["W.grad.std()", "W′ = W − lr × dW / W.grad.std()"],
  ],
  [
    (lr) => `lr, beta = ${lr}, 0.8
params = {"w": jnp.arange(6.0).reshape(2, 3) / 7 + 0.1}
means = jax.tree.map(jnp.zeros_like, params)
for step in range(6):
    grads = jax.grad(lambda p: jnp.sum(jnp.sin(p["w"]) ** 2 + p["w"]))(params)
    means = jax.tree.map(lambda m, g: beta * m + (1 - beta) * g * g, means, grads)
    params = jax.tree.map(lambda p, m, g: p - lr * g / jnp.sqrt(m + 1e-8), params, means, grads)`,
    ["m′ = beta × m + (1 − beta) × dw × dw", "w′ = w − lr × dw / √(m′ + 1e−8)"],
  ],
  [
    (lr) => `rate = ${lr}
w = tf.Variable([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])
v = tf.Variable(tf.zeros((2, 3)))
for step in range(6):
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(tf.sin(w))
    v.assign(0.5 * v + tf.sign(tape.gradient(loss, w)))
    w.assign_sub(rate * v)`,
    ["v′ = 0.5 × v + sign(dw)", "w′ = w − rate × v′"],
  ],
  [
    (lr) => `np.random.seed(0)
lr, X, Y, W = ${lr}, np.random.randn(5, 2), np.random.randn(5, 3), np.zeros((2, 3))
for step in range(5000):
    error = X @ W - Y
    dW = X.T @ error / len(X)
    W -= lr * dW`,
    ["(X.T @ error)", "dW = (X.T @ error) / len(X)", "W′ = W − lr × dW"],
  ],
];

test("updates by hand are written in the code's own names, in each library", () => {
  const { pick, between } = dice(7);
  for (const [code, rule] of BY_HAND) {
    const lr = between(0.01, 0.3);
    const run = new Run(code(lr));
    expectTrue(run, 0, [pick(0, 1), pick(0, 1, 2)]);
    const report = expectTrue(run, pick(1, 2, 3, 4), [pick(0, 1), pick(0, 1, 2)]);
    expect.soft(ruleOf(report)).toEqual(Array.isArray(rule) ? rule : rule(lr));
  }
});

/** For W[1,2] after three updates, from PyTorch on the CPU. */
const REAL = [
  ["SGD([W, b], 0.1, 0.9, 0.2, 0.05)", { "v′": 3.195755, "W′": -2.144897 }],
  [
    "Adam([W, b], 0.1, weight_decay=0.1, amsgrad=True)",
    { "m′": 0.3939553, "v′": 0.006472786, "u′": 0.006472786, "W′": -1.696869 },
  ],
  ["AdamW([W, b], 0.1)", { "m′": 0.4352827, "v′": 0.007865963, "W″": -1.692722 }],
  [
    "RMSprop([W, b], momentum=0.5, centered=True)",
    { "v′": 0.07817242, "m′": 0.04806496, "b′": 11.35472, "W′": -1.729807 },
  ],
  ["Adagrad([W, b], 0.1, 0.1)", { "s′": 7.920454, "W′": -1.603622 }],
  ["Adadelta([W, b])", { "v′": 0.8490977, "W′": -1.408279 }],
];

test("the stages are those of real PyTorch's state", () => {
  for (const [optimiser, stages] of REAL) {
    const { lines } = new Run(using(optimiser)).update(2, [1, 2]);
    for (const [name, real] of Object.entries(stages)) {
      const { result } = lines.find((line) => line.name.text === name);
      expect(evaluated(result) / real, `${optimiser} ${name}`).toBeCloseTo(1, 3.7);
    }
  }
});

test("a weight that stays says why, and so does an update that cannot be written out", () => {
  const outcome = (code, weight = 0) =>
    new Run(code).update(1, weight ? [0] : [0, 0], weight).outcome;
  expect(outcome(using("SGD([W], lr=0.1)"), 1)).toMatch(
    /updates other weights .* but not this one/,
  );
  expect(outcome(using("SGD([W])", "pass"))).toMatch(/updates no weight .* accumulated/);
  expect(outcome(using("SGD([W], lr=0)"))).toBe("W did not move: lr is 0.");
  expect(outcome(using("SGD([W], lr=1e-12)"))).toMatch(/too small to change a float32/);
  expect(outcome(using("SGD([W])").replace("torch.randn(4, 2)", "torch.zeros(4, 2)"))).toBe(
    "W did not move: dW is 0.",
  );
  expect(outcome(torch("", byHand("W[1] -= W.grad[1]")))).toMatch(/leaves this cell as it was/);
  expect(outcome(torch("", byHand("W.copy_(W.softmax(1))")))).toMatch(
    /^W (rose|fell) by .* cannot be written out, since .*Softmax/,
  );
});

test("the exercise can be solved from its words alone, and so can each other problem", () => {
  for (const optimiser of [
    "SGD([W, b], 0.1, 0.9)",
    "AdamW([W, b])",
    "RMSprop([W, b], centered=True)",
  ]) {
    const [run, keys] = [new Run(using(optimiser)), new Set()];
    const first = { weight: { tensor: "W", index: [1, 0] }, decimals: 2 };
    for (let draw = 0; draw < 4; draw++) {
      const { iteration = 1, weight } = draw ? run.at(1).anotherUpdate(first, draw) : first;
      const mark = (answer) => run.at(iteration).updateProblem({ ...first, weight }, `${answer}`);
      const { question, key, verdict } = mark("");
      const pairs = question.setting
        .at(-1)
        .slice("where ".length, -1)
        .split(/, | and /);
      const known = new Map(pairs.map((pair) => pair.split(" = ")));
      for (const line of question.setting.slice(1, -1)) {
        const [name, right] = line.slice(0, -1).split(" = ");
        const number = (word) => `(${known.get(word) ?? word})`;
        known.set(name, evaluated(right.replaceAll(/[^\s()×/+−√^²]+/g, number)));
      }
      const [, asked, places] = /What is (\S+), to (\d)/.exec(question.request);
      const [answer, old] = [known.get(asked), evaluated(known.get("W"))];
      expect(verdict.kind).toBe("blank");
      expect(Number(answer.toFixed(places))).toBe(evaluated(key));
      expect(Math.abs(answer - run.cell(iteration + 1, weight.index))).toBeLessThan(10 ** -places);
      expect(mark(key).verdict.kind).toBe("right");
      expect(mark(old).verdict.remark).toBe("That is W before its update");
      expect(mark(2 * old - answer).verdict.remark).toMatch(/the wrong way/);
      keys.add(key);
    }
    expect(keys.size).toBe(4);
  }
  const still = new Run(using("SGD([W], lr=0)"));
  expect(() => still.at(0).updateProblem({ decimals: 2 }, "")).toThrow(/would open solved/);
});
