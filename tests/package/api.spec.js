import { expect, test } from "@playwright/test";
import * as api from "tilescope";

const { Tensor, TilescopeError, init, linearMapping, run } = api;
const row = (data, dtype = "float32") => ({ dtype, shape: [data.length], data });

function refusal(action) {
  try {
    action();
  } catch (error) {
    expect(error).toBeInstanceOf(TilescopeError);
    return error;
  }
  throw new Error("the call was accepted");
}

test.beforeAll(() => Promise.all([init(), init()]));

test("the exports are the promised ones", () => {
  expect(Object.keys(api)).toEqual([
    "Tensor",
    "TilescopeError",
    "importOnnx",
    "init",
    "knownCalls",
    "linearMapping",
    "load",
    "openOnnx",
    "run",
  ]);
});

test("each operator is a method", () => {
  const x = Tensor.from(row([1, 1, 0]));
  const results = [
    x.pad({ pads: [[1, 0]], value: -Infinity }),
    x.slice({ starts: [-1], ends: [-Infinity], steps: [-1], inPlace: true }),
    x.subsample({ strides: [2] }),
    x.oneHot({ depth: 1, dtype: "bool" }),
    x.dropout({ seed: 11n }),
    x.slice({ starts: [0], ends: [2] }).softmax(),
  ];
  expect(results.map((y) => y.toJSON().data)).toEqual([
    ["-inf", 1, 1, 0],
    [0, 1, 1],
    [1, 0],
    [false, false, true],
    [2, 0, 0],
    [0.5, 0.5],
  ]);
});

for (const [dtype, given, array, data] of [
  ["bool", [true, 0], Uint8Array.of(1, 0), [true, false]],
  ["int8", Float64Array.of(-128, 127), Int8Array.of(-128, 127), [-128, 127]],
  ["uint8", Uint8ClampedArray.of(255), Uint8Array.of(255), [255]],
  [
    "int64",
    BigInt64Array.of(-(2n ** 63n), 5n),
    BigInt64Array.of(-(2n ** 63n), 5n),
    ["-9223372036854775808", 5],
  ],
  [
    "uint64",
    ["18446744073709551615", 1n],
    BigUint64Array.of(2n ** 64n - 1n, 1n),
    ["18446744073709551615", 1],
  ],
  ["float16", [0.1, 1e5], Float32Array.of(0.0999755859375, Infinity), [0.0999755859375, "inf"]],
  ["float32", Float32Array.of(9, -0, NaN).subarray(1), Float32Array.of(-0, NaN), [-0, "nan"]],
  ["float64", ["-inf", -0, 5e-324], Float64Array.of(-Infinity, -0, 5e-324), ["-inf", -0, 5e-324]],
]) {
  test(`${dtype} cells go in and come out exactly`, () => {
    const tensor = Tensor.from(row(given, dtype));
    expect(tensor.toTypedArray()).toEqual(array);
    expect(tensor.toJSON()).toEqual(row(data, dtype));
  });
}

test("no call consumes its arguments, and a tensor outlives its result", () => {
  const x = Tensor.from(row([1, 2]));
  const result = run({ input: x, upstream: x, steps: [{ op: "pad", pads: [[0, 0]], flips: [0] }] });
  const dx = result.gradient(0);
  result.free();
  result[Symbol.dispose]();
  expect([x.toJSON().data, dx.toJSON().data]).toEqual([
    [1, 2],
    [2, 1],
  ]);
  expect(refusal(() => result.value(0)).message).toBe("this result has been freed");
  x.free();
  x.free();
  expect(refusal(() => x.shape).message).toBe("this tensor has been freed");
  expect(refusal(() => run({ input: x })).path).toBe("input");
});

test("result.scene repeats the run, even through JSON", () => {
  const cells = Float32Array.from({ length: 99 }, (_, i) => (i ? i : -0));
  const scene = {
    input: Tensor.from(row(cells)),
    upstream: row(cells),
    steps: [{ op: "dropout" }],
    view: { any: 1 },
  };
  const first = run(scene);
  const again = run(JSON.parse(JSON.stringify(first.scene)));
  expect(again.value(1).toTypedArray()).toEqual(first.value(1).toTypedArray());
  expect(again.gradient(0).toTypedArray()).toEqual(first.gradient(0).toTypedArray());
  expect([first.scene.view, scene.steps]).toEqual([{ any: 1 }, [{ op: "dropout" }]]);
});

