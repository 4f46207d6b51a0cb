// The cells on a device: numbers where they fit, and otherwise a heat map.

import { type SVGTemplateResult, nothing, svg } from "lit";
import { facesFigure } from "../figure/cell.js";
import type { Look } from "../figure/figure.js";
import type { Box } from "../layout/grid.js";
import { emsOf, typeSizeFor } from "../layout/lettering.js";
import { MASKED_OPACITY, PALETTES, type Paint, type Palette } from "../layout/palette.js";
import { leastType } from "../layout/text.js";
import { type DevicesReport, type HeldNumber, type PieceInfo, range } from "../scene/scene.js";
import type { MeshArrangement, Tile } from "./arrangement.js";
import { boxesIn, cellIn, indexIn, pathOf } from "./blocks.js";

/** More terms than this are counted by a bar, and not by dots. */
const MOST_DOTS = 8;
const SPENT_OPACITY = 0.2;

export interface PlacedCell {
  box: Box;
  piece: PieceInfo;
  now: HeldNumber;
  before?: HeldNumber;
  /** In the whole tensor. A heat map's samples have none. */
  index?: number[];
}

export const paintOfDevice = (device: number): Paint => PALETTES.tile(device % 10);

export class Cells {
  readonly #report: DevicesReport;
  readonly #hasNumbers: boolean;
  /** Without one, a cell has the colour of the device that it came from. */
  readonly #palette: Palette | undefined;
  readonly #look: Look;
  readonly #placed: Map<Tile, PlacedCell[]>;
  readonly #typeSize: number;

  constructor(
    report: DevicesReport,
    at: MeshArrangement,
    palette: Palette | undefined,
    look: Look,
  ) {
    [this.#report, this.#palette, this.#look] = [report, palette, look];
    this.#hasNumbers = at.detail === "numbers";
    this.#placed = new Map(
      at.tiles.map((tile) => [tile, at.detail === "place" ? [] : this.#place(tile)]),
    );
    const all = [...this.#placed.values()].flat();
    const [ems, box] = [emsOf(all.map(({ now }) => now.text)), all[0]?.box];
    // A short cell on the stage has no number, but the arrangement has seen to it that these fit.
    const roomy = box && { width: Math.max(box.width, 26), height: Math.max(box.height, 26) };
    this.#typeSize =
      box && roomy
        ? Math.min(
            Math.max(typeSizeFor(ems, roomy, look.textScale), leastType(look.textScale)),
            (box.width - 4) / ems,
            box.height * (report.terms > 1 ? 0.55 : 0.7),
          )
        : 0;
  }

  #place({ device: { held, extent }, inside, frame }: Tile): PlacedCell[] {
    const [[rows, columns], [area = inside]] = [
      this.#report.matrix,
      boxesIn(inside, frame, extent),
    ];
    const [width, height] = [area.width / columns, area.height / rows];
    return (held?.cells ?? []).flatMap((cell, offset) => {
      if (!cell) return [];
      const index = this.#hasNumbers ? indexIn(extent, offset) : undefined;
      const [x, y] = [(offset % columns) * width, Math.floor(offset / columns) * height];
      const box = index
        ? cellIn(inside, frame, index)
        : { x: area.x + x, y: area.y + y, width, height };
      return [{ ...cell, piece: held?.pieces[cell.piece] as PieceInfo, box, index }];
    });
  }

  on(tile: Tile): PlacedCell[] {
    return this.#placed.get(tile) ?? [];
  }

  #paint({ now, piece }: PlacedCell): Paint {
    return this.#palette?.(now.paint) ?? paintOfDevice(piece.origin);
  }

  figure(cells: PlacedCell[]): SVGTemplateResult {
    return this.#hasNumbers ? this.#numbers(cells) : this.#heatMap(cells);
  }

  #numbers(cells: PlacedCell[]): SVGTemplateResult {
    const faces = cells.map((cell) => ({
      box: cell.box,
      text: cell.now.text,
      paint: this.#paint(cell),
      mark: cell.piece.isSpent ? ("unread" as const) : undefined,
    }));
    const counted = this.#report.terms > 1 ? cells.filter(({ piece }) => !piece.isSpent) : [];
    return svg`${facesFigure(faces, this.#look, this.#typeSize)}${counted.map((cell) => this.#terms(cell))}`;
  }

  /** A dot for each term of the whole sum, which is full if that term is in. */
  #terms(cell: PlacedCell): unknown {
    const [{ box, piece }, { terms }, { ink }] = [cell, this.#report, this.#paint(cell)];
    if (piece.terms.length === 0) return nothing;
    const radius = Math.min(
      1.4 * this.#look.textScale,
      (box.width - 6) / (2.8 * Math.min(terms, MOST_DOTS)),
    );
    const [middle, y] = [box.x + box.width / 2, box.y + box.height - 2.4 - radius];
    const line = (d: string, opacity: number): SVGTemplateResult =>
      svg`<path d=${d} stroke=${ink} stroke-opacity=${opacity} stroke-width=${2 * radius} stroke-linecap="round" />`;
    const bar = (count: number): string =>
      `M${box.x + 5} ${y}h${((box.width - 10) * count) / terms}`;
    const dots = (own: number[]): string =>
      own.map((i) => `M${middle + (i - (terms - 1) / 2) * 2.8 * radius} ${y}h0.01`).join("");
    return terms > MOST_DOTS
      ? [line(bar(terms), 0.2), line(bar(piece.terms.length), 0.9)]
      : [line(dots(range(terms)), 0.2), line(dots(piece.terms), 0.9)];
  }

  #heatMap(cells: PlacedCell[]): SVGTemplateResult {
    const opacityOf = (cell: PlacedCell): number =>
      (cell.piece.isSpent ? SPENT_OPACITY : 1) * (this.#paint(cell).isMasked ? MASKED_OPACITY : 1);
    const alike = Map.groupBy(cells, (cell) => `${this.#paint(cell).fill} ${opacityOf(cell)}`);
    const patch = (own: PlacedCell[]): SVGTemplateResult =>
      svg`<path d=${pathOf(own.map(({ box }) => box))} fill=${this.#paint(own[0] as PlacedCell).fill} opacity=${opacityOf(own[0] as PlacedCell)} />`;
    return svg`<g shape-rendering="crispEdges">${[...alike.values()].map(patch)}</g>`;
  }
}
