// Writes a number in the style of the one that it replaces.

/** Below this, zeros are too many to count. */
const SMALLEST_IN_FULL = 1e-6;

export const isWhole = (text: string): boolean => !/[.e]/i.test(text);

export const hasExponent = (text: string): boolean => /e/i.test(text);

export const decimalsOf = (text: string): string => /\.(\d*)/.exec(text)?.[1] ?? "";

/** A float stays a float, and `0.50`, `.5` and `5.` keep their zeros or their lack of them. */
function withPoint(digits: string, model: string): string {
  const [whole = "", own = ""] = digits.split(".");
  const decimals = decimalsOf(model);
  const least = decimals.endsWith("0") ? decimals.length : Math.min(decimals.length, 1);
  const fraction = own.padEnd(least, "0");
  const grouped = model.includes("_") ? whole.replaceAll(/\B(?=(\d{3})+$)/g, "_") : whole;
  if (!fraction && !model.includes(".")) return grouped;
  return `${whole === "0" && model.startsWith(".") ? "" : grouped}.${fraction}`;
}

function withExponent(size: number, model: string): string {
  const [digits = "", power = ""] = size.toExponential().split("e");
  const [, mantissa = "", letter = "e", plus, padded = ""] =
    /^(.*)(e)(?:(\+)|-)?(0\d+)?/i.exec(model) ?? [];
  const sign = power.startsWith("-") ? "-" : (plus ?? "");
  const front = decimalsOf(mantissa).endsWith("0") ? withPoint(digits, mantissa) : digits;
  return front + letter + sign + power.slice(1).padStart(padded.length, "0");
}

export function spelled(value: number, model: string): string {
  const [size, unsigned] = [Math.abs(value), model.replace(/^[-+]/, "")];
  const sign = value < 0 ? "-" : model.startsWith("+") ? "+" : "";
  if (size === 0) return sign + withPoint("0", hasExponent(model) ? "0.0" : unsigned);
  const isExtreme = size < SMALLEST_IN_FULL || hasExponent(String(size));
  return (
    sign +
    (hasExponent(model) || isExtreme
      ? withExponent(size, unsigned)
      : withPoint(String(size), unsigned))
  );
}
