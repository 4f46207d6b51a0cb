// One tensor of the stage: its title, its cells or heat map, and what is lit in it.

import { type SVGTemplateResult, nothing, svg } from "lit";
import type { Picture } from "../layout/frame.js";
import { isGradient } from "../scene/overview.js";
import { type Cell, type Colouring, same, sizeOf } from "../scene/scene.js";
import { TITLE_HEIGHT, subtitleOf } from "../layout/arrange.js";
import { MARK_NAMES, facesFigure, ring } from "./cell.js";
import { type Look, kept, label } from "./figure.js";
import {
  type Box,
  type Grid,
  type Span,
  asDrawn,
  blocksOf,
  borderOf,
  boxesOf,
  contains,
  margins,
  only,
  rowsOf,
  type Slot,
} from "../layout/grid.js";
import { facesOf } from "./faces.js";
import type { Lights } from "./lights.js";
import { padsFigure } from "./window.js";
import { rulers } from "./rulers.js";
import { cellName } from "../layout/text.js";

/** More rings than this would hide the heat map under them. */
const MAX_RINGS = 2000;

const cellId = (tensor: string, index: number[]): string => ["cell", tensor, ...index].join("-");

/** `isPainted` says that its cells are on a canvas underneath. */
export function tensorFigure(
  picture: Picture,
  colouring: Colouring,
  lights: Lights,
  look: Look,
  { isPainted = false } = {},
): SVGTemplateResult {
  const { info, grid, cells } = picture;
  const seen = (): unknown =>
    isPainted
      ? nothing
      : svg`<g aria-hidden="true">${facesFigure(facesOf(picture, colouring), look)}</g>`;
  const isEmpty = sizeOf(info.shape) === 0;
  const selected =
    lights.cell?.tensor === info.name ? lights.cell.index.slice(0, info.shape.length) : undefined;
  const isDrawn =
    selected &&
    cells &&
    contains(
      grid.ranges.map((span) => [span]),
      selected,
    );
  return svg`<g transform="translate(${picture.x} ${picture.y})" data-picture=${info.name}>
    ${kept([picture], look, () => svg`${title(picture, look)}${rulers(grid, picture.axisNames, look)}${padsFigure(grid, look)}`)}
    ${
      isEmpty
        ? label(margins(grid).left, 28 * look.textScale, "no cells", {
            size: 13 * look.textScale,
            fill: look.muted,
          })
        : picture.isBlank
          ? blanks(grid, look)
          : svg`<g role=${cells ? "grid" : "application"} tabindex="0" data-grid=${info.name}
            aria-label="${info.name}, ${info.caption}${cells ? "" : ", heat map"}"
            aria-activedescendant=${isDrawn ? cellId(info.name, selected) : nothing}>
            ${kept([picture], look, () => (cells ? svg`${seen()}${spokenRows(picture, cells)}` : heatMap(picture, look)))}</g>`
    }
    ${info.core && !isEmpty ? core(info.core, grid, look) : nothing}
    ${litBoxes(picture, lights, selected)
      .slice(0, MAX_RINGS)
      .map((box) => ring(box, "lit", look))}
    ${selected ? boxesOf(grid, only(selected)).map((box) => ring(box, "selected", look)) : nothing}
  </g>`;
}

function title({ info, grid, axisNames }: Picture, look: Look): SVGTemplateResult {
  const [across, down] = asDrawn(grid, axisNames).toReversed();
  const directions = [down && `${down} ↓`, across && `${across} →`].filter(Boolean).join(" ");
  return svg`<text x=${margins(grid).left - borderOf(grid).left} y=${(16 - TITLE_HEIGHT) * look.textScale} aria-hidden="true"><tspan font-size=${17 * look.textScale} font-weight="700" fill=${isGradient(info) ? look.backward : look.ink}>${info.name}</tspan><tspan dx="6" font-size=${12 * look.textScale} fill=${look.muted}>${subtitleOf(info)}${directions && `, ${directions}`}</tspan></text>`;
}

