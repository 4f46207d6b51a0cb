// What travels between tiles: arrows among a few tiles, or a sender-by-receiver matrix of many.

import { type SVGTemplateResult, nothing, svg } from "lit";
import type { Point } from "../layout/boxes.js";
import type { Box } from "../layout/grid.js";
import { LAST_PAINT, PALETTES } from "../layout/palette.js";
import { grouped, leastType, textWidth } from "../layout/text.js";
import { type ExchangeReport, type Route, range } from "../scene/scene.js";
import { ring } from "./cell.js";
import { type Figure, type Look, cached, label, moved, stack } from "./figure.js";
import { ramp } from "./legend.js";
import type { Lights } from "./lights.js";
import { matrixRows } from "./tiles.js";

/** An IPU's tiles all exchange, and then all compute. */
export type Phase = "exchange" | "compute";

const MAX_LABELLED_ROUTES = 12;
const MAX_FLIGHTS = 60;
const SHADES = 16;

/** A projector has less height for its size of text. */
const largest = ({ textScale }: Look): number => (textScale > 1 ? 150 * textScale : 210);

export function exchangeFigure(
  report: ExchangeReport,
  lights: Lights,
  width: number,
  look: Look,
  phase?: Phase,
): Figure {
  return report.work
    ? arrows(report, report.work, { lights, phase, look }, width)
    : matrix(report, lights, width, look);
}

/** On a circle, so that no arrow passes under a tile. Four stand as the blocks of a 2×2 split do. */
function centresOf(count: number, across: number, down: number): Point[] {
  if (count === 4) return range(4).map((i) => [i % 2 ? across : -across, i > 1 ? down : -down]);
  return range(count).map((i) => {
    const angle = (2 * Math.PI * i) / count - Math.PI / 2 - Math.PI / count;
    return count === 1 ? [0, 0] : [across * Math.cos(angle), down * Math.sin(angle)];
  });
}

interface Manner {
  lights: Lights;
  phase: Phase | undefined;
  look: Look;
}

function arrows({ routes }: ExchangeReport, work: number[], manner: Manner, room: number): Figure {
  const { lights, phase, look } = manner;
  const side = largest(look) / (work.length > 8 ? 8 : 5.2);
  const width = Math.min(room, 320 * look.textScale);
  const height = work.length > 2 ? Math.min(width, largest(look)) : 2.6 * side;
  const centres = centresOf(work.length, (width - side) / 2 - 6, (height - side) / 2 - 6);
  const [widest, busiest] = [Math.max(...routes.map(({ bytes }) => bytes)), Math.max(...work, 1)];

  const curves = routes.map((route) => {
    const thickness = Math.max(1.2, (route.bytes / widest) * (routes.length > 20 ? 4 : 9));
    const ends = [route.from, route.to].map((tile) => centres[tile]) as [Point, Point];
    return { route, thickness, ...curveBetween(ends, side, 5 + thickness) };
  });
  const isLit = ({ from, to }: Route): boolean =>
    lights.route
      ? lights.route.from === from && lights.route.tile === to
      : lights.tile === undefined || lights.tile === to;

  const size = 11 * look.textScale;
  const drawn = curves.map(({ route, thickness, path, head, middle: [x, y] }) => {
    const colour = PALETTES.tile(route.from % 10).fill;
    const isSingledOut = isLit(route) && (lights.route ?? lights.tile) !== undefined;
    const text = grouped(route.bytes);
    const tag = svg`<rect x=${x - textWidth(text, size) / 2 - 3} y=${y - size * 0.6} width=${textWidth(text, size) + 6}
        height=${size * 1.2} rx="4" fill=${look.paper} stroke=${colour} />
      ${label(x, y, text, { size, fill: look.ink, anchor: "middle" })}`;
    const hasTag = !phase && (routes.length <= MAX_LABELLED_ROUTES || isSingledOut);
    const marked = (body: unknown): SVGTemplateResult =>
      svg`<g data-tile=${route.to} data-from=${route.from} opacity=${isLit(route) && phase !== "compute" ? 1 : 0.15}>${body}</g>`;
    return {
      line: marked(svg`<path d=${path} fill="none" stroke="transparent" stroke-width=${thickness + 8} />
        <path d=${path} fill="none" stroke=${colour} stroke-width=${thickness} /><path d=${head} fill=${colour} />`),
      tag: hasTag ? marked(tag) : nothing,
    };
  });
  const tiles = centres.map(([x, y], tile) =>
    moved(x - side / 2, y - side / 2, node(tile, side, (work[tile] ?? 0) / busiest, manner)),
  );
  const flights = (phase === "exchange" ? curves.slice(0, MAX_FLIGHTS) : []).map(
    ({ route, path }) => flight(route, path, look),
  );
  const body = svg`${drawn.map(({ line }) => line)}${drawn.map(({ tag }) => tag)}${tiles}${flights}`;
  return { width, height, body: moved(width / 2, height / 2, body) };
}

