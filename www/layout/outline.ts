// Where each tensor of the graph's outline goes: x and the results in a row, and each further input
// above the first step that reads it. Lengths are in em, so that the outline grows with its text.

import { inputNames, operandsOf, resultName } from "../scene/graph.js";
import { type Scene, stretchAround } from "../scene/scene.js";

/** In pixels, at most. */
export const THUMBNAIL = { width: 48, height: 48 };
/** Of more steps than this, only a stretch around the one on show is drawn. */
export const MAX_OUTLINED_STEPS = 25;
/** Of the inputs that no step reads. */
const MAX_WAITING = 25;

export const NODE = { width: 8.4, height: 2.9 };
const GAP = { across: 1.3, down: 0.9 };
/** The room under the row for edges that skip steps. */
const DIP = 0.9;

export interface OutlineNode {
  name: string;
  /** The step that makes it, unless it is an input. */
  step?: number;
  x: number;
  y: number;
}

export interface Edge {
  from: string;
  to: string;
  path: string;
}

export interface Outline {
  width: number;
  height: number;
  nodes: OutlineNode[];
  edges: Edge[];
}

const place = (name: string, column: number, y: number, step?: number): OutlineNode => ({
  name,
  step,
  x: column * (NODE.width + GAP.across),
  y,
});

export function outlineOf(scene: Scene, current: number): Outline {
  const [{ steps }, inputs] = [scene, inputNames(scene)];
  const [begin, end] = stretchAround(steps.length, current, MAX_OUTLINED_STEPS);
  const first = begin > 0 ? resultName(steps, begin - 1) : (inputs[0] ?? "x");
  const waiting = new Set(inputs.slice(begin > 0 ? 0 : 1));
  const row = inputs.length > 1 || begin > 0 ? NODE.height + GAP.down : 0;
  const nodes = [place(first, 0, row, begin > 0 ? begin - 1 : undefined)];
  let column = 0;
  for (let step = begin; step < end; step++) {
    const fresh = operandsOf(steps, step)
      .map(String)
      .filter((input) => waiting.delete(input));
    nodes.push(...fresh.map((input, i) => place(input, column + 1 + i, 0)));
    column += Math.max(1, fresh.length);
    nodes.push(place(resultName(steps, step), column, row, step));
  }
  // An input that no step reads yet waits at the end.
  const isWhole = end - begin === steps.length;
  const unread = isWhole ? [...waiting].slice(0, MAX_WAITING) : [];
  nodes.push(...unread.map((input, i) => place(input, column + 1 + i, 0)));

  const byName = new Map(nodes.toReversed().map((node) => [node.name, node]));
  const links = nodes.flatMap((to) =>
    [
      ...new Set(to.step === undefined || to.step < begin ? [] : operandsOf(steps, to.step)),
    ].flatMap((operand) => {
      const from = byName.get(String(operand));
      return from && from !== to ? [{ from, to }] : [];
    }),
  );
  const skips = ({ from, to }: (typeof links)[number]): boolean =>
    from.y === to.y && (from.step ?? -1) + 1 !== to.step;
  return {
    width: Math.max(...nodes.map(({ x }) => x)) + NODE.width,
    height: row + NODE.height + (links.some(skips) || !isWhole ? DIP : 0),
    nodes,
    edges: links.map((link) => ({
      from: link.from.name,
      to: link.to.name,
      path: pathOf(link.from, link.to, skips(link)),
    })),
  };
}

function pathOf(from: OutlineNode, to: OutlineNode, skips: boolean): string {
  const [start, end, bottom] = [
    from.x + NODE.width / 2,
    to.x + NODE.width / 2,
    from.y + NODE.height,
  ];
  if (skips) {
    const low = bottom + DIP - 0.15;
    return `M${start + 0.6} ${bottom}V${low}H${end}V${bottom}m-.25 .35l.25 -.35l.25 .35`;
  }
  if (from.y < to.y)
    return `M${start} ${bottom}v${GAP.down / 2.5}H${end}V${to.y}m-.25 -.35l.25 .35l.25 -.35`;
  return `M${from.x + NODE.width} ${to.y + NODE.height / 2}H${to.x}m-.4 -.3l.4 .3l-.4 .3`;
}
