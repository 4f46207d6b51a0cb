// The one selection: hovering previews it, and a click or an arrow key pins it.

import { ask } from "../engine/engine.js";
import { LatestWins } from "../engine/latest.js";
import { Lights } from "../figure/lights.js";
import { matrixRows } from "../figure/tiles.js";
import { type Picture, positionIn, windowsOf } from "../layout/frame.js";
import { blocksOf, contains, indexAt, matrixOf } from "../layout/grid.js";
import { endsOfWindow, stopNear } from "../layout/window.js";
import { isInput, isOfStep, producerOf, readersOf, withId } from "../scene/overview.js";
import {
  type CellRef,
  type Overview,
  type TensorInfo,
  clamp,
  positionOf,
  same,
} from "../scene/scene.js";
import type { Selection, View } from "../scene/view.js";
import { indexAfterKey } from "./grid-keys.js";
import type { Store } from "./store.js";

export class Pointer {
  /** Until the reader selects something, any selection is the one that came with the scene. */
  hasChosen = false;
  readonly #store: Store;
  readonly #jobs = new LatestWins();
  #hovered: Selection | undefined;
  /** The frame in which the hovered cell was last traced. */
  #traced: unknown;
  /** A preview is of one frame, and goes with it. */
  #preview: { lights: Lights; frame: unknown } | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  get pinned(): Lights {
    return new Lights(this.#store.frame?.view.selection, this.#store.frame?.trace);
  }

  get lights(): Lights {
    return this.#preview && this.#preview.frame === this.#store.frame
      ? this.#preview.lights
      : this.pinned;
  }

