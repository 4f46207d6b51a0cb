// Reads files in the worker, and keeps the latest one open.

import { forScene } from "../../package/cells.js";
import { refusal } from "../../package/errors.js";
import * as readers from "../../package/readers.js";
import type { TensorSpec } from "../scene/scene.js";
import { isModel } from "./file-names.js";

/** Everything that a new worker needs to read the file again. */
export interface Source {
  id: number;
  file: File;
  /** The compiled formats module. */
  module: WebAssembly.Module;
  choice?: readers.Choice;
}

/** Told the share of the work that is done and, if that is no longer reading, what it is. */
export type Progress = (share: number | undefined, doing?: string) => void;

let held: { id: number; listing: readers.Listing } | undefined;

export async function bytesOf(file: File, progress?: Progress): Promise<Uint8Array<ArrayBuffer>> {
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

export async function listingOf(
  { id, file, module, choice }: Source,
  progress?: Progress,
): Promise<readers.Listing> {
  if (held?.id === id) return held.listing;
  await readers.instantiate({ module_or_path: module });
  const bytes = await bytesOf(file, progress);
  held?.listing.free();
  held = undefined;
  held = { id, listing: await readers.list(bytes, file.name, choice) };
  return held.listing;
}

export async function readEntry(source: Source, entry: number): Promise<TensorSpec> {
  const listing = await listingOf(source);
  const cells = listing.read(entry);
  return { ...forScene(cells), dtype: listing.entries[entry]?.implied ?? cells.dtype };
}

export async function readOnlyEntry(source: Source): Promise<TensorSpec> {
  if (isModel(source.file)) throw refusal("", "this is a model, not a tensor");
  const listing = await listingOf(source);
  if (listing.entries.length !== 1 && !readers.isImage(source.file.name))
    throw refusal("", "a file with exactly one tensor is needed here");
  return readEntry(source, 0);
}
