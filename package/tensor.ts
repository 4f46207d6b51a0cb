import { refusal } from "./errors.js";
import { cellToJSON, stringify } from "./json.js";
import { Owned, call } from "./module.js";
import type { TensorJSON, TensorSpec, TypedArray } from "./types.js";
import type { DType, Dropout, OneHot, Pad, Slice, Softmax, Subsample } from "./wasm/tilescope.js";
import { TensorHandle } from "./wasm/tilescope.js";

/** In this order, so that the last of each array type is the element type that it holds. */
const ARRAYS = {
  bool: Uint8Array,
  float16: Float32Array,
  bfloat16: Float32Array,
  float32: Float32Array,
  float64: Float64Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
} satisfies Record<DType, unknown>;

const HELD_TYPES = new Map(Object.entries(ARRAYS).map(([dtype, { name }]) => [name, dtype]));

/** Whether a tensor's cells can go to wasm as bytes, which is far quicker than as JSON. */
export function hasBulkData(spec: unknown): spec is TensorSpec & { data: TypedArray | number[] } {
  const { data, fill } = (spec ?? {}) as Partial<TensorSpec>;
  if (fill !== undefined) return false;
  if (Array.isArray(data)) return data.findIndex((cell) => typeof cell !== "number") < 0;
  return ArrayBuffer.isView(data) && HELD_TYPES.has(data[Symbol.toStringTag]);
}

/** The library's own way in and out of a `Tensor`. */
export let wrap: (handle: TensorHandle) => Tensor;
let share: (tensor: Tensor, path: string) => TensorHandle;

/** A new handle on `source`, which errors call `path`. */
export function handleFor(source: TensorSpec | Tensor, path: string): TensorHandle {
  if (source instanceof Tensor) return share(source, path);
  if (!hasBulkData(source)) return call(() => TensorHandle.fromJson(stringify(source), path));
  const { data, ...header } = source;
  const cells = ArrayBuffer.isView(data) ? data : Float64Array.from(data);
  const bytes = new Uint8Array(cells.buffer, cells.byteOffset, cells.byteLength);
  const held = HELD_TYPES.get(cells[Symbol.toStringTag]) ?? "";
  return call(() => TensorHandle.fromBytes(stringify(header), held, bytes, path));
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
    return this.#apply("one_hot", options);
  }

  /** Zeroes cells at random, and scales up the rest. */
  dropout(options: Dropout = {}): Tensor {
    return this.#apply("dropout", options);
  }

  /** Turns each lane of one axis into probabilities. */
  softmax(options: Softmax = {}): Tensor {
    return this.#apply("softmax", options);
  }

  #apply(op: string, options: object = {}): Tensor {
    if (typeof options !== "object" || Array.isArray(options)) {
      throw refusal(
        "",
        `the options of ${op} are an object, not ${stringify(options).slice(0, 40)}`,
      );
    }
    return new Tensor(this.#cells.use((handle) => handle.apply(stringify({ ...options, op }))));
  }

  /** A row-major copy. `bool` comes as a `Uint8Array`, and 16-bit floats as a `Float32Array`. */
  toTypedArray(): TypedArray {
    const { buffer } = this.#cells.use((handle) => handle.bytes());
    return new ARRAYS[this.dtype](buffer as ArrayBuffer);
  }

  toJSON(): TensorJSON {
    const { dtype, shape } = this;
    const cells: Iterable<number | bigint> = this.toTypedArray();
    const spell: typeof cellToJSON = dtype === "bool" ? Boolean : cellToJSON;
    return { dtype, shape, data: Array.from(cells, (cell) => spell(cell)) };
  }

  /** Returns the memory now, without waiting for the garbage collector. */
  free(): void {
    this.#cells.free();
  }

  [Symbol.dispose](): void {
    this.free();
  }
}
