import { replaceWorker } from "./engine.js";

/** Work that has run this long is stopped, and not waited for, when it is superseded. */
const PATIENCE_MS = 1000;

type Job = (signal: AbortSignal) => Promise<void>;

/** Runs one job at a time. Of the jobs that arrive meanwhile, only the newest runs. */
export class LatestWins {
  #next: Job | undefined;
  #running: { controller: AbortController; since: number } | undefined;
  #impatience: ReturnType<typeof setTimeout> | undefined;
  readonly #ended: (() => void) | undefined;

  /** `ended` is called after each job, once `isBusy` tells whether another follows. */
  constructor(ended?: () => void) {
    this.#ended = ended;
  }

  get isBusy(): boolean {
    return this.#running !== undefined;
  }

  /** `stopsSlowWork` says that the running job's result is worthless now. */
  submit(job: Job, stopsSlowWork = false): void {
    this.#next = job;
    if (!this.#running) return void this.#drain();
    this.#running.controller.abort();
    if (stopsSlowWork) {
      this.#impatience ??= setTimeout(
        replaceWorker,
        this.#running.since + PATIENCE_MS - performance.now(),
      );
    }
  }

  async #drain(): Promise<void> {
    const job = this.#next;
    if (!job) return;
    this.#next = undefined;
    this.#running = { controller: new AbortController(), since: performance.now() };
    try {
      await job(this.#running.controller.signal);
    } finally {
      clearTimeout(this.#impatience);
      this.#running = this.#impatience = undefined;
      void this.#drain();
      this.#ended?.();
    }
  }
}
