// Play: previews one cell of the result after another.

import { sweepOf } from "../layout/sweep.js";
import { same } from "../scene/scene.js";
import type { Pointer } from "./pointer.js";
import type { Store } from "./store.js";

export const SWEEP_INTERVAL_MS = 900;
const MAX_CELLS = 256;

export class Sweep {
  readonly #store: Store;
  readonly #pointer: Pointer;
  #playing: { timer: ReturnType<typeof setInterval>; isUnasked: boolean } | undefined;

  constructor(store: Store, pointer: Pointer) {
    [this.#store, this.#pointer] = [store, pointer];
  }

  get isPlaying(): boolean {
    return this.#playing !== undefined;
  }

  /** A sweep that starts unasked gives way to anything that the reader does. */
  play({ isUnasked = false } = {}): void {
    this.stop();
    this.#playing = { timer: setInterval(() => this.#advance(), SWEEP_INTERVAL_MS), isUnasked };
    if (!isUnasked) this.#advance();
    this.#store.redraw();
  }

  /** Stays on the cell that it has reached. */
  pause(): void {
    const { cell } = this.#pointer.lights;
    this.stop();
    if (cell) this.#pointer.pin(cell);
  }

  stop(): void {
    if (!this.#playing) return;
    clearInterval(this.#playing.timer);
    this.#playing = undefined;
    this.#pointer.hover(undefined);
    this.#store.redraw();
  }

  giveWay(): void {
    if (this.#playing?.isUnasked) this.stop();
  }

  #advance(): void {
    const { frame } = this.#store;
    if (!frame || document.hidden) return;
    const cells = frame.exercise ? [] : sweepOf(frame, MAX_CELLS);
    const at = cells.findIndex((cell) => same(cell, this.#pointer.lights.cell));
    if (cells.length === 0) this.stop();
    else this.#pointer.hover(cells[(at + 1) % cells.length]);
  }
}
