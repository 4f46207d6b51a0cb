// The grid of tiles in the Tiles panel, with the cells of a toy machine on a canvas.

import { cached } from "../figure/figure.js";
import { tilesFigure } from "../figure/tiles.js";
import type { Tiles } from "../layout/frame.js";
import type { Palette } from "../layout/palette.js";
import { type Artwork, CanvasInSight } from "./canvas-in-sight.js";
import type { Context } from "./context.js";
import { layered } from "./layers.js";

export class TileGrid {
  #surface: CanvasInSight | undefined;
  /** What is to be painted, and all that it depends on. */
  #wanted: { artwork: Artwork; depends: unknown[] } | undefined;
  #painted: unknown[] = [];

  get surface(): CanvasInSight | undefined {
    return this.#surface;
  }

  render(tiles: Tiles, palette: Palette, width: number, context: Context): unknown {
    const { look, pixelRatio } = context;
    const { lights } = context.pointer;
    const { cells, ...counts } = tiles;
    // Most edits leave the input's tiles as they were.
    const depends = [cells, JSON.stringify(counts), palette, width, pixelRatio, look];
    return cached([...depends, ...lights.identity], look, () => {
      const figure = tilesFigure(tiles, palette, lights, width, look, { isPainted: true });
      this.#wanted = { artwork: { ...figure, pixelRatio }, depends };
      return layered(figure, { role: "img", name: `Tiles of ${tiles.title}` });
    });
  }

  /** Call after each draw. */
  updated(root: ParentNode): void {
    const canvas = root.querySelector<HTMLCanvasElement>(".tiles canvas");
    if (!canvas || !this.#wanted) return;
    if (this.#surface?.canvas !== canvas)
      [this.#surface, this.#painted] = [new CanvasInSight(canvas), []];
    const { artwork, depends } = this.#wanted;
    if (depends.every((part, i) => part === this.#painted[i])) this.#surface.keepCovered();
    else this.#surface.paint(artwork);
    this.#painted = depends;
  }
}
