// Where each tensor of the stage goes: values in a row, and each gradient under its value.
// Where that leaves them small they stand in tiers, in the order in which they are computed.

import { isGradient } from "../scene/overview.js";
import { type Overview, range } from "../scene/scene.js";
import { type Box, type Grid, margins, measure } from "./grid.js";
import { headingOf } from "./heading.js";
import { type Joint, type Member, jointAfter } from "./lineup.js";
import { textWidth } from "./text.js";

export interface Placed extends Member {
  grid: Grid;
  /** Where the grid is. Its title stands above it. */
  x: number;
  y: number;
}

export type Arrow = Joint & { from: [number, number]; to: [number, number] };

/** A product's row, its column, and the result in which they meet. */
export interface Meeting {
  names: [left: string, above: string, result: string];
  /** The middle of the empty corner. */
  corner: [number, number];
  width: number;
}

export interface Arrangement {
  width: number;
  height: number;
  placed: Placed[];
  arrows: Arrow[];
  meetings: Meeting[];
  /** The size of its text. On a projector it may be less than the page's, so that numbers fit. */
  textScale: number;
}

const ROW_GAP = 12;
const BETWEEN_PASSES = 24;
/** In characters. Under brief titles, an arrow names a longer one by its operator. */
const BRIEF_FORMULA = 14;

type Size = Pick<Box, "width" | "height">;

export const titleHeight = (placed: Placed): number =>
  headingOf(placed).height * placed.grid.textScale;

export function sizeWithTitle(placed: Placed): Size {
  const { grid } = placed;
  const { width, height } = measure(grid);
  const heading = headingOf(placed, width);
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
    if (!joint) return [];
    const isLong =
      left.brevity && joint.kind === "forward" && (joint.formula?.length ?? 0) > BRIEF_FORMULA;
    return {
      left,
      right: row[i + 1] as Placed,
      joint: isLong ? { ...joint, formula: undefined } : joint,
    };
  });
}

function gapFor(joint: Joint | undefined, columns: number): number {
  if (!joint || joint.kind === "sign" || joint.kind === "equals") return 30;
  const formula = joint.kind === "forward" && joint.formula ? textWidth(joint.formula, 12) + 18 : 0;
  return Math.max(columns > 2 ? 62 : 80, formula);
}

type Level = Record<"top" | "middle" | "bottom", number>;

/** Stands these side by side under `top`, with the middles of their cells on one line. */
export function levelled(row: Placed[], top: number): Level {
  const heights = row.map(({ grid }) => measure(grid).height);
  const tallest = Math.max(...heights);
  const inset = (i: number): number => (tallest - (heights[i] ?? 0)) / 2;
  const start = top + Math.max(...row.map((member, i) => titleHeight(member) - inset(i)));
  for (const [i, member] of row.entries()) member.y = start + inset(i);
  const ruler = 16 * (row[0]?.grid.textScale ?? 1);
  return { top, middle: start + (tallest + ruler) / 2, bottom: start + tallest };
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
    const { middle, bottom } = levelled(row, top);
    height = bottom;
    for (const { left, right, joint } of neighbours(overview, row)) {
      const ends = [left.x + measure(left.grid).width + 8, right.x - 6];
      const [from = 0, to = 0] = joint.kind === "backward" ? ends.toReversed() : ends;
      arrows.push({ ...joint, from: [from, middle], to: [to, middle] });
    }
  }
  return { width, height, placed: rows.flatMap(inOrder), arrows, meetings: [], textScale };
}

/** As `inRows`, but the operands after the first, such as a kernel and its bias, share one column. */
export function aroundWeights(
  overview: Overview,
  placed: Placed[],
  textScale: number,
): Arrangement {
  const last = Math.max(...placed.map(({ column }) => column));
  const placeOf = ({ column }: Placed): number => (column === last ? 2 : Math.min(column, 1));
  const [first = 0, second = 0, third = 0] = range(3).map((place) =>
    Math.max(
      0,
      ...placed.filter((one) => placeOf(one) === place).map((one) => sizeWithTitle(one).width),
    ),
  );
  const [weights, arrow] = [first + ROW_GAP, first + ROW_GAP + second];
  const result = arrow + 56 * textScale;
  const passes = passesOf(placed);
  let height = -ROW_GAP;
  const arrows = passes.flatMap((pass): Arrow[] => {
    const top = height + ROW_GAP;
    const [ends, stacked] = [
      pass.filter((one) => placeOf(one) !== 1),
      pass.filter((one) => placeOf(one) === 1),
    ];
    const bottom = stacked.reduce((above, one) => levelled([one], above).bottom + 4, top);
    const level = levelled(ends, top);
    height = Math.max(bottom, level.bottom);
    for (const one of pass) one.x = [0, weights, result][placeOf(one)] ?? 0;
    const joint = neighbours(overview, pass).at(-1)?.joint;
    if (!joint || !("step" in joint)) return [];
    const [from, to] = joint.kind === "forward" ? [arrow + 4, result - 6] : [result - 6, arrow + 4];
    return [
      { kind: joint.kind, step: joint.step, from: [from, level.middle], to: [to, level.middle] },
    ];
  });
  return {
    width: result + third,
    height,
    placed: passes.flatMap(inOrder),
    arrows,
    meetings: [],
    textScale,
  };
}