  hover(selection: Selection | undefined): void {
    if (same(selection, this.#hovered)) return;
    this.#hovered = selection;
    this.#trace();
  }

  /** Call after each draw. An edit changes what the cell under a resting pointer is made of. */
  follow(): void {
    const store = this.#store;
    if (this.#hovered && !store.isBusy && this.#traced !== store.frame) this.#trace();
  }

  #trace(): void {
    const store = this.#store;
    this.#traced = store.isBusy ? undefined : store.frame;
    this.#jobs.submit(async (signal) => {
      const [{ frame }, selection] = [store, this.#hovered];
      const isConcealed = frame?.exercise?.isRevealed === false && !frame.exercise.placed;
      if (isConcealed && !this.#preview) return;
      const cell =
        selection && "tensor" in selection && !store.isBusy && !isConcealed ? selection : undefined;
      const hasTraces = frame?.exchange ?? frame?.overview.mesh;
      const tile = !cell && hasTraces && !store.isBusy ? selection : undefined;
      const traced = cell ?? tile;
      const tracing =
        frame &&
        traced &&
        ask(
          (api) => api.trace(store.request(), frame.view, traced, windowsOf(frame.stage.pictures)),
          signal,
        );
      const trace = (await tracing)?.value;
      const isShown =
        this.#hovered &&
        !isConcealed &&
        (trace || (selection && !("tensor" in selection) && !store.isOnMesh));
      this.#preview = isShown ? { lights: new Lights(selection, trace), frame } : undefined;
      store.redraw();
    });
  }

  pin(selection: Selection | undefined): void {
    this.hasChosen = true;
    this.#preview = this.#hovered = undefined;
    const store = this.#store;
    const { tiles, devices } = store.frame ?? {};
    if (!selection) store.look({ selection });
    else if ("tensor" in selection) {
      // The devices leave a chosen form for a cell of another tensor.
      const left = selection.tensor !== store.view.form?.tensor && {
        form: undefined,
        hop: undefined,
      };
      store.look({ selection, ...left, ...this.#reveal(selection) });
    } else store.look({ selection: { ...selection, of: (tiles ?? devices?.form)?.tensor } });
  }

  /** Selects a cell, and turns to the step that works it out. */
  walkTo(cell: CellRef): void {
    const [info, overview] = [this.#store.tensor(cell.tensor), this.#store.frame?.overview];
    this.pin(cell);
    if (info && overview)
      this.#store.look({ step: stepExplaining(overview, info, this.#store.view.step) });
  }

  picture(name: string | undefined): Picture | undefined {
    return this.#store.frame?.stage.pictures.find(({ info }) => info.name === name);
  }

  /** The changes that bring a cell into view. Freed sliders follow the selection. */
  #reveal({ tensor, index }: CellRef): Partial<View> {
    const { frame, view } = this.#store;
    const [info, picture] = [this.#store.tensor(tensor), this.picture(tensor)];
    const input = frame && info && isInput(frame.overview, info) ? tensor : view.input;
    if (
      !frame ||
      !info ||
      (picture &&
        contains(
          picture.grid.ranges.map((span) => [span]),
          index.slice(0, picture.info.shape.length),
        ))
    )
      // Its own map stays put, and the others line up with it.
      return {
        input,
        sliders: [],
        centre: picture && view.zoom > 1 ? middleOf(picture) : view.centre,
      };
    const isAtHand = picture || isOfStep(frame.overview, info, view.step);
    const step = isAtHand ? view.step : stepExplaining(frame.overview, info, view.step);
    return {
      input,
      sliders: [],
      step,
      centre:
        view.zoom === 1
          ? view.centre
          : picture
            ? positionIn(picture, index)
            : positionOf(index, info.shape),
    };
  }

  /** What a pointer event is over, in any figure. */
  target(event: MouseEvent, over = event.target as Element): Selection | undefined {
    const element = over.closest<SVGElement>(
      "[data-tensor], [data-raster], [data-tile], [data-chip], [data-matrix]",
    );
    if (!element) return undefined;
    const { tensor, index, raster, tile, from, chip, matrix } = element.dataset;
    if (tensor) return { tensor, index: index ? index.split(",").map(Number) : [] };
    if (tile) return { tile: Number(tile), ...(from && { from: Number(from) }) };
    // Shares of the box hold even where a slide scales the whole playground.
    const { left, top, width, height } = element.getBoundingClientRect();
    const part = (at: number, of: number, count: number): number =>
      clamp(Math.floor((at / of) * count), 0, count - 1);
    const place = (rows: number, columns: number): [number, number] => [
      part(event.clientY - top, height, rows),
      part(event.clientX - left, width, columns),
    ];
    const exchange = this.#store.frame?.exchange;
    if (matrix && exchange) {
      const [row, column] = place(matrixRows(exchange), matrixRows(exchange));
      return { tile: column * exchange.span, from: row * exchange.span };
    }
    if (chip) {
      const [count, columns] = [this.#store.frame?.tiles?.bytes.length ?? 1, Number(chip)];
      const [row, column] = place(Math.ceil(count / columns), columns);
      return row * columns + column < count ? { tile: row * columns + column } : undefined;
    }
    const grid = this.picture(raster)?.grid;
    const block = grid && blocksOf(grid)[0];
    const found =
      block && indexAt(grid, block, ...place(matrixOf(grid).rows, matrixOf(grid).columns));
    return found && raster
      ? { tensor: raster, index: this.picture(raster)?.isPhoto ? [...found, 0] : found }
      : undefined;
  }

  /** Slides the current step's window over the cell that a pressed pointer is on. Returns whether there is one to slide. */
  slideWindow(over: Selection | undefined): boolean {
    const { frame, view } = this.#store;
    const { sliding, inputs: [, second] = [] } = frame?.overview.steps[view.step] ?? {};
    const { stops: stopsId = 0, under: underId } =
      (frame && endsOfWindow(frame.overview, view.step)) ?? {};
    const cell = over && "tensor" in over ? over : undefined;
    const under = this.#store.tensor(cell?.tensor)?.subject;
    const stops =
      frame && under && under.id === underId
        ? withId(frame.overview, stopsId, under.role)
        : undefined;
    if (!frame || !sliding || !cell || !stops) return false;
    const pinned = this.pinned.cell?.tensor === stops.name ? this.pinned.cell : undefined;
    // Only a kernel with axes of channels mixes them. Otherwise the window goes where the pointer is.
    const kernel = withId(frame.overview, second ?? -1);
    const start =
      (kernel?.shape.length ?? 0) > sliding.axes.length
        ? (pinned?.index ?? stops.shape.map(() => 0))
        : cell.index;
    const stop = { tensor: stops.name, index: stopNear(sliding, cell.index, start, stops.shape) };
    if (!same(stop, pinned)) this.pin(stop);
    return true;
  }

  /** Moves the selection within a grid. Returns whether the key is one that does so. */
  move(picture: Picture, event: KeyboardEvent): boolean {
    const { name } = picture.info;
    const { selection } = this.#store.view;
    const from =
      selection && "tensor" in selection && selection.tensor === name ? selection.index : undefined;
    const firstLit = this.pinned.of(name)?.blocks[0]?.map((runs) => runs[0]?.[0] ?? 0);
    const index = indexAfterKey(picture, event, from, firstLit);
    if (index) this.pin({ tensor: name, index });
    return !!index;
  }
}

/** A value is worked out by the step that makes it, and a gradient by the steps that read the value. */
function stepExplaining(overview: Overview, info: TensorInfo, current: number): number {
  const { id, role } = info.subject;
  const [producer, readers] = [producerOf(overview, id), readersOf(overview, id)];
  const reader = readers.includes(current) ? current : readers[0];
  return (role === "gradient" ? (reader ?? producer) : (producer ?? reader)) ?? current;
}

const middleOf = (picture: Picture): number[] =>
  positionIn(
    picture,
    picture.grid.ranges.map(([begin, end]) => (begin + end - 1) / 2),
  );
