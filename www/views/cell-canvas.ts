// Paints the stage's cells, and moves them to their new places when the scene changes.

import { shapesOf } from "../figure/cell.js";
import { type GridFace, facesOf } from "../figure/faces.js";
import { type Look, withTextScale } from "../figure/figure.js";
import type { Shape } from "../figure/shapes.js";
import type { Frame } from "../layout/frame.js";
import type { Box } from "../layout/grid.js";
import { same } from "../scene/scene.js";
import { type Artwork, CanvasInSight } from "./canvas-in-sight.js";

const MOVE_MS = 420;
/** More cells than this would stutter, so they jump. */
const MAX_MOVING = 600;

/** A tensor's cells, placed in the figure. */
interface Layer {
  name: string;
  faces: GridFace[];
  typeSize: number;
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
  #painted: { surface: CanvasInSight; painting: Painting; layers: Layer[] } | undefined;
  #animation = 0;
  #changedAt = -Infinity;

  get surface(): CanvasInSight | undefined {
    return this.#painted?.surface;
  }

  paint(canvas: HTMLCanvasElement, painting: Painting, allowsMotion: boolean): void {
    const before = this.#painted?.surface.canvas === canvas ? this.#painted : undefined;
    const { frame, ...setting } = painting;
    const oldFrame = before?.painting.frame;
    const surface = before?.surface ?? new CanvasInSight(canvas);
    if (before && looksTheSame(before.painting, painting)) {
      before.painting = painting;
      return surface.keepCovered();
    }
    const layers = layersOf(painting);
    this.#painted = { surface, painting, layers };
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
        : new Map<GridFace, Box>();
    const look = withTextScale(painting.look, frame.stage.textScale);
    const draw = (share: number): void => {
      surface.paint({ ...setting, shapes: shapesAt(share, layers, starts, look) });
      if (share < 1) glide();
      else canvas.removeAttribute("data-moving");
    };
    const glide = (): void => {
      canvas.toggleAttribute("data-moving", true);
      this.#animation = requestAnimationFrame(() =>
        draw(Math.min(1, (performance.now() - began) / MOVE_MS)),
      );
    };
    // A glide's first step comes before the next frame, so painting now as well would be wasted.
    if (starts.size > 0) glide();
    else draw(1);
  }
}

/** The cells once `share` of the time for moving has passed. */
const shapesAt =
  (share: number, layers: Layer[], starts: Map<GridFace, Box>, look: Look): Artwork["shapes"] =>
  (isWanted) => {
    const progress = 1 - (1 - share) ** 3;
    const still: Shape[] = [];
    // Cells that cross must hide each other's numbers, so each moving one is a layer of its own.
    const moving: Shape[][] = [];
    for (const { faces, typeSize } of layers)
      for (const face of faces) {
        const start = share < 1 && starts.get(face);
        const now = start ? { ...face, box: between(start, face.box, progress) } : face;
        if (!isWanted(now.box)) continue;
        const shapes = shapesOf(now, typeSize, look);
        if (start) moving.push(shapes);
        else still.push(...shapes);
      }
    return [still, ...moving];
  };

/** A new selection comes in a new frame, with the same cells. */
function looksTheSame(a: Painting, b: Painting): boolean {
  const layout = ({ frame: { view, stage }, ...setting }: Painting): string =>
    JSON.stringify([
      setting,
      view.colouring,
      stage.pictures.map(({ info, grid, x, y, typeSize }) => [info.scale, grid, x, y, typeSize]),
    ]);
  const { pictures } = b.frame.stage;
  return (
    a.frame.stage.pictures.every(({ cells }, i) => cells === pictures[i]?.cells) &&
    layout(a) === layout(b)
  );
}

const layersOf = ({ frame, corner: [left, top] }: Painting): Layer[] =>
  frame.stage.pictures.map((picture) => {
    const faces = facesOf(picture, frame.view.colouring);
    for (const { box } of faces) {
      box.x += left + picture.x;
      box.y += top + picture.y;
    }
    return { name: picture.info.name, faces, typeSize: picture.typeSize };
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
