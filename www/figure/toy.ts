// The tiles of a toy machine, each with the cells that it holds.

import { type SVGTemplateResult, nothing, svg } from "lit";
import { grown } from "../layout/boxes.js";
import type { Tiles } from "../layout/frame.js";
import { type Box, LEGIBLE, type Slot } from "../layout/grid.js";
import type { Palette } from "../layout/palette.js";
import { grouped } from "../layout/text.js";
import { type Cell, clamp, indexOf } from "../scene/scene.js";
import { letteringOf, ring, shapesOf, sideForLoose } from "./cell.js";
import { type Look, cached, label } from "./figure.js";
import type { Lights } from "./lights.js";
import type { Shape } from "./shapes.js";

export const TOY_COLUMNS = 2;
/** Room for the ring of a lit tile. */
export const MARGIN = 3;
const RADIUS = 6;

interface ToyTile {
  tile: number;
  box: Box;
  /** The cells that it stores. An alias takes no storage, so it is only counted. */
  held: Slot<Cell>[];
  aliases: number;
}

const headerOf = ({ textScale }: Look): number => 18 * textScale;

export function layOutToy(tiles: Tiles, cells: Cell[], outer: number, look: Look): ToyTile[] {
  const [columns, gap, inset, header] = [
    Math.min(tiles.bytes.length, TOY_COLUMNS),
    5,
    4,
    headerOf(look),
  ];
  const width = (outer - 2 * MARGIN - gap * (columns - 1)) / columns;
  const [aliases, room] = [new Set(tiles.aliases), width - 2 * inset];
  const onTiles = Map.groupBy(cells.keys(), (offset) => cells[offset]?.tile);
  const stored = tiles.bytes.map(
    (_, tile) => onTiles.get(tile)?.filter((offset) => !aliases.has(offset)) ?? [],
  );
  const side = clamp(
    room / Math.max(...stored.map(({ length }) => length)),
    Math.max(LEGIBLE, sideForLoose(cells, look)),
    32 * look.textScale,
  );
  const across = Math.max(1, Math.floor((room + 0.5) / side));
  let [y, height] = [MARGIN - gap, 0];
  return stored.map((offsets, tile): ToyTile => {
    if (tile % columns === 0) {
      const fullest = Math.max(...stored.slice(tile, tile + columns).map(({ length }) => length));
      [y, height] = [y + height + gap, header + inset + Math.ceil(fullest / across) * side];
    }
    const x = MARGIN + (tile % columns) * (width + gap);
    const held = offsets.map((offset, i) => ({
      item: cells[offset] as Cell,
      index: indexOf(offset, tiles.shape),
      box: {
        x: x + inset + (i % across) * side,
        y: y + header + Math.floor(i / across) * side,
        width: side,
        height: side,
      },
    }));
    const count = onTiles.get(tile)?.length ?? 0;
    return { tile, box: { x, y, width, height }, held, aliases: count - held.length };
  });
}

/** The tiles' grounds, and then their cells. */
export function toyShapes(
  toy: ToyTile[],
  palette: Palette,
  look: Look,
  isWanted: (box: Box) => boolean,
): Shape[][] {
  const faces = toy
    .flatMap(({ held }) => held)
    .map(({ item: { text, mark, paint }, box }) => ({ text, mark, paint: palette(paint), box }));
  const lettering = letteringOf(faces, look);
  const grounds = toy
    .filter(({ held }) => held.length > 0)
    .map(({ box }): Shape => ({
      kind: "box",
      box,
      radius: RADIUS,
      fill: look.paper,
      opacity: 1,
      isDashed: false,
    }));
  return [
    grounds,
    faces.filter(({ box }) => isWanted(box)).flatMap((face) => shapesOf(face, lettering, look)),
  ];
}

/** A tile's outline and words, its rings, and a clear box over each of its cells to point at. */
export function tileFigure(
  { tile, box, held, aliases }: ToyTile,
  { tensor, bytes: all, capacity }: Tiles,
  lights: Lights,
  lit: number[],
  look: Look,
): SVGTemplateResult {
  const [{ x, y, width, height }, bytes] = [box, all[tile] ?? 0];
  const note = bytes
    ? `${grouped(bytes)} B${aliases ? `, +${aliases} ${aliases === 1 ? "alias" : "aliases"}` : ""}`
    : "idle";
  const isOver = bytes > (capacity ?? Infinity);
  const [style, middle] = [
    { size: 11 * look.textScale, fill: look.muted },
    y + headerOf(look) / 2 + 1,
  ];
  const target = ({ index, box: at }: Slot<Cell>): SVGTemplateResult =>
    svg`<rect data-tensor=${tensor} data-index=${index.join()} x=${at.x} y=${at.y} width=${at.width} height=${at.height} />`;
  const rings = held.flatMap(({ index, box: at }) => {
    const light = lights.on([{ tensor, index }], -1);
    return light ? ring(grown(at, -1), light, look) : [];
  });
  return svg`<g data-tile=${tile}>
    <rect x=${x} y=${y} width=${width} height=${height} rx=${RADIUS} fill-opacity="0" stroke=${look.line} stroke-dasharray=${bytes ? nothing : "3 3"} />
    ${lit.includes(tile) ? ring(grown(box, 1), "lit", look) : nothing}
    ${label(x + 7, middle, `tile ${tile}`, { ...style, fill: look.ink, bold: true })}
    ${label(x + width - 7, middle, isOver ? `${note}, full!` : note, { ...style, anchor: "end" })}
    <g fill-opacity="0">${cached([tensor, x, y, width, held[0]?.box.width, held.map(({ index }) => index).join(" ")], look, () => held.map(target))}</g>${rings}</g>`;
}