/** It bows to its own right, so that the arrow coming back has room. */
function curveBetween(
  [[x1, y1], [x2, y2]]: [Point, Point],
  side: number,
  headLength: number,
): { path: string; head: string; middle: Point } {
  const length = Math.hypot(x2 - x1, y2 - y1);
  const [dx, dy] = [(x2 - x1) / length, (y2 - y1) / length];
  const at = (along: number, aside: number): Point => [
    x1 + along * dx - aside * dy,
    y1 + along * dy + aside * dx,
  ];
  const clearance = Math.min(side / 2 / Math.max(Math.abs(dx), Math.abs(dy)) + 3, length / 2.6);
  const [lane, tip] = [side * 0.17, length - clearance];
  const neck = tip - headLength;
  return {
    path: `M${at(clearance, lane)}Q${at(length / 2, lane * 2)} ${at(neck + 1, lane)}`,
    head: `M${at(tip, lane)}L${at(neck, lane + headLength * 0.6)}L${at(neck, lane - headLength * 0.6)}z`,
    middle: at(clearance + (neck - clearance) * 0.3, lane * 1.45),
  };
}

/** `share` is its work beside the busiest tile's. */
function node(tile: number, side: number, share: number, manner: Manner): SVGTemplateResult {
  const { lights, phase, look } = manner;
  const { fill, ink } = PALETTES.tile(tile % 10);
  return svg`<g data-tile=${tile}>
    <rect width=${side} height=${side} rx="7" fill=${fill} />
    ${label(side / 2, side * 0.43, `${tile}`, { size: Math.max(leastType(look.textScale), side * 0.42), fill: ink, anchor: "middle", bold: true })}
    <rect class=${phase ?? nothing} data-work style="--share: ${share}" x=${side * 0.15} y=${side * 0.76}
      width=${side * 0.7 * share} height=${side * 0.1} rx="1.5" fill=${ink} />
    ${lights.tile === tile ? ring({ x: -2, y: -2, width: side + 4, height: side + 4 }, "lit", look) : nothing}</g>`;
}

/** Cells that set off one after another. Where their numbers are not known, they are blank. */
function flight({ from, cells }: Route, path: string, look: Look): SVGTemplateResult[] {
  const [{ fill, ink }, size] = [PALETTES.tile(from % 10), 11 * look.textScale];
  const texts = cells.length > 0 ? cells.map(({ text }) => text) : ["", "", ""];
  return texts.map((text, i) => {
    const [width, height] = [Math.max(size * 1.5, textWidth(text, size) + 5), size * 1.5];
    return svg`<g class="flying" style="offset-path: path('${path}'); --order: ${i}" pointer-events="none">
      <rect x=${-width / 2} y=${-height / 2} width=${width} height=${height} rx="3" fill=${fill} stroke=${look.ink} />
      ${label(0, 0, text, { size, fill: ink, anchor: "middle" })}</g>`;
  });
}

function matrix(report: ExchangeReport, lights: Lights, room: number, look: Look): Figure {
  const { routes, span, tiles } = report;
  const style = { size: 11 * look.textScale, fill: look.muted };
  const margin = style.size * 1.7;
  const side = Math.min(room - margin - 4, largest(look) + (look.textScale > 1 ? 0 : 50));
  const pitch = side / matrixRows(report);
  const boxOf = (from: number, to: number): Box => ({
    x: Math.floor(to / span) * pitch,
    y: Math.floor(from / span) * pitch,
    width: pitch,
    height: pitch,
  });
  const most = routes.reduce((greatest, { bytes }) => Math.max(greatest, bytes), 0);
  const shade = (i: number): SVGTemplateResult => {
    const squares = routes
      .filter(({ bytes }) => Math.ceil((bytes / most) * SHADES) === i + 1)
      .map(({ from, to }) => boxOf(from, to))
      .map(({ x, y }) => `M${x.toFixed(2)} ${y.toFixed(2)}h${pitch}v${pitch}h${-pitch}z`);
    return svg`<path d=${squares.join("")} fill=${PALETTES.bytes(Math.round(((i + 1) / SHADES) * LAST_PAINT)).fill} />`;
  };
  const { route, tile } = lights;
  const lit = route
    ? boxOf(route.from, route.tile)
    : tile !== undefined && tile < tiles && { ...boxOf(0, tile), height: side };
  const ends = `tiles 0 to ${grouped(tiles - 1)}`;
  const body = svg`${label(margin, margin / 2, `to ${ends} →`, style)}
    <g transform="translate(${margin / 2} ${margin}) rotate(90)">${label(0, 0, `from ${ends} →`, style)}</g>
    ${moved(
      margin,
      margin,
      svg`${cached([JSON.stringify(report), side], look, () => range(SHADES).map(shade))}
      <rect data-matrix=${span} width=${side} height=${side} fill-opacity="0" stroke=${look.line} />
      ${lit ? ring(lit, "lit", look) : nothing}`,
    )}`;
  const square = { width: margin + side + 4, height: margin + side + 4, body };
  return stack([square, ramp("bytes", ["0", grouped(most)], PALETTES.bytes, 0, look)], 6);
}