export interface Tiering {
  /** Whether all the operands share the first tier. Otherwise each tensor has its own. */
  hasOperandsAbreast: boolean;
  /** Whether each gradient stands level with its value. Otherwise they follow, from the last back. */
  hasPassesAbreast: boolean;
}

export function inTiers(
  overview: Overview,
  placed: Placed[],
  textScale: number,
  { hasOperandsAbreast, hasPassesAbreast }: Tiering,
): Arrangement {
  const last = Math.max(...placed.map(({ column }) => column));
  const tierOf = ({ column }: Placed): number =>
    hasOperandsAbreast ? Number(column === last) : column;
  const sizes = new Map(placed.map((member) => [member, sizeWithTitle(member)]));
  const measured = (member: Placed): Size => sizes.get(member) as Size;
  const [across, down] = [30 * textScale, 28 * textScale];
  const widthOf = (tier: Placed[]): number =>
    tier.reduce((sum, member) => sum + across + measured(member).width, -across);
  const tiersOf = (members: Placed[]): Placed[][] => [...Map.groupBy(members, tierOf).values()];
  const passes = passesOf(placed);

  const levels = new Map<Placed, Level>();
  let height = -down;
  for (const tier of hasPassesAbreast ? tiersOf(placed) : passes.map(inOrder).flatMap(tiersOf)) {
    const level = levelled(tier, height + down);
    for (const member of tier) levels.set(member, level);
    height = level.bottom;
  }

  // Tiers are centred by their cells, so that columns line up whatever their rulers and titles take.
  const reachOf = (tier: Placed[]): [left: number, right: number] => {
    const [first, end] = [tier[0], tier.at(-1)] as [Placed, Placed];
    const [ruler, overhang] = [
      margins(first.grid).left,
      measured(end).width - measure(end.grid).width,
    ];
    const half = (widthOf(tier) - ruler - overhang) / 2;
    return [ruler + half, half + overhang];
  };
  let width = 0;
  const arrows = passes.flatMap((pass, i) => {
    const reaches = (hasPassesAbreast ? [pass] : passes).flatMap(tiersOf).map(reachOf);
    const start = hasPassesAbreast && i > 0 ? width + BETWEEN_PASSES : 0;
    const middle = start + Math.max(...reaches.map(([left]) => left));
    width = middle + Math.max(...reaches.map(([, right]) => right));
    for (const tier of tiersOf(pass)) {
      let x = middle - reachOf(tier)[0];
      for (const member of tier) {
        member.x = x;
        x += measured(member).width + across;
      }
    }
    // The words beside an arrow keep to their own pass.
    const room = width - (hasPassesAbreast && passes.length > 1 ? middle : 10) - 14;
    return neighbours(overview, pass).map(({ left, right, joint }): Arrow => {
      const [a, b] = [levels.get(left), levels.get(right)] as [Level, Level];
      if (a === b)
        return {
          ...joint,
          from: [left.x + measure(left.grid).width, a.middle],
          to: [right.x, a.middle],
        };
      const ends = [6 - down, -2].map((y) => y + Math.max(a.top, b.top));
      const [from = 0, to = 0] =
        joint.kind === "backward" && a.top < b.top ? ends.toReversed() : ends;
      const isLong =
        joint.kind === "forward" && textWidth(joint.formula ?? "", 12 * textScale) > room;
      return {
        ...joint,
        ...(isLong && { formula: undefined }),
        from: [middle, from],
        to: [middle, to],
      };
    });
  });
  return { width, height, placed: passes.flatMap(inOrder), arrows, meetings: [], textScale };
}
