// Plays a collective hop by hop. The place after the last hop shows its result.

import { type TemplateResult, html } from "lit";
import { live } from "lit/directives/live.js";
import { iconButton } from "../forms/form.js";
import { type DevicesReport, type HopsReport, same } from "../scene/scene.js";
import type { Store } from "../state/store.js";

/** Long enough to see the cells land, and to read the sums. */
const HOP_MS = 2200;
const START_MS = 900;

export class HopPlayer {
  readonly #store: Store;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  pause(): void {
    if (this.#timer === undefined) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#store.redraw();
  }

  #go({ form, backward }: DevicesReport, { count }: HopsReport, place: number): void {
    this.#store.look({ form, backward, hop: place > count ? undefined : place });
  }

  /** It stops as soon as anything else takes the panel elsewhere. */
  #play(report: DevicesReport, hops: HopsReport, place: number, wait = HOP_MS): void {
    const store = this.#store;
    this.#go(report, hops, place);
    const where = (): unknown => [store.view.form, store.view.hop, store.view.step, store.panel];
    const left = where();
    const next = async (): Promise<void> => {
      const timer = this.#timer;
      await store.idle();
      if (timer !== this.#timer) return;
      if (same(where(), left) && store.frame?.devices?.hops) this.#play(report, hops, place + 1);
      else this.pause();
    };
    this.#timer = place > hops.count ? undefined : setTimeout(next, wait);
  }

  render(report: DevicesReport, hops: HopsReport): TemplateResult {
    const [{ count }, { view }] = [hops, this.#store];
    // A key that is held down must go on from where it has got to, and not from what is drawn.
    const asked = this.#store.isBusy && same(view.form, report.form) ? view.hop : hops.hop;
    const place = Math.min(asked ?? Infinity, count + 1);
    const go = (to: number): void => {
      this.pause();
      this.#go(report, hops, to);
    };
    const isPlaying = this.#timer !== undefined;
    const toggle = (): void => {
      if (isPlaying) this.pause();
      else if (place > count) this.#play(report, hops, 0, START_MS);
      else this.#play(report, hops, place + 1);
    };
    const words = place > count ? "done" : place === 0 ? "before" : `hop ${place} of ${count}`;
    return html`<div class="tools hops" role="group" aria-label="Hops" data-path="hop">
      <button class="play ${isPlaying ? "playing" : ""}" @click=${toggle}>
        ${isPlaying ? "Pause" : "Play"}<span class="unseen"> the hops</span>
      </button>
      ${iconButton("‹", "Previous hop", () => go(place - 1), place > 0)}
      <input
        type="range"
        aria-label="Hop"
        aria-valuetext=${words}
        min="0"
        max=${count + 1}
        .value=${live(String(place))}
        @input=${({ target }: Event) => go(Number((target as HTMLInputElement).value))}
      />
      ${iconButton("›", "Next hop", () => go(place + 1), place <= count)}
      <span aria-hidden="true">${words}</span>
    </div>`;
  }
}
