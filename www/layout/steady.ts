// The end of a scale over the iterations of a run. It must not flicker, and must let growth be seen.

/** A scale that reaches this many times further than its numbers would leave them blank. */
const PALEST = 16;
/** Finer than an axis's ticks, so that colours are not paler than they need be. */
const ENDS = [1, 2, 3, 5];

/** The least of these digits times a power of ten that reaches `size`. */
export function roundedUp(size: number, digits = [1, 2, 5]): number {
  const power = Math.floor(Math.log10(size));
  const rounds = [...digits, 10].map((digit) => Number(`${digit}e${power}`));
  return Math.min(rounds.find((round) => round >= size) ?? size, Number.MAX_VALUE);
}

export class SteadyScale {
  /** By a rounded size, the first and the last iteration that have been seen to have it. */
  readonly #seen = new Map<number, { first: number; last: number }>();

  /** Notes an iteration's own size, and gives the end of its scale. It is 0 while all sizes are. */
  end(iteration: number, size: number): number {
    if (size > 0) this.#note(iteration, roundedUp(size, ENDS));
    const greatest = this.#greatest(() => true);
    const soFar = this.#greatest(({ first }) => first <= iteration);
    // Half of the run so far is long enough to even out the noise of batches.
    const fromLately = this.#greatest(({ last }) => 2 * last >= iteration);
    let end = soFar === 0 || greatest <= PALEST * soFar ? greatest : soFar;
    if (fromLately > 0) while (end > PALEST * fromLately) end = Number((end / 10).toPrecision(1));
    return end;
  }

  #note(iteration: number, size: number): void {
    const { first = iteration, last = iteration } = this.#seen.get(size) ?? {};
    this.#seen.set(size, { first: Math.min(first, iteration), last: Math.max(last, iteration) });
  }

  #greatest(counts: (seen: { first: number; last: number }) => boolean): number {
    return Math.max(0, ...[...this.#seen].flatMap(([size, seen]) => (counts(seen) ? size : [])));
  }
}
