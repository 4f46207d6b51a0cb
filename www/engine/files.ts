// Reads files in the worker, and keeps the latest one open.

import { forScene } from "../../package/cells.js";
import { refusal } from "../../package/errors.js";
import * as readers from "../../package/readers.js";
import type { TensorSpec } from "../scene/scene.js";
import { withDissenters } from "./compare.js";

/** Everything that a new worker needs to read the file again. */
export interface Source {
  id: number;
  file: File;
  /** The compiled formats module. */
  module: WebAssembly.Module;
}

/** Told the share of the file that has been read. */
export type Progress = (share: number) => void;

export type Contents =
  | { entries: readers.Listed[]; model?: undefined }
  | { model: readers.ModelReport; entries?: undefined };

let held: { id: number; listing?: readers.Listing; model?: readers.Model } | undefined;

async function bytesOf(file: File, progress?: Progress): Promise<Uint8Array> {
  readers.checkSize(file.size);
  const bytes = new Uint8Array(file.size);
  const CHUNK = 8 << 20;
  for (let at = 0; at < file.size; at += CHUNK) {
    const chunk = await file
      .slice(at, at + CHUNK)
      .arrayBuffer()
      .catch(() => {
        throw refusal("", "it could not be read; it may be a folder, or may have changed on disk");
      });
    bytes.set(new Uint8Array(chunk), at);
    progress?.(Math.min(1, (at + CHUNK) / file.size));
  }
  return bytes;
}

async function opened(
  { id, file, module }: Source,
  progress?: Progress,
): Promise<NonNullable<typeof held>> {
  if (held?.id === id) return held;
  await readers.instantiate({ module_or_path: module });
  const bytes = await bytesOf(file, progress);
  (held?.listing ?? held?.model)?.free();
  held = undefined;
  const isModel = /\.onnx$/i.test(file.name);
  return (held = isModel
    ? { id, model: readers.readModel(bytes) }
    : { id, listing: await readers.list(bytes, file.name) });
}

export async function open(source: Source, progress: Progress): Promise<Contents> {
  const { listing, model } = await opened(source, progress);
  return model
    ? { model: withDissenters(readers.examine(model, {})) }
    : { entries: listing?.entries ?? [] };
}

export async function readEntry(source: Source, entry: number): Promise<TensorSpec> {
  const { listing } = await opened(source);
  if (!listing) throw refusal("", "this is a model, not a tensor");
  const cells = listing.read(entry);
  return { ...forScene(cells), dtype: listing.entries[entry]?.implied ?? cells.dtype };
}

export async function readOnlyEntry(source: Source): Promise<TensorSpec> {
  const { listing } = await opened(source);
  if (listing?.entries.length !== 1 && !readers.isImage(source.file.name))
    throw refusal("", "a file with exactly one tensor is needed here");
  return readEntry(source, 0);
}

export async function examineModel(
  source: Source,
  feeds: readers.Feeds,
): Promise<readers.ModelReport> {
  const { model } = await opened(source);
  return withDissenters(readers.examine(model as readers.Model, feeds, true));
}
