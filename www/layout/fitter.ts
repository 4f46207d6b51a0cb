// Finds the largest cells, and the best arrangement, with which given tensors fit a room.

import { type TensorInfo, clamp, sizeOf } from "../scene/scene.js";
import type { Arrangement } from "./arrange.js";
import { MAX_BARS, barSize, canBeBars } from "./bars.js";
import { type Axis, type Grid, LEGIBLE, SMALLEST_DRAWN, type Span, measure } from "./grid.js";
import { HeatMaps, SMALL_GRADIENT } from "./heat-maps.js";
import { type Lineup, stretchOf } from "./lineup.js";
import { type Standing, arranged, givesWay, standingsOf, usualStanding } from "./standings.js";
import { orderOf, padsAround } from "./window.js";

export interface Room {
  width: number;
  /** None on a narrow screen, where the stage grows downwards. */
  height?: number;
  /** There, how much of the stage is on the first screen. */
  fold?: number;
  textScale: number;
  /** How many times larger than 1280×720 a projector's screen is. */
  magnification?: number;
  /** The screen's pixels to one of the page's. */
  pixelRatio?: number;
  /** How many characters a cell must have room for, where its digits matter. */
  letters?: number;
  /** The width of the widest number, once it is known that usual cells are too narrow for it. */
  ems?: number;
}

/** The height of a flat cell, over its width. */
const FLAT = 0.62;
/** At this power of two of a pixel for each cell, the longest axis takes one pixel. */
const LEAST_EXPONENT = -26;
/** The height that a column may reach before its tensors get sliders. */
const COLUMN_HEIGHT = 1500;
/** A less usual arrangement must make cells this many times larger, unless they are ample already. */
const GAIN = 1.25;
const AMPLE = 32;
type Style = Pick<Grid, "stacked" | "wrap"> & { axes: number };

/** Which part of each tensor to show, when not all of it fits. */
export interface Focus {
  sliders(info: TensorInfo): number[];
  /** Across and down, from 0 to 1. */
  centre(info: TensorInfo): number[];
  axes(info: TensorInfo): Axis[];
  /** Where probabilities are to be bars, the positions of those for this part of a tensor. */
  bars?(info: TensorInfo, ranges: Span[]): number[];
}

export interface Manner {
  columnHeight?: number;
  /** How far down the forward pass may reach. */
  fold?: number;
  keepsProportions?: boolean;
  /** Whether cells are wider than they are tall, which leaves their numbers as large. */
  isFlat?: boolean;
  isSqueezed?: boolean;
  /** Whether a product's gradients may be small heat maps, so that its values have numbers. */
  mayShrinkGradients?: boolean;
  /** Whether only the usual arrangement will do, with whole titles. */
  isUsual?: boolean;
}

export class Fitter {
  readonly #room: Room;
  readonly #focus: Focus;
  readonly #height: number;
  readonly #manner: Manner;
  readonly #maps: HeatMaps;

  constructor(room: Room, focus: Focus, manner: Manner = {}) {
    this.#height = room.height ?? manner.columnHeight ?? COLUMN_HEIGHT;
    [this.#room, this.#focus, this.#manner] = [room, focus, manner];
    this.#maps = new HeatMaps(room.pixelRatio ?? 1, manner);
  }

  #usual(lineup: Lineup): Standing {
    return usualStanding(lineup, this.#room.height === undefined);
  }

  #standings(lineup: Lineup, mayShrinkGradients = !!this.#manner.mayShrinkGradients): Standing[] {
    if (this.#manner.isUsual) return [this.#usual(lineup)];
    return standingsOf(lineup, this.#room.height === undefined, mayShrinkGradients);
  }

  /** The standing whose cells can be largest, with that size. Sizes are tried to within this share. */
  #best(
    standings: Standing[],
    [least, most]: [number, number],
    precision: number,
    fits: (standing: Standing, size: number) => boolean,
  ): [Standing, number] | undefined {
    let best: [Standing, number] | undefined;
    for (const standing of standings) {
      const wanted = best ? best[1] * GAIN : least;
      if (best && (best[1] >= AMPLE * this.#room.textScale || wanted > most)) break;
      if (fits(standing, wanted))
        best = [standing, bisect(wanted, most, precision, (size) => fits(standing, size))];
    }
    return best;
  }

  /** How many times too large it is, which is at most 1 if it fits. */
  #excess({ width, height, placed }: Arrangement): number {
    const { fold = Infinity } = this.#manner;
    const values = fold < height ? placed.filter(({ info }) => info.subject.role === "value") : [];
    const bottoms = values.map(({ y, grid }) => y + measure(grid).height);
    return Math.max(
      width / this.#room.width,
      height / this.#height,
      Math.max(0, ...bottoms) / fold,
    );
  }

  #grid(shown: Standing, info: TensorInfo, { axes, stacked, wrap }: Style, size: number): Grid {
    const [focus, { textScale }, { shape }] = [this.#focus, this.#room, info];
    const isBars = !!focus.bars && canBeBars(shown, info);
    const drawn = isBars ? (sizeOf(shape) > MAX_BARS ? 1 : shape.length) : axes;
    const sliders = sizeOf(shape) === 0 ? 0 : Math.max(0, shape.length - drawn);
    const [held, order] = [focus.sliders(info), isBars ? undefined : orderOf(shown.overview, info)];
    const ranges = shape.map((len, axis): Span => {
      const at = clamp(held[axis] ?? 0, 0, len - 1);
      return (order?.indexOf(axis) ?? axis) < sliders ? [at, at + 1] : [0, len];
    });
    return {
      ranges,
      order,
      sliders,
      cellWidth: size,
      cellHeight: this.#manner.isFlat ? Math.max(SMALLEST_DRAWN, Math.round(FLAT * size)) : size,
      wrap,
      stacked,
      textScale,
      // A small gradient leaves its labels and its slice's caption to its value.
      axes: givesWay(shown, info) ? ranges.map(() => ({ len: 1 })) : focus.axes(info),
      ...(isBars && { bars: focus.bars?.(info, ranges), ...barSize(size, textScale) }),
    };
  }

  at(shown: Lineup, style: Style, size: number): Arrangement {
    return this.#cellsAt(this.#usual(shown), style, size);
  }

  #cellsAt(shown: Standing, style: Style, size: number): Arrangement {
    return arranged(shown, this.#room.textScale, (info) => {
      const grid = this.#grid(shown, info, style, size);
      if (givesWay(shown, info)) {
        const side = Math.floor(SMALL_GRADIENT * size);
        return { ...grid, cellWidth: side, cellHeight: side };
      }
      const stretch = !grid.order && stretchOf(shown, info);
      // A wrapped vector would not line up with its copies, or its pads.
      if (stretch) return { ...grid, stretch, wrap: stretch.columns };
      const isWrapped = info.shape.length === 1 && sizeOf(info.shape) > style.wrap;
      return isWrapped || grid.bars
        ? grid
        : { ...grid, border: padsAround(shown.overview, shown.steps, info, grid.order) };
    });
  }

