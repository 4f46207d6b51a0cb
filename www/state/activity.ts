// Whether a playground is waiting for the worker, and whether that has gone on long enough to say so.

import { LatestWins } from "../engine/latest.js";

const SLOW_MS = 500;

export class Activity {
  readonly #jobs = new LatestWins(() => this.#ended());
  readonly #changed: () => void;
  #slowness: ReturnType<typeof setTimeout> | undefined;
  #isSlow = false;
  #waiting: (() => void)[] = [];
  /** The last in the line of errands, while there are any. */
  #errand: Promise<void> | undefined;

  /** `changed` is called after each job, and when one turns out to be slow. */
  constructor(changed: () => void) {
    this.#changed = changed;
  }

  get isBusy(): boolean {
    return this.#jobs.isBusy || this.#errand !== undefined;
  }

  get isSlow(): boolean {
    return this.#isSlow;
  }

  async idle(): Promise<void> {
    if (this.isBusy) await new Promise<void>((resolve) => this.#waiting.push(resolve));
  }

  /** `supersedes` says that the result of the job in hand is worthless now. */
  submit(job: (signal: AbortSignal) => Promise<void>, supersedes: boolean): void {
    this.#jobs.submit(job, supersedes);
    this.#slowness ??= setTimeout(() => {
      this.#isSlow = true;
      this.#changed();
    }, SLOW_MS);
  }

  /** Runs an errand after any earlier ones. Unlike a job, it is never dropped for a newer one. */
  async run(errand: () => Promise<void>): Promise<void> {
    const own = (this.#errand = this.#errand ? this.#errand.then(errand, errand) : errand());
    try {
      await own;
    } finally {
      if (this.#errand === own) this.#errand = undefined;
      this.#ended();
    }
  }

  #ended(): void {
    if (!this.isBusy) {
      clearTimeout(this.#slowness);
      [this.#slowness, this.#isSlow] = [undefined, false];
      for (const resolve of this.#waiting.splice(0)) resolve();
    }
    this.#changed();
  }
}
