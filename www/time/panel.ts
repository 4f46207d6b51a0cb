// A playground's band of time, which is fetched when a program first turns out to have several iterations.

import { html, nothing } from "lit";
import type { Figure, Look } from "../figure/figure.js";
import { type Control, reason } from "../forms/form.js";
import type { Store } from "../state/store.js";
import type { Context, Time } from "../views/context.js";
import type { Band } from "./band.js";

export class TimePanel implements Time {
  readonly #store: Store;
  readonly #trainsUnasked: boolean;
  #band: Band | "unasked" | "fetching" | "failed" = "unasked";
  #waiting: (() => void)[] = [];

  constructor(store: Store, trainsUnasked: boolean) {
    [this.#store, this.#trainsUnasked] = [store, trainsUnasked];
  }

  get #fetched(): Band | undefined {
    return typeof this.#band === "string" ? undefined : this.#band;
  }

  get isBusy(): boolean {
    return this.#fetched?.isBusy ?? this.#band === "fetching";
  }

  get isRunning(): boolean {
    return !!this.#fetched?.run.isRunning;
  }

  figure(look: Look): Figure | undefined {
    return this.#store.frame?.training && this.#fetched?.figure(look);
  }

  drawn(): Promise<void> {
    this.#store.redraw();
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  render(context: Context): Control {
    const store = this.#store;
    if (!store.isTraining) return nothing;
    if (this.#band === "unasked") void this.#fetch();
    this.#fetched?.run.begin();
    if (!store.shows("time")) return nothing;
    if (this.#band === "failed")
      return html`<div class="time">
        ${reason("the curves could not be fetched; reload to try again")}
      </div>`;
    return this.#fetched?.render(context) ?? html`<div class="time"></div>`;
  }

  /** Call after each draw. A run waits for the pictures of its last iteration, and for a reader who is at work on them. */
  updated({ isDrawn, isHeld }: { isDrawn: boolean; isHeld: boolean }): void {
    const isWaitedFor = this.#waiting.length > 0;
    if (isDrawn) for (const resolve of this.#waiting.splice(0)) resolve();
    const mayGoOn = !isHeld || !!this.#fetched?.run.isBusy;
    this.#fetched?.run.updated(isDrawn && mayGoOn && !isWaitedFor);
  }

  async #fetch(): Promise<void> {
    this.#band = "fetching";
    this.#band = await import("./band.js").then(
      ({ Band }) => new Band(this.#store, this.#trainsUnasked),
      () => "failed" as const,
    );
    this.#store.redraw();
  }
}
