// What stands between the devices: = between copies, + between partial sums, and the arrows of a hop.

import { type SVGTemplateResult, nothing, svg } from "lit";
import { type Look, label } from "../figure/figure.js";
import type { Point } from "../layout/boxes.js";
import { type AxisRole, type DevicesReport, clamp } from "../scene/scene.js";
import type { MeshArrangement, Tile } from "./arrangement.js";

export const SIGNS: Partial<Record<AxisRole, string>> = { copied: "=", partial: "+" };

/** In pixels. A narrower gap has no room for a sign or an arrow. */
const LEAST_GAP = 7;

const middleOf = ({ box }: Tile): Point => [box.x + box.width / 2, box.y + box.height / 2];

const areNeighbours = (a: Tile, b: Tile): boolean =>
  Math.abs(a.row - b.row) + Math.abs(a.column - b.column) === 1;

/** The tile that comes next along a mesh axis, round the ring. */
function nextAlong({ device }: Tile, over: number, { axes }: DevicesReport, at: MeshArrangement) {
  const next = ((device.position[over] ?? 0) + 1) % (axes[over]?.size ?? 1);
  const wanted = device.position.with(over, next).join();
  return at.tiles.find((tile) => tile.device.position.join() === wanted);
}

export function signs(report: DevicesReport, at: MeshArrangement, look: Look): unknown {
  if (at.gap < LEAST_GAP) return nothing;
  const size = clamp(at.gap * 1.25, 11 * look.textScale, 17 * look.textScale);
  return report.axes.flatMap(({ role }, over) =>
    at.tiles.map((tile) => {
      const [sign, next] = [SIGNS[role], nextAlong(tile, over, report, at)];
      if (!sign || !next || next.device.number <= tile.device.number) return nothing;
      const [[x1, y1], [x2, y2]] = [middleOf(tile), middleOf(next)];
      const style = { size, fill: look.ink, anchor: "middle", bold: true } as const;
      return areNeighbours(tile, next) ? label((x1 + x2) / 2, (y1 + y2) / 2, sign, style) : nothing;
    }),
  );
}

/** An arrow between neighbours crosses their gap. Any other in a line goes round the tiles between. */
function routeOf(from: Tile, to: Tile, at: MeshArrangement, look: Look): Point[] {
  const [[x1, y1], [x2, y2], { width, height }] = [middleOf(from), middleOf(to), from.box];
  const [across, down] = [Math.sign(x2 - x1), Math.sign(y2 - y1)];
  // Each keeps to its own right, so that one coming back has room.
  const aside = 6 * look.textScale;
  if (areNeighbours(from, to) || (across && down)) {
    // The gap between corners is too short for an arrow.
    const reach = across && down ? -aside : 1;
    const [dx, dy] = [across * (width / 2 + reach), down * (height / 2 + reach)];
    const [sx, sy] =
      across && down
        ? [(-down * aside) / 2, (across * aside) / 2]
        : [-down * aside, across * aside];
    return [
      [x1 + dx + sx, y1 + dy + sy],
      [x2 - dx + sx, y2 - dy + sy],
    ];
  }
  const lane = Math.min(Math.max(at.gap - 4, 7), 12 * look.textScale);
  if (across) {
    const [start, end, edge] = [x1 + aside, x2 - aside, y1 + height / 2 + 1];
    return [
      [start, edge],
      [start, edge + lane],
      [end, edge + lane],
      [end, edge],
    ];
  }
  const [start, end, edge] = [y1 + aside, y2 - aside, x1 + width / 2 + 1];
  return [
    [edge, start],
    [edge + lane, start],
    [edge + lane, end],
    [edge, end],
  ];
}

/** Arrows that share a lane are bowed, so that they cross and do not lie on one another. */
function arrow(
  points: Point[],
  isBowed: boolean,
  colour: string,
  { textScale }: Look,
): SVGTemplateResult {
  const [[x1, y1], [x2, y2]] = points.slice(-2) as [Point, Point];
  const length = Math.hypot(x2 - x1, y2 - y1);
  const [dx, dy, head] = [(x2 - x1) / length, (y2 - y1) / length, Math.min(7 * textScale, length)];
  const back = (by: number, aside: number): Point => [
    x2 - by * dx - aside * dy,
    y2 - by * dy + aside * dx,
  ];
  const [start, ...bends] = points.slice(0, -1);
  const neck = back(head * 0.8, 0);
  const deeper = (bends as Point[]).map(([x, y]) => [
    x - dx * length * 0.35,
    y - dy * length * 0.35,
  ]);
  const path =
    isBowed && bends.length > 0
      ? `M${start}C${deeper.join(" ")} ${neck}`
      : `M${[start, ...bends, neck].join("L")}`;
  return svg`<path d=${path} fill="none" stroke=${colour}
      stroke-width=${1.8 * textScale} stroke-linejoin="round" />
    <path d="M${back(0, 0)}L${back(head, head * 0.6)}L${back(head, -head * 0.6)}z" fill=${colour} />`;
}

/** The tile that one has sent to in the latest hop. */
export function receiverOf({ device }: Tile, { tiles }: MeshArrangement): Tile | undefined {
  const { pieces = [], cells = [] } = device.held ?? {};
  const sent = pieces.findIndex(({ sentTo }) => sentTo !== undefined);
  // With fewer cells than devices, some chunks are empty.
  const isEmpty = cells.length < pieces.length && !cells.some((cell) => cell?.piece === sent);
  const to = isEmpty ? undefined : pieces[sent]?.sentTo;
  return tiles.find((tile) => tile.device.number === to);
}

/** Before the first hop, grey arrows show the ring. */
export function arrows(report: DevicesReport, at: MeshArrangement, look: Look): unknown {
  const { hop, over = 0 } = report.hops ?? {};
  if (hop === undefined || at.gap < LEAST_GAP) return nothing;
  return at.tiles.map((tile) => {
    const to = hop === 0 ? nextAlong(tile, over, report, at) : receiverOf(tile, at);
    return to
      ? svg`<g data-route="${tile.device.number} ${to.device.number}">${arrow(routeOf(tile, to, at, look), report.form.as === "all_to_all", hop === 0 ? look.muted : look.accent, look)}</g>`
      : nothing;
  });
}
