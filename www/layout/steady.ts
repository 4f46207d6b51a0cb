// The end of a scale over the iterations of a run. It must not flicker, and must let growth be seen.

/** An iteration takes the whole run's scale unless that is more than this many times its own. */
const PALEST = 16;

/** The least of 1, 2 and 5 times a power of ten that reaches `size`. */
export function roundedUp(size: number): number {
  const power = Math.floor(Math.log10(size));
  const rounds = [1, 2, 5, 10].map((digit) => Number(`${digit}e${power}`));
  return Math.min(rounds.find((round) => round >= size) ?? size, Number.MAX_VALUE);
}

export class SteadyScale {
  /** The iterations that have been seen to pass all before them, in order. */
  #records: { iteration: number; end: number }[] = [];

  /** Notes an iteration's own size, and gives the end of its scale. It is 0 while all sizes are. */
  end(iteration: number, size: number): number {
    const before = this.#records.findLast((record) => record.iteration <= iteration)?.end ?? 0;
    const own = Math.max(before, size > 0 ? roundedUp(size) : 0);
    if (own > before)
      this.#records = [
        ...this.#records.filter((record) => record.iteration < iteration),
        { iteration, end: own },
        ...this.#records.filter((record) => record.iteration > iteration && record.end > own),
      ];
    const greatest = this.#records.at(-1)?.end ?? 0;
    return own === 0 || greatest <= PALEST * own ? greatest : own;
  }
}
