// Compares printed text, with floats to rounding.

/** How far two floats may lie apart: this share of the larger of them and the floor.
 * Those that were rounded for print may also differ in their last digit.
 * @typedef {{ share: number, floor: number, isRounded?: boolean }} Tolerance */

const NUMBER = /(?<![\w.])(-?\d+\.\d*(?:e[-+]?\d+)?|-?\d+e[-+]?\d+)/;
/** About 4 units of rounding for 16 bits, and more where a function's last digits vary. Narrowest first. */
const SHARES = Object.entries({ bfloat16: 2 ** -5, float16: 2 ** -8, float32: 4e-6 });

/** Floats agree to rounding, and all else exactly. Other digits may move the spaces that align them.
 * @param {string} real @param {string} ours @param {Tolerance} tolerance */
export function isSameLine(real, ours, { share, floor, isRounded }) {
  if (real === ours) return true;
  const [these, those] = [real.split(NUMBER), ours.split(NUMBER)];
  if (these.length !== those.length) return false;
  if (these.every((part, i) => i % 2 === 0 || part === those[i])) return false;
  return these.every((part, i) => {
    const other = those[i] ?? "";
    if (i % 2 === 0) return part.replace(/\s|\\n/g, "") === other.replace(/\s|\\n/g, "");
    const [, decimals = "", exponent = 0] = /\.(\d{3,})(?:e(.*))?/.exec(part) ?? [];
    const lastDigit = decimals ? 1.01 * 10 ** (Number(exponent) - decimals.length) : 0;
    const [a, b] = [Number(part), Number(other)];
    // A short decimal that a float holds exactly was not rounded for print.
    const slack = isRounded && !Number.isInteger(a * 2 ** decimals.length) ? lastDigit : 0;
    return Math.abs(a - b) <= slack + share * Math.max(Math.abs(a), Math.abs(b), floor);
  });
}

/** @param {string} real @param {string} ours @param {(real: string, ours: string) => boolean} isSame */
export function firstDifference(real, ours, isSame) {
  const [these, those] = [real.split("\n"), ours.split("\n")];
  for (let i = 0; i < Math.max(these.length, those.length); i++) {
    const [a = "", b = ""] = [these[i], those[i]];
    if (!isSame(a, b)) return { real: a || "(nothing)", ours: b || "(nothing)" };
  }
  return undefined;
}

/** That of the case's narrowest type. Terms may cancel, so a cell is held to the size of its neighbours.
 * @param {string} text @param {string} line @returns {Tolerance} */
export function toleranceOf(text, line) {
  const sizes = line.split(NUMBER).map((part, i) => (i % 2 ? Math.abs(Number(part)) : 1));
  return {
    share: SHARES.find(([dtype]) => text.includes(dtype))?.[1] ?? 1e-12,
    floor: Math.min(Math.max(...sizes), 16),
    isRounded: line.startsWith("text:"),
  };
}
