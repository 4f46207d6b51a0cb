// Fills the places on the stage with cells, heat maps or photographs.

import type { CellColumns, Session } from "../wasm/page.js";
import type { Placed } from "../layout/arrange.js";
import { type Room, isDrawnAsCells } from "../layout/fit.js";
import { blocksOf, matrixOf } from "../layout/grid.js";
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
  return placed.map((one): Picture<CellColumns> => {
    // A photograph is laid out without its channels, and a kernel beside it with all of its axes.
    const channels = named(overview, one.info.name)?.shape[one.info.shape.length];
    const isPhoto = hasPhotos && channels !== undefined;
    const picture = { ...one, isPhoto, axisNames: axisNames(one.info, view) };
    if (blank?.includes(one.info)) return { ...picture, isBlank: true };
    const window = { ...windowOf(one.info, view), ranges: one.grid.ranges, alone: !!blank };
    const { cells, pixels } = isPhoto
      ? photo(session, one, window, channels)
      : paint(session, one, window, taskOf(view), room);
    return { ...picture, cells, pixels, image: pixels && toBitmapUrl(pixels) };
  });
}

export function windowOf({ name, shape }: TensorInfo, view: View): Window {
  const { colouring, colourLimit, selection } = view;
  return {
    tensor: name,
    ranges: shape.map((len) => [0, len]),
    colouring,
    limit: colourLimit,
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
  const [report, window] = [session.tiles(info.name), windowOf(info, view)];
  const onStage = pictures.find(
    (picture) => picture.info.name === info.name && same(picture.grid.ranges, window.ranges),
  );
  const cells = report.aliases && (onStage?.cells ?? session.cells(window, undefined));
  return { ...report, shape: info.shape, cells };
}

/** In characters, of all the cells of these tensors. */
export const longestText = (session: Session, tensors: TensorInfo[], view: View): number =>
  tensors
    .flatMap((info) => session.cells(windowOf(info, view), taskOf(view)).texts.split("\n"))
    .reduce((longest, text) => Math.max(longest, text.length), 0);

type Drawn = Pick<Picture<CellColumns>, "cells" | "pixels">;

const axisNames = ({ axes, shape }: TensorInfo, view: View): string[] =>
  axes.slice(0, shape.length).map((axis) => view.axisNames[axis ?? -1]?.slice(0, 16) ?? "");

function paint(
  session: Session,
  { info, grid }: Placed,
  window: Window,
  task: Task | undefined,
  { pixelRatio = 1 }: Room,
): Drawn {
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

export function withoutChannels(info: TensorInfo): TensorInfo {
  return { ...info, shape: info.shape.slice(0, 2), core: info.core?.slice(0, 2) };
}

function photo(session: Session, { grid }: Placed, window: Window, channels: number): Drawn {
  const { width = 1, height = 1 } = blocksOf(grid)[0] ?? {};
  const whole: Window = { ...window, ranges: [...window.ranges, [0, channels]] };
  // Twice the pixels, for sharp screens and exports.
  return { pixels: session.photo(whole, Math.ceil(2 * width), Math.ceil(2 * height)) };
}
