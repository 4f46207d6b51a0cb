// What each library in the comparison provides.

import type { Step } from "../../dist/package/index.js";
import type { Name } from "../cases.mjs";
import type { Layer, Network } from "../layers.mjs";

export type Case = Name | Layer | Network;

export interface Input {
  name: string;
  dtype: "float32" | "int32";
  shape: number[];
  data: Float32Array<ArrayBuffer> | Int32Array<ArrayBuffer>;
}

export interface Problem {
  name: Case;
  steps: Step[];
  inputs: [x: Input, ...Input[]];
  outputShape: number[];
  /** The upstream gradient, if every input's gradient is wanted as well. */
  dy?: Float32Array<ArrayBuffer>;
}

/** A problem whose data is resident in the library. */
export interface Prepared {
  /** Computes the result to the end, and frees it. */
  run(): void | Promise<void>;
  /** The output, or else the gradient of x, in Tilescope's layout. */
  read(): Promise<ArrayLike<number>>;
  free(): void | Promise<void>;
}

/** Nothing, if the library has no way to do it. */
export type Library = (problem: Problem) => Promise<Prepared | undefined>;
