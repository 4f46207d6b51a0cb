// Examples on a mesh of devices.

import { type Placement, type Scene, type TensorSpec, VERSION, range } from "../scene/scene.js";
import shapesAlone from "./seven-billion.json";
import sevenBillion from "./seven-billion.py?raw";

const matrix = (...rows: number[][]): TensorSpec => ({
  dtype: "float32",
  shape: [rows.length, rows[0]?.length ?? 0],
  data: rows.flat(),
});

const shard = (...axes: (string | null)[]): Placement => ({ shard: axes });

/** A linear layer's weight has a row for each output. */
const splitOfBlock = (block: string): [string, Placement][] => [
  ...["attention_q", "attention_k", "attention_v", "mlp_gate", "mlp_up"].map(
    (layer): [string, Placement] => [`${block}_${layer}_weight`, shard("Y", null)],
  ),
  [`${block}_attention_out_weight`, shard(null, "Y")],
  [`${block}_mlp_down_weight`, shard(null, "Y")],
];

export const ON_MESHES = {
  ring: {
    version: VERSION,
    input: matrix(...range(4).map((device) => range(4).map((cell) => cell + device))),
    steps: [{ op: "sum", axes: [0] }],
    mesh: { X: 4 },
    placement: { x: shard("X", null) },
    view: {
      colouring: "tile",
      omit: ["backward"],
      form: { tensor: "y", as: "all_reduce" },
      hop: 0,
    },
  },
  megatron: {
    version: VERSION,
    input: matrix([1, 2], [3, -1], [0, 2], [2, 1]),
    tensors: {
      w1: matrix([1, -1, 2, 0], [1, 2, -2, 1]),
      w2: matrix([1, 2], [2, 0], [1, 1], [3, -1]),
    },
    steps: [
      { op: "matmul", inputs: ["x", "w1"], name: "z" },
      { op: "relu", name: "h" },
      { op: "matmul", inputs: ["h", "w2"] },
    ],
    mesh: { X: 2, Y: 2 },
    placement: { x: shard("X", null), w1: shard(null, "Y"), w2: shard("Y", null) },
    view: {
      step: 2,
      colouring: "tile",
      omit: ["backward"],
      form: { tensor: "y", as: "computed" },
      selection: { tensor: "y", index: [0, 0] },
    },
  },
  sevenBillion: {
    version: VERSION,
    code: sevenBillion,
    ...shapesAlone,
    steps: [],
    mesh: { X: 8, Y: 8 },
    placement: {
      ids: shard("X", null),
      ...Object.fromEntries(range(32).flatMap((i) => splitOfBlock(`blocks_${i}`))),
    },
    view: { aside: "sizes", sizes: { precision: "mixed" } },
  },
} satisfies Record<string, Scene>;

/** Shapes alone have no picture, so a card shows how such a mesh cuts up a product. */
export const SEVEN_BILLION_GLIMPSE: Scene = {
  version: VERSION,
  input: { dtype: "float32", shape: [32, 32], fill: { kind: "count" } },
  tensors: { w: { dtype: "float32", shape: [32, 32], fill: { kind: "count" } } },
  steps: [{ op: "matmul", inputs: ["x", "w"] }],
  mesh: ON_MESHES.sevenBillion.mesh,
  placement: { x: shard("X", null), w: shard(null, "Y") },
  view: { colouring: "tile" },
};
