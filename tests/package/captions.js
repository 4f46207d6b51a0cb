// Every number in a caption of the course is checked. A cell with a value, such as `y[0] = 2`, is
// looked up, and a cell without one must be lit or dashed. Each other number is one of a page's facts.

import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";

const CELL = /\b([a-z]+\d?)\[([\d,]+)](?: = (NaN|−?\d+(?:\.\d+)?))?/g;
const NUMBER = /(?<![\w.])−?\d+(?:\.\d+)?/g;
const FROM_TWO = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

export const readCourse = (name) =>
  JSON.parse(readFileSync(new URL(`../../www/course/${name}.json`, import.meta.url)));

export const ON_MESHES = readCourse("chapters")["Many devices"];

export const sum = (cells) => cells.reduce((total, cell) => total + cell, 0);
export const only = (cells) => (new Set(cells).size === 1 ? cells[0] : NaN);
export const toNumber = (text) => Number(text.replaceAll("−", "-"));

const inDigits = (caption) =>
  caption
    .replaceAll(/(?<=\d),(?=\d{3})/g, "")
    .replaceAll(
      RegExp(`\\b(${FROM_TWO.join("|")})\\b`, "gi"),
      (word) => FROM_TWO.indexOf(word.toLowerCase()) + 2,
    );

/** To as many places as the caption gives. */
const writtenLike = (text, value) =>
  String(Number(value?.toFixed(text?.split(".")[1]?.length ?? 0))).replace("-", "−");

/** `page` gives a tensor's `shape`, its `cells`, and the blocks of it that are `lit`. */
export function expectCells(caption, page) {
  for (const [text, tensor, written, value] of caption.matchAll(CELL)) {
    const index = written.split(",").map(Number);
    const offset = page.shape(tensor).reduce((before, len, axis) => before * len + index[axis], 0);
    const holds = (block) =>
      block.every((runs, axis) =>
        runs.some(([begin, end]) => begin <= index[axis] && index[axis] < end),
      );
    if (value) expect.soft(writtenLike(value, page.cells(tensor)[offset]), text).toBe(value);
    else expect.soft(page.lit(tensor).some(holds), `${text} is lit in “${caption}”`).toBe(true);
  }
}

/** `facts` are the caption's other numbers, in order. */
export function expectFacts(caption, facts = []) {
  const stated = inDigits(caption.replaceAll(CELL, "")).match(NUMBER) ?? [];
  const written = facts.flat(2).map((fact, j) => writtenLike(stated[j], fact));
  expect.soft(written, caption).toEqual(stated);
}
