// Presets, chips and sizes, against the counts and formulas that the field knows.

import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { init, run } from "../../dist/package/node.js";

let wasm;
test.beforeAll(async () => {
  wasm = await import("../../www/wasm/page.js");
  wasm.initSync({ module: readFileSync(new URL("../../www/wasm/page_bg.wasm", import.meta.url)) });
  await init();
});

const floats = (...shape) => ({ dtype: "float32", shape, fill: { kind: "count", start: 1 } });

function ask({ input, ...scene }, question) {
  const json = JSON.stringify({ input, ...scene, values: false });
  const survey = wasm.Inputs.withoutX().survey(json);
  try {
    return survey.strategy(question);
  } finally {
    survey.free();
  }
}

const presetOf = (scene, title) =>
  ask(scene, { presets: true }).presets.find((preset) => preset.title === title);

function placed(scene, mesh, title) {
  const { placement, notes } = presetOf({ ...scene, mesh }, title);
  expect(placement, notes[0]).toBeTruthy();
  return { ...scene, mesh, placement };
}

/** Such as `{ "forward all_reduce X": 2 }`, as the package counts them. */
function counts(scene) {
  const all = {};
  for (const { pass, op, over } of run({ ...scene, values: false }).collectives())
    all[`${pass} ${op} ${over}`] = (all[`${pass} ${op} ${over}`] ?? 0) + 1;
  return all;
}

const TWO_MATRICES = {
  forms: {
    input: floats(8, 4),
    tensors: { w1: floats(4, 16), w2: floats(16, 4) },
    steps: [
      { op: "matmul", inputs: ["x", "w1"] },
      { op: "relu" },
      { op: "matmul", inputs: ["h2", "w2"] },
    ],
  },
  PyTorch: {
    code: `net = nn.Sequential(nn.Linear(4, 16, bias=False), nn.ReLU(), nn.Linear(16, 4, bias=False))
out = net(torch.randn(8, 4))`,
  },
  "JAX, with names that mislead": {
    code: `x, batch, w = jnp.ones((4, 16)), jnp.ones((16, 4)), jnp.ones((8, 4))
y = jnp.einsum("bf,fd->bd", jax.nn.relu(w @ x), batch)`,
  },
  "NumPy, with the batch in columns": {
    code: `a, b, c = np.ones((4, 8)), np.ones((16, 4)), np.ones((4, 16))
y = c @ np.tanh(b @ a)`,
  },
};

for (const [name, scene] of Object.entries(TWO_MATRICES))
  test(`the presets give the book's counts for two matrices in ${name}`, () => {
    const of = (title) => counts(placed(scene, { X: 4 }, title));
    expect(of("Data parallel")).toEqual({ "backward all_reduce X": 2 });
    expect(of("FSDP")).toEqual({
      "forward all_gather X": 2,
      "backward all_gather X": 2,
      "backward reduce_scatter X": 2,
    });
    expect(of("Megatron")).toEqual({ "forward all_reduce X": 1, "backward all_reduce X": 1 });
    expect(counts(placed(scene, { X: 2, Y: 4 }, "Data + Megatron"))).toEqual({
      "forward all_reduce Y": 1,
      "backward all_reduce Y": 1,
      "backward all_reduce X": 2,
    });
  });

const block = (attention, ending = "y = block(x)") => ({
  code: `class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.q, self.k, self.v, self.o = (nn.Linear(16, 16) for _ in range(4))
        self.qkv, self.first, self.second = nn.Linear(16, 48), nn.LayerNorm(16), nn.LayerNorm(16)
        self.mlp = nn.Sequential(nn.Linear(16, 64), nn.GELU(), nn.Linear(64, 16))
        self.register_buffer("places", torch.zeros(6, 16))

    def forward(self, x):
        h = self.first(x + self.places)
        q, k, v = (t.view(8, 6, 4, 4).transpose(1, 2) for t in ${attention})
        scores = (q @ k.transpose(-2, -1)).masked_fill(padding[:, None, None], -1e9)
        x = x + self.o((scores.softmax(-1) @ v).transpose(1, 2).reshape(8, 6, 16))
        return x + self.mlp(self.second(x))

block, x, padding = Block(), torch.randn(8, 6, 16), torch.zeros(8, 6, dtype=torch.bool)
${ending}`,
});
const SEPARATE = "(self.q(h), self.k(h), self.v(h))";
const TWO_EACH_WAY = { "forward all_reduce X": 2, "backward all_reduce X": 2 };

