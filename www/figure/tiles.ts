// The grid of tiles: a toy's tiles with the cells that they hold, or a chip coloured by bytes.

import { nothing, svg } from "lit";
import { type HeldCell, type TileReport, clamp, range } from "../scene/scene.js";
import { looseCells, ring, sideForLoose } from "./cell.js";
import { type Figure, type Look, flow, kept, label, moved, padded, stack } from "./figure.js";
import { LEGIBLE } from "../layout/grid.js";
import type { Box } from "../layout/grid.js";
import { ramp } from "./legend.js";
import type { Lights } from "./lights.js";
import { LAST_PAINT, PALETTES, type Palette } from "../layout/palette.js";
import { counted, grouped } from "../layout/text.js";

/** Mk2 is 46×32 and Mk1 38×32. */
export function tileColumns({ bytes: { length }, cells }: TileReport): number {
  if (cells) return Math.min(length, 2);
  return length > 512 && length % 32 === 0 && length <= 2048
    ? length / 32
    : Math.ceil(Math.sqrt(length * 1.5));
}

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

export function tilesFigure(
  report: TileReport,
  palette: Palette,
  lights: Lights,
  width: number,
  look: Look,
): Figure {
  const lit = lights.tile === undefined ? (lights.of(report.tensor)?.tiles ?? []) : [lights.tile];
  const inner = width - 6;
  return padded(
    report.cells
      ? toy(report, report.cells, { palette, lights, lit }, inner, look)
      : chip(report, lit, inner, look),
    3,
  );
}

interface Colours {
  palette: Palette;
  lights: Lights;
  lit: number[];
}

function toy(
  report: TileReport,
  cells: HeldCell[],
  { palette, lights, lit }: Colours,
  width: number,
  look: Look,
): Figure {
  const [columns, gap, header] = [tileColumns(report), 5, 18 * look.textScale];
  const tileWidth = (width - gap * (columns - 1)) / columns;
  const fullest = Math.max(
    ...report.bytes.map(
      (_, tile) => cells.filter(({ cell, alias }) => cell.tile === tile && !alias).length,
    ),
  );
  // An alias takes no storage, so it lights and selects along with the cell that it repeats.
  const held = cells.filter(({ alias }) => !alias);
  const loose = held.map(({ cell, index }) => {
    const target = { tensor: report.tensor, index };
    return { ...cell, paint: palette(cell.paint), light: lights.on([target], -1), target };
  });
  const side = clamp(
    (tileWidth - 8) / fullest,
    Math.max(LEGIBLE, sideForLoose(loose, look)),
    32 * look.textScale,
  );
  const figures = looseCells(loose, side, look);
  const contents = report.bytes.map((_, tile) =>
    flow(
      figures.filter((__, i) => held[i]?.cell.tile === tile),
      tileWidth - 8,
      [0, 0],
    ),
  );
  const tiles = contents.map((content, tile): Figure => {
    const rowStart = tile - (tile % columns);
    const height =
      header +
      4 +
      Math.max(...contents.slice(rowStart, rowStart + columns).map((other) => other.height));
    const bytes = report.bytes[tile] ?? 0;
    const aliases = cells.filter(({ cell, alias }) => cell.tile === tile && alias).length;
    const note = bytes
      ? `${grouped(bytes)} B${aliases ? `, +${aliases} ${aliases === 1 ? "alias" : "aliases"}` : ""}`
      : "idle";
    const isOver = bytes > (report.capacity ?? Infinity);
    const style = { size: 11 * look.textScale, fill: look.muted };
    const body = svg`<g data-tile=${tile}>
      <rect width=${tileWidth} height=${height} rx="6" fill=${look.paper} fill-opacity=${bytes ? 1 : 0} stroke=${look.line} stroke-dasharray=${bytes ? nothing : "3 3"} />
      ${lit.includes(tile) ? ring({ x: -1, y: -1, width: tileWidth + 2, height: height + 2 }, "lit", look) : nothing}
      ${label(7, header / 2 + 1, `tile ${tile}`, { ...style, fill: look.ink, bold: true })}
      ${label(tileWidth - 7, header / 2 + 1, isOver ? `${note}, full!` : note, { ...style, anchor: "end" })}
      ${moved(4, header, content.body)}</g>`;
    return { width: tileWidth, height, body };
  });
  return flow(tiles, width, [gap, gap]);
}

/** Enough shades to read, and few enough paths for 65,535 tiles. */
const SHADES = 16;

function chip(report: TileReport, lit: number[], width: number, look: Look): Figure {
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
  const tiles = kept(
    [report, width],
    look,
    () => svg`
    <path d=${path((held) => held === 0)} fill="none" stroke=${look.muted} stroke-width="0.6" />
    ${range(SHADES).map((i) => svg`<path d=${path((held) => shadeOf(held) === i + 1)} fill=${PALETTES.bytes(Math.round(((i + 1) / SHADES) * LAST_PAINT)).fill} />`)}
    <path d=${path((held) => held > (capacity ?? Infinity), `l${side} ${side}m0 ${-side}l${-side} ${side}`)} stroke="#ff5a4d" />`,
  );
  const body = svg`${tiles}
    <rect data-chip=${columns} width=${columns * pitch} height=${height} fill="none" pointer-events="all" />
    ${lit.slice(0, 256).map((tile) => ring(boxOf(tile), "lit", look))}`;
  return stack(
    [
      { width: columns * pitch, height, body },
      ramp("bytes", ["0", grouped(heaviestBytes)], PALETTES.bytes, 0, look),
    ],
    6,
  );
}
