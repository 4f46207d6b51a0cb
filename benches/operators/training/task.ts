// The two programs' networks, as the libraries that cannot run Python are given them.

import { type Run, run } from "../../../dist/package/index.js";
import small from "../../training.py?raw";
import transformer from "../../../www/showpieces/sorting.py?raw";

export const PROGRAMS = { small, transformer };
export type Network = keyof typeof PROGRAMS;

export interface Cells {
  shape: number[];
  data: Float32Array<ArrayBuffer>;
}

/** Letters and labels are one-hot, since neither library has a quick gradient for a look-up. */
export interface Batch {
  x: Cells;
  y: Cells;
  rate: number;
}

export interface Task {
  network: Network;
  /** By their paths in the model. A linear layer's has a row for each input. */
  weights: Record<string, Cells>;
  /** Those of the program's first iterations, which are used in turn. */
  batches: Batch[];
  betas: [number, number];
  decay: number;
  /** The program's own, at the last of those batches. */
  loss: number;
}

/** Runs one iteration to its end, and gives its loss. */
export type Iterate = (batch: number) => number | Promise<number>;

export const [LENGTH, WIDTH, LETTERS] = [6, 48, 27];
const BATCHES = 8;

const layers = (...names: string[]): string[] =>
  names.flatMap((name) => [`${name}.weight`, `${name}.bias`]);

const PATHS: Record<Network, string[]> = {
  small: layers("[0]", "[2]", "[4]"),
  transformer: [
    ".places",
    ...["embed", "attend.q", "attend.k", "attend.v"].map((name) => `.${name}.weight`),
    ...layers(".norm1", ".attend.out", ".norm2", ".mlp[0]", ".mlp[2]", ".norm3", ".unembed"),
  ],
};

function cells(result: Run<unknown>, name: string, isTurned = false): Cells {
  using tensor = result.value(name);
  using laid = tensor.transpose(isTurned ? {} : { axes: tensor.shape.map((_, axis) => axis) });
  const numbers = laid.toTypedArray() as ArrayLike<number | bigint>;
  return { shape: laid.shape, data: Float32Array.from(numbers, Number) };
}

function oneHot({ data: labels }: Cells, classes: number): Cells {
  const data = new Float32Array(labels.length * classes);
  labels.forEach((label, row) => (data[row * classes + label] = 1));
  return { shape: [labels.length, classes], data };
}

export function taskOf(network: Network): Task {
  const at = (iteration: number): Run<unknown> => run({ code: PROGRAMS[network], iteration });
  const batch = (i: number): Batch => {
    using result = at(i);
    if (network === "small")
      return { x: cells(result, "x"), y: oneHot(cells(result, "y"), 2), rate: 0.01 };
    const [x, y] = ["words", "wanted"].map((name) => oneHot(cells(result, name), LETTERS));
    return { x, y, rate: (0.01 * (i + 1)) / 30 } as Batch;
  };
  using first = at(0);
  using last = at(BATCHES - 1);
  const weight = (path: string): [string, Cells] => [
    path,
    cells(first, `model${path}`, ![".places", ".embed.weight"].includes(path)),
  ];
  return {
    network,
    weights: Object.fromEntries(PATHS[network].map(weight)),
    batches: Array.from({ length: BATCHES }, (_, i) => batch(i)),
    ...(network === "small"
      ? { betas: [0.9, 0.999], decay: 0 }
      : { betas: [0.9, 0.99], decay: 0.1 }),
    loss: cells(last, "loss").data[0] as number,
  };
}
