// Moves cells between typed arrays and any wasm module.

import { cellToJSON, stringify } from "./json.js";
import type { TensorJSON, TensorSpec, TypedArray } from "./types.js";
import type { DType, TensorHandle } from "./wasm/tilescope.js";

/** A tensor outside wasm. */
export interface Cells {
  dtype: DType;
  shape: number[];
  data: TypedArray;
}

/** In this order, so that the last of each array type is the element type that it holds. */
export const ARRAYS = {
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

export const heldTypeOf = (cells: TypedArray): string =>
  HELD_TYPES.get(cells[Symbol.toStringTag]) ?? "";

/** Whether a tensor's cells can go to wasm as bytes, which is far quicker than as JSON. */
export function hasBulkData(spec: unknown): spec is TensorSpec & { data: TypedArray | number[] } {
  const { data, fill } = (spec ?? {}) as Partial<TensorSpec>;
  if (fill !== undefined) return false;
  if (Array.isArray(data)) return data.findIndex((cell) => typeof cell !== "number") < 0;
  return ArrayBuffer.isView(data) && HELD_TYPES.has(data[Symbol.toStringTag]);
}

interface HandleClass<Handle> {
  fromJson(text: string, path: string): Handle;
  fromBytes(header: string, held: string, bytes: Uint8Array, path: string): Handle;
}

/** `path` is what errors call the tensor. */
export function toHandle<Handle>(
  Class: HandleClass<Handle>,
  spec: TensorSpec,
  path: string,
): Handle {
  if (!hasBulkData(spec)) return Class.fromJson(stringify(spec), path);
  const { data, ...header } = spec;
  const cells = ArrayBuffer.isView(data) ? data : Float64Array.from(data);
  const bytes = new Uint8Array(cells.buffer, cells.byteOffset, cells.byteLength);
  return Class.fromBytes(stringify(header), heldTypeOf(cells), bytes, path);
}

export function cellsOf(handle: Pick<TensorHandle, "dtype" | "shape" | "bytes">): Cells {
  const dtype = handle.dtype();
  return {
    dtype,
    shape: Array.from(handle.shape()),
    data: new ARRAYS[dtype](handle.bytes().buffer as ArrayBuffer),
  };
}

/** The cells of a handle that is then done with. */
export function taken(handle: Pick<TensorHandle, "dtype" | "shape" | "bytes" | "free">): Cells {
  try {
    return cellsOf(handle);
  } finally {
    handle.free();
  }
}

export function toJSON({ dtype, shape, data }: Cells): TensorJSON {
  const cells: Iterable<number | bigint> = data;
  const spell: typeof cellToJSON = dtype === "bool" ? Boolean : cellToJSON;
  return { dtype, shape, data: Array.from(cells, (cell) => spell(cell)) };
}

/** As a scene writes a tensor, so that `JSON.stringify` loses nothing. */
export function written(cells: Cells): TensorJSON {
  const json = toJSON(cells);
  return { ...json, data: json.data.map((cell) => (Object.is(cell, -0) ? "-0" : cell)) };
}

/** Up to this many cells, a scene holds a tensor as plain JSON, and past it as a typed array. */
const MAX_WRITTEN_CELLS = 1 << 14;

export const forScene = (cells: Cells): TensorSpec =>
  cells.data.length > MAX_WRITTEN_CELLS ? cells : written(cells);
