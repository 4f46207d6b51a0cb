// Where each tensor of the stage goes: values in a row, and each gradient under its value.
// On a narrow screen they stand in one column, in the order in which they are computed.

import { isGradient } from "../scene/overview.js";
import type { Overview } from "../scene/scene.js";
import { type Box, type Grid, margins, measure } from "./grid.js";
import { type Heading, headingOf } from "./heading.js";
import { type Joint, type Member, jointAfter } from "./lineup.js";
import { textWidth } from "./text.js";

export interface Placed extends Member {
  grid: Grid;
  /** Of the grid, whose title stands above it. */
  x: number;
  y: number;
}

export type Arrow = Joint & { from: [number, number]; to: [number, number] };

/** A product's row, its column, and the result in which they meet. */
export interface Meeting {
  names: [left: string, above: string, result: string];
  /** The middle of the empty corner. */
  corner: [number, number];
}

export interface Arrangement {
  width: number;
  height: number;
  placed: Placed[];
  arrows: Arrow[];
  meetings: Meeting[];
}

const ROW_GAP = 12;

/** A gradient has the shape of its value, so its title can say what it is instead. */
export const subtitleOf = ({ info: { subject, caption, dtype }, isBrief }: Member): string =>
  subject.role === "gradient" ? "gradient" : isBrief ? caption.replace(` ${dtype}`, "") : caption;

type Size = Pick<Box, "width" | "height">;

/** At the normal size of text. */
export function headingOver(placed: Placed, width = measure(placed.grid).width): Heading {
  const { info, grid, hasNamesake } = placed;
  const room = (width - margins(grid).left) / grid.textScale;
  return headingOf(info, subtitleOf(placed), { room, hasNamesake });
}

export const titleHeight = (placed: Placed): number =>
  headingOver(placed).height * placed.grid.textScale;

export function sizeWithTitle(placed: Placed): Size {
  const { grid } = placed;
  const { width, height } = measure(grid);
  const heading = headingOver(placed, width);
  return {
    width: Math.max(width, margins(grid).left + heading.width * grid.textScale),
    height: height + heading.height * grid.textScale,
  };
}

/** The values and then the gradients, each from left to right. */
export const passesOf = (placed: Placed[]): Placed[][] =>
  [false, true]
    .map((isBackward) => placed.filter(({ info }) => isGradient(info) === isBackward))
    .filter((row) => row.length > 0);

/** In the order in which they are computed. */
const inOrder = (row: Placed[]): Placed[] =>
  row.some(({ info }) => isGradient(info)) ? row.toReversed() : row;

interface Neighbours {
  left: Placed;
  right: Placed;
  joint: Joint;
}

function neighbours(overview: Overview, row: Placed[]): Neighbours[] {
  const infos = row.map(({ info }) => info);
  return row.flatMap((left, i) => {
    const joint = jointAfter(overview, infos, i);
    return joint ? [{ left, right: row[i + 1] as Placed, joint }] : [];
  });
}

function gapFor(joint: Joint | undefined, columns: number): number {
  if (!joint || joint.kind === "sign" || joint.kind === "equals") return 30;
  const formula = joint.kind === "forward" && joint.formula ? textWidth(joint.formula, 12) + 18 : 0;
  return Math.max(columns > 2 ? 62 : 80, formula);
}

export function inRows(overview: Overview, placed: Placed[], textScale: number): Arrangement {
  const rows = passesOf(placed);
  const columns = [...new Set(placed.map(({ column }) => column))];
  const ofValues = neighbours(overview, rows[0] ?? []);
  const sizes = new Map(placed.map((member) => [member, sizeWithTitle(member)]));
  const measured = (member: Placed): Size => sizes.get(member) as Size;
  let width = 0;
  for (const column of columns) {
    const joint = ofValues.find(({ right }) => right.column === column)?.joint;
    width += column === 0 ? 0 : gapFor(joint, columns.length) * textScale;
    const members = placed.filter((member) => member.column === column);
    for (const member of members) member.x = width;
    width += Math.max(...members.map((member) => measured(member).width));
  }
  let height = -ROW_GAP;
  const arrows: Arrow[] = [];
  for (const row of rows) {
    const top = height + ROW_GAP;
    const cellsOf = (member: Placed): number => measured(member).height - titleHeight(member);
    const tallest = Math.max(...row.map(cellsOf));
    const inset = (member: Placed): number => (tallest - cellsOf(member)) / 2;
    const titles = Math.max(...row.map((member) => titleHeight(member) - inset(member)));
    height = top + titles + tallest;
    for (const member of row) member.y = top + titles + inset(member);
    const middle = top + titles + (tallest + 16 * textScale) / 2;
    for (const { left, right, joint } of neighbours(overview, row)) {
      const ends = [left.x + measure(left.grid).width + 8, right.x - 6];
      const [from = 0, to = 0] = joint.kind === "backward" ? ends.toReversed() : ends;
      arrows.push({ ...joint, from: [from, middle], to: [to, middle] });
    }
  }
  return { width, height, placed: rows.flatMap(inOrder), arrows, meetings: [] };
}

export function inColumn(overview: Overview, placed: Placed[], textScale: number): Arrangement {
  const width = Math.max(...placed.map((member) => sizeWithTitle(member).width));
  const [rows, gap] = [passesOf(placed), 34 * textScale];
  let height = -gap;
  for (const member of rows.flatMap(inOrder)) {
    const size = sizeWithTitle(member);
    member.x = (width - size.width) / 2;
    member.y = height + gap + titleHeight(member);
    height += gap + size.height;
  }
  const arrow = ({ left, right, joint }: Neighbours): Arrow => {
    const tip = Math.max(...[left, right].map((one) => one.y - titleHeight(one))) - 2;
    return { ...joint, from: [width / 2, tip - gap + 9], to: [width / 2, tip] };
  };
  const arrows = rows.flatMap((row) => neighbours(overview, row).map(arrow));
  return { width, height, placed: rows.flatMap(inOrder), arrows, meetings: [] };
}
