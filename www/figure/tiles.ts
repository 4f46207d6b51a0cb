// The grid of tiles: a toy's tiles with the cells that they hold, or a chip coloured by bytes.

import { nothing, svg } from "lit";
import type { Tiles } from "../layout/frame.js";
import type { Box } from "../layout/grid.js";
import { LAST_PAINT, PALETTES, type Palette } from "../layout/palette.js";
import { counted, grouped } from "../layout/text.js";
import { type ExchangeReport, type TileReport, range } from "../scene/scene.js";
import { ring } from "./cell.js";
import { type Figure, type Look, cached, padded, stack } from "./figure.js";
import { ramp } from "./legend.js";
import type { Lights } from "./lights.js";
import { type Shape, asSvg } from "./shapes.js";
import { MARGIN, TOY_COLUMNS, layOutToy, tileFigure, toyShapes } from "./toy.js";

/** Mk2 is 46×32 and Mk1 38×32. */
export function tileColumns({ bytes: { length }, cells }: Tiles): number {
  if (cells) return Math.min(length, TOY_COLUMNS);
  return length > 512 && length % 32 === 0 && length <= 2048
    ? length / 32
    : Math.ceil(Math.sqrt(length * 1.5));
}

/** How many rows the matrix of senders and receivers has. */
export const matrixRows = ({ tiles, span }: ExchangeReport): number => Math.ceil(tiles / span);

export function tileSummary({
  bytes,
  tilesUsed,
  heaviestBytes,
  imbalance,
  capacity,
}: TileReport): string {
  const fullest = `${grouped(heaviestBytes)}${capacity ? ` of its ${grouped(capacity)}` : ""} bytes`;
  const excess = imbalance ? `, ${counted(imbalance, "cell")} above an even share` : "";
  return `${grouped(tilesUsed)} of ${counted(bytes.length, "tile")} used. The fullest holds ${fullest}${excess}.`;
}

/** With `isPainted` the body leaves out `shapes`, which are for a canvas underneath. */
export function tilesFigure(
  tiles: Tiles,
  palette: Palette,
  lights: Lights,
  width: number,
  look: Look,
  { isPainted = false } = {},
): Figure & { shapes(isWanted: (box: Box) => boolean): Shape[][] } {
  const lit = lights.tile === undefined ? (lights.of(tiles.tensor)?.tiles ?? []) : [lights.tile];
  const { cells } = tiles;
  if (!cells)
    return { ...padded(chip(tiles, lit, width - 2 * MARGIN, look), MARGIN), shapes: () => [] };
  const toy = layOutToy(tiles, cells, width, look);
  const shapes = (isWanted: (box: Box) => boolean): Shape[][] =>
    toyShapes(toy, palette, look, isWanted);
  const body = svg`${
    isPainted
      ? nothing
      : shapes(() => true)
          .flat()
          .map(asSvg)
  }
    ${toy.map((tile) => tileFigure(tile, tiles, lights, lit, look))}`;
  const height = Math.max(...toy.map(({ box }) => box.y + box.height)) + MARGIN;
  return { width, height, body, shapes };
}

/** Enough shades to read, and few enough paths for 65,535 tiles. */
const SHADES = 16;

function chip(report: Tiles, lit: number[], width: number, look: Look): Figure {
  const { bytes, heaviestBytes, capacity } = report;
  const columns = tileColumns(report);
  const pitch = Math.min(width / columns, 28);
  const [side, height] = [pitch * 0.82, Math.ceil(bytes.length / columns) * pitch];
  const boxOf = (tile: number): Box => ({
    x: (tile % columns) * pitch,
    y: Math.floor(tile / columns) * pitch,
    width: side,
    height: side,
  });
  const path = (test: (held: number) => boolean, shape = `h${side}v${side}h${-side}z`): string =>
    bytes
      .map((held, tile) =>
        test(held) ? `M${boxOf(tile).x.toFixed(2)} ${boxOf(tile).y.toFixed(2)}${shape}` : "",
      )
      .join("");
  const shadeOf = (held: number): number => Math.ceil((held / heaviestBytes) * SHADES);
  const tiles = cached(
    [report, width],
    look,
    () => svg`
    <path d=${path((held) => held === 0)} fill="none" stroke=${look.muted} stroke-width="0.6" />
    ${range(SHADES).map((i) => svg`<path d=${path((held) => shadeOf(held) === i + 1)} fill=${PALETTES.bytes(Math.round(((i + 1) / SHADES) * LAST_PAINT)).fill} />`)}
    <path d=${path((held) => held > (capacity ?? Infinity), `l${side} ${side}m0 ${-side}l${-side} ${side}`)} stroke="#ff5a4d" />`,
  );
  const body = svg`${tiles}
    <rect data-chip=${columns} width=${columns * pitch} height=${height} fill-opacity="0" />
    ${lit.slice(0, 256).map((tile) => ring(boxOf(tile), "lit", look))}`;
  return stack(
    [
      { width: columns * pitch, height, body },
      ramp("bytes", ["0", grouped(heaviestBytes)], PALETTES.bytes, 0, look),
    ],
    6,
  );
}