test("Megatron takes two all-reduces each way for a transformer block, whose shards are right", () => {
  const scene = placed(block(SEPARATE), { X: 4 }, "Megatron");
  expect(counts(scene)).toEqual(TWO_EACH_WAY);
  const result = run(scene);
  const [shard, whole] = [result.shard("y", 3).toJSON().data, result.value("y").toJSON().data];
  expect(Math.max(...whole.map((cell, i) => Math.abs(cell - shard[i])))).toBeLessThan(1e-4);

  const code = `x = jnp.ones((8, 6, 16))
p = {name: jnp.ones((16, 4, 4)) for name in "qkvo"} | {"up": jnp.ones((16, 64)), "down": jnp.ones((64, 16))}
q, k, v = (jnp.einsum("btd,dhk->bthk", x, p[name]) for name in "qkv")
a = jax.nn.softmax(jnp.einsum("bthk,bshk->bhts", q, k))
h = x + jnp.einsum("bthk,dhk->btd", jnp.einsum("bhts,bshk->bthk", a, v), p["o"])
y = h + jax.nn.gelu(h @ p["up"]) @ p["down"]`;
  expect(counts(placed({ code }, { X: 4 }, "Megatron"))).toEqual(TWO_EACH_WAY);
});

test("a fused qkv is gathered once, and the preset says so", () => {
  const scene = placed(block("self.qkv(h).split(16, -1)"), { X: 4 }, "Megatron");
  expect(counts(scene)).toEqual({
    ...TWO_EACH_WAY,
    "forward all_gather X": 1,
    "backward all_gather X": 3,
  });
  expect(presetOf(scene, "Megatron")).toMatchObject({ isApplied: true });
  expect(presetOf(scene, "Megatron").notes[1]).toContain("block.qkv.weight is a fused layer");
});

test("labels and masks take the batch's split, and a buffer is no weight", () => {
  const ending = `labels = torch.zeros(8, 6, dtype=torch.long)
loss = F.cross_entropy(block(x).view(-1, 16), labels.view(-1))`;
  const scene = placed(block(SEPARATE, ending), { X: 4 }, "Data parallel");
  expect(scene.placement).toEqual({
    x: { shard: ["X", null, null] },
    padding: { shard: ["X", null] },
    labels: { shard: ["X", null] },
  });
  const { sizes } = ask(scene, { regime: {} });
  const parameters = 4 * (16 * 16 + 16) + 2 * 32 + (16 * 64 + 64) + (64 * 16 + 16);
  expect(sizes.parameters).toBe(parameters);
  expect(sizes.traffic.map(({ phase, count, bytes }) => [phase, count, bytes])).toEqual([
    ["forward", 1, 6],
    ["backward", 16, 2 * (3 / 4) * 4 * parameters],
  ]);
});

test("a preset that does not fit gives the sizes", () => {
  const reason = (scene, mesh, title) => presetOf({ ...scene, mesh }, title).notes.join();
  expect(reason(TWO_MATRICES.forms, { X: 3 }, "FSDP")).toBe(
    "FSDP does not fit: the batch is axis 0 of x (8×4), and its size of 8 does not divide among the 3 devices of X.",
  );
  expect(reason(block(SEPARATE), { X: 8 }, "Megatron")).toMatch(
    /\(8×6×4×4\) has size 4, which does not divide among the 8 devices of X/,
  );
  expect(reason(TWO_MATRICES.forms, { X: 4 }, "Data + Megatron")).toContain("has only X = 4");
  expect(reason({ input: floats(4), steps: [] }, { X: 4 }, "Megatron")).toContain(
    "no linear layer",
  );
});

