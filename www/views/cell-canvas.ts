// Paints the stage's cells, and moves them to their new places when the scene changes.

import { type Lettering, letteringOf, shapesOf } from "../figure/cell.js";
import { type GridFace, facesOf } from "../figure/faces.js";
import type { Look } from "../figure/figure.js";
import { painter } from "../figure/shapes.js";
import type { Frame } from "../layout/frame.js";
import type { Box } from "../layout/grid.js";
import { same } from "../scene/scene.js";

const MOVE_MS = 420;
/** More cells than this would stutter, so they jump. */
const MAX_MOVING = 600;
/** Phones refuse a larger canvas. */
const MAX_PIXELS = 2 ** 24;
const MAX_SIDE = 2 ** 14;
/** The canvas grows by this many pixels at a time, so that most edits leave its size alone. */
const SIZE_STEP = 64;

/** A tensor's cells, placed on the canvas. */
interface Layer {
  name: string;
  faces: GridFace[];
  lettering: Lettering;
}

/** What is to be painted. `corner` is where the tensors begin in a figure of this size. */
export interface Painting {
  frame: Frame;
  look: Look;
  width: number;
  height: number;
  corner: [number, number];
  pixelRatio: number;
}

export class CellCanvas {
  #painted: { canvas: HTMLCanvasElement; painting: Painting; layers: Layer[] } | undefined;
  #animation = 0;
  #changedAt = -Infinity;

  paint(canvas: HTMLCanvasElement, painting: Painting, allowsMotion: boolean): void {
    const before = this.#painted?.canvas === canvas ? this.#painted : undefined;
    const { frame, ...setting } = painting;
    const { frame: oldFrame, ...oldSetting } = before?.painting ?? {};
    if (frame === oldFrame && same(setting, oldSetting)) return;
    const layers = layersOf(painting);
    this.#painted = { canvas, painting, layers };
    cancelAnimationFrame(this.#animation);
    const count = layers.reduce((sum, { faces }) => sum + faces.length, 0);
    const isChanged = oldFrame && !same(oldFrame.steps, frame.steps);
    const began = performance.now();
    // Under a held key each change would cut the last one's motion short, so cells keep up instead.
    const isUnhurried = isChanged && began - this.#changedAt > MOVE_MS / 2;
    if (isChanged) this.#changedAt = began;
    const starts =
      before && isUnhurried && allowsMotion && count <= MAX_MOVING
        ? startsOf(layers, before.layers)
        : undefined;
    const draw = (): void => {
      const share = starts?.size ? Math.min(1, (performance.now() - began) / MOVE_MS) : 1;
      drawLayers(canvas, painting, layers, starts, 1 - (1 - share) ** 3);
      canvas.toggleAttribute("data-moving", share < 1);
      if (share < 1) this.#animation = requestAnimationFrame(draw);
    };
    draw();
  }
}

const layersOf = ({ frame, look, corner: [left, top] }: Painting): Layer[] =>
  frame.stage.pictures.map((picture) => {
    const faces = facesOf(picture, frame.view.colouring);
    for (const { box } of faces)
      Object.assign(box, { x: box.x + left + picture.x, y: box.y + top + picture.y });
    return { name: picture.info.name, faces, lettering: letteringOf(faces, look) };
  });

/**
 * Where each cell that moves sets out from: the nearest old cell of its tensor that stood for the
 * same cell of x, or else that cell of x itself. One that stands for none comes from its old index.
 */
function startsOf(layers: Layer[], old: Layer[]): Map<GridFace, Box> {
  const keyOf = ({ origin, index }: GridFace): unknown => origin ?? index?.join();
  const grouped = (name: string): Map<unknown, GridFace[]> =>
    Map.groupBy(old.find((layer) => layer.name === name)?.faces ?? [], keyOf);
  const [starts, inputs] = [new Map<GridFace, Box>(), grouped("x")];
  for (const { name, faces } of layers) {
    const own = grouped(name);
    for (const face of faces.filter(({ index }) => index)) {
      const distance = ({ box }: GridFace): number =>
        Math.hypot(box.x - face.box.x, box.y - face.box.y);
      const candidates =
        own.get(keyOf(face)) ?? (face.origin === undefined ? [] : inputs.get(face.origin));
      const [nearest] = candidates?.toSorted((a, b) => distance(a) - distance(b)) ?? [];
      if (nearest && (distance(nearest) > 0 || nearest.box.width !== face.box.width))
        starts.set(face, nearest.box);
    }
  }
  return starts;
}

function between(start: Box, end: Box, progress: number): Box {
  const at = (side: keyof Box): number => start[side] + (end[side] - start[side]) * progress;
  return { x: at("x"), y: at("y"), width: at("width"), height: at("height") };
}

function drawLayers(
  canvas: HTMLCanvasElement,
  { pixelRatio, look, ...figure }: Painting,
  layers: Layer[],
  starts: Map<GridFace, Box> | undefined,
  progress: number,
): void {
  const stepped = (length: number): number => Math.ceil(length / SIZE_STEP) * SIZE_STEP;
  const [width, height] = [stepped(figure.width), stepped(figure.height)];
  const isBlank = layers.every(({ faces }) => faces.length === 0);
  const ratio = isBlank
    ? 0
    : Math.min(
        pixelRatio,
        Math.sqrt(MAX_PIXELS / (width * height)),
        MAX_SIDE / Math.max(width, height),
      );
  const size = { width: Math.round(width * ratio), height: Math.round(height * ratio) };
  if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const context = canvas.getContext("2d");
  if (!context) return;
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.clearRect(0, 0, width, height);
  const paint = painter(context);
  for (const { faces, lettering } of layers) {
    for (const face of faces) {
      const start = starts?.get(face);
      shapesOf(
        start ? { ...face, box: between(start, face.box, progress) } : face,
        lettering,
        look,
      ).forEach(paint);
    }
  }
}