  /** The arrangement with the largest cells, if any fits with cells of at least `least`. */
  largest(shown: Lineup, axes: number, least: number, most: number): Arrangement | undefined {
    // A vector wraps only if it would not be legible on one line.
    const hasVector = shown.members.some(({ info }) => info.shape.length === 1);
    for (const wrap of hasVector ? [2 ** 26, 16, 10, 8, 5] : [2 ** 26]) {
      // Stacking moves only the axes that repeat a block.
      const stackings = axes > 2 || this.#focus.bars ? [false, true] : [false];
      const fitting = (standing: Standing, size: number): Arrangement | undefined =>
        stackings
          .map((stacked) => this.#cellsAt(standing, { axes, stacked, wrap }, size))
          .find((tried) => this.#excess(tried) <= 1);
      const best = this.#best(
        this.#standings(shown),
        [least, most],
        0.01,
        (...tried) => !!fitting(...tried),
      );
      if (best) return fitting(best[0], Math.max(least, Math.floor(best[1])));
    }
    return undefined;
  }

  hasWidthFor(shown: Lineup): boolean {
    return this.#heatMapsAt(this.#usual(shown), 1, 2 ** LEAST_EXPONENT).width <= this.#room.width;
  }

  /** Where even the least of maps do not fit, they are squeezed further. */
  heatMaps(shown: Lineup, zoom: number): Arrangement {
    const roomy = this.#heatMaps(shown, zoom);
    if (this.#excess(roomy) <= 1 || this.#manner.isUsual) return roomy;
    return new Fitter(this.#room, this.#focus, { ...this.#manner, isSqueezed: true }).#heatMaps(
      shown,
      zoom,
    );
  }

  #heatMaps(shown: Lineup, zoom: number): Arrangement {
    // Below this scale every side has stopped shrinking.
    const longest = Math.max(1, ...shown.members.flatMap(({ info }) => info.shape));
    const least = Math.min(this.#maps.leastSide(longest) / longest, LEGIBLE / 2);
    // Where titles and rulers overflow at any scale, the maps still fill the room that those take.
    const standings = this.#standings(shown, true);
    const smallest = standings.map((standing) => this.#heatMapsAt(standing, 1, least));
    const width = Math.max(this.#room.width, Math.min(...smallest.map((one) => one.width)));
    const narrow = smallest.filter((one) => one.width <= width);
    const allowed = Math.max(1, Math.min(...narrow.map((one) => this.#excess(one))));
    const fits = (standing: Standing, scale: number): boolean => {
      const tried = this.#heatMapsAt(standing, 1, scale);
      return tried.width <= width && this.#excess(tried) <= allowed;
    };
    // Zooming must not move them, so they are arranged as they would be without it.
    const [standing, scale] = this.#best(standings, [least, LEGIBLE], 0.014, fits) ?? [
      shown,
      least,
    ];
    return this.#heatMapsAt(standing, zoom, scale);
  }

  /** All share one scale, except that no side shrinks to a sliver. Zooming keeps each one's box. */
  #heatMapsAt(shown: Standing, zoom: number, scale: number): Arrangement {
    return arranged(shown, this.#room.textScale, (info): Grid => {
      const grid = this.#grid(shown, info, { axes: 2, stacked: false, wrap: 1 }, LEGIBLE);
      return this.#maps.sized(grid, { shown, info, zoom, scale, centre: this.#focus.centre(info) });
    });
  }
}

/** To within a share of it, the greatest value that passes, where `least` is taken to pass. */
function bisect(
  least: number,
  most: number,
  precision: number,
  passes: (value: number) => boolean,
): number {
  if (passes(most)) return most;
  let [low, high] = [least, most];
  while (high > low * (1 + precision)) {
    const middle = Math.sqrt(low * high);
    if (passes(middle)) low = middle;
    else high = middle;
  }
  return low;
}
