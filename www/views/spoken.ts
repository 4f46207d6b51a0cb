// The clear layer over the stage's tensors, by which their cells are spoken and pointed at.

import { type SVGTemplateResult, type TemplateResult, html, nothing, svg } from "lit";
import { guard } from "lit/directives/guard.js";
import { repeat } from "lit/directives/repeat.js";
import { MARK_NAMES } from "../figure/cell.js";
import type { Lights } from "../figure/lights.js";
import type { Picture } from "../layout/frame.js";
import { type Slot, blocksOf, contains, rowsOf } from "../layout/grid.js";
import { type Cell, sizeOf } from "../scene/scene.js";
import { cellTitle } from "../scene/titles.js";
import { unhurried } from "./unhurried.js";

const cellId = (tensor: string, index: number[]): string => ["cell", tensor, ...index].join("-");

/** Each tensor has an SVG of its own, which a browser can pass over when only the drawing changes. */
export const spokenLayer = (
  pictures: Picture[],
  [left, top]: [number, number],
  lights: Lights,
  isUnderWindow: (picture: Picture) => boolean,
  isOnMesh: boolean,
): unknown =>
  repeat(
    pictures.filter(({ info, isBlank }) => !isBlank && sizeOf(info.shape) > 0),
    ({ info }) => info.name,
    (picture): TemplateResult =>
      html`<svg
        role="none"
        class=${isUnderWindow(picture) ? "under-window" : nothing}
        width="1"
        height="1"
        style="translate: ${left + picture.x}px ${top + picture.y}px"
      >
        ${spokenTensor(picture, lights, isOnMesh ? "first on device" : "tile")}
      </svg>`,
  );

/** `holder` is what comes before the number of a cell's tile. */
function spokenTensor(picture: Picture, lights: Lights, holder: string): SVGTemplateResult {
  const { info, grid, cells } = picture;
  const selected = lights.selectedIn(info);
  const isSpoken =
    selected &&
    cells &&
    contains(
      grid.ranges.map((span) => [span]),
      selected,
    );
  return svg`<g role=${cells ? "grid" : "application"} tabindex="0" data-grid=${info.name}
    aria-label="${info.title}, ${info.caption}${cells ? "" : ", heat map"}"
    aria-activedescendant=${isSpoken ? cellId(info.name, selected) : nothing} fill-opacity="0">
    ${guard([cells, holder, info.brief, JSON.stringify(grid)], () => (cells ? unhurried(() => rows(picture, cells, holder)) : wholeMap(picture)))}</g>`;
}

function rows({ info, grid }: Picture, cells: Cell[], holder: string): SVGTemplateResult[] {
  const [{ name }, called] = [info, { ...info, title: info.brief }];
  const spoken = ({ item: { exact, mark, tile }, index, box }: Slot<Cell>): SVGTemplateResult => {
    const words = [
      `${cellTitle(called, index)} = ${exact}`,
      ...index.map((i, axis) => grid.axes?.[axis]?.labels?.[i]),
      mark && MARK_NAMES[mark],
      `${holder} ${tile}`,
    ];
    return svg`<rect role="gridcell" id=${cellId(name, index)} aria-label=${words.filter(Boolean).join(", ")}
      data-tensor=${name} data-index=${index.join()} data-exact=${exact}
      x=${box.x} y=${box.y} width=${box.width} height=${box.height} />`;
  };
  // Row by row, so that thousands of cells do not hold up the next edit.
  return rowsOf(grid, cells).map(
    (row) => svg`<g role="row">${unhurried(() => row.map(spoken))}</g>`,
  );
}

const wholeMap = ({ info, grid }: Picture): SVGTemplateResult[] =>
  blocksOf(grid).map(
    ({ x, y, width, height }) =>
      svg`<rect data-raster=${info.name} x=${x} y=${y} width=${width} height=${height} />`,
  );
