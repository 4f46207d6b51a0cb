// The option types are generated from Rust's. These add the forms that only JavaScript has.

import type { Tensor } from "./tensor.js";
import type * as rust from "./wasm/tilescope.js";

export type TypedArray =
  | Int8Array
  | Int16Array
  | Int32Array
  | BigInt64Array
  | Uint8Array
  | Uint8ClampedArray
  | Uint16Array
  | Uint32Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

/** `"nan"`, `"inf"`, `"-inf"` and integers past 2^53 are strings. */
export type CellJSON = number | boolean | string;

export interface TensorJSON {
  dtype: rust.DType;
  shape: number[];
  /** In row-major order. */
  data: CellJSON[];
}

/** A tensor with its cells in row-major order, or with a recipe for them. */
export type TensorSpec = { dtype: rust.DType; shape: readonly rust.Whole[] } & (
  | { data: readonly rust.Scalar[] | TypedArray; fill?: undefined }
  | { fill: rust.Fill; data?: undefined }
);

export type Target = "mk1" | "mk2" | rust.Target;

/** An operator with its options, the tensors that it reads and the name of its result. */
export type Step = rust.Step & rust.Wiring;

export interface Scene {
  /** The newest by default. */
  version?: 1 | 2;
  input: TensorSpec | Tensor;
  /** Further inputs, by name. The first is named `x`. */
  tensors?: Record<string, TensorSpec | Tensor>;
  steps?: readonly Step[];
  /** By name, what people call a tensor, such as `layer1.0.conv1.weight`. */
  titles?: Record<string, string>;
  /** The inputs that belong to a model, as against those that are fed to it. */
  weights?: readonly string[];
  /** The gradient that arrives at the last result; ones by default. */
  upstream?: TensorSpec | Tensor | rust.UpstreamPick;
  target?: Target;
  /** Devices in place of tiles: the size of each named axis. They are numbered in row-major order. */
  mesh?: Record<string, rust.Whole>;
  /** By name, where an input or a computed result lies. */
  placement?: Record<string, rust.Placement>;
  rules?: rust.Rules;
  /** The operator set that the `onnx` and `onnxruntime` rules follow; 21 by default. */
  opset?: rust.Whole;
  /** If false there are shapes alone, and no limit on cells, bytes or arithmetic. */
  values?: boolean;
  /** What only the page needs. `run` ignores it. */
  view?: object;
}

type OfSteps = "steps" | "titles" | "weights";

export interface Program {
  code: string;
  /** Makes it the scene of one iteration, from 0, or of the steps after the last one. */
  iteration?: number | "after";
  /** If false, a library's objection to a view, a backward pass or a change in place is only a warning. */
  strict?: boolean;
  /** Keeps Tilescope's own draws after a seed. */
  random?: "own";
}

/** Python with NumPy, PyTorch, JAX or TensorFlow in place of steps. It can use the scene's tensors, or make its own. */
export interface CodeScene extends Omit<Scene, OfSteps | "input">, Program {
  input?: TensorSpec | Tensor;
}

export interface CodeSceneJSON extends Omit<SceneJSON, OfSteps | "input">, Program {
  input?: TensorSpec;
}

/** A scene that is plain JSON throughout. */
export interface SceneJSON extends Scene {
  input: TensorSpec;
  tensors?: Record<string, TensorSpec>;
  upstream?: TensorSpec | rust.UpstreamPick;
}

export interface LinearMappingOptions extends Omit<rust.LinearMapping, "target"> {
  target?: Target;
}
