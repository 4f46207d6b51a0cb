// How the devices stand in the room that there is, and how much each can show.

import type { Box, Span } from "../layout/grid.js";
import { BARELY_LEGIBLE, emsOf, widthForEms } from "../layout/lettering.js";
import { leastType } from "../layout/text.js";
import {
  type Device,
  type DevicesReport,
  clamp,
  offsetOf,
  range,
  same,
  sizeOf,
} from "../scene/scene.js";
import { blockMatrix, boxesIn, wholeBlock } from "./blocks.js";

export interface MeshRoom {
  width: number;
  height: number;
  /** What it may grow to, if that gains numbers. */
  tallest: number;
}

/** In pixels at the normal size of text. */
const SIZES = { header: 16, inset: 4, gap: 20, ruler: 15, cell: 32, heatMap: 110, lane: 14 };
/** A tile that is narrower than this has no header, and shows only its block's place. */
const LEAST_TILE = 40;
/** A heat map lies in its place in the whole tensor while it keeps this many pixels each way. */
const LEAST_HEAT_MAP = 14;
/** A tensor of more cells is unlikely to have numbers, and so its shape matters less. */
const MOST_NUMBERED = 256;
/** Room for the ring of a lit tile. */
const MARGIN = 3;

interface MeshGrid {
  /** The mesh axes that run each way, the outermost first. */
  down: number[];
  across: number[];
  rows: number;
  columns: number;
  /** A mesh of one axis may wind to and fro, which keeps neighbours side by side. */
  isWound: boolean;
  /** From 0 to 1, how well it shows the mesh's own shape. */
  merit: number;
}

interface Contents {
  detail: "numbers" | "heat" | "place";
  /** Whether a tile has the outline of the whole tensor, and not only of its own cells. */
  isWhole: boolean;
  width: number;
  height: number;
}

export interface Tile {
  device: Device;
  row: number;
  column: number;
  box: Box;
  /** Where `frame` is drawn. */
  inside: Box;
  frame: Span[];
}

export interface MeshArrangement extends MeshGrid, Contents {
  tiles: Tile[];
  header: number;
  gap: number;
  /** The room that the rulers take, on the left and at the top. */
  ruler: number;
}

function gridsOf({ axes }: DevicesReport): MeshGrid[] {
  const long = range(axes.length).filter((over) => (axes[over]?.size ?? 1) > 1);
  const count = (own: number[]): number => sizeOf(own.map((over) => axes[over]?.drawn ?? 1));
  const grid = (down: number[], across: number[], merit: number): MeshGrid => ({
    down,
    across,
    rows: count(down),
    columns: count(across),
    isWound: false,
    merit,
  });
  if (long.length > 1)
    return range(2 ** long.length - 2).map((choice) => {
      const runsDown = (_: number, i: number): boolean => !!((choice + 1) & (1 << i));
      const [down, across] = [long.filter(runsDown), long.filter((over, i) => !runsDown(over, i))];
      const isInOrder = same([...down, ...across], long);
      return grid(down, across, isInOrder ? 1 : down[0] === long[0] ? 0.85 : 0.6);
    });
  const devices = count(long);
  const wound = range(devices)
    .filter((columns) => columns > 1 && (devices % columns === 0 || devices > 8))
    .map((columns) => ({
      ...grid([], long, 0.6),
      rows: Math.ceil(devices / columns),
      columns,
      isWound: true,
    }));
  return [grid([], long, 1), grid(long, [], 0.9), ...wound];
}

class MeshFitter {
  readonly #report: DevicesReport;
  readonly #scale: number;
  readonly #whole: Span[];
  readonly #extent: Span[];
  /** The least size of a cell that has a number, if there are numbers. */
  readonly #cell: [width: number, height: number] | undefined;

  constructor(report: DevicesReport, scale: number) {
    [this.#report, this.#scale, this.#whole] = [report, scale, wholeBlock(report.shape)];
    this.#extent = report.devices[0]?.extent ?? [];
    const texts = report.devices.flatMap(({ held }) => held?.cells ?? []).map((c) => c?.now.text);
    // The numbers of a collective change at each hop, and its tiles should not.
    const ems = Math.max(emsOf(texts.filter((text) => text !== undefined)), report.hops ? 1.7 : 1);
    const lines = report.terms > 1 || report.hops ? 2.2 : 1.6;
    this.#cell = texts.some(Boolean)
      ? [widthForEms(ems, scale), lines * leastType(scale)]
      : undefined;
  }

  get #isAll(): boolean {
    return same(this.#extent, this.#whole);
  }

  #spacing({ rows, columns, down, across }: MeshGrid, room: MeshRoom) {
    const scale = this.#scale;
    const ruler = down.length > 0 && across.length > 0 ? SIZES.ruler * scale : 0;
    const lane = this.#report.devices.length > 1 ? SIZES.lane * scale : 0;
    const [width, height] = [room.width - ruler - 2 * MARGIN, room.height - ruler - 2 * MARGIN];
    const gap = clamp(Math.min(width / columns, height / rows) * 0.2, 2, SIZES.gap * scale);
    // A ring's way back runs under a row, or to the right of a column.
    const lanes = [rows > 2 ? lane : 0, columns > 2 ? lane : 0] as const;
    const most = {
      width: (width - lanes[0] - gap * (columns - 1)) / columns,
      height: (height - lanes[1] - gap * (rows - 1)) / rows,
    };
    const isTiny = Math.min(most.width, 1.2 * most.height) < LEAST_TILE * scale;
    const [header, inset] = isTiny ? [0, 0] : [SIZES.header * scale, SIZES.inset];
    const inner = { width: most.width - 2 * inset, height: most.height - header - 2 * inset };
    return { ruler, lanes, gap, header, inset, most, inner };
  }