test("ZeRO's memory and traffic are the paper's, and its third stage is FSDP", () => {
  const scene = placed(TWO_MATRICES.forms, { X: 4 }, "Data parallel");
  const sizes = (own, zero) => ask(own, { regime: { isMixed: true, zero } }).sizes;
  const stages = [0, 1, 2, 3].map((zero) => sizes(scene, zero));
  expect(stages.map(({ perParameter: { bytes, formula } }) => [bytes, formula?.[0]])).toEqual([
    [16, undefined],
    [4 + 12 / 4, "4 + 12/N"],
    [2 + 14 / 4, "2 + 14/N"],
    [16 / 4, "16/N"],
  ]);
  const once = 128 * 2 * (3 / 4);
  expect(stages.map(({ sent }) => sent / once)).toEqual([2, 2, 2, 3]);
  const fsdp = sizes(placed(TWO_MATRICES.forms, { X: 4 }, "FSDP"), 0);
  expect([fsdp.memory, fsdp.sent]).toEqual([stages[3].memory, stages[3].sent]);
  // Each device has 2 rows: of x, and of the 16 numbers on either side of the ReLU.
  expect(fsdp.memory).toMatchObject({
    inputs: 2 * 4 * 2,
    activations: 2 * 2 * 16 * 2,
    gathered: 128,
  });
  expect(fsdp.operations).toBe(6 * 128 * 2);
});

test("shardings are spelled as JAX and DTensor place them", () => {
  const { mesh, shape, cases } = JSON.parse(
    readFileSync(new URL("../../evidence/spellings/spellings.json", import.meta.url)),
  );
  const input = { ...floats(...shape), fill: { kind: "count", start: 0 } };
  for (const { shard, jax, dtensor, corners } of cases) {
    const scene = { input, steps: [], mesh, placement: { x: { shard } } };
    expect(ask(scene, { tensors: { names: ["x"] } }).rows[0].stored).toMatchObject({
      jax,
      dtensor,
    });
    const result = run(scene);
    expect(corners.map((_, device) => result.shard("x", device).toJSON().data[0])).toEqual(corners);
  }
  const partial = placed(TWO_MATRICES.forms, { X: 2, Y: 4 }, "Data + Megatron");
  expect(ask(partial, { tensors: { names: ["y"] } }).rows[0].computed).toMatchObject({
    jax: "P('X', None, unreduced={'Y'})",
    dtensor: "[Shard(0), Partial()]",
  });
});

test("a preset overrules the shardings that JAX code gives", () => {
  const code = `from jax.sharding import Mesh, NamedSharding, PartitionSpec as P
jax.config.update("jax_num_cpu_devices", 4)
mesh = Mesh(np.array(jax.devices()), ("X",))
x = jnp.ones((8, 4))
w = jax.device_put(jnp.ones((4, 16)), NamedSharding(mesh, P(None, "X")))
y = jax.nn.relu(x @ w) @ jnp.ones((16, 4))`;
  expect(ask({ code }, {}).isOfCode).toBe(true);
  expect(counts(placed({ code }, undefined, "Data parallel"))).toEqual({
    "backward all_reduce X": 2,
  });
});

test("a gradient that is added up over two mesh axes sends what one ring of all their devices does", () => {
  const steps = [{ op: "matmul", inputs: ["x", "w"] }];
  const network = { input: floats(8, 16), tensors: { w: floats(16, 16) }, steps };
  const scene = placed(network, { X: 2, Y: 4 }, "Data parallel");
  const sent = (zero) => ask(scene, { regime: { zero } }).sizes.sent;
  expect([sent(0), sent(1)]).toEqual([(2 * 1024 * 7) / 8, (2 * 1024 * 7) / 8]);
});
