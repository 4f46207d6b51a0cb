// TensorFlow.js on its wasm backend.

import { setWasmPaths } from "@tensorflow/tfjs-backend-wasm";
import simd from "@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm?url";
import * as tf from "@tensorflow/tfjs-core";
// oxlint-disable-next-line import/no-unassigned-import -- Importing it registers the gradients.
import "@tensorflow/tfjs-core/dist/register_all_gradients.js";

setWasmPaths({
  "tfjs-backend-wasm.wasm": simd,
  "tfjs-backend-wasm-simd.wasm": simd,
  "tfjs-backend-wasm-threaded-simd.wasm": simd,
});
tf.enableProdMode();
if (!(await tf.setBackend("wasm"))) throw new Error("TensorFlow.js has no wasm backend here");

export { tf };
