// Scenes on eight devices: the usual strategies, and seeded random ones.

import { dice, list, sizeOf } from "../dice.mjs";

/** @typedef {import("../tilescope.mjs").Scene} Scene */
/** @typedef {(string | string[] | null)[]} Sharding */
/** @typedef {Record<string, number>} Mesh */
/** @typedef {{ name: string, scene: Scene }} Case */

const [SEED, RANDOM_CASES] = [1, 60];

/** The result is y. @param {Mesh} mesh @param {Record<string, number[]>} shapes @param {object[]} steps
 * @param {Record<string, Sharding>} shardings @returns {Scene} */
function sceneOf(mesh, shapes, steps, shardings) {
  const { x: input, ...tensors } = Object.fromEntries(
    Object.entries(shapes).map(([name, shape], seed) => [
      name,
      { dtype: "float64", shape, fill: { kind: "uniform", seed, low: -1 } },
    ]),
  );
  const placed = Object.entries(shardings).map(([name, shard]) => [name, { shard }]);
  const [upstream, placement] = [{ kind: "count" }, Object.fromEntries(placed)];
  return Object({ input, tensors, steps, upstream, mesh, placement });
}

/** @param {string} op @param {string} name @param {string[]} inputs */
const step = (op, name, inputs, options = {}) => ({ op, name, inputs, ...options });

/** @param {Mesh} mesh @param {Sharding} x @param {Sharding} w @param {Sharding} y */
const product = (mesh, x, w, y) =>
  sceneOf(mesh, { x: [16, 32], w: [32, 64] }, [step("matmul", "y", ["x", "w"])], { x, w, y });

/** The result lies like the data. @param {Mesh} mesh @param {Sharding} x @param {Sharding} w1 @param {Sharding} w2 */
const block = (mesh, x, w1, w2) =>
  sceneOf(
    mesh,
    { x: [64, 16], w1: [16, 32], w2: [32, 16] },
    [step("matmul", "z", ["x", "w1"]), step("tanh", "h", ["z"]), step("matmul", "y", ["h", "w2"])],
    { x, w1, w2, y: x },
  );

/** @param {Mesh} mesh @param {Sharding} x @param {string | null} heads */
function attention(mesh, x, heads) {
  /** @param {string} name @param {string} equation @param {string[]} inputs */
  const einsum = (name, equation, ...inputs) => step("einsum", name, inputs, { equation });
  const [shape, split] = [
    [16, 8, 4],
    [null, heads, null],
  ];
  return sceneOf(
    mesh,
    { x: [2, 8, 16], wq: shape, wk: shape, wv: shape, wo: shape },
    [
      ...["q", "k", "v"].map((name) => einsum(name, "btd,dhc->bthc", "x", `w${name}`)),
      einsum("scores", "bthc,bshc->bhts", "q", "k"),
      step("softmax", "weights", ["scores"], { axis: -1 }),
      einsum("mixed", "bhts,bshc->bthc", "weights", "v"),
      einsum("y", "bthc,dhc->btd", "mixed", "wo"),
    ],
    { x, wq: split, wk: split, wv: split, wo: split, y: x },
  );
}

const [RING, GRID] = [{ X: 8 }, { X: 2, Y: 4 }];
const _ = null;

/** Those whose collectives are compared too. @type {Case[]} */
// prettier-ignore
export const STRATEGIES = Object.entries({
  "Product: free axes split": product(GRID, ["X", _], [_, "Y"], ["X", "Y"]),
  "Product: one summed axis split": product(RING, [_, "X"], [_, _], [_, _]),
  "Product: both summed axes split": product(RING, [_, "X"], ["X", _], [_, _]),
  "The same, with a split result": product(RING, [_, "X"], ["X", _], [_, "X"]),
  "Product: both free axes over X": product(RING, ["X", _], [_, "X"], ["X", _]),
  "Data parallelism": block(RING, ["X", _], [_, _], [_, _]),
  "FSDP": block(RING, ["X", _], ["X", _], [_, "X"]),
  "Megatron's split": block(RING, [_, _], [_, "X"], ["X", _]),
  "Data parallelism with Megatron's split": block(GRID, ["X", _], [_, "Y"], ["Y", _]),
  "Attention by heads": attention(RING, [_, _, _], "X"),
  "Attention by batch and heads": attention(GRID, ["X", _, _], "Y"),
  "Attention by sequence": attention(RING, [_, "X", _], _),
}).map(([name, scene]) => ({ name, scene }));

/** @type {Mesh[]} */
const MESHES = [RING, GRID, { Y: 4, X: 2 }, { a: 2, b: 2, c: 2 }, { Z: 2, Y: 1, X: 4 }];

/** @param {ReturnType<typeof dice>} draw @param {Mesh} mesh @returns {Scene} */
function randomScene({ between, pick, chance }, mesh) {
  const length = () => pick([2, 4, 8, 8]);
  /** @param {number[]} shape @returns {Sharding} */
  const sharding = (shape) => {
    /** @type {string[][]} */
    const names = shape.map(() => []);
    const left = [...shape];
    for (const [name, size] of Object.entries(mesh)) {
      const axis = between(0, shape.length - 1);
      if (chance(0.15) || (left[axis] ?? 1) % size !== 0) continue;
      left[axis] = (left[axis] ?? 1) / size;
      names[axis]?.splice(chance(0.5) ? 0 : Infinity, 0, name);
    }
    return names.map((own) => (own.length > 1 ? own : (own[0] ?? null)));
  };
  let [last, shape] = ["x", list(between(2, 3), length)];
  /** @type {Record<string, number[]>} */
  const shapes = { x: shape };
  const shardings = { x: sharding(shape) };
  const count = between(2, 4);
  const steps = list(count, (k) => {
    const [name, axis] = [k + 1 < count ? `h${k}` : "y", between(0, shape.length - 1)];
    const [rows, width] = [shape.slice(0, -1), shape.at(-1) ?? 1];
    /** @param {number[]} own */
    const weight = (own) => {
      shapes[`w${k}`] = own;
      if (chance(0.85)) Object.assign(shardings, { [`w${k}`]: sharding(own) });
      return [last, `w${k}`];
    };
    const columns = length();
    /** @type {(() => [object, number[]])[]} */
    const kinds = [
      () => [step("matmul", name, weight([width, columns])), [...rows, columns]],
      () => [step("matmul", name, weight([width, columns])), [...rows, columns]],
      () => [step(pick(["add", "mul"]), name, weight(shape.slice(axis))), shape],
      () => [step(pick(["tanh", "relu"]), name, [last]), shape],
      () => [step(pick(["softmax", "cumsum"]), name, [last], { axis }), shape],
      () => [step("transpose", name, [last]), shape.toReversed()],
      () => [step("reshape", name, [last], { shape: [-1, 2] }), [sizeOf(shape) / 2, 2]],
      () => [
        step(pick(["sum", "mean", "max"]), name, [last], { axes: [axis], keepDims: true }),
        shape.with(axis, 1),
      ],
    ];
    const [made, result] = pick(sizeOf(shape) > 1 ? kinds : kinds.slice(0, 2))();
    [last, shape] = [name, result];
    if (name === "y" || chance(0.5)) Object.assign(shardings, { [name]: sharding(shape) });
    return made;
  });
  return sceneOf(mesh, shapes, steps, shardings);
}

const draw = dice(SEED);

/** @type {Case[]} */
export const CASES = [
  ...STRATEGIES,
  ...list(RANDOM_CASES, (i) => ({
    name: `Random ${i}`,
    scene: randomScene(draw, MESHES[i % MESHES.length] ?? RING),
  })),
];
