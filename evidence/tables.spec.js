// The text reader against what pandas really writes.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { pythonOf } from "../scripts/python.mjs";
import { initSync, readText } from "../www/wasm/page.js";

/** @typedef {{ name: string, text: string, shape: number[], cells: (number | null)[] }} Table */

/**
 * How many clicks on the page's offers give the table's own values.
 * @param {Table} table @param {object} edges @returns {number}
 */
function clicksFor(table, edges = {}, left = 2) {
  /** @type {import("../www/wasm/page.js").TypedTensor} */
  let read;
  try {
    read = JSON.parse(readText(table.text, JSON.stringify(edges)));
  } catch {
    return Infinity;
  }
  const isRight = (/** @type {number | null} */ cell, /** @type {number} */ i) =>
    cell === null ? read.data[i] === "nan" : Math.abs(Number(read.data[i]) - cell) < 1e-6;
  if (`${read.shape}` === `${table.shape}` && table.cells.every(isRight)) return 0;
  const offers = left > 0 ? (read.doubts ?? []) : [];
  return 1 + Math.min(...offers.map(({ other }) => clicksFor(table, other, left - 1)));
}

test("what pandas saves and prints is read right, or says its doubt and is one click away", () => {
  initSync({ module: readFileSync("www/wasm/page_bg.wasm") });
  /** @type {Table[]} */
  const tables = JSON.parse(`${execFileSync(pythonOf("evidence"), ["evidence/tables.py"])}`);
  const needing = (/** @type {(clicks: number) => boolean} */ is) =>
    tables.filter((table) => is(clicksFor(table))).map(({ name }) => name);
  console.log(`${needing((clicks) => clicks === 0).length} of ${tables.length} need no click.`);
  expect(needing((clicks) => clicks > 1)).toEqual([]);
});
