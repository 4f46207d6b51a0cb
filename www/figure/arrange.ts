// Where each tensor of the stage goes: values in a row, and each gradient under its value.
// On a narrow screen they stand in one column, in the order in which they are computed.

import type { TensorInfo } from "../scene/scene.js";
import { type Grid, margins, measure } from "./grid.js";
import { textWidth } from "./text.js";

export interface Placed {
  info: TensorInfo;
  grid: Grid;
  /** Of the grid, whose title stands above it. */
  x: number;
  y: number;
}

export interface Arrow {
  from: [number, number];
  to: [number, number];
  /** Which step it stands for, and which part of that step. */
  step: number;
  kind: "forward" | "backward" | "times" | "equals";
}

export interface Arrangement {
  width: number;
  height: number;
  placed: Placed[];
  arrows: Arrow[];
}

export const TITLE_HEIGHT = 22;
const ROW_GAP = 12;

const isGradient = ({ subject }: TensorInfo): boolean =>
  subject.role === "gradient" || subject.role === "parameters";

/** A mask stands before its step's result, and one-hot's two sums under its indices. */
function position({ subject: { role, level } }: TensorInfo): number {
  return role === "mask" ? level - 0.5 : role === "parameters" ? level - 1 : level;
}

export function sizeWithTitle({ info, grid }: Placed): { width: number; height: number } {
  const { width, height } = measure(grid);
  const title =
    margins(grid).left +
    textWidth(info.name, 17 * grid.type) +
    textWidth(` ${info.caption}`, 12 * grid.type) +
    4;
  return { width: Math.max(width, title), height: height + TITLE_HEIGHT * grid.type };
}

function arrowBetween(a: TensorInfo, b: TensorInfo): Pick<Arrow, "step" | "kind"> {
  const step = Math.floor(Math.min(position(a), position(b)));
  if (isGradient(a)) return { step, kind: "backward" };
  return {
    step,
    kind: b.subject.role === "mask" ? "times" : a.subject.role === "mask" ? "equals" : "forward",
  };
}

/** The two rows, each in the order that its tensors are computed. */
function flows(placed: Placed[]): Placed[][] {
  const ordered = placed.toSorted((a, b) => position(a.info) - position(b.info));
  const rows = [
    ordered.filter(({ info }) => !isGradient(info)),
    ordered.filter(({ info }) => isGradient(info)).toReversed(),
  ];
  return rows.filter((row) => row.length > 0);
}

const pairs = <T>(items: T[]): [T, T][] => items.slice(1).map((item, i) => [items[i] as T, item]);

export function inRows(placed: Placed[], type: number): Arrangement {
  const columns = [...new Set(placed.map(({ info }) => position(info)))].toSorted((a, b) => a - b);
  let width = 0;
  for (const [i, column] of columns.entries()) {
    const besideMask = column % 1 !== 0 || (columns[i - 1] ?? 0) % 1 !== 0;
    width += i === 0 ? 0 : (besideMask ? 30 : columns.length > 2 ? 62 : 80) * type;
    const members = placed.filter(({ info }) => position(info) === column);
    for (const member of members) member.x = width;
    width += Math.max(...members.map((member) => sizeWithTitle(member).width));
  }
  let height = -ROW_GAP;
  const arrows: Arrow[] = [];
  for (const row of flows(placed)) {
    const top = height + ROW_GAP;
    const tallest = Math.max(...row.map((member) => sizeWithTitle(member).height));
    height = top + tallest;
    for (const member of row) {
      member.y = top + (tallest - sizeWithTitle(member).height) / 2 + TITLE_HEIGHT * type;
    }
    const middle = top + (tallest + (TITLE_HEIGHT + 16) * type) / 2;
    for (const [a, b] of pairs(row)) {
      const [left, right] = a.x < b.x ? [a, b] : [b, a];
      const ends = [left.x + measure(left.grid).width + 8, right.x - 6];
      const [from = 0, to = 0] = a === left ? ends : ends.toReversed();
      arrows.push({ from: [from, middle], to: [to, middle], ...arrowBetween(a.info, b.info) });
    }
  }
  return { width, height, placed: flows(placed).flat(), arrows };
}

export function inColumn(placed: Placed[], type: number): Arrangement {
  const width = Math.max(...placed.map((member) => sizeWithTitle(member).width));
  const gap = 34 * type;
  let height = -gap;
  const arrows: Arrow[] = [];
  for (const row of flows(placed)) {
    for (const member of row) {
      const size = sizeWithTitle(member);
      member.x = (width - size.width) / 2;
      member.y = height + gap + TITLE_HEIGHT * type;
      height += gap + size.height;
    }
    for (const [a, b] of pairs(row)) {
      const tip = b.y - TITLE_HEIGHT * type - 2;
      arrows.push({
        from: [width / 2, tip - gap + 9],
        to: [width / 2, tip],
        ...arrowBetween(a.info, b.info),
      });
    }
  }
  return { width, height, placed: flows(placed).flat(), arrows };
}
