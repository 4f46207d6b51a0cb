// Each case is a model. ONNX Runtime copies inputs in and outputs out on every run, so the data is
// a weight, folding is off, and a timed run fetches only the result's shape.

import { onnx } from "onnx-proto";
import wasm from "onnxruntime-web/ort-wasm-simd-threaded.wasm?url";
import { InferenceSession, env } from "onnxruntime-web/wasm";
import { DEPTH, type Name, PADS, RATIO } from "../cases.mjs";
import type { Library, Problem } from "./library.js";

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
  options: onnx.ITensorProto[];
}

const NODES: Record<Name, (shape: number[]) => Node> = {
  pad: () => ({ opType: "Pad", options: [AMOUNTS] }),
  reflect: () => ({
    opType: "Pad",
    options: [AMOUNTS],
    attribute: [
      {
        name: "mode",
        type: onnx.AttributeProto.AttributeType.STRING,
        s: new TextEncoder().encode("reflect"),
      },
    ],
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
  softmax: () => ({ opType: "Softmax", options: [] }),
};

function model({ name, dtype, shape, x }: Problem): Uint8Array {
  const { options, ...node } = NODES[name](shape);
  const data =
    dtype === "int32"
      ? integers(...x)
      : { dataType: FLOAT, dims: shape, rawData: new Uint8Array(x.buffer) };
  const weights = [data, ...options].map((weight, i) => ({ ...weight, name: `input ${i}` }));
  return onnx.ModelProto.encode({
    irVersion: 9,
    opsetImport: [{ version: 21 }],
    graph: {
      name,
      initializer: weights,
      node: [
        { ...node, input: weights.map((weight) => weight.name), output: ["y"] },
        { opType: "Shape", input: ["y"], output: ["shape"] },
      ],
      output: [
        { name: "y", type: { tensorType: { elemType: FLOAT } } },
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
