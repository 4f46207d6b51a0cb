// `load`, `importOnnx` and `openOnnx`. Their wasm module is fetched on first use.

import { refusal } from "./errors.js";
import { call, host, rethrow } from "./module.js";
import type { Feeds, Model, Need, WholeModel } from "./readers.js";
import { Tensor } from "./tensor.js";
import type { Scene, TensorSpec } from "./types.js";
import type { DType } from "./wasm/tilescope.js";

export type { Need, WholeModel };

/** What the first row and the first column of a table of text are. What is left out is worked out. */
export interface TableEdges {
  firstRow?: "labels" | "data";
  firstColumn?: "labels" | "data";
}

/** One tensor of a file. */
export interface Entry {
  name: string;
  /** Null for a type that tensors here do not have. */
  dtype: DType | null;
  shape: number[];
  /** Only if anything in a text file was skipped or read as NaN: a sentence on each. */
  notes?: string[];
  /** An entry that cannot be read is refused here, and not by `load`. */
  read(): Promise<Tensor>;
}

export interface OnnxNode {
  name: string;
  /** The operator's name in the model, such as `Pad`. */
  op: string;
  /** Null while `needs` lists anything, or if the node has a `problem`. */
  scene: Scene | null;
  needs: Need[];
  /** Only for a node that is malformed, or that no steps can express: why. */
  problem?: string;
}

/** A value of a model's graph, or only its type and shape. */
export type Feed = Tensor | TensorSpec | Pick<TensorSpec, "dtype" | "shape">;

type Readers = typeof import("./readers.js");
let loading: Promise<Readers> | undefined;

async function loadReaders(): Promise<Readers> {
  const readers = await import("./readers.js");
  await readers.instantiate({
    module_or_path: await host.read(new URL("./wasm-formats/formats_bg.wasm", import.meta.url)),
  });
  return readers;
}

async function prepare(source: BufferSource): Promise<[Readers, Uint8Array]> {
  const isView = ArrayBuffer.isView(source);
  if (!isView && !(source instanceof ArrayBuffer))
    throw refusal("", "a file is given as its bytes, such as a Uint8Array");
  loading ??= loadReaders().catch((cause: unknown) => {
    loading = undefined;
    throw refusal("", `the formats module could not be loaded: ${String(cause)}`);
  });
  const readers = await loading;
  readers.checkSize(source.byteLength);
  return [
    readers,
    isView
      ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
      : new Uint8Array(source),
  ];
}

/** Lists the tensors in a file. The extension of `name` says what format it is in. */
export async function load(
  file: BufferSource | Uint8Array,
  name: string,
  edges: TableEdges = {},
): Promise<Entry[]> {
  if (typeof name !== "string")
    throw refusal("", "load needs the file's name, whose extension gives its format");
  const [readers, bytes] = await prepare(file as BufferSource);
  const listing = await call(() => readers.list(bytes, name, { edges, canAsk: false })).catch(
    rethrow,
  );
  return listing.entries.map((entry, i) => ({
    name: entry.name,
    dtype: entry.dtype,
    shape: entry.shape,
    ...(entry.notes?.length && { notes: entry.notes }),
    read: async () => Tensor.from(call(() => listing.read(i))),
  }));
}

/**
 * Lists a model's pads, slices, subsamples, one-hots, dropouts and softmaxes or, with `nodes: "all"`,
 * every node but constants. `feeds` fills in what the model leaves open.
 */
export async function importOnnx(
  file: BufferSource | Uint8Array,
  feeds: Record<string, Feed> = {},
  options: { nodes?: "all" } = {},
): Promise<OnnxNode[]> {
  const listed: unknown = options?.nodes;
  if (listed !== undefined && listed !== "all") throw refusal("nodes", 'the only choice is "all"');
  const nodes = await withModel(file, feeds, (readers, model, plain) =>
    readers.listNodes(model, plain, listed === "all"),
  );
  return nodes.map(({ name, op, scene, needs, problem }) => ({
    name,
    op,
    scene,
    needs: needs.map((need) => ({ name: need.name, kind: need.kind })),
    ...(problem && { problem }),
  }));
}

/** A whole ONNX model as one scene, with its weights. Its first input is x. */
export const openOnnx = (
  file: BufferSource | Uint8Array,
  feeds: Record<string, Feed> = {},
): Promise<WholeModel> =>
  withModel(file, feeds, (readers, model, plain) => readers.openWhole(model, plain));

async function withModel<T>(
  file: BufferSource | Uint8Array,
  feeds: Record<string, Feed>,
  use: (readers: Readers, model: Model, feeds: Feeds) => T,
): Promise<T> {
  const plain = Object.entries(feeds ?? {}).map(([name, feed]) => [
    name,
    feed instanceof Tensor
      ? { dtype: feed.dtype, shape: feed.shape, data: feed.toTypedArray() }
      : feed,
  ]);
  const [readers, bytes] = await prepare(file as BufferSource);
  const model = call(() => readers.readModel(bytes));
  try {
    return call(() => use(readers, model, Object.fromEntries(plain)));
  } finally {
    model.free();
  }
}
