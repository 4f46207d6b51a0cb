// The unseen elements of a grid, which are brought up to date once the picture is on screen.

import { noChange } from "lit";
import { AsyncDirective, type ChildPart, directive } from "lit/async-directive.js";

/** Short enough that a key pressed meanwhile is not felt to wait. */
const SLICE_MS = 3;

/** In the order in which they fell behind. */
const queue = new Set<Unhurried>();
/** The grids around them, which tell a screen reader to wait. */
const busy = new Set<Element>();

async function catchUp(): Promise<void> {
  await new Promise(requestAnimationFrame);
  while (queue.size > 0) {
    // oxlint-disable-next-line no-await-in-loop -- the pauses are the point.
    await new Promise((resolve) => setTimeout(resolve));
    workUntil(performance.now() + SLICE_MS);
  }
}

export const catchUpAtOnce = (): void => workUntil(Infinity);

function workUntil(pause: number): void {
  for (const part of queue) {
    queue.delete(part);
    part.flush();
    if (queue.size > 0 && performance.now() > pause) return;
  }
  for (const grid of busy) grid.removeAttribute("aria-busy");
  busy.clear();
}

class Unhurried extends AsyncDirective {
  #isDrawn = false;
  #owed: (() => unknown) | undefined;

  render(draw: () => unknown): unknown {
    this.#isDrawn = true;
    return draw();
  }

  override update({ parentNode }: ChildPart, [draw]: [() => unknown]): unknown {
    if (!this.#isDrawn) return this.render(draw);
    if (busy.size === 0) void catchUp();
    const grid = (parentNode as Element).closest("[data-grid]") as Element;
    if (!busy.has(grid)) grid.setAttribute("aria-busy", "true");
    busy.add(grid);
    this.#owed = draw;
    queue.add(this);
    return noChange;
  }

  /** A part that has been replaced must not draw over its successor. */
  flush(): void {
    const draw = this.#owed;
    if (!draw || !this.isConnected) return;
    this.#owed = undefined;
    this.setValue(draw());
  }

  protected override reconnected(): void {
    queueMicrotask(() => this.flush());
  }
}

/** For the contents of a grid, or of one of its rows. The first drawing never waits. */
export const unhurried = directive(Unhurried);
