import { cellsOf, toHandle, toJSON } from "./cells.js";
import { refusal } from "./errors.js";
import { stringify } from "./json.js";
import { Owned, call } from "./module.js";
import type { TensorJSON, TensorSpec, TypedArray } from "./types.js";
import type { DType, Dropout, OneHot, Pad, Slice, Softmax, Subsample } from "./wasm/tilescope.js";
import { TensorHandle } from "./wasm/tilescope.js";

type Method = "pad" | "slice" | "subsample" | "oneHot" | "dropout" | "softmax";

/** The library's own way in and out of a `Tensor`. */
export let wrap: (handle: TensorHandle) => Tensor;
let share: (tensor: Tensor, path: string) => TensorHandle;

/** Emptied handles. Making one known to the garbage collector takes longer than a small operator. */
const spares: TensorHandle[] = [];
const MAX_SPARES = 16;

function recycle(handle: TensorHandle): void {
  if (spares.length >= MAX_SPARES) return handle.free();
  handle.clear();
  spares.push(handle);
}

/** A new handle on `source`, which errors call `path`. */
export function handleFor(source: TensorSpec | Tensor, path: string): TensorHandle {
  return source instanceof Tensor
    ? share(source, path)
    : call(() => toHandle(TensorHandle, source, path));
}

/** An immutable tensor in wasm memory. Its methods follow the default rules and target. */
export class Tensor {
  readonly #cells: Owned<TensorHandle>;

  static {
    wrap = (handle) => new Tensor(handle);
    share = (tensor, path) => tensor.#cells.use((handle) => handle.share(), path);
  }

  private constructor(handle: TensorHandle) {
    if (!(handle instanceof TensorHandle)) throw refusal("", "make a tensor with Tensor.from()");
    this.#cells = new Owned(handle, "tensor");
  }

  static from(spec: TensorSpec | Tensor): Tensor {
    return new Tensor(handleFor(spec, ""));
  }

  get dtype(): DType {
    return this.#cells.use((handle) => handle.dtype());
  }

  get shape(): number[] {
    return Array.from(this.#cells.use((handle) => handle.shape()));
  }

  /** The number of cells. */
  get size(): number {
    return this.shape.reduce((size, len) => size * len, 1);
  }

  /** Extends or crops each axis. */
  pad(options: Pad): Tensor {
    return this.#apply("pad", options);
  }

  /** Takes a range of each sliced axis, by Python's rules. */
  slice(options: Slice): Tensor {
    return this.#apply("slice", options);
  }

  /** Keeps every so many cells along each axis. */
  subsample(options: Subsample): Tensor {
    return this.#apply("subsample", options);
  }

  /** Encodes each cell, read as an index, along a new axis. */
  oneHot(options: OneHot): Tensor {
    return this.#apply("oneHot", options);
  }

  /** Zeroes cells at random, and scales up the rest. */
  dropout(options: Dropout = {}): Tensor {
    return this.#apply("dropout", options);
  }

  /** Turns each lane of one axis into probabilities. */
  softmax(options: Softmax = {}): Tensor {
    return this.#apply("softmax", options);
  }

  #apply(op: Method, options: object = {}): Tensor {
    if (typeof options !== "object" || Array.isArray(options)) {
      throw refusal(
        "",
        `the options of ${op} are an object, not ${stringify(options).slice(0, 40)}`,
      );
    }
    // A whole step serves as options too.
    const text = stringify(options && !("op" in options) ? options : { ...options, op: undefined });
    return this.#cells.use((handle) => {
      const result = spares.pop() ?? handle.share();
      try {
        handle[op](text, result);
      } catch (error) {
        recycle(result);
        throw error;
      }
      return new Tensor(result);
    });
  }

  /** A row-major copy. `bool` comes as a `Uint8Array`, and 16-bit floats as a `Float32Array`. */
  toTypedArray(): TypedArray {
    return this.#cells.use(cellsOf).data;
  }

  toJSON(): TensorJSON {
    return toJSON(this.#cells.use(cellsOf));
  }

  /** Returns the memory now, without waiting for the garbage collector. */
  free(): void {
    this.#cells.free(recycle);
  }

  [Symbol.dispose](): void {
    this.free();
  }
}
