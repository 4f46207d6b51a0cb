// Holds a model's values against a second set of activations, in the worker.

import { type Cells, taken, toHandle } from "../../package/cells.js";
import { type Difference, TensorHandle } from "../../package/wasm-formats/formats.js";
import { type Activations, type OpenModel, type Summary, inBatches } from "./activations.js";
import type { KnownInput } from "./compare.js";
import type { Progress } from "./files.js";

/** One of the model's values, held against one of the second set. */
export interface Match extends Difference {
  value: string;
  theirs: string;
  isByName: boolean;
}

type Pair = Pick<Match, "value" | "theirs" | "isByName">;
type Lookup = (value: string, isTheirs: boolean) => TensorHandle;

/** A model, a second set, and which of their values are the same. */
export class Pairing {
  readonly #model: OpenModel;
  readonly #other: Activations;
  /** By the model's name for a value, the second set's. */
  readonly #names: Map<string, string>;

  constructor(model: OpenModel, other: Activations, pairs: Pair[]) {
    [this.#model, this.#other] = [model, other];
    this.#names = new Map(pairs.map(({ value, theirs }) => [value, theirs]));
  }

  /** The second set's cells for those of these values that it has. */
  async theirs(values: string[], progress: Progress): Promise<Map<string, Cells>> {
    const found = await this.#other.values(
      values.flatMap((value) => this.#names.get(value) ?? []),
      progress,
    );
    return new Map(
      values.flatMap((value) => {
        const name = this.#names.get(value);
        const cells = name === undefined ? undefined : found.get(name);
        return cells ? [[value, cells]] : [];
      }),
    );
  }

  /** Fetches all that it takes to judge or to estimate these values. */
  async lookup(values: string[], progress: Progress): Promise<Lookup> {
    const needed = this.#model.handle.needs(this.matched, values);
    const ours = await this.#model.values(needed, progress);
    const theirs = await this.theirs(needed, progress);
    return (value, isTheirs) =>
      toHandle(TensorHandle, (isTheirs ? theirs : ours).get(value) as Cells, value);
  }

  get matched(): string[] {
    return [...this.#names.keys()];
  }

  /** What the second set has for a value that the model computes or, failing that, would have. */
  async input(value: string, progress: Progress): Promise<KnownInput> {
    const cells = (await this.theirs([value], progress)).get(value);
    if (cells) return { cells };
    const lookup = await this.lookup([value], progress);
    const estimate = this.#model.handle.estimate(this.matched, value, lookup);
    try {
      const bounds = estimate.bounds();
      return { cells: taken(estimate.cells()), bounds: bounds && taken(bounds) };
    } finally {
      estimate.free();
    }
  }
}

export async function matchesOf(
  model: OpenModel,
  other: Activations,
  progress: Progress,
): Promise<{ matches: Match[]; count: number }> {
  const [ours, theirs] = [await model.summaries(progress), await other.summaries(progress)];
  const paired = model.handle.pair(ours, theirs);
  const pairs = paired.map(({ isByName, ...places }) => ({
    value: (ours[places.ours] as Summary).name,
    theirs: (theirs[places.theirs] as Summary).name,
    isByName,
  }));
  const shapes = new Map(ours.map(({ name, shape }) => [name, shape]));
  const [pairing, matches]: [Pairing, Match[]] = [new Pairing(model, other, pairs), []];
  for (const batch of inBatches(pairs, ({ value }) => shapes.get(value) ?? null)) {
    const values = batch.map(({ value }) => value);
    const lookup = await pairing.lookup(values, progress);
    let reached = 0;
    const found = model.handle.differences(pairing.matched, values, (value, isTheirs) => {
      if (value === values[reached])
        progress((matches.length + reached++) / pairs.length, "Checking each node");
      return lookup(value, isTheirs);
    });
    matches.push(...found.map((difference, i) => ({ ...(batch[i] as Pair), ...difference })));
  }
  // A GPU's rounding sets off every product, and must not hide a fault further on.
  const hasFault = matches.some(({ diverges, rounding }) => diverges && !rounding);
  for (const match of matches) if (hasFault && match.rounding) match.diverges = false;
  return { matches, count: theirs.length };
}
