// Files and models as plain data. The package and the page's worker both read them through this.

import { type Cells, taken } from "./cells.js";
import { decode } from "./decode.js";
import { refusal } from "./errors.js";
import { decodeInBrowser, isPng } from "./images.js";
import { type Edges, FileHandle, type Listed } from "./wasm-formats/formats.js";

export * from "./models.js";
export type { Listed };
export { default as instantiate } from "./wasm-formats/formats.js";

const MAX_FILE_BYTES = 512 * 2 ** 20;

/** Rust checks this too, but only once the bytes have been copied to it. */
export function checkSize(bytes: number): void {
  if (bytes > MAX_FILE_BYTES)
    throw refusal(
      "",
      `the file takes ${bytes} bytes, past the limit of ${MAX_FILE_BYTES} (512 MiB)`,
      "limit",
    );
}

export interface Listing {
  entries: Listed[];
  read(entry: number): Cells;
  free(): void;
}

/** What a table's first row and column are, and whether any doubt about them will be put to the user. */
export interface Choice {
  edges: Edges;
  canAsk: boolean;
}

const UNCHOSEN: Choice = { edges: {}, canAsk: false };

export const isImage = (name: string): boolean => /\.(png|jpe?g)$/i.test(name);

/** Images are often saved under the wrong extension, so their first bytes say which kind they are. */
export async function list(bytes: Uint8Array, name: string, choice = UNCHOSEN): Promise<Listing> {
  if (!isImage(name)) return new FileListing(bytes, name, choice);
  const stem = name.replace(/\.\w+$/, "");
  if (isPng(bytes)) return new FileListing(bytes, `${stem}.png`, choice);
  const cells = await decodeInBrowser(bytes);
  return {
    entries: [
      { name: stem, dtype: cells.dtype, shape: cells.shape, notes: [], doubts: [], implied: null },
    ],
    read: () => cells,
    free() {},
  };
}

const toUtf8 = (bytes: Uint8Array): Uint8Array => new TextEncoder().encode(decode(bytes));

/** At most this much is kept in wasm for listings, beside the file that is being opened. */
const RESIDENT = { files: 4, bytes: MAX_FILE_BYTES };

/**
 * The garbage collector cannot see how much wasm memory a listing holds, and so would free it too
 * late. Only the files used last stay in wasm, and the others wait outside until they are read.
 */
class FileListing implements Listing {
  /** The listings that are in memory. The one used longest ago comes first. */
  static readonly #resident = new Set<FileListing>();

  readonly entries: Listed[];
  readonly #name: string;
  readonly #size: number;
  readonly #choice: Choice;
  #file: FileHandle | Uint8Array;

  constructor(bytes: Uint8Array, name: string, choice: Choice) {
    [this.#file, this.#name, this.#size, this.#choice] = [bytes, name, bytes.length, choice];
    this.entries = this.#handle().entries();
  }

  read(entry: number): Cells {
    return taken(this.#handle().read(entry));
  }

  free(): void {
    if (this.#file instanceof FileHandle) this.#file.free();
    FileListing.#resident.delete(this);
  }

  #handle(): FileHandle {
    const resident = FileListing.#resident;
    if (!(this.#file instanceof FileHandle)) {
      for (const other of resident) {
        const bytes = [...resident].reduce((sum, listing) => sum + listing.#size, 0);
        if (resident.size > RESIDENT.files || bytes > RESIDENT.bytes) other.#moveOut();
      }
      const { edges, canAsk } = this.#choice;
      this.#file = new FileHandle(this.#file, this.#name, { toUtf8 }, edges, canAsk);
    }
    resident.delete(this);
    resident.add(this);
    return this.#file;
  }

  #moveOut(): void {
    const bytes = (this.#file as FileHandle).bytes();
    this.free();
    this.#file = bytes;
  }
}
