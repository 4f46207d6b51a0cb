// What each library in the comparison provides.

import type { Case, Name } from "../cases.mjs";

export interface Problem extends Case {
  name: Name;
  x: Float32Array<ArrayBuffer> | Int32Array<ArrayBuffer>;
  outputShape: number[];
  /** The upstream gradient, if the backward pass is wanted as well. */
  dy?: Float32Array<ArrayBuffer>;
}

/** A problem whose data is resident in the library. */
export interface Prepared {
  /** Computes the result to the end, and frees it. */
  run(): void | Promise<void>;
  /** The output, or else the gradient. */
  read(): Promise<ArrayLike<number>>;
  free(): void | Promise<void>;
}

/** Nothing, if the library has no way to do it. */
export type Library = (problem: Problem) => Promise<Prepared | undefined>;
