// Text metrics without a document, so that the worker can lay figures out.

export const FONT = '"Helvetica Neue", Helvetica, Arial, "Liberation Sans", sans-serif';

/** A slight overestimate for digits and lower case. */
export const textWidth = (text: string, size: number): number => text.length * size * 0.53;

export const LEAST_TYPE = 8.5;

/** It grows quickly, until on a projector no text is smaller than the rulers' is. */
export const leastType = (textScale: number): number =>
  Math.min(11 * textScale, LEAST_TYPE + 20 * (textScale - 1));

/** Shortens text to at most `most` characters. */
export function elided(text: string, most: number): string {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

/** The same for a tensor's name, whose end says the most. Where it can, it cuts between words. */
export function elidedInside(text: string, most: number): string {
  const [letters, kept] = [[...text], Math.floor(most) - 1];
  if (letters.length <= kept + 1) return text;
  const [start = ""] = /^d[ (]/.exec(text) ?? [];
  const ends = [...text.matchAll(/(?<=[ .])\p{L}/gu)].map(({ index }) => text.slice(index));
  const end = ends.find(({ length }) => start.length + length <= kept && 2 * length >= kept);
  if (end) return `${start}…${end}`;
  const head = Math.floor(kept / 3);
  return [...letters.slice(0, head), "…", ...letters.slice(head - kept)].join("");
}

/** The width that a cell needs to show this many characters. */
export const widthForLetters = (letters: number, textScale: number): number =>
  Math.ceil(letters * 0.66 * Math.max(10, leastType(textScale)));

export const grouped: (count: number) => string = new Intl.NumberFormat("en").format;

export const counted = (count: number, noun: string): string =>
  `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

function scaled(count: number, units: string[]): string {
  // 999.96 would be written as 1000.0.
  const power = Math.min(units.length - 1, Math.floor(Math.log10(count / 0.99995) / 3));
  return `${(count / 1000 ** power).toFixed(1)} ${units[power]}`;
}

/** Such as `38,592` or `124.4 M`. */
export const roundCount = (count: number): string =>
  count < 1e6 ? grouped(count) : scaled(count, ["", "k", "M", "G", "T", "P", "E"]);

export const roundBytes = (bytes: number): string =>
  bytes < 1000 ? `${bytes} B` : scaled(bytes, ["B", "kB", "MB", "GB", "TB", "PB", "EB"]);

/** Below this, bytes are written in full. */
export const FEWEST_ROUNDED = 100_000;

export const bytesText = (bytes: number): string =>
  bytes < FEWEST_ROUNDED ? `${grouped(bytes)} B` : roundBytes(bytes);

/** Such as `a, b, and c`. A formatter takes long to make, so none is made as the page loads. */
export const listOf = (items: string[]): string => new Intl.ListFormat("en").format(items);

export const cellName = (tensor: string, index: readonly unknown[]): string =>
  index.length ? `${tensor}[${index.join(",")}]` : tensor;

export const shortNumber = (value: number): string => {
  const rounded =
    Math.abs(value) >= 100 && Math.abs(value) < 1e6
      ? Number(value.toFixed())
      : Number(value.toPrecision(3));
  const isPlain = rounded === 0 || (Math.abs(rounded) >= 1e-3 && Math.abs(rounded) < 1e6);
  return (isPlain ? String(rounded) : rounded.toExponential())
    .replaceAll("-", "−")
    .replace("+", "");
};

export function wrapText(text: string, size: number, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && textWidth(longer, size) <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}
