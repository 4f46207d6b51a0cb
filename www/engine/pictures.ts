// Fills the places on the stage with cells, heat maps or photographs.

import type { CellColumns, Session } from "../wasm/page.js";
import type { Placed } from "../layout/arrange.js";
import { isDrawnAsCells } from "../layout/fit.js";
import { type Room } from "../layout/fitter.js";
import { MAX_BARS, NUMBER_SHARE } from "../layout/bars.js";
import { type Grid, blocksOf, matrixOf } from "../layout/grid.js";
import { emsOf, lettersIn, roomForTag, typeSizeFor } from "../layout/lettering.js";
import { withSharedScales } from "../layout/scales.js";
import { paletteFor, toRgba } from "../layout/palette.js";
import { named } from "../scene/overview.js";
import { type Overview, type Task, type TensorInfo, type Window, same } from "../scene/scene.js";
import { type View, taskOf } from "../scene/view.js";
import { toBitmapUrl } from "./bitmap.js";
import type { Picture, Tiles } from "../layout/frame.js";

interface Manner {
  view: View;
  overview: Overview;
  room: Room;
  hasPhotos?: boolean;
  /** In an exercise, the tensors whose cells are hidden. */
  blank?: TensorInfo[];
}

export function picturesOf(
  session: Session,
  placed: Placed[],
  { view, overview, room, hasPhotos = false, blank }: Manner,
): Picture<CellColumns>[] {
  const hidden = new Set(blank?.map(({ name }) => name));
  const pictures = withSharedScales(placed, overview).map((one): Picture<CellColumns> => {
    // A photograph is laid out without its channels, and a kernel beside it with all of its axes.
    const channels = named(overview, one.info.name)?.shape[one.info.shape.length];
    const isPhoto = hasPhotos && channels !== undefined;
    const picture = { ...one, isPhoto, typeSize: 0 };
    if (hidden.has(one.info.name)) return { ...picture, isBlank: true };
    const window = {
      ...windowOf(one.info, view),
      ranges: one.grid.ranges,
      alone: !!blank,
      // A device has its cells outlined, since it shares them with others.
      ...(overview.mesh && { tile: undefined }),
      letters: room.letters ? undefined : lettersIn(numberBox(one.grid).width, one.grid.textScale),
    };
    const { cells, pixels } = isPhoto
      ? photo(session, one, window, channels)
      : paint(session, one, window, taskOf(view), room);
    // A projector keeps a cell's number even where its tile's tag has no room.
    const isTagged =
      view.colouring === "tile" &&
      (room.textScale === 1 || roomForTag(numberBox(one.grid), one.grid.textScale) > 0);
    const typeSize = cells
      ? typeSizeFor(emsIn(cells), numberBox(one.grid), one.grid.textScale, isTagged)
      : 0;
    return { ...picture, cells, pixels, typeSize, image: pixels && toBitmapUrl(pixels) };
  });
  const size = typeSizeOf(pictures);
  return pictures.map((picture) => ({ ...picture, typeSize: picture.typeSize && size }));
}

const numberBox = ({ cellWidth, cellHeight, bars }: Grid): { width: number; height: number } =>
  bars
    ? { width: cellWidth * NUMBER_SHARE, height: 1.4 * cellHeight }
    : { width: cellWidth, height: cellHeight };

export const emsIn = ({ texts }: CellColumns): number => emsOf(new Set(texts.split("\n")));

/** That of the smallest numbers, or infinity if there are none. */
export const typeSizeOf = (pictures: Picture<unknown>[]): number =>
  Math.min(...pictures.map(({ typeSize }) => typeSize || Infinity));

export function windowOf({ name, shape, scale }: TensorInfo, view: View): Window {
  const { colouring, selection } = view;
  return {
    tensor: name,
    ranges: shape.map((len) => [0, len]),
    colouring,
    limit: scale.limit,
    tile:
      selection && !("tensor" in selection) && selection.from === undefined
        ? selection.tile
        : undefined,
  };
}

export function tilesOf(
  session: Session,
  info: TensorInfo,
  view: View,
  pictures: Picture<CellColumns>[],
): Tiles<CellColumns> {
  const onStage = pictures.find((picture) => picture.info.name === info.name && !picture.isPhoto);
  const [report, window] = [session.tiles(info.name), windowOf(onStage?.info ?? info, view)];
  const whole =
    onStage && !onStage.grid.bars && same(onStage.grid.ranges, window.ranges) ? onStage : undefined;
  const cells = report.aliases && (whole?.cells ?? session.cells(window, undefined));
  return { ...report, shape: info.shape, cells };
}

/** In characters, of all the cells of these tensors. */
export const longestText = (session: Session, tensors: TensorInfo[], view: View): number =>
  tensors
    .flatMap((info) => session.cells(windowOf(info, view), taskOf(view)).texts.split("\n"))
    .reduce((longest, text) => Math.max(longest, text.length), 0);

type Drawn = Pick<Picture<CellColumns>, "cells" | "pixels">;

function paint(
  session: Session,
  { info, grid }: Placed,
  window: Window,
  task: Task | undefined,
  { pixelRatio = 1 }: Room,
): Drawn {
  if (grid.bars && (info.shape.at(-1) ?? 0) > MAX_BARS)
    return { cells: ranked(session, window, grid.bars) };
  const [block, ...others] = blocksOf(grid);
  if (!block || others.length > 0 || isDrawnAsCells(grid))
    return { cells: session.cells(window, task) };
  const palette = toRgba(paletteFor(window.colouring, info.scale));
  return {
    pixels: session.raster(
      { ...window, plane: grid.order?.slice(-2) as [number, number] | undefined },
      matrixOf(grid).columns,
      Math.ceil(block.width * pixelRatio),
      Math.ceil(block.height * pixelRatio),
      palette,
    ),
  };
}

/** The cells at these positions of a lane. */
function ranked(session: Session, window: Window, positions: number[]): CellColumns {
  const each = positions.map((at) =>
    session.cells({ ...window, ranges: [...window.ranges.slice(0, -1), [at, at + 1]] }, undefined),
  );
  const numbers = Int32Array.from(each.flatMap((one, i) => [...one.numbers.slice(0, 3), i]));
  return {
    texts: each.map(({ texts }) => texts).join(""),
    exacts: each.map(({ exacts }) => exacts).join(""),
    numbers,
    markKinds: each.map(({ markKinds }) => markKinds[0]),
  };
}

export function withoutChannels(info: TensorInfo): TensorInfo {
  return { ...info, shape: info.shape.slice(0, 2), core: info.core?.slice(0, 2) };
}

function photo(session: Session, { grid }: Placed, window: Window, channels: number): Drawn {
  const { width = 1, height = 1 } = blocksOf(grid)[0] ?? {};
  const whole: Window = { ...window, ranges: [...window.ranges, [0, channels]] };
  // Twice the pixels, for sharp screens and exports.
  return { pixels: session.photo(whole, Math.ceil(2 * width), Math.ceil(2 * height)) };
}
