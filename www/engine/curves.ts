// The scalars of a run. Each has a point wherever it was worked out anew, unless it has very many.

import type { Curve } from "../scene/scene.js";

/** About one for each pixel of a wide chart. */
const STRETCHES = 1024;

/** Its latest point up to an iteration. */
export function pointAt(
  { iterations, values }: Curve,
  iteration: number,
): { iteration: number; value: number } | undefined {
  const i = iterations.findLastIndex((own) => own <= iteration);
  return i < 0 ? undefined : { iteration: iterations[i] as number, value: values[i] as number };
}

/** Keeps its ends, and of each stretch the least, the greatest and one that is not finite, so no spike is lost. */
export function thinned(curve: Curve): Curve {
  const { iterations, values } = curve;
  if (values.length <= 4 * STRETCHES) return curve;
  // With a power of two, the stretches stay put while the curve grows.
  const pitch = 2 ** Math.ceil(Math.log2(values.length / STRETCHES));
  const kept = new Set([0, values.length - 1]);
  for (let begin = 0; begin < values.length; begin += pitch) {
    let [least, most, broken] = [-1, -1, -1];
    for (let i = begin; i < Math.min(begin + pitch, values.length); i++) {
      const value = values[i] as number;
      if (!Number.isFinite(value)) broken = broken < 0 ? i : broken;
      else if (least < 0) least = most = i;
      else if (value < (values[least] as number)) least = i;
      else if (value > (values[most] as number)) most = i;
    }
    for (const i of [least, most, broken]) if (i >= 0) kept.add(i);
  }
  const order = [...kept].toSorted((a, b) => a - b);
  return {
    ...curve,
    iterations: order.map((i) => iterations[i] as number),
    values: order.map((i) => values[i] as number),
  };
}

/** A spreadsheet would run a heading that begins like a formula. */
function heading(name: string): string {
  const text = /^[-+=@\t\r]/.test(name) ? `'${name}` : name;
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

const written = (value: number | undefined): string =>
  `${value ?? ""}`.replace("Infinity", "inf").replace("NaN", "nan");

/** A column for each curve, and a row for each iteration at which any has a point. */
export function csvOf(curves: Curve[], count: number): string {
  const columns = curves.map(
    ({ iterations, values }) => new Map(iterations.map((at, i) => [at, values[i]])),
  );
  const rows = [...new Set(curves.flatMap(({ iterations }) => iterations))]
    .toSorted((a, b) => a - b)
    .map((at) => [at < count ? at : "after", ...columns.map((column) => written(column.get(at)))]);
  return [["iteration", ...curves.map(({ name }) => heading(name))], ...rows]
    .map((row) => `${row.join(",")}\n`)
    .join("");
}