test("anything at all is refused with a path, and the module goes on", () => {
  const loop = {};
  loop.steps = [loop];
  const result = run({ input: row([1]) });
  const cases = [
    [() => run(), ""],
    [() => run("{}"), ""],
    [() => run({}), "input"],
    [() => run(loop), ""],
    [() => run({ input: row([0.5], "int32") }), "input.data[0]"],
    [() => run({ input: row([1, undefined]) }), "input.data[1]"],
    [() => run({ input: { ...row(new Float32Array(2)), shape: [1e6, 1e6] } }), "input.shape"],
    [() => run({ input: { ...row([1]), extra: 1 } }), "input.extra"],
    [() => run({ input: row([1]), upstream: row([1, 2]) }), "upstream.shape"],
    [() => Tensor.from(null), ""],
    [() => new Tensor(), ""],
    [() => result.value(0).pad(), "pads"],
    [() => result.value(0).subsample([2]), ""],
    [() => result.value(1), ""],
    [() => result.layout(-1), ""],
    [() => result.gradient(0.5), ""],
    [() => linearMapping({ elements: 2 ** 40 + 1 }), "elements"],
    [() => linearMapping({ elements: 1, target: "mk9" }), "target"],
  ];
  expect(cases.map(([action]) => refusal(action).path)).toEqual(cases.map(([, path]) => path));
  expect(linearMapping({ elements: 3, dtype: "int8", target: "mk1", descending: true })).toEqual([
    { tile: 1215, begin: 0, end: 3 },
  ]);
});

test("past 2 GiB of live tensors a call is refused, naming free()", () => {
  const make = () =>
    Tensor.from({ dtype: "float64", shape: [2 ** 26], fill: { kind: "constant" } });
  const held = [make(), make(), make()];
  expect(refusal(() => held.push(make(), make())).message).toContain("free()");
  for (const tensor of held) tensor.free();
  make().free();
});

test("a freed tensor stays freed, whatever is made or refused after it", () => {
  const x = Tensor.from({ dtype: "float32", shape: [2], data: [1, 2] });
  const freed = x.subsample({ strides: [2] });
  freed.free();
  expect(refusal(() => x.pad({ pads: [] })).path).toBe("pads");
  const [first, second] = [-0, NaN].map((value) => x.pad({ op: "pad", pads: [[1, 0]], value }));
  freed.free();
  expect(refusal(() => freed.shape).message).toContain("freed");
  expect([first, second].map((y) => [...y.toTypedArray()])).toEqual([
    [-0, 1, 2],
    [NaN, 1, 2],
  ]);
});

test("a convolution and a pool are methods of a tensor", () => {
  const x = Tensor.from(row([1, 2, 3, 4]));
  const w = Tensor.from(row([1, 10]));
  const y = x.conv(w, { pads: "same" });
  const pooled = y.maxPool({ window: [2] });
  expect(y.toJSON().data).toEqual([21, 32, 43, 4]);
  expect(pooled.toJSON().data).toEqual([32, 43]);
});

test("code runs on the scene's tensors, and an error in it names its line", () => {
  const result = run({ input: row([1, 2]), code: "loss = torch.sum(x * x)" });
  expect(result.gradient("x").toJSON().data).toEqual([2, 4]);
  expect(result.scene.code).toBe("loss = torch.sum(x * x)");
  expect(refusal(() => run({ code: "a = np.ones(2)\nb = a + np.ones(3)" })).message).toMatch(
    /line 2/,
  );
});

test("a result's scene is of the newest version, and says what that cost", () => {
  const code = "x = torch.ones(2)\ny = F.silu(x) * 2 + 1\nprint(y.shape)";
  const placement = { sigmoid: { tile: 1 }, mul_1: { tile: 2 } };
  const old = run({ version: 1, code, placement });
  const upgraded = { version: 2, code, random: "own", strict: false };
  expect(old.scene).toEqual({ ...upgraded, placement: { mul: { tile: 2 } } });
  expect(old.layout("mul").toJSON().data).toEqual([2, 2]);
  expect(old.notices).toEqual([expect.stringContaining("the placement of sigmoid")]);
  const fresh = run({ code });
  expect([fresh.scene, fresh.notices]).toEqual([{ version: 2, code }, []]);
  expect(fresh.printed).toBe("torch.Size([2])\n");
});

test("an error in code has what was printed before it", () => {
  expect(() => run({ code: "print('so far')\n1 / 0" })).toThrow(
    expect.objectContaining({ path: "code", printed: "so far\n" }),
  );
});