/** `ends` says which of the left, right, top and bottom sides are drawn. */
export function coreOutline(
  { x, y, width, height }: Box,
  look: Look,
  ends = [true, true, true, true],
): SVGTemplateResult {
  const sides = [
    `M${x} ${y}v${height}`,
    `M${x + width} ${y}v${height}`,
    `M${x} ${y}h${width}`,
    `M${x} ${y + height}h${width}`,
  ];
  const path = sides.filter((_, side) => ends[side]).join("");
  return svg`<g fill="none" stroke-linecap="round" pointer-events="none">
    <path d=${path} stroke=${look.paper} stroke-width="5" /><path d=${path} stroke=${look.ink} stroke-width="2.5" /></g>`;
}

/** Where a zoomed window cuts the core short, that side stays open. */
function core(spans: Span[], grid: Grid, look: Look): SVGTemplateResult[] {
  const inView = spans.map(([begin, end], axis) => [
    begin >= (grid.ranges[axis]?.[0] ?? 0),
    end <= (grid.ranges[axis]?.[1] ?? 0),
  ]);
  const [across = [], down = across] = inView.toReversed();
  return boxesOf(
    grid,
    spans.map((span) => [span]),
  ).map((box) => coreOutline(box, look, [...across, ...down]));
}

/** A clear layer over the cells, by which they are spoken and pointed at. */
function spokenRows({ info, grid }: Picture, cells: Cell[]): SVGTemplateResult[] {
  const spoken = ({ item: cell, index, box }: Slot<Cell>): SVGTemplateResult => {
    const labels = [
      grid.labels?.rows?.[index.at(-2) ?? -1],
      grid.labels?.columns?.[index.at(-1) ?? -1],
    ];
    const words = [
      `${cellName(info.name, index)} = ${cell.exact}`,
      ...labels,
      cell.mark && MARK_NAMES[cell.mark],
      `tile ${cell.tile}`,
    ];
    return svg`<rect role="gridcell" id=${cellId(info.name, index)} aria-label=${words.filter(Boolean).join(", ")}
      data-tensor=${info.name} data-index=${index.join()} data-exact=${cell.exact}
      x=${box.x} y=${box.y} width=${box.width} height=${box.height} />`;
  };
  return rowsOf(grid, cells).map(
    (row) => svg`<g role="row" fill="none" pointer-events="all">${row.map(spoken)}</g>`,
  );
}

function blanks(grid: Grid, look: Look): SVGTemplateResult[] {
  return rowsOf(grid, [])
    .flat()
    .map(
      ({ box: { x, y, width, height } }) =>
        svg`<rect x=${x + 1} y=${y + 1} width=${width - 2} height=${height - 2} rx="3" fill="none" stroke=${look.muted} stroke-width="0.75" />`,
    );
}

function heatMap({ info, grid, image }: Picture, look: Look): SVGTemplateResult[] {
  return blocksOf(grid).map(
    ({ x, y, width, height }) => svg`
      <image data-raster=${info.name} href=${image ?? ""} x=${x} y=${y} width=${width} height=${height}
        preserveAspectRatio="none" image-rendering="optimizeSpeed" style="image-rendering: pixelated" />
      <rect x=${x} y=${y} width=${width} height=${height} fill="none" stroke=${look.line} pointer-events="none" />`,
  );
}

function litBoxes(
  { info, grid, cells }: Picture,
  lights: Lights,
  selected: number[] | undefined,
): Box[] {
  const held = (cells && lights.tile !== undefined ? rowsOf(grid, cells) : []).flatMap((row) =>
    row.filter(({ item }) => item.tile === lights.tile).map(({ box }) => box),
  );
  const blocks = (lights.of(info.name)?.blocks ?? []).filter(
    (block) => !selected || !same(block, only(selected)),
  );
  return [...held, ...blocks.flatMap((block) => boxesOf(grid, block))];
}
