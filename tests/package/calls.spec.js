// Replays what the real libraries answered for each call that code knows, so that no Python is needed.

import { expect, test } from "@playwright/test";

// Imported late, since they need the built package.
const load = (name) => import(`../../evidence/calls/${name}.mjs`);

for (const name of ["numpy", "jax", "torch", "tensorflow"])
  test(`the calls of ${name} give what was recorded`, async () => {
    const library = (await load("libraries")).LIBRARIES.find((own) => own.name === name);
    const { VERDICTS, judge } = await load("judge");
    const cases = (await load("record")).recorded(library);
    const judged = cases.map((one) => judge(library, one, one.answer));
    expect(judged.filter(({ verdict }) => verdict !== VERDICTS.agrees)).toEqual([]);
  });

test("every call that code knows has a recorded case or a program", async () => {
  const { rowsWithoutEvidence } = await load("record");
  expect(rowsWithoutEvidence(), "see evidence/calls/run.mjs").toEqual([]);
});

test("whole programs print what the real libraries printed", async () => {
  const { judgeProgram, programs } = await load("programs");
  for (const program of programs()) expect(judgeProgram(program), program.name).toBeUndefined();
});

test("the judge of calls notices a wrong cell, type, shape, gradient, view or error", async () => {
  const library = (await load("libraries")).LIBRARIES.find((own) => own.name === "torch");
  const { VERDICTS, judge } = await load("judge");
  const body = `check(Adapter, lambda a: a[1:], lambda: [tensor([1, 2.5], (2,), "float32")])`;
  const answer = `result: float32 (1,) [2.5]
grad_fn: ['SliceBackward0']
gradient: [float32 (2,) [0.0, 1.0]]
after a write: input 0 is float32 (2,) [1.0, 77.0]
`;
  const verdictOn = (text) => judge(library, { row: "torch:slices", body }, text).verdict;
  expect(verdictOn(answer.replace("2.5", "2.5000002"))).toBe(VERDICTS.agrees);
  for (const [right, wrong] of [
    ["2.5", "2.5001"],
    ["2.5", "nan"],
    ["float32", "float64"],
    ["(1,)", "(1, 1)"],
    ["[0.0, 1.0]", "[1.0, 0.0]"],
    [/after.*\n/, ""],
    [/gradient[^]*/, "gradient: raises RuntimeError\n"],
  ])
    expect(verdictOn(answer.replace(right, wrong)), wrong).toBe(VERDICTS.differs);
});

test("what a library would trace once, or hand to another, is refused where that would show", async () => {
  const { ourAnswer } = await load("judge");
  for (const code of [
    "jax.grad(lambda x: np.sum(x ** 2))(jnp.ones(2))",
    "f = jax.jit(lambda x: x + np.random.rand())\nf(0.), f(0.)",
    "import random\njax.vmap(lambda x: x + random.random())(jnp.ones(2))",
    "seen = []\nf = jax.jit(lambda x: seen.append(1) or x)\nf(0.), f(0.)",
    "jax.jit(lambda n: jnp.zeros(n))(3)",
    "jax.jit(lambda x, axis: x.sum(axis))(jnp.ones(2), 0)",
    "tf.function(lambda x: x.numpy())(tf.ones(1))",
    "tf.function(lambda x: tf.Variable(1.) + x)(tf.ones(1))",
    "np.exp(torch.ones(2))",
    "np.mean(torch.ones(2))",
    "np.ones(2) * torch.ones(2)",
  ])
    expect(ourAnswer(code).isUnmodelled, code).toBe(true);
  expect(ourAnswer("print(np.zeros(2) == None, '#' * np.int64(2))").printed).toBe(
    "[False False] ##\n",
  );
});

test("corners that the recorded cases miss print what the real libraries print", async () => {
  const { init, run } = await import("../../dist/package/node.js");
  await init();
  const masked = "jax.nn.log_softmax(a, where=jnp.array([False, True, False]))";
  for (const [code, printed] of [
    [
      "x = torch.tensor([3.0]).half()\nprint((x * 0.1).item(), (x / 0.3).item(), (0.3 / x).item())",
      "0.300048828125 10.0 0.0999755859375",
    ],
    ["a = torch.ones(1, 2)\ntorch.einsum('ji', a)[1] = 5\nprint(a)", "tensor([[1., 5.]])"],
    ["print(jax.grad(lambda p: (p * jnp.ones(2)).sum())(2.0).weak_type)", "True"],
    [`print(jax.vjp(lambda a: ${masked}, jnp.ones(3))[1](jnp.ones(3))[0])`, "[0. 0. 0.]"],
  ])
    expect(run({ code }).printed, code).toBe(`${printed}\n`);
});
