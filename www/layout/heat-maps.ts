// The size of one tensor's heat map, and the part of it that a zoom shows.

import { type TensorInfo, clamp, sizeOf } from "../scene/scene.js";
import type { Manner } from "./fitter.js";
import { type Grid, SMALLEST_DRAWN, type Span, asDrawn, asStored, extents } from "./grid.js";
import type { Lineup } from "./lineup.js";
import { type Standing, givesWay } from "./standings.js";
import { orderOf } from "./window.js";

/** Cells of fewer pixels than this take a whole number each, or a fine pattern would beat into stripes. */
const SNAPPED = 8;
/** In pixels, for a heat map's side of more than a few cells. */
const LEAST_SIDE = 72;
const SQUEEZED_SIDE = 44;
const ASIDE_SIDE = 96;
/** The scale of a gradient that gives way, over that of the values. */
export const SMALL_GRADIENT = 0.4;

/** A kernel, or a number for each channel: its cells line up with none of the result's, so it needs no share in their scale. */
function standsAside({ overview, steps: [step = 0] }: Lineup, info: TensorInfo): boolean {
  const { sliding, inputs = [], result } = overview.steps[step] ?? {};
  const { id } = info.subject;
  return (
    id !== result &&
    inputs.indexOf(id) > 0 &&
    (!!sliding || (info.shape.at(-1) === 1 && !!orderOf(overview, info)))
  );
}

interface Request {
  shown: Standing;
  info: TensorInfo;
  zoom: number;
  /** Pixels for each cell, before any zoom. */
  scale: number;
  /** The middle of the zoomed part, across and down, from 0 to 1. */
  centre: number[];
}

export class HeatMaps {
  readonly #pixelRatio: number;
  readonly #manner: Manner;

  constructor(pixelRatio: number, manner: Manner) {
    [this.#pixelRatio, this.#manner] = [pixelRatio, manner];
  }

  #snapped(size: number): number {
    const pixelRatio = this.#pixelRatio;
    const pixels = size * pixelRatio;
    return (
      (pixels >= SNAPPED ? pixels : pixels >= 1 ? Math.floor(pixels) : 1 / Math.ceil(1 / pixels)) /
      pixelRatio
    );
  }

  leastSide(len: number, isSmall = false): number {
    if (this.#manner.isSqueezed || isSmall) return Math.min(len * 20, SQUEEZED_SIDE);
    return len <= 3 ? len * 32 : Math.max(LEAST_SIDE, len <= 8 ? len * SMALLEST_DRAWN : 0);
  }

  sized(grid: Grid, { shown, info, zoom, scale: full, centre }: Request): Grid {
    const isSmall = givesWay(shown, info);
    const scale = isSmall ? full * SMALL_GRADIENT : full;
    const [columns, rows] = asDrawn(grid, info.shape).toReversed();
    const [across = 0.5, down = 0.5] = centre;
    if (columns === undefined || grid.bars || sizeOf(info.shape) === 0) return grid;
    const isAside = standsAside(shown, info);
    const side = (len: number): number =>
      Math.max(
        Math.min(
          len * scale,
          isAside ? (shown.hasWeightsStacked ? SQUEEZED_SIDE : ASIDE_SIDE) : Infinity,
        ),
        this.leastSide(len, isSmall || (isAside && !!shown.hasWeightsStacked)),
      );
    // A bias or a gain is one row, which lies along any columns that it meets.
    if (
      rows === undefined &&
      shown.members.some((one) => one.info.shape.length > 1) &&
      (isAside || shown.picture === "broadcast")
    ) {
      const length = isAside ? ASIDE_SIDE : side(columns);
      const span = zoomed(columns, zoom, length / 40, across);
      const [wrap, cellHeight] = [
        span[1] - span[0],
        zoom > 1 ? this.leastSide(1) : Math.max(scale, 18),
      ];
      return {
        ...grid,
        ranges: [span],
        wrap,
        cellWidth: this.#snapped(length / wrap),
        cellHeight,
      };
    }
    if (rows === undefined) {
      const box = side(Math.ceil(Math.sqrt(columns)));
      const span = zoomed(columns, zoom ** 2, Math.max(1, Math.floor(box / 32)) ** 2, down);
      const wrap = Math.ceil(Math.sqrt(span[1] - span[0]));
      return {
        ...grid,
        ranges: [span],
        wrap,
        cellWidth: this.#snapped(box / wrap),
        cellHeight: this.#snapped(box / wrap),
      };
    }
    const longer = Math.max(rows, columns);
    const [width = 0, height = 0] = [columns, rows].map((len) =>
      this.#manner.keepsProportions && Math.min(rows, columns) > 8
        ? (side(longer) * len) / longer
        : side(len),
    );
    const window = [
      zoomed(rows, zoom, height / 40, down),
      zoomed(columns, zoom, width / 40, across),
    ];
    const [shownRows = 1, shownColumns = 1] = extents({ ranges: window });
    return {
      ...grid,
      ranges: asStored(grid, [...asDrawn(grid, grid.ranges).slice(0, -2), ...window]),
      cellWidth: this.#snapped(width / shownColumns),
      cellHeight: this.#snapped(height / shownRows),
    };
  }
}

/** A window onto `len` cells around `centre`, of no fewer than `fewest`. */
function zoomed(len: number, zoom: number, fewest: number, centre: number): Span {
  const count = clamp(Math.ceil(Math.max(len / zoom, fewest)), 1, len);
  const begin = clamp(Math.round(centre * len - count / 2), 0, len - count);
  return [begin, begin + count];
}
