// Medians, and the Markdown tables that every benchmark prints.

/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;

/** @param {number[]} values */
export const quartiles = (values) =>
  [1, 2, 3].map(
    (quarter) => values.toSorted((a, b) => a - b)[(values.length * quarter) >> 2] ?? NaN,
  );

/** To three digits. @param {number} value */
export const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

/** @param {string} title @param {string[]} headings @param {(string | number)[][]} rows */
export function printTable(title, headings, rows) {
  /** @param {(string | number)[]} cells */
  const line = (cells) =>
    `| ${cells.map((cell) => (typeof cell === "number" ? figure(cell) : cell)).join(" | ")} |`;
  const rule = `|${"---|".repeat(headings.length)}`;
  console.log([`\n${title}\n`, line(headings), rule, ...rows.map(line)].join("\n"));
}
