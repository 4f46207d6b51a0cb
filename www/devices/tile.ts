// One device as a tile: its name, its bytes, its block's place in the tensor, and what is lit on it.

import { type SVGTemplateResult, nothing, svg } from "lit";
import { ring } from "../figure/cell.js";
import { type Look, label } from "../figure/figure.js";
import type { Lights } from "../figure/lights.js";
import { grown } from "../layout/boxes.js";
import type { Box } from "../layout/grid.js";
import { bytesText, textWidth } from "../layout/text.js";
import { type DevicesReport, range, sizeOf } from "../scene/scene.js";
import type { MeshArrangement, Tile } from "./arrangement.js";
import {
  blockHolds,
  blockMatrix,
  boxesIn,
  cellIn,
  lengthsOf,
  pathOf,
  wholeBlock,
} from "./blocks.js";
import { type PlacedCell, paintOfDevice } from "./cells.js";

const RADIUS = 6;
/** In pixels. A block is never drawn thinner. */
const THINNEST = 1.5;

const visible = (box: Box): Box => ({
  ...box,
  width: Math.max(box.width, THINNEST),
  height: Math.max(box.height, THINNEST),
});

/** Copies of one block have one colour. The words give way as the tile narrows. */
function header(
  tile: Tile,
  report: DevicesReport,
  at: MeshArrangement,
  look: Look,
): SVGTemplateResult {
  const [{ device, box }, scale] = [tile, look.textScale];
  const [{ x, y, width }, { fill, ink }] = [box, paintOfDevice(device.first)];
  const [style, middle] = [{ size: 11 * scale, fill: ink }, y + at.header / 2 + 0.5];
  const key = { x: x + width - 5 - 14 * scale, y: y + 3, width: 14 * scale, height: at.header - 6 };
  const right = at.isWhole ? x + width - 5 : key.x - 4;
  const { sent } = device.held ?? {};
  const bytes = bytesText(sent ?? device.bytes);
  const [copy, { number }] = [device.first !== device.number && sent === undefined, device];
  const wordings = [
    ...(sent === undefined ? [] : [`device ${number}`, `${number}`]).map((name) => [
      name,
      `sent ${bytes}`,
    ]),
    ...(copy ? [`device ${number}`, `${number}`] : []).map((name) => [
      name,
      `copy of ${device.first}, ${bytes}`,
    ]),
    ...(sent === undefined ? [`device ${number}`, `${number}`] : []).map((name) => [name, bytes]),
  ];
  const fits = (words: string[]): boolean => textWidth(words.join(" "), style.size) < right - x - 3;
  const [name = `${number}`, note = ""] = wordings.find(fits) ?? [];
  const place = boxesIn(key, wholeBlock(report.shape), device.extent).map(visible);
  return svg`<path d="M${x} ${y + at.header}v${RADIUS - at.header}q0 ${-RADIUS} ${RADIUS} ${-RADIUS}h${width - 2 * RADIUS}q${RADIUS} 0 ${RADIUS} ${RADIUS}v${at.header - RADIUS}z" fill=${fill} />
    ${label(x + 5, middle, name, { ...style, bold: true })}${label(right, middle, note, { ...style, anchor: "end" })}
    ${at.isWhole ? nothing : svg`<path d=${pathOf([key])} fill="#ffffff" stroke=${ink} stroke-width="0.6" /><path d=${pathOf(place)} fill=${ink} />`}`;
}

/** The empty places of the cells that it lacks. */
function lattice(
  { inside, frame, device }: Tile,
  at: MeshArrangement,
  look: Look,
): SVGTemplateResult {
  if (!at.header)
    return svg`<path d=${pathOf([inside])} fill=${paintOfDevice(device.first).fill} />`;
  if (at.detail !== "numbers")
    return svg`<path d=${pathOf([inside])} fill=${look.raised} stroke=${look.line} stroke-width="0.75" />`;
  const [rows, columns] = blockMatrix(frame);
  const [width, height] = [inside.width / columns, inside.height / rows];
  const boxes = range(rows * columns).map((i) => {
    const [x, y] = [inside.x + (i % columns) * width, inside.y + Math.floor(i / columns) * height];
    return grown({ x, y, width, height }, -1);
  });
  return svg`<path d=${pathOf(boxes)} fill=${look.raised} />`;
}

/** All of it but its cells. One that has partial sums is dashed. */
export function tileGround(
  tile: Tile,
  report: DevicesReport,
  at: MeshArrangement,
  look: Look,
): SVGTemplateResult {
  const { device, box, inside, frame } = tile;
  const isPartial = report.terms > 1;
  const outline = (fill: string, stroke: string): SVGTemplateResult =>
    svg`<rect x=${box.x} y=${box.y} width=${box.width} height=${box.height} rx=${at.header ? RADIUS : 0}
      fill=${fill} stroke=${stroke} stroke-dasharray=${isPartial ? "4 3" : nothing} />`;
  const place = at.detail === "place" ? boxesIn(inside, frame, device.block).map(visible) : [];
  return svg`${outline(look.paper, "none")}${at.header ? header(tile, report, at, look) : nothing}${lattice(tile, at, look)}
    ${place.length > 0 ? svg`<path d=${pathOf(place)} fill=${paintOfDevice(device.first)[at.header ? "fill" : "ink"]} opacity=${at.header ? 1 : 0.7} />` : nothing}
    ${outline("none", isPartial ? look.muted : look.line)}`;
}

/** Clear boxes to point at. */
export function tileTargets(
  { device, box }: Tile,
  cells: PlacedCell[],
  tensor: string,
): SVGTemplateResult {
  const target = ({ index, box: at }: PlacedCell): unknown =>
    index
      ? svg`<rect data-tensor=${tensor} data-index=${index.join()} x=${at.x} y=${at.y} width=${at.width} height=${at.height} />`
      : nothing;
  return svg`<g data-tile=${device.number} fill-opacity="0">
    <rect x=${box.x} y=${box.y} width=${box.width} height=${box.height} />${cells.map(target)}</g>`;
}

export function tileLights(
  tile: Tile,
  cells: PlacedCell[],
  { form: { tensor }, hops }: DevicesReport,
  lights: Lights,
  look: Look,
): SVGTemplateResult {
  const { device, box, inside, frame } = tile;
  // What a chosen device stores is lit on the stage, and not on the others.
  const numbered = (lights.device === undefined ? cells : []).flatMap(({ index, box: at }) =>
    index ? ring(grown(at, -1), lights.on([{ tensor, index }], -1), look) : [],
  );
  const index = lights.cell?.tensor === tensor ? lights.cell.index : undefined;
  const isThere = index && sizeOf(lengthsOf(frame)) > 0 && blockHolds(device.extent, index);
  const spot = isThere && numbered.length === 0 ? cellIn(inside, frame, index) : undefined;
  const covers = ({ box: { x, y, width, height } }: PlacedCell): boolean => {
    const [across, down] = spot ? [spot.x + spot.width / 2 - x, spot.y + spot.height / 2 - y] : [];
    return !!across && !!down && across > 0 && across <= width && down > 0 && down <= height;
  };
  const isHeld =
    index && (hops?.hop === undefined ? blockHolds(device.block, index) : cells.some(covers));
  return svg`<g data-lights=${device.number}>${numbered}${spot && isHeld ? ring(spot, "selected", look) : nothing}
    ${lights.device === device.number ? ring(grown(box, 2), "lit", look) : nothing}</g>`;
}