  /** How large each tile could show all of the tensor. It is the same for every form. */
  worth(grid: MeshGrid, room: MeshRoom): number {
    const [{ most }, [rows, columns]] = [this.#spacing(grid, room), blockMatrix(this.#whole)];
    const wide = clamp(columns / rows || 1, 1 / 2, rows * columns > MOST_NUMBERED ? 1.5 : 8);
    const height = Math.max(most.height / 2, most.height - SIZES.header * this.#scale);
    const tallest = SIZES.cell * this.#scale * clamp(rows, 1, 8);
    return grid.merit * Math.min(most.width / wide, height, tallest);
  }

  /** `squeeze` is the share of their usual size that the numbers may shrink to. */
  numbers(grid: MeshGrid, room: MeshRoom, squeeze: number): Contents | undefined {
    const [{ inner }, cell, scale] = [this.#spacing(grid, room), this.#cell, this.#scale];
    const fit = (isWhole: boolean, ease: number): Contents | undefined => {
      const [rows, columns] = blockMatrix(isWhole ? this.#whole : this.#extent);
      const [across, down] = [inner.width / columns, inner.height / rows];
      if (!cell || across < cell[0] * ease || down < cell[1] * ease) return undefined;
      const height = Math.min(down, SIZES.cell * scale, Math.max(across, cell[1]));
      const width = Math.min(across, Math.max(height, cell[0] * 1.35));
      return { detail: "numbers", isWhole, width: width * columns, height: height * rows };
    };
    return fit(true, this.#isAll ? squeeze : 1.1) ?? fit(false, squeeze);
  }

  heat(grid: MeshGrid, room: MeshRoom): Contents {
    const { inner, header } = this.#spacing(grid, room);
    const sized = (frame: Span[]): Box => {
      const [rows, columns] = blockMatrix(frame);
      const wide = clamp(columns / rows || 1, header ? 1 / 2 : 1, header ? 4 : 1.5);
      const width = Math.min(
        inner.width,
        Math.min(inner.height, SIZES.heatMap * this.#scale) * wide,
      );
      return { x: 0, y: 0, width, height: Math.min(inner.height, Math.max(width / wide, 24)) };
    };
    const hasCells = header > 0 && !!this.#report.devices[0]?.held;
    const [own, ...others] = boxesIn(sized(this.#whole), this.#whole, this.#extent);
    const isClear =
      !!own &&
      others.length === 0 &&
      Math.min(own.width, own.height) >= LEAST_HEAT_MAP &&
      this.#extent.slice(1, -1).every(([begin, end], i) => end - begin === this.#whole[i + 1]?.[1]);
    // The chunks of a collective are small enough as it is.
    const isWhole = !hasCells || this.#isAll || (isClear && !this.#report.hops);
    const { width, height } = sized(isWhole ? this.#whole : this.#extent);
    return { detail: hasCells ? "heat" : "place", isWhole, width, height };
  }

  arrange(grid: MeshGrid, room: MeshRoom, contents: Contents): MeshArrangement {
    const { ruler, lanes, gap, header, inset, most } = this.#spacing(grid, room);
    const { axes, devices } = this.#report;
    const width = Math.max(
      contents.width + 2 * inset,
      header ? Math.min(most.width, 92 * this.#scale) : 0,
    );
    const height = contents.height + header + 2 * inset;
    const tiles = devices.map((device): Tile => {
      const along = (own: number[]): number =>
        offsetOf(
          own.map((over) => device.position[over] ?? 0),
          own.map((over) => axes[over]?.drawn ?? 1),
        );
      const row = along(grid.down) + Math.floor(along(grid.across) / grid.columns);
      const onward = along(grid.across) % grid.columns;
      const column = grid.isWound && row % 2 ? grid.columns - 1 - onward : onward;
      const [x, y] = [column * (width + gap), row * (height + gap)].map(
        (at) => at + ruler + MARGIN,
      ) as [number, number];
      const inside = {
        x: x + (width - contents.width) / 2,
        y: y + header + inset,
        width: contents.width,
        height: contents.height,
      };
      const frame = contents.isWhole ? this.#whole : device.extent;
      return { device, row, column, box: { x, y, width, height }, inside, frame };
    });
    const around = ruler + 2 * MARGIN - gap;
    return {
      ...grid,
      ...contents,
      tiles,
      header,
      gap,
      ruler,
      width: around + lanes[0] + grid.columns * (width + gap),
      height: around + lanes[1] + grid.rows * (height + gap),
    };
  }
}

/** The grid depends on the tensor and not on its form, unless only another grid has room for numbers. */
export function arrange(report: DevicesReport, room: MeshRoom, textScale: number): MeshArrangement {
  const fitter = new MeshFitter(report, textScale);
  const grids = gridsOf(report).toSorted((a, b) => fitter.worth(b, room) - fitter.worth(a, room));
  const tall = { ...room, height: room.tallest };
  const squeeze = Math.max(0.75, BARELY_LEGIBLE / leastType(textScale));
  for (const [tried, share] of [
    [room, 1],
    [tall, 1],
    [tall, squeeze],
  ] as const) {
    for (const grid of grids) {
      const contents = fitter.numbers(grid, tried, share);
      if (contents) return fitter.arrange(grid, tried, contents);
    }
  }
  const grid = grids[0] as MeshGrid;
  return fitter.arrange(grid, room, fitter.heat(grid, room));
}
