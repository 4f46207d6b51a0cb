// A set of activations: those that a model gives on its inputs, or those that a file holds.

import { type Cells, toHandle } from "../../package/cells.js";
import { refusal } from "../../package/errors.js";
import * as readers from "../../package/readers.js";
import { type Summary, TensorHandle, summarise } from "../../package/wasm-formats/formats.js";
import { sizeOf } from "../scene/scene.js";
import { weightsAmong } from "./file-names.js";
import { type Progress, type Source, bytesOf, listingOf } from "./files.js";
import { isProblem } from "./protocol.js";
import { type Inference, type RuntimeAddress, infer } from "./runtime.js";

export type { Summary };

export interface Activations {
  /** Why a model could run only in part, once it has run. */
  readonly misfit?: readers.Misfit | undefined;
  /** In the order in which they were computed. */
  summaries(progress: Progress): Promise<Summary[]>;
  values(names: string[], progress: Progress): Promise<Map<string, Cells>>;
}

/** Everything that a new worker needs to run a model again. */
export interface ModelJob {
  source: Source;
  /** The files that hold its weights. */
  dataFiles: File[];
  feeds: readers.Feeds;
  /** It changes whenever the graph's inputs do. */
  trial: number;
  runtime?: RuntimeAddress;
}

/** The runtime is asked for this many cells at a time, and no more are kept. */
const BATCH_CELLS = 1 << 25;

/** In order, in groups that are small enough to hold. An unknown size counts as a large one. */
export function inBatches<T>(items: T[], shapeOf: (item: T) => number[] | null): T[][] {
  const batches: T[][] = [];
  let room = 0;
  for (const item of items) {
    const cells = sizeOf(shapeOf(item) ?? [BATCH_CELLS / 128]);
    if (cells > room || batches.length === 0) [room] = [BATCH_CELLS, batches.push([])];
    batches.at(-1)?.push(item);
    room -= cells;
  }
  return batches;
}

const summaryOf = (name: string, cells: Cells): Summary =>
  summarise(name, toHandle(TensorHandle, cells, name));

export const fileActivations = (source: Source): Activations => ({
  async summaries(progress) {
    const listing = await listingOf(source, progress);
    return listing.entries.flatMap(({ name, dtype }, i) =>
      dtype ? [summaryOf(name, listing.read(i))] : [],
    );
  },
  async values(names) {
    const listing = await listingOf(source);
    const entryOf = (wanted: string): number =>
      listing.entries.findIndex(({ name }) => name === wanted);
    return new Map(names.map((name) => [name, listing.read(entryOf(name))]));
  },
});

export class OpenModel implements Activations {
  readonly handle: readers.Model;
  readonly #bytes: Uint8Array<ArrayBuffer>;
  readonly #externalData: Inference["externalData"] = [];
  #job: ModelJob;
  #kept = new Map<string, Cells>();
  #summaries: Summary[] | undefined;
  #misfit: readers.Misfit | undefined;

  constructor(bytes: Uint8Array<ArrayBuffer>, job: ModelJob) {
    [this.handle, this.#bytes, this.#job] = [readers.readModel(bytes), bytes, job];
  }

  get misfit(): readers.Misfit | undefined {
    return this.#misfit;
  }

  /** Takes on a job's feeds and data files. */
  async prepare(job: ModelJob): Promise<this> {
    if (job.trial !== this.#job.trial)
      [this.#kept, this.#summaries, this.#misfit] = [new Map(), undefined, undefined];
    this.#job = job;
    readers.feed(this.handle, job.feeds, true);
    const missing =
      job.dataFiles.length > this.#externalData.length ? this.report().missingFiles : [];
    for (const [path, file] of weightsAmong(missing, job.dataFiles)) {
      const data = await bytesOf(file);
      this.handle.attach(path, data);
      this.#externalData.push({ path, data });
    }
    return this;
  }

  report(): readers.ModelReport {
    return this.handle.report(true, false) as readers.ModelReport;
  }

  /** Those of these values whose cells the file or the feeds give. */
  known(names: string[]): Map<string, Cells> {
    this.handle.find(names);
    const found = names.map((name) => [name, readers.cellsIn(this.handle, name)] as const);
    return new Map(found.flatMap(([name, cells]) => (cells ? [[name, cells]] : [])));
  }

  async summaries(progress: Progress): Promise<Summary[]> {
    if (this.#summaries) return this.#summaries;
    const batches = inBatches(
      this.report().nodes.flatMap(({ outputs }) => outputs),
      ({ shape }) => shape,
    );
    const summaries: Summary[] = [];
    for (const [i, batch] of batches.entries()) {
      const names = batch.map(({ name }) => name);
      const values = await this.values(names, (_, doing) =>
        progress(i ? i / batches.length : undefined, doing),
      );
      for (const name of names) {
        const cells = values.get(name);
        if (cells) summaries.push(summaryOf(name, cells));
      }
    }
    return (this.#summaries = summaries);
  }

  async values(names: string[], progress: Progress): Promise<Map<string, Cells>> {
    const { runtime } = this.#job;
    if (names.every((name) => this.#kept.has(name))) return this.#kept;
    if (!runtime) throw refusal("", "this copy of the page does not carry ONNX Runtime");
    this.#kept = new Map();
    const inputs = this.known(this.report().inputs.map(({ name }) => name));
    const run = (model: Uint8Array, outputs: string[]): Promise<Map<string, Cells>> =>
      infer(runtime, { model, externalData: this.#externalData, inputs }, outputs, progress);
    const runPart = async ({ lost }: readers.Misfit): Promise<Map<string, Cells>> => {
      const outputs = [...new Set(names)].filter((name) => !lost.includes(name));
      return outputs.length > 0 ? run(this.handle.runnablePart(lost, outputs), outputs) : new Map();
    };
    if (this.#misfit) return (this.#kept = await runPart(this.#misfit));
    const whole = new Blob([this.#bytes, this.handle.asOutputs(names) as BlobPart]);
    try {
      this.#kept = await run(new Uint8Array(await whole.arrayBuffer()), [...new Set(names)]);
    } catch (error) {
      const misfit = this.handle.misfit();
      if (!misfit || !isProblem(error)) throw error;
      this.#kept = await runPart(misfit).catch(() => {
        throw refusal("", `${misfit.explanation} ${error.reason}`, error.kind);
      });
      this.#misfit = misfit;
    }
    return this.#kept;
  }
}
