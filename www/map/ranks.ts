// Lays one frame's members out in ranks from the top down, with its shortest way through as a straight spine.

import { Graph, layout } from "@dagrejs/dagre";

export interface Point {
  x: number;
  y: number;
}

export interface RankedBlock {
  width: number;
  height: number;
  /** How far right of its middle its own spine runs. */
  anchor: number;
  isSum?: boolean;
}

/** An edge may come from the frame's top, or go to its bottom. */
export type End = number | "top" | "bottom";

export interface Unranked {
  blocks: RankedBlock[];
  edges: [from: End, to: End][];
  /** Whether it has a spine even without a residual stream. */
  isStraight: boolean;
  gap: { between: number; beside: number };
}

export interface Ranked extends RankedBlock {
  /** The middle of each block. */
  middles: Point[];
  /** For each edge, the upright runs by which it passes the ranks between its ends. */
  routes: Point[][];
}

/** In blocks, from where data first comes in to the last. A residual stream is such a way. */
function spineOf({ blocks, edges }: Unranked): End[] {
  const isEntry = (block: number): boolean => edges.every(([, to]) => to !== block);
  const last = blocks.length - 1;
  const ways = new Map<End, End[]>([
    [last, edges.some(([, to]) => to === "bottom") ? [last, "bottom"] : [last]],
  ]);
  for (const [end, way] of ways)
    for (const [from] of edges.filter(([, to]) => to === end))
      if (!ways.has(from)) ways.set(from, [from, ...way]);
  const first = ways.has("top") ? "top" : [...blocks.keys()].find((i) => ways.has(i) && isEntry(i));
  return ways.get(first ?? last) ?? [];
}

function ranked(level: Unranked): Ranked {
  const { blocks, edges, gap } = level;
  const shortest = spineOf(level);
  const isStream =
    level.isStraight ||
    shortest.some((end) => blocks[end as number]?.isSum || blocks[end as number]?.anchor);
  const spine = isStream ? shortest : [];
  const onSpine = (i: number): number =>
    edges.findIndex(([from, to]) => from === spine[i] && to === spine[i + 1]);
  const straight = spine.map((_, i) => onSpine(i));

  const graph = new Graph({ multigraph: true });
  graph.setGraph({ ranksep: gap.between, nodesep: gap.beside, edgesep: gap.beside });
  for (const end of edges.flat())
    if (typeof end === "string") graph.setNode(end, { width: 0, height: 0 });
  for (const [i, { width, height }] of blocks.entries()) graph.setNode(`${i}`, { width, height });
  // What has one source stays next to it, so that q, k and v stand side by side and in order.
  const branches = edges.filter(
    ([, to]) => to !== "bottom" && edges.filter(([, own]) => own === to).length === 1,
  );
  for (const [i, edge] of edges.entries())
    graph.setEdge(`${edge[0]}`, `${edge[1]}`, { weight: branches.includes(edge) ? 4 : 1 }, `${i}`);
  const constraints = branches.flatMap(([from, left], i) => {
    const next = branches.slice(i + 1).find(([own]) => own === from);
    return next ? [{ left: `${left}`, right: `${next[1]}` }] : [];
  });
  layout(graph, { constraints, useDynamic: false });

  const middleOf = (end: End): Point => graph.node(`${end}`) as Point;
  const halves = new Map<number, number>();
  for (const [i, { height }] of blocks.entries())
    halves.set(middleOf(i).y, Math.max(halves.get(middleOf(i).y) ?? 0, height / 2));
  const passes = edges.map(([from, to], i) => {
    const { points } = graph.edge(`${from}`, `${to}`, `${i}`) as { points: Point[] };
    return points.slice(1, -1).filter(({ y }) => halves.has(y));
  });

  // Each rank moves sideways as a whole, so nothing comes to overlap.
  const shifts = new Map<number, number>();
  for (const [i, end] of spine.entries()) {
    const { x, y } = middleOf(end);
    shifts.set(y, x + (blocks[end as number]?.anchor ?? 0));
    for (const pass of passes[straight[i] ?? -1] ?? []) shifts.set(pass.y, pass.x);
  }
  const nearest = (y: number): number =>
    [...shifts.keys()].reduce((a, b) => (Math.abs(b - y) < Math.abs(a - y) ? b : a), Infinity);
  const fromSpine = ({ x, y }: Point): number => x - (shifts.get(nearest(y)) ?? 0);
  // Branches go to the right of a stream, unless turning it over would put some out of order.
  const lean = blocks.reduce((sum, { anchor }, i) => sum + fromSpine(middleOf(i)) + anchor, 0);
  const isCrowded = (i: number): boolean =>
    [...blocks.keys()].filter((own) => middleOf(own).y === middleOf(i).y).length +
      passes.flat().filter(({ y }) => y === middleOf(i).y).length >
    1;
  const isTurned =
    isStream &&
    lean < 0 &&
    constraints.length === 0 &&
    !blocks.some(({ anchor }, i) => anchor !== 0 && isCrowded(i));
  const shifted = (point: Point, anchor = 0): Point => ({
    x: isTurned ? -fromSpine(point) - 2 * anchor : fromSpine(point),
    y: point.y,
  });
  const middles = blocks.map(({ anchor }, i) =>
    shifted(middleOf(i), spine.includes(i) ? anchor : 0),
  );
  // A short block in a tall rank is left and met by an upright run too.
  const runAt = (end: End, side: number): Point[] => {
    const [block, middle] = [blocks[end as number], middles[end as number]];
    const half = halves.get(middle?.y ?? NaN) ?? 0;
    return block && middle && half - block.height / 2 > gap.between
      ? [{ x: middle.x + block.anchor, y: middle.y + side * half }]
      : [];
  };
  const routes = edges.map(([from, to], i) => {
    const runs = (passes[i] ?? [])
      .map((point) => shifted(point))
      .flatMap(({ x, y }) => [-1, 1].map((side) => ({ x, y: y + side * (halves.get(y) ?? 0) })));
    return [...runAt(from, 1), ...runs, ...runAt(to, -1)];
  });

  const corners = middles.flatMap(({ x, y }, i) => {
    const { width, height } = blocks[i] as RankedBlock;
    return [-1, 1].map((side) => ({ x: x + (side * width) / 2, y: y + (side * height) / 2 }));
  });
  const [xs, ys] = [[...corners, ...routes.flat()].map(({ x }) => x), corners.map(({ y }) => y)];
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const [width, height] = [Math.max(...xs) - left, Math.max(...ys) - top];
  const moved = ({ x, y }: Point): Point => ({ x: x - left, y: y - top });
  return {
    width,
    height,
    anchor: isStream ? -left - width / 2 : 0,
    middles: middles.map(moved),
    routes: routes.map((route) => route.map(moved)),
  };
}

/** A network's blocks are alike, and an edit leaves most of its map as it was. */
const remembered = new Map<string, Ranked>();
const MOST_REMEMBERED = 500;

export function inRanks(level: Unranked): Ranked {
  const key = JSON.stringify(level);
  if (remembered.size > MOST_REMEMBERED) remembered.clear();
  if (!remembered.has(key)) remembered.set(key, ranked(level));
  return remembered.get(key) as Ranked;
}
