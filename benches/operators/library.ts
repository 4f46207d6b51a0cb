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
  read(): Promise<ArrayLike<number | bigint>>;
  free(): void | Promise<void>;
}

/** Nothing, if the library has no way to do it. */
export type Library = (problem: Problem) => Promise<Prepared | undefined>;

/** An index's inputs with the rows and columns side by side, as a gather of n dimensions takes them. */
export function withPairs([x, ...indices]: Problem["inputs"]): Input[] {
  const count = indices[0]?.data.length ?? 0;
  const data = Int32Array.from({ length: 2 * count }, (_, i) => indices[i % 2]?.data[i >> 1] ?? 0);
  return [x, { name: "pairs", dtype: "int32", shape: [count, 2], data }];
}
