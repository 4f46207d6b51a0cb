import { refusal } from "./errors.js";
import type { CellJSON } from "./types.js";

/** A number in a form that JSON keeps exactly. */
export function cellToJSON(cell: number | bigint): CellJSON {
  if (typeof cell === "bigint")
    return -(2n ** 53n) <= cell && cell <= 2n ** 53n ? Number(cell) : `${cell}`;
  if (Number.isFinite(cell)) return cell;
  return Number.isNaN(cell) ? "nan" : cell > 0 ? "inf" : "-inf";
}

/** A replacer for `JSON.stringify`. */
export function spell(_key: string, value: unknown): unknown {
  if (Object.is(value, -0)) return "-0";
  if (typeof value === "number" || typeof value === "bigint") return cellToJSON(value);
  return ArrayBuffer.isView(value) ? Array.from(value as Uint8Array) : value;
}

/** Whether a shallow value can do without `spell`, which is slower than a small operator. */
function isPlain(value: unknown, depth: number): boolean {
  if (typeof value === "number") return Number.isFinite(value) && !Object.is(value, -0);
  if (typeof value === "string" || typeof value === "boolean" || value === undefined) return true;
  if (depth === 0 || !value) return false;
  if (!Array.isArray(value) && Object.getPrototypeOf(value) !== Object.prototype) return false;
  for (const part of Array.isArray(value) ? value : Object.values(value))
    if (!isPlain(part, depth - 1)) return false;
  return true;
}

/** Like `JSON.stringify`, but keeps NaN, infinities, −0, big integers and typed arrays. */
export function stringify(value: unknown): string {
  try {
    return JSON.stringify(value, isPlain(value, 3) ? undefined : spell) ?? "null";
  } catch (cause) {
    if (!(cause instanceof TypeError || cause instanceof RangeError)) throw cause;
    throw refusal("", `this cannot be written as JSON: ${cause.message}`);
  }
}
