// Meshes beside real JAX: its recorded shards and collectives, its calls in code, and scenes as code.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";

// Imported late, since they need the built package.
const evidence = (name) => import(`../../evidence/${name}.mjs`);
const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

const OPENING = `jax.config.update("jax_num_cpu_devices", 8)
mesh = jax.sharding.Mesh(np.array(jax.devices()).reshape(2, 4), ("X", "Y"))
on = lambda *axes: jax.NamedSharding(mesh, jax.P(*axes))
a = jax.device_put(jnp.ones((8, 8)), on("X", "Y"))
`;
const gist = (result) => result.collectives().map(({ pass, op, over }) => `${pass} ${op} ${over}`);

test("each device holds what it did in JAX, and the manual has XLA's collectives", async () => {
  const [{ CASES }, judge, { fingerprint, snippet }] = await Promise.all(
    ["meshes/cases", "meshes/judge", "tilescope"].map(evidence),
  );
  const { cases } = judge.readRecord();
  expect(cases.map(({ name }) => name)).toEqual(CASES.map(({ name }) => name));
  for (const [i, { name, code, shards, collectives }] of cases.entries()) {
    const { scene } = CASES[i];
    expect(fingerprint(snippet(scene, "jax")), `run npm run evidence for ${name}`).toBe(code);
    const ours = judge.ourAnswer(scene, Object.keys(shards));
    for (const [tensor, real] of Object.entries(shards)) {
      const { shape, sums } = judge.digest(ours.shards.get(tensor));
      expect(
        String(shape) === String(real.shape) && judge.areClose(sums, real.sums, 1e-7),
        `${tensor} of ${name}`,
      ).toBe(true);
    }
    if (collectives)
      expect(read("docs/evidence.md")).toContain(judge.rowOf(name, ours.collectives, collectives));
  }
});

