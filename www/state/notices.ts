// What a playground tells its user, apart from why the scene is refused.

import type { Unopened } from "./opening.js";

/** A button beside a notice. */
export interface Offer {
  notice: string;
  title: string;
  /** The file that it is about, if any. */
  file?: File;
  take(): void;
}

export class Notices {
  #texts: readonly string[] = [];
  #offers: readonly Offer[] = [];
  /** A scene or a lesson from outside that was refused. */
  unopened: Unopened | undefined;

  get texts(): readonly string[] {
    return this.#texts;
  }

  /** The offers whose notices still stand. */
  get offers(): readonly Offer[] {
    return this.#offers.filter(({ notice }) => this.#texts.includes(notice));
  }

  add(texts: readonly string[]): void {
    this.#texts = [...new Set([...this.#texts, ...texts])];
  }

  /** Replaces any earlier offers. */
  offer(offers: Offer[]): void {
    this.#offers = offers;
    this.add(offers.map(({ notice }) => notice));
  }

  clear(): void {
    this.#texts = [];
  }
}
