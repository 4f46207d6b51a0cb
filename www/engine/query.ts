import { same } from "../scene/scene.js";
import { ask } from "./engine.js";
import type { Outcome } from "./protocol.js";
import { LatestWins } from "./latest.js";

/** A question for the worker that is asked again whenever what it depends on changes. */
export class Query<T> {
  readonly #jobs: LatestWins;
  #depends: unknown[] | undefined;
  #outcome: Outcome<T> | undefined;

  constructor(redraw: () => void) {
    this.#jobs = new LatestWins(redraw);
  }

  get isBusy(): boolean {
    return this.#jobs.isBusy;
  }

  /** It may be the answer to an earlier question. */
  get latest(): Outcome<T> | undefined {
    return this.#outcome;
  }

  /** Gives the latest answer. */
  get(depends: unknown[], question: Parameters<typeof ask<T>>[0]): Outcome<T> | undefined {
    if (!this.#depends?.every((old, i) => same(old, depends[i]))) {
      this.#depends = depends;
      this.#jobs.submit(async (signal) => {
        this.#outcome = (await ask(question, signal)) ?? this.#outcome;
      });
    }
    return this.#outcome;
  }
}
