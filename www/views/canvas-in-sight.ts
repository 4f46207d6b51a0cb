// Keeps a canvas painted under the part of a figure that its scrolling box shows. An edit then
// costs what is in sight, however large the figure is.

import { type Shape, paintShapes } from "../figure/shapes.js";
import { overlaps } from "../layout/boxes.js";
import type { Box } from "../layout/grid.js";
import { clamp } from "../scene/scene.js";

/** Scrolling runs ahead of script, so this many pixels more are painted: at rest, and once it has begun. */
const OVERSCAN = { resting: 40, scrolling: 400 };
/** Phones refuse a larger canvas. */
const MAX_PIXELS = 2 ** 24;
const MAX_SIDE = 2 ** 14;
/** A resized canvas is allocated afresh, so its sides change by this many pixels at a time. */
const SIZE_STEP = 64;

export interface Artwork {
  width: number;
  height: number;
  pixelRatio: number;
  /** In layers from the bottom up, each of the cells that `isWanted` passes. */
  shapes(isWanted: (box: Box) => boolean): Shape[][];
}

export class CanvasInSight {
  readonly canvas: HTMLCanvasElement;
  readonly #scroller: HTMLElement;
  #painted: { artwork: Artwork; part: Box } | undefined;
  #size = { width: 0, height: 0 };

  /** The canvas's parent is the figure's box. */
  constructor(canvas: HTMLCanvasElement) {
    this.canvas = canvas;
    this.#scroller = canvas.closest(".stage, .inspector") as HTMLElement;
  }

  paint(artwork: Artwork, overscan = OVERSCAN.resting): void {
    const part = this.#inSight(artwork, overscan);
    this.#painted = { artwork, part };
    const layers = artwork.shapes((box) => overlaps(box, part));
    const isBlank = layers.every(({ length }) => length === 0);
    const context = this.#cleared(part, isBlank ? 0 : artwork.pixelRatio);
    if (context) paintShapes(context, layers);
  }

  /** Call when the figure may have moved in its box, or the box grown. */
  keepCovered(): void {
    this.#cover(0, OVERSCAN.scrolling);
  }

  followScroll(): void {
    this.#cover(OVERSCAN.scrolling / 2, OVERSCAN.scrolling);
  }

  /** A sheet of paper may show more than the screen does, and no script runs once it is laid out. */
  coverForPrint(): void {
    this.#cover(Infinity, Infinity);
  }

  /** Paints again, with `overscan`, unless `margin` pixels are painted already around what is in sight. */
  #cover(margin: number, overscan: number): void {
    if (!this.#painted || !this.canvas.isConnected) return;
    const { artwork, part } = this.#painted;
    if (!covers(part, this.#inSight(artwork, margin))) this.paint(artwork, overscan);
  }

  #inSight({ width, height }: Artwork, overscan: number): Box {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.#scroller;
    // A hidden slide may be printed or shown without warning.
    if (clientWidth === 0) return { x: 0, y: 0, width, height };
    const [left, top] = offsetIn(this.#scroller, this.canvas.parentElement);
    const span = (start: number, length: number, whole: number): [number, number] => {
      const from = clamp(Math.floor(start - overscan), 0, whole);
      return [from, clamp(Math.ceil(start + length + overscan), 0, whole) - from];
    };
    const [x, across] = span(scrollLeft - left, clientWidth, width);
    const [y, down] = span(scrollTop - top, clientHeight, height);
    return { x, y, width: across, height: down };
  }

  #cleared(part: Box, pixelRatio: number): CanvasRenderingContext2D | null {
    const { canvas } = this;
    const { width, height } = (this.#size = {
      width: sideFor(part.width, this.#size.width),
      height: sideFor(part.height, this.#size.height),
    });
    const ratio = Math.min(
      pixelRatio,
      Math.sqrt(MAX_PIXELS / (width * height)),
      MAX_SIDE / Math.max(width, height),
    );
    const size = { width: Math.round(width * ratio), height: Math.round(height * ratio) };
    if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
    const place = `left: ${part.x}px; top: ${part.y}px; width: ${width}px; height: ${height}px;`;
    if (canvas.style.cssText !== place) canvas.style.cssText = place;
    const context = canvas.getContext("2d");
    context?.setTransform(ratio, 0, 0, ratio, -part.x * ratio, -part.y * ratio);
    context?.clearRect(part.x, part.y, width, height);
    return context;
  }
}

/** Unlike a client rectangle, it holds where a slide is scaled as a whole. */
function offsetIn(box: Element, element: HTMLElement | null): [left: number, top: number] {
  if (!element || element === box) return [0, 0];
  const [left, top] = offsetIn(box, element.offsetParent as HTMLElement | null);
  return [left + element.offsetLeft, top + element.offsetTop];
}

/** A side that is only a little too long is kept, so that a figure can shrink and grow back for free. */
const sideFor = (needed: number, present: number): number =>
  needed <= present && present <= needed + 2 * SIZE_STEP
    ? present
    : Math.ceil(needed / SIZE_STEP) * SIZE_STEP;

const covers = (a: Box, b: Box): boolean =>
  a.x <= b.x && a.y <= b.y && b.x + b.width <= a.x + a.width && b.y + b.height <= a.y + a.height;
