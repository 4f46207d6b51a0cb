// One tensor of the stage: its title, its cells or heat map, and what is lit in it.

import { type SVGTemplateResult, nothing, svg } from "lit";
import type { Picture } from "../layout/frame.js";
import {
  type Box,
  type Grid,
  type Span,
  blocksOf,
  borderOf,
  boxesOf,
  margins,
  only,
  rowsOf,
} from "../layout/grid.js";
import { SMALL_LINE, SMALL_TYPE, TITLE_HEIGHT, headingOf } from "../layout/heading.js";
import { isGradient } from "../scene/overview.js";
import { type Colouring, same, sizeOf } from "../scene/scene.js";
import { facesFigure, ring } from "./cell.js";
import { facesOf } from "./faces.js";
import { type Look, cached, label } from "./figure.js";
import type { Lights } from "./lights.js";
import { readFigure, setIn } from "./read.js";
import { rulers } from "./rulers.js";
import { padsFigure } from "./window.js";

/** More rings than this would hide the heat map under them. */
const MAX_RINGS = 2000;
/** In pixels, between two rings. */
const LEAST_GAP = 4;

/** `isPainted` says that its cells are on a canvas underneath. */
export function tensorFigure(
  picture: Picture,
  colouring: Colouring,
  lights: Lights,
  look: Look,
  { isPainted = false } = {},
): SVGTemplateResult {
  const { info, grid, cells } = picture;
  const isEmpty = sizeOf(info.shape) === 0;
  const contents = (): unknown => {
    if (isEmpty) {
      const style = { size: 13 * look.textScale, fill: look.muted };
      return label(margins(grid).left, 28 * look.textScale, "no cells", style);
    }
    if (picture.isBlank) return blanks(grid, look);
    if (!cells) return heatMap(picture, look);
    return isPainted ? nothing : facesFigure(facesOf(picture, colouring), look, picture.typeSize);
  };
  const selected = lights.selectedIn(info);
  return svg`<g transform="translate(${picture.x} ${picture.y})" data-picture=${info.name}>
    ${title(picture, look)}
    ${cached([JSON.stringify(grid), picture.typeSize], look, () => svg`${rulers(grid, look)}${padsFigure(picture, look)}`)}
    ${contents()}
    ${info.core && !isEmpty ? core(info.core, grid, look) : nothing}
    ${readFigure(grid, lights.of(info.name), look)}
    ${litBoxes(picture, lights, selected)
      .slice(0, MAX_RINGS)
      .map((box) => ring(box, "lit", look))}
    ${selected ? boxesOf(grid, only(selected)).map((box) => ring(box, "selected", look)) : nothing}
  </g>`;
}

function title(picture: Picture, look: Look): SVGTemplateResult {
  const { info, grid } = picture;
  const [{ place, name, subtitle, size, isBroken }, { textScale }] = [headingOf(picture), look];
  const [x, y] = [margins(grid).left - borderOf(grid).left, (16 - TITLE_HEIGHT) * textScale];
  const [line, small] = [SMALL_LINE * textScale, SMALL_TYPE * textScale];
  const top = isBroken ? y - line - textScale : y;
  const start = svg`<tspan x=${x} y=${top - line - 2 * textScale} font-size=${small} fill=${look.muted}>${place}</tspan>`;
  return svg`<text x=${x} y=${top} aria-hidden="true">${place ? start : nothing}<tspan x=${place ? x : nothing} y=${place ? top : nothing} font-size=${size * textScale} font-weight="700" fill=${isGradient(info) ? look.backward : look.ink}>${name}</tspan><tspan x=${isBroken ? x : nothing} y=${isBroken ? y : nothing} dx=${isBroken ? nothing : 6} font-size=${small} fill=${look.muted}>${subtitle}</tspan></text>`;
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

function blanks(grid: Grid, look: Look): SVGTemplateResult[] {
  return rowsOf(grid, [])
    .flat()
    .map(
      ({ box: { x, y, width, height } }) =>
        svg`<rect x=${x + 1} y=${y + 1} width=${width - 2} height=${height - 2} rx="3" fill="none" stroke=${look.muted} stroke-width="0.75" />`,
    );
}

function heatMap({ grid, image }: Picture, look: Look): SVGTemplateResult[] {
  return blocksOf(grid).map(
    ({ x, y, width, height }) => svg`
      <image aria-hidden="true" href=${image ?? ""} x=${x} y=${y} width=${width} height=${height}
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
  const reached = joined(blocks.flatMap((block) => boxesOf(grid, block)));
  return [...held, ...(lights.of(info.name)?.read.length ? setIn(reached, grid) : reached)];
}

/** In a fine heat map, rings that would lie on each other become one. */
function joined(boxes: Box[]): Box[] {
  const all: Box[] = [];
  for (const box of boxes) {
    const last = all.at(-1);
    const follows = (along: "x" | "y", size: "width" | "height"): boolean => {
      const gap = last ? box[along] - last[along] - last[size] : -1;
      return (
        gap > -0.01 && gap < LEAST_GAP && Math.min(box[size], last?.[size] ?? 0) < 2 * LEAST_GAP
      );
    };
    if (last?.x === box.x && last.width === box.width && follows("y", "height"))
      last.height = box.y + box.height - last.y;
    else if (last?.y === box.y && last.height === box.height && follows("x", "width"))
      last.width = box.x + box.width - last.x;
    else all.push(box);
  }
  return all;
}
