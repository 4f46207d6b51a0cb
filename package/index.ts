/// <reference lib="esnext.disposable" preserve="true" />

import { stringify } from "./json.js";
import { type WasmSource, call, loadMain } from "./module.js";
import type { LinearMappingOptions } from "./types.js";
import * as wasm from "./wasm/tilescope.js";

export { TilescopeError } from "./errors.js";
export {
  type Entry,
  type Feed,
  type Need,
  type OnnxNode,
  type TableEdges,
  type WholeModel,
  importOnnx,
  load,
  openOnnx,
} from "./files.js";
export { type Run, run } from "./run.js";
export { Tensor } from "./tensor.js";
export type {
  CodeScene,
  CodeSceneJSON,
  LinearMappingOptions,
  Scene,
  SceneJSON,
  Step,
  Target,
  TensorJSON,
  TensorSpec,
} from "./types.js";
export type {
  AvgPool as AvgPoolOptions,
  Broadcast as BroadcastOptions,
  Cast as CastOptions,
  Concat as ConcatOptions,
  Conv as ConvOptions,
  ConvTranspose as ConvTransposeOptions,
  DType,
  Dropout as DropoutOptions,
  Einsum as EinsumOptions,
  ErrorKind,
  Gather as GatherOptions,
  Gelu as GeluOptions,
  Interval,
  KnownCall,
  MaxPool as MaxPoolOptions,
  ModuleCounts,
  Normalize as NormalizeOptions,
  OneHot as OneHotOptions,
  Pad as PadOptions,
  Placement,
  Reduce as ReduceOptions,
  Reshape as ReshapeOptions,
  Resize as ResizeOptions,
  Rules,
  Slice as SliceOptions,
  Softmax as SoftmaxOptions,
  Subsample as SubsampleOptions,
  Traffic,
  Transpose as TransposeOptions,
} from "./wasm/tilescope.js";

/** Loads the wasm module, by default from beside this file. Calling it again does nothing. */
export function init(source?: WasmSource): Promise<void> {
  return loadMain(() => source ?? new URL("./wasm/tilescope_bg.wasm", import.meta.url));
}

/** What code can call in a module or on a class, such as `"torch.nn"`. With no path, the modules. */
export function knownCalls(path = ""): wasm.KnownCall[] {
  return call(() => wasm.knownCalls(path));
}

/** The interval of elements on each used tile, in element order. It needs no data. */
export function linearMapping(options: LinearMappingOptions): wasm.Interval[] {
  return call(() => wasm.linearMapping(stringify(options)));
}
