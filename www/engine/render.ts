// Answers a frame request, in the worker.

import type { Session } from "../../package/wasm/tilescope.js";
import type { Placed } from "../figure/arrange.js";
import { fit, fitPhotos, isDrawnAsCells, tensorsOfStep } from "../figure/fit.js";
import { blocksOf, matrixOf } from "../figure/grid.js";
import { paletteFor, toRgba } from "../figure/palette.js";
import {
  type Overview,
  type TensorInfo,
  type Window,
  clamp,
  isPhotoShape,
  range,
} from "../scene/scene.js";
import { type Selection, type View, hiddenParts } from "../scene/view.js";
import { focusOn } from "./focus.js";
import type { Frame, FrameRequest, Picture } from "./frame.js";
import { refit } from "./refit.js";
import { sessionFor } from "./sessions.js";

declare const FileReaderSync: new () => { readAsDataURL(blob: Blob): string };

export async function render(request: FrameRequest): Promise<Frame> {
  const { chain: fitted, notices, setAside = request.view.setAside } = refit(request);
  const session = sessionFor({ ...request, chain: fitted });
  const overview = session.overview();
  const steps = fitted.steps.map((step, i) =>
    step.op === "dropout" ? { ...step, seed: step.seed ?? overview.seeds[i] } : step,
  );
  const view = { ...settle(request.view, overview, steps.length), setAside };
  const tensors = overview.tensors.map((info) => ({
    ...info,
    scale: { ...info.scale, limit: view.colourLimit ?? info.scale.limit },
  }));
  const { selection, colouring, colourLimit } = view;
  const cell = selection && "tensor" in selection ? selection : undefined;
  const trace = cell && session.trace(cell);

  const named = (name: string | undefined): TensorInfo | undefined =>
    tensors.find((info) => info.name === name);
  const shown = tensors.filter(
    ({ subject }) =>
      !view.hide.includes("backward") || subject.role === "value" || subject.role === "mask",
  );
  const ofStep = tensorsOfStep(shown, view.step);
  const hasPhotos = ofStep.every(({ shape }) => isPhotoShape(shape));
  const isPhoto = view.picture && hasPhotos;
  const laid = isPhoto ? ofStep.map(withoutChannels) : shown;
  const focus = focusOn(
    view,
    trace,
    laid.find(({ name }) => name === cell?.tensor),
  );
  const { placed, ...stage } = (isPhoto ? fitPhotos : fit)(laid, view, request.room, focus);
  const windowOf = (
    info: TensorInfo,
    ranges = info.shape.map((len): [number, number] => [0, len]),
  ): Window => ({
    tensor: info.name,
    ranges,
    colouring,
    limit: colourLimit,
    tile: selection && !("tensor" in selection) ? selection.tile : undefined,
  });
  const pictures = placed.map((one) => {
    const window = windowOf(one.info, one.grid.ranges);
    const drawn = isPhoto
      ? photo(session, one, window, named(one.info.name)?.shape[2] ?? 1)
      : paint(session, one, window);
    return { ...one, ...drawn, isPhoto, axisNames: axisNames(one.info, view, overview) };
  });

  const onTiles = (named(view.tilesOf) ?? named(cell?.tensor) ?? tensors[0]) as TensorInfo;
  const pass = { step: view.step, backward: view.backward };
  const wants = (panel: View["panel"]): boolean =>
    request.panels.includes(panel) && (panel === "tiles" || steps.length > 0);
  const reports = {
    tiles: wants("tiles") ? session.tiles(windowOf(onTiles)) : undefined,
    memory: wants("memory") ? session.memory(pass) : undefined,
    lowering: wants("steps") ? session.steps(pass, view.action, colouring, colourLimit) : undefined,
    comparison: wants("compare") ? session.comparison(view.step) : undefined,
    dissenters: steps.length && !hiddenParts(view).includes("compare") ? session.dissenters(view.step) : undefined,
    inputText: session.text("x"),
    upstreamText: session.text(steps.length ? "dy" : "dx"),
  };
  // Other requests may free the session while images are encoded, so that comes last.
  const encoded = pictures.map(async ({ pixels, ...picture }): Promise<Picture> => ({
    ...picture,
    image: pixels && (await encode(pixels)),
  }));
  return {
    ...reports,
    chain: { ...fitted, steps },
    steps,
    view,
    notices,
    overview: { ...overview, tensors },
    hasPhotos,
    trace,
    stage: { ...stage, pictures: await Promise.all(encoded) },
  };
}

/** Drops or moves whatever points outside the scene. */
function settle(view: View, overview: Overview, steps: number): View {
  const step = clamp(view.step, 0, steps - 1);
  const exists = (selection: Selection): boolean => {
    if (!("tensor" in selection)) return selection.tile < 2 ** 16;
    const shape = overview.tensors.find(({ name }) => name === selection.tensor)?.shape;
    return (
      shape?.length === selection.index.length &&
      shape.every((len, axis) => (selection.index[axis] ?? len) < len)
    );
  };
  const selection = view.selection && exists(view.selection) ? view.selection : undefined;
  const hasBackward = overview.tensors.some(
    ({ subject: { role, level } }) =>
      (role === "gradient" && level === step) || (role === "parameters" && level === step + 1),
  );
  return { ...view, step, selection, backward: view.backward && hasBackward };
}

function axisNames({ subject, shape }: TensorInfo, view: View, overview: Overview): string[] {
  if (subject.role === "parameters") return [];
  const names = range(overview.tensors[0]?.shape.length ?? 0).map(
    (axis) => view.axisNames[axis]?.slice(0, 16) ?? "",
  );
  for (const axis of overview.addedAxes.slice(0, subject.level))
    if (axis !== undefined) names.splice(axis, 0, "");
  return names.slice(0, shape.length);
}

function paint(
  session: Session,
  { info, grid }: Placed,
  window: Window,
): Pick<Picture, "cells"> & { pixels?: ImageData } {
  const [block, ...others] = blocksOf(grid);
  if (!block || others.length > 0 || isDrawnAsCells(grid)) return { cells: session.cells(window) };
  const palette = toRgba(paletteFor(window.colouring, info.scale));
  return {
    pixels: session.raster(
      window,
      matrixOf(grid).columns,
      Math.ceil(block.width),
      Math.ceil(block.height),
      palette,
    ),
  };
}

function withoutChannels(info: TensorInfo): TensorInfo {
  return { ...info, shape: info.shape.slice(0, 2), core: info.core?.slice(0, 2) };
}

function photo(
  session: Session,
  { grid }: Placed,
  window: Window,
  channels: number,
): { pixels: ImageData } {
  const { width = 1, height = 1 } = blocksOf(grid)[0] ?? {};
  const whole: Window = { ...window, ranges: [...window.ranges, [0, channels]] };
  // Twice the pixels, for sharp screens and exports.
  return { pixels: session.photo(whole, Math.ceil(2 * width), Math.ceil(2 * height)) };
}

async function encode(pixels: ImageData): Promise<string> {
  const canvas = new OffscreenCanvas(pixels.width, pixels.height);
  canvas.getContext("2d", { willReadFrequently: true })?.putImageData(pixels, 0, 0);
  return new FileReaderSync().readAsDataURL(await canvas.convertToBlob());
}
