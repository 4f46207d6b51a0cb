// A file of text as data for code: a table of records, or characters for NumPy to read.

import { decode } from "../../package/decode.js";
import { stemOf } from "../engine/file-names.js";
import {
  type Doubt,
  type RecordColumn,
  type Records,
  type Scene,
  type TensorSpec,
  compact,
} from "../scene/scene.js";

/** With fewer rows it is more likely a matrix than something to learn from. */
const FEWEST_RECORDS = 4;
const FEWEST_WITHOUT_HEADINGS = 8;
/** A scene holds each character as a cell. */
export const MAX_READ_BYTES = 2 << 20;
const MAX_NAME_LETTERS = 56;
const BYTE_ORDER_MARK = [0xef, 0xbb, 0xbf];

/** Python's own words, what would be read as a number, and what a program has other uses for. */
const TAKEN = new Set(
  `and as assert async await break class continue def del elif else except finally for from global if import in is
  lambda nonlocal not or pass raise return try while with yield none true false nan inf infinity len range print
  torch nn f np jax jnp tf x y n rows mean std model predict optimizer step batch loss logits estimate
  x_train y_train x_test y_test y_mean y_std test_loss`.split(/\s+/),
);

export interface Table {
  file: File;
  /** What code calls it. */
  name: string;
  tensor: TensorSpec;
  columns: RecordColumn[];
  hasHeadings: boolean;
  notes: string[];
  doubts: Doubt[];
}

/** Under forms, bare numbers are only a matrix, and a large one is not worth reading twice. */
export async function mayBeTable(file: File, isCoded: boolean): Promise<boolean> {
  if (!/\.(csv|tsv|txt|tab|dat)$/i.test(file.name)) return false;
  const start = await file
    .slice(0, 4096)
    .text()
    .catch(() => "");
  return isCoded || /[^\s\d.,;e+-]/i.test(start);
}

/** Makes a name of a column's heading by the same rule as `numpy/files.py`. */
const asName = (text: string): string =>
  text.replaceAll(/[^\p{L}\d]/gu, "_").replace(/^(?=\d)/, "_");

/** None if it is too small to learn from. */
export function tableOf(file: File, { tensor, columns, hasHeadings }: Records): Table | undefined {
  const { shape, data, notes = [], doubts = [] } = tensor;
  const fewest = hasHeadings ? FEWEST_RECORDS : FEWEST_WITHOUT_HEADINGS;
  if ((shape[0] ?? 0) < fewest || columns.length < 2) return undefined;
  const letters = [...stemOf(file).normalize("NFKC")].slice(0, MAX_NAME_LETTERS).join("");
  const stem = asName(letters).replaceAll(/_+/g, "_").replace(/_$/, "") || "data";
  const name = TAKEN.has(stem.toLowerCase()) ? `${stem}_data` : stem;
  return {
    file,
    name,
    tensor: compact({ dtype: "float64", shape, data }),
    columns,
    hasHeadings,
    notes,
    doubts,
  };
}

/** Whether its code has the file's name in a string, and a call that can read it. */
export const readsByName = ({ code = "" }: Scene, file: File): boolean =>
  /\b(loadtxt|genfromtxt)\b/.test(code) &&
  [...`"'/\\`].some((before) =>
    [...`"'`].some((after) => code.includes(before + file.name + after)),
  );

/** The tensor in which NumPy's readers look for the file. They see a byte-order mark, as the real ones do. */
export async function charactersOf(file: File): Promise<[name: string, TensorSpec]> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const mark = BYTE_ORDER_MARK.every((byte, i) => bytes[i] === byte) ? "\ufeff" : "";
  const data = Array.from(mark + decode(bytes), (letter) => letter.codePointAt(0) ?? 0);
  return [asName(file.name), compact({ dtype: "int32", shape: [data.length], data })];
}
