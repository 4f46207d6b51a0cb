import { setWasmPaths } from "@tensorflow/tfjs-backend-wasm";
import simd from "@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm?url";
import * as tf from "@tensorflow/tfjs-core";
// oxlint-disable-next-line import/no-unassigned-import -- Importing it registers the gradients.
import "@tensorflow/tfjs-core/dist/register_all_gradients.js";
import { DEPTH, type Name, PADS, RATIO } from "../cases.mjs";
import type { Library } from "./library.js";

setWasmPaths({
  "tfjs-backend-wasm.wasm": simd,
  "tfjs-backend-wasm-simd.wasm": simd,
  "tfjs-backend-wasm-threaded-simd.wasm": simd,
});
tf.enableProdMode();
if (!(await tf.setBackend("wasm"))) throw new Error("TensorFlow.js has no wasm backend here");

const CALLS: Record<Name, (x: tf.Tensor) => tf.Tensor> = {
  pad: (x) => tf.pad(x, PADS),
  reflect: (x) => tf.mirrorPad(x, PADS, "reflect"),
  subsample: (x) => tf.stridedSlice(x, [0, 0, 0], x.shape, [1, 2, 2]),
  // Its kernel writes int32, and is spared the cast.
  "one-hot": (x) => tf.oneHot(x, DEPTH),
  dropout: (x) => tf.dropout(x, RATIO),
  softmax: (x) => tf.softmax(x),
};

/** Reflect's gradient leaves out the border, and the other two have none. */
const FORWARD_ONLY: Name[] = ["reflect", "subsample", "one-hot"];

export const tensorflow: Library = async ({ name, shape, outputShape, ...data }) => {
  if (data.dy && FORWARD_ONLY.includes(name)) return undefined;
  const [x, dy] = [tf.tensor(data.x, shape), data.dy && tf.tensor(data.dy, outputShape)];
  const [forward, gradient] = [CALLS[name], tf.grad(CALLS[name])];
  const compute = (): tf.Tensor => (dy ? gradient(x, dy) : forward(x));
  return {
    run: () => compute().dispose(),
    read: async () => tf.tidy(() => compute().dataSync()),
    free: () => tf.dispose([x, dy ?? []]),
  };
};
