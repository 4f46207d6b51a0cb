// Each case is a model. ONNX Runtime copies inputs in and outputs out on every run, so the data is
// a weight, folding is off, and a timed run fetches only the result's shape.

import { onnx } from "onnx-proto";
import wasm from "onnxruntime-web/ort-wasm-simd-threaded.wasm?url";
import { InferenceSession, env } from "onnxruntime-web/wasm";
import { DEPTH, type Name, PADS, RATIO } from "../cases.mjs";
import type { Layer } from "../layers.mjs";
import { type Library, type Problem, withPairs } from "./library.js";

env.wasm.wasmPaths = { wasm };
env.wasm.numThreads = 1;

const { FLOAT, INT64, BOOL } = onnx.TensorProto.DataType;

const integers = (...int64Data: number[]): onnx.ITensorProto => ({
  dataType: INT64,
  dims: [int64Data.length],
  int64Data,
});

const AMOUNTS = integers(...PADS.map(([lower]) => lower), ...PADS.map(([, upper]) => upper));

interface Node extends onnx.INodeProto {
  /** Inputs that follow the data. Null leaves one out. */
  options?: (onnx.ITensorProto | null)[];
}

const { INT, INTS, STRING } = onnx.AttributeProto.AttributeType;

function attributes(given: Record<string, number | number[] | string>): onnx.IAttributeProto[] {
  return Object.entries(given).map(([name, value]) => {
    if (typeof value === "string")
      return { name, type: STRING, s: new TextEncoder().encode(value) };
    return typeof value === "number"
      ? { name, type: INT, i: value }
      : { name, type: INTS, ints: value };
  });
}

const sum = (axis: number): Node => ({ opType: "ReduceSum", options: [integers(axis)] });
const convolution = (group: number): Node => ({
  opType: "Conv",
  attribute: attributes({ pads: [1, 1, 1, 1], group }),
});

const NODES: Record<Name | Layer, (shape: number[]) => Node> = {
  pad: () => ({ opType: "Pad", options: [AMOUNTS] }),
  reflect: () => ({
    opType: "Pad",
    options: [AMOUNTS],
    attribute: attributes({ mode: "reflect" }),
  }),
  subsample: (shape) => ({
    opType: "Slice",
    options: [integers(0, 0, 0), integers(...shape), integers(0, 1, 2), integers(1, 2, 2)],
  }),
  "one-hot": () => ({
    opType: "OneHot",
    options: [integers(DEPTH), { dataType: FLOAT, dims: [2], floatData: [0, 1] }],
  }),
  dropout: () => ({
    opType: "Dropout",
    options: [
      { dataType: FLOAT, floatData: [RATIO] },
      { dataType: BOOL, int32Data: [1] },
    ],
  }),
  softmax: () => ({ opType: "Softmax" }),
  matmul: () => ({ opType: "MatMul" }),
  "batched matmul": () => ({ opType: "MatMul" }),
  convolution: () => convolution(1),
  depthwise: () => convolution(64),
  "broadcast add": () => ({ opType: "Add" }),
  gelu: () => ({ opType: "Gelu" }),
  transpose: () => ({ opType: "Transpose" }),
  "sum, axis 0": () => sum(0),
  "sum, axis 1": () => sum(1),
  "layer norm": () => ({
    opType: "LayerNormalization",
    options: [{ dataType: FLOAT, dims: [1024], floatData: Array(1024).fill(1) }],
  }),
  "max pool": () => ({
    opType: "MaxPool",
    attribute: attributes({ kernel_shape: [2, 2], strides: [2, 2] }),
  }),
  resize: (shape) => ({
    opType: "Resize",
    options: [null, null, integers(...shape.slice(0, 2), 256, 256)],
    attribute: attributes({ mode: "linear" }),
  }),
  gather: () => ({ opType: "Gather" }),
  "take along": () => ({ opType: "GatherElements", attribute: attributes({ axis: 1 }) }),
  index: () => ({ opType: "GatherND" }),
  "scatter add": () => ({ opType: "ScatterElements", attribute: attributes({ reduction: "add" }) }),
  cumsum: () => ({ opType: "CumSum", options: [{ dataType: INT64, int64Data: [1] }] }),
  argmax: () => ({ opType: "ArgMax", attribute: attributes({ axis: 1 }) }),
  sort: (shape) => ({
    opType: "TopK",
    options: [integers(...shape.slice(1))],
    output: ["y", "positions"],
  }),
};

function model({ name, inputs }: Problem): Uint8Array {
  const { options = [], ...node } = NODES[name as Name | Layer](inputs[0].shape);
  const given = (name === "index" ? withPairs(inputs) : inputs).map(({ dtype, shape, data }) =>
    dtype === "int32"
      ? {
          dataType: INT64,
          dims: shape,
          rawData: new Uint8Array(BigInt64Array.from(data as Int32Array, BigInt).buffer),
        }
      : { dataType: FLOAT, dims: shape, rawData: new Uint8Array(data.buffer) },
  );
  const weights = [...given, ...options].map((weight, i) => ({
    ...weight,
    name: weight ? `input ${i}` : "",
  }));
  return onnx.ModelProto.encode({
    irVersion: 9,
    opsetImport: [{ version: 21 }],
    graph: {
      name,
      initializer: weights.filter((weight) => weight.name),
      node: [
        { output: ["y"], ...node, input: weights.map((weight) => weight.name) },
        { opType: "Shape", input: ["y"], output: ["shape"] },
      ],
      output: [
        { name: "y", type: { tensorType: { elemType: name === "argmax" ? INT64 : FLOAT } } },
        { name: "shape", type: { tensorType: { elemType: INT64 } } },
      ],
    },
  }).finish();
}

export const onnxRuntime: Library = async (problem) => {
  if (problem.dy) return undefined;
  const session = await InferenceSession.create(model(problem), {
    graphOptimizationLevel: "disabled",
  });
  return {
    run: async () => void (await session.run({}, ["shape"])),
    read: async () => (await session.run({}, ["y"])).y?.data as Float32Array,
    free: () => session.release(),
  };
};