test("a scene as code keeps its shards and collectives, or says what it leaves out", async () => {
  const [{ CASES }, { ourAnswer }, { snippet, wasm }] = await Promise.all(
    ["meshes/cases", "meshes/judge", "tilescope"].map(evidence),
  );
  const asCode = (scene) => wasm.Inputs.withoutX().run(JSON.stringify(scene)).asCode();
  for (const { name, scene } of CASES.filter((_, i) => i % 3 === 0)) {
    const [{ code, sharded, changes }, names] = [asCode(scene), ["x", "y", "d x"]];
    const { input, tensors, upstream } = scene;
    expect([sharded, changes], name).toEqual([true, []]);
    expect(ourAnswer({ input, tensors, upstream, code }, names), code).toEqual(
      ourAnswer(scene, names),
    );
  }
  const { scene } = CASES.find((own) => own.scene.mesh.Y === 4 && own.name === "Random 2");
  expect(asCode({ ...scene, rules: "pytorch" })).toMatchObject({ sharded: false, unplaced: [] });
  expect(snippet(scene, "pytorch")).toMatch(/^# This runs on one device.*\(Y = 4, X = 2\), where/);
  const input = `const console = { log: (last) => (globalThis.last = last) };
    ${snippet(scene, "default")}
    process.stdout.write(JSON.stringify([last.length, result.shard("x", 1)]));`;
  const { shards, collectives } = ourAnswer(scene, ["x"]);
  expect(JSON.parse(execFileSync(process.execPath, ["--input-type=module"], { input }))).toEqual([
    collectives.length,
    shards.get("x")[1],
  ]);
});

test("a program's shardings are the scene's, unless the scene says otherwise", async () => {
  const { run } = await evidence("calls/rows");
  const code = `${OPENING}w = jnp.ones((8, 8)) / jnp.sqrt(8.0)
w = jax.device_put(w, on("Y"))
same = w
h = jax.lax.with_sharding_constraint(a @ w, on("X", "Y"))
y = jax.device_put(h, on("X"))`;
  const own = run({ code });
  expect(["w", "h", "y"].map((name) => own.sharding(name))).toEqual([
    ["Y", null],
    ["X", "Y"],
    ["X", null],
  ]);
  expect(gist(own).filter((one) => one.startsWith("forward"))).toEqual([
    "forward reduce_scatter Y",
    "forward all_gather Y",
  ]);
  const placed = run({ code, placement: { same: { shard: [null, "X"] } } });
  expect([placed.sharding("w"), placed.sharding("a")]).toEqual([
    [null, "X"],
    ["X", "Y"],
  ]);
  expect(run({ code, mesh: { Y: 2 } }).shard("a", 1).shape).toEqual([8, 4]);
  expect(run({ code, values: false }).collectives()).toEqual(own.collectives());
  expect(run({ code, version: 1 }).collectives()).toEqual(own.collectives());
  // Looking at a shard sends nothing.
  const looking = code.replace("same = w", "part = a.addressable_shards[3].data");
  expect(gist(run({ code: looking }))).toEqual(gist(own));
});

test("weights keep their shardings from one iteration to the next", async () => {
  const { run } = await evidence("calls/rows");
  const code = `${OPENING}w = jax.device_put(jnp.eye(8), on("X"))
m = jnp.zeros_like(w)
for i in range(40):
    x = jax.device_put(jnp.full((8, 8), i / 40), on("X"))
    g = jax.grad(lambda w: jnp.mean((x @ w) ** 2))(w)
    m = 0.9 * m + g
    w = w - 0.01 * m`;
  for (const [scene, expected] of [
    [{ code }, ["forward all_gather X", "forward all_reduce X", "backward reduce_scatter X"]],
    [{ code, placement: { w: { shard: [null, null] } } }, ["backward all_reduce X"]],
    [{ code: read("evidence/programs/jax_parallel.py") }, ["backward reduce_scatter data"]],
  ]) {
    const whole = run(scene);
    const [first, ...later] = [0, 1, whole.iterations - 1].map((i) => gist(whole.iteration(i)));
    expect(first).toEqual(expect.arrayContaining(expected));
    expect(later).toEqual([first, first]);
  }
});

test("what XLA would decide, or a scene cannot hold, is refused at its line", async () => {
  const { ourAnswer } = await evidence("calls/judge");
  const refusals = {
    "(a * 2).sharding": "rules of its own",
    "jnp.zeros_like(a).addressable_shards": "rules of its own",
    "jax.jit(lambda v: jnp.ones(2))(a).sharding": "rules of its own",
    "jax.grad(lambda v: (v * a).sum())(jnp.ones(8)).sharding": "rules of its own",
    "jax.jit(lambda v: jax.lax.with_sharding_constraint(v, on('Y')))(a).sharding":
      "rules of its own",
    "jax.jit(lambda: a)().sharding": "rules of its own",
    "from jax.experimental.shard_map import shard_map; shard_map(jnp.sum)": "whole arrays",
    "jax.set_mesh(mesh); jnp.ones(2).sharding": "rules of its own",
    "jax.jit(lambda v: v.sharding)(a)": "tracer",
    "jax.jit(jnp.sum, in_shardings=on('X', 'Y'))(a * 2)": "only JAX knows",
    "jax.jit(lambda v: jax.device_put(v, on()))(a)": "with_sharding_constraint",
    "jax.jit(lambda v: jax.lax.with_sharding_constraint(v[:3], on('X')))(a)": "3 cells.*pad",
    "a.addressable_data(0) + a.addressable_data(1)": "other devices",
    "jax.device_put(a, jax.NamedSharding(jax.make_mesh((8,), ('Z',)), jax.P()))": "one mesh",
    "jax.shard_map(jnp.sum, mesh=mesh)": "whole arrays",
    "jax.vmap(jnp.sum)(a)": "whole batch",
    "jax.lax.psum(a, 'X')": "whole arrays",
    "jax.debug.visualize_array_sharding(a)": "Devices panel",
  };
  const explicit = OPENING.replace(/mesh = .*/, 'mesh = jax.make_mesh((2, 4), ("X", "Y"))');
  for (const [code, words] of [
    ...Object.entries(refusals).map(([line, reason]) => [OPENING + line, `line 5.*${reason}`]),
    ...["a @ a.T", "a + a.T", "a[0]", "jax.grad(jnp.sum)(a)"].map((line) => [
      explicit + line,
      "line 5.*AxisType.Auto",
    ]),
    [OPENING.replace("devices()", "devices()[::-1]"), "line 4.*their own order"],
  ])
    expect(ourAnswer(code), code).toMatchObject({
      isUnmodelled: true,
      error: expect.stringMatching(words),
    });
  // JAX has read its flags by the time that it makes an array.
  const late = `import os\njnp.ones(1)\nos.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=8"`;
  expect(ourAnswer(`${late}\nprint(jax.device_count())`).printed).toBe("1\n");
});

test("an array of devices is one of NumPy's, and only weights and data have gradients to add up", async () => {
  const { init, run } = await import("../../dist/package/node.js");
  await init();
  const asked = "print(isinstance(mesh.devices, np.ndarray), type(mesh.devices) is np.ndarray)";
  expect(run({ code: OPENING + asked }).printed).toBe("True True\n");

  const code = `net = nn.Linear(4, 4)
net.register_buffer("scale", torch.ones(4))
net.bias.requires_grad_(False)
x, mask = torch.ones(8, 4), torch.zeros(2, 4)
(net(x) * net.scale + mask[:1]).sum().backward()`;
  const result = run({ code, mesh: { X: 2 }, placement: { x: { shard: ["X", null] } } });
  const backward = result.collectives().filter(({ pass }) => pass === "backward");
  expect(backward.map(({ op, bytes }) => [op, bytes])).toEqual([["all_reduce", 64]]);
});
