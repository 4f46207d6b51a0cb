// The record as a file: an entry to a line, with long runs of one number written once.

import { readFileSync, writeFileSync } from "node:fs";

/** @typedef {{ totals: import("./page.mjs").Totals[], sample: import("./page.mjs").Entry[] }} Record */

const FILE = new URL("record.json", import.meta.url);
const LONG = 64;

/** @param {string} key @param {unknown} cells */
const shortened = (key, cells) =>
  key === "data" && Array.isArray(cells) && cells.length > LONG && new Set(cells).size === 1
    ? { cell: cells[0], times: cells.length }
    : cells;

/** @param {Record} record */
export function writeRecord({ totals, sample }) {
  const lines = (/** @type {object[]} */ items) =>
    items.map((item) => JSON.stringify(item, shortened)).join(",\n");
  writeFileSync(FILE, `{"totals": [\n${lines(totals)}\n], "sample": [\n${lines(sample)}\n]}\n`);
}

/** @returns {Record} */
export const readRecord = () =>
  JSON.parse(readFileSync(FILE, "utf8"), (key, cells) =>
    key === "data" && cells.times ? Array(cells.times).fill(cells.cell) : cells,
  );
