// A playground's band of time, which is fetched when a program first turns out to have several iterations.

import { html, nothing } from "lit";
import type { Figure, Look } from "../figure/figure.js";
import type { Control } from "../forms/form.js";
import { OnDemand } from "../forms/on-demand.js";
import type { Store } from "../state/store.js";
import type { Context, Time } from "../views/context.js";
import type { Band } from "./band.js";

export class TimePanel implements Time {
  readonly #store: Store;
  readonly #band: OnDemand<Band>;
  #waiting: (() => void)[] = [];

  constructor(store: Store, trainsUnasked: boolean) {
    this.#store = store;
    this.#band = new OnDemand(
      store,
      async () => new (await import("./band.js")).Band(store, trainsUnasked),
    );
  }

  get isBusy(): boolean {
    return !!this.#band.present?.isBusy;
  }

  get isRunning(): boolean {
    return !!this.#band.present?.run.isRunning;
  }

  figure(look: Look): Figure | undefined {
    return this.#store.frame?.training && this.#band.present?.figure(look);
  }

  drawn(): Promise<void> {
    this.#store.redraw();
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  render(context: Context): Control {
    const store = this.#store;
    if (!store.isTraining) return nothing;
    this.#band.ask()?.run.begin();
    if (!store.shows("time")) return nothing;
    const drawn = this.#band.render((band) => band.render(context));
    return this.#band.present ? drawn : html`<div class="time">${drawn}</div>`;
  }

  /** Call after each draw. A run waits for the pictures of its last iteration, and for a reader who is at work on them. */
  updated({ isDrawn, isHeld }: { isDrawn: boolean; isHeld: boolean }): void {
    const isWaitedFor = this.#waiting.length > 0;
    if (isDrawn) for (const resolve of this.#waiting.splice(0)) resolve();
    const mayGoOn = !isHeld || !!this.#band.present?.run.isBusy;
    this.#band.present?.run.updated(isDrawn && mayGoOn && !isWaitedFor);
  }
}
