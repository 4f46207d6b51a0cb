// A model that is open: it takes files and inputs, runs, and is compared with a second set of activations.

import type { Feeds, Misfit, ModelReport, NodeReport } from "../../../package/readers.js";
import type { Observed } from "../../compare/observed.js";
import type { ModelJob, Summary } from "../../engine/activations.js";
import { isModel, weightsAmong } from "../../engine/file-names.js";
import type { Source } from "../../engine/files.js";
import type { Match, Reference } from "../../engine/models.js";
import type { RuntimeAddress } from "../../engine/runtime.js";
import type { Player } from "../../lessons/player.js";
import type { Place } from "../../network/parts.js";
import type { DType } from "../../scene/scene.js";
import type { Store } from "../../state/store.js";
import { keepInputs, recoverInputs } from "../keeping/linked-inputs.js";
import { refusalToStore } from "../keeping/tab.js";
import type { Reading } from "../reading.js";
import { isLinked, sourceOf } from "../sources.js";
import { type Arrivals, filesIn, isActivations, sorted } from "./arrivals.js";
import { Findings } from "./findings.js";
import { type Feeder, withGeneratedCells } from "./inputs.js";

export interface ModelHost {
  store: Store;
  player: Player;
  observed: Observed;
  reading: Reading;
  /** None in the offline file. */
  runtime: (() => Promise<RuntimeAddress>) | undefined;
  /** Called once a part of the model is on the stage. */
  close(): void;
  /** Told of the files that the model has no use for. */
  leave(files: File[]): void;
  /** Told whenever the model's files or inputs have changed, or it has run. */
  changed(work: ModelWork): void;
}

/** All that someone has given a model, from which it can be opened again. */
export interface ModelWork<Given = File> {
  file: Given;
  /** The files that hold its weights. */
  dataFiles: Given[];
  feeds: Feeds;
  reference?: { file: Given; dataFiles: Given[] };
  hasRun: boolean;
}

export interface Results {
  summaries: Summary[];
  /** The shapes and options that only running the model could tell. */
  learned: Feeds;
  misfit?: Misfit;
  against?: { reference: Reference; matches: Match[]; count: number; misfit?: Misfit };
}

let trials = 0;

const jobFor = async (file: File): Promise<ModelJob> => ({
  source: await sourceOf(file),
  dataFiles: [],
  feeds: {},
  trial: trials++,
});

export class LoadedModel implements Feeder {
  report: ModelReport;
  results: Results | undefined;
  /** What it is compared with after each run. */
  reference: Arrivals["reference"];
  /** The node that is chosen on the map. */
  place: Place;
  readonly #host: ModelHost;
  #job: ModelJob;
  /** Whether it had run before a reload. A run may be long, so it waits until the model is looked at. */
  #owesRun: boolean;
  /** The inputs that someone gave, as against those that are generated or came with the page. */
  #given: Feeds = {};

  private constructor(
    host: ModelHost,
    job: ModelJob,
    report: ModelReport,
    { reference, hasRun = false }: Partial<ModelWork>,
  ) {
    [this.#host, this.#job, this.report] = [host, job, report];
    [this.reference, this.#owesRun] = [reference, hasRun];
    const firstInNeed = report.nodes.findIndex(({ needs }) => needs.length > 0);
    this.place = { step: Math.max(0, firstInNeed), level: 0 };
  }

  /** Gives nothing if the file is refused, or the reading is stopped. */
  static async open(
    host: ModelHost,
    work: Partial<ModelWork> & { file: File },
  ): Promise<LoadedModel | undefined> {
    const { file, dataFiles = [], feeds = {} } = work;
    let job: ModelJob | undefined;
    const report = await host.reading.ask(file.name, async (api, progress) =>
      api.examineModel((job = { ...(await jobFor(file)), dataFiles, feeds }), progress),
    );
    const model = job && report && new LoadedModel(host, job, report, work);
    if (model) host.changed(model.#work);
    return model;
  }

  get #work(): ModelWork {
    const { source, dataFiles, feeds } = this.#job;
    const hasRun = this.#owesRun || !!this.results;
    return { file: source.file, dataFiles, feeds, reference: this.reference, hasRun };
  }

  /** Runs it again, if a reload has lost its results. */
  async resume(): Promise<void> {
    if (this.#owesRun && this.completeFeeds) await this.run();
  }

  /** Whether a file is plainly meant for this model, wherever on the page it is dropped. */
  wants(file: File): boolean {
    return isActivations(file) || weightsAmong(this.report.missingFiles, [file]).size > 0;
  }

  /** Uses files as weights, as inputs and as what to compare with, and goes as far as they allow. */
  async take(files: File[]): Promise<void> {
    const { weights, inputs, reference } = await this.#sorted(files);
    this.reference = reference ?? this.reference;
    const used: Arrivals = { weights: [], inputs: [], reference };
    const dataFiles = [...this.#job.dataFiles, ...weights];
    let isSound = weights.length === 0 || (await this.#examine({ ...this.#job, dataFiles }));
    if (isSound) used.weights = weights;
    for (const input of inputs) {
      isSound &&= await this.useFile(input.file, input.name);
      if (isSound) used.inputs.push(input);
    }
    this.#host.leave(files.filter((file) => !filesIn(used).includes(file)));
    this.#host.changed(this.#work);
    if (!isSound || filesIn(used).length === 0) return;
    if (this.results) return this.#compare();
    if (this.#owesRun) return this.resume();
    if (this.completeFeeds && (inputs.length > 0 || this.generated.length === 0)) await this.run();
  }

  #sorted(files: File[]): Promise<Arrivals> {
    const [{ reading }, inputs] = [this.#host, this.report.inputs.map(({ name }) => name)];
    return sorted(files, {
      missingFiles: this.report.missingFiles,
      inputs,
      open: this.generated,
      entriesOf: (file) =>
        reading.ask(file.name, async (api, progress) => api.open(await sourceOf(file), progress)),
      weightsOf: (file) => this.#weightsOf(file),
    });
  }

  async #weightsOf(file: File): Promise<string[] | undefined> {
    const report = await this.#host.reading.ask(file.name, async (api, progress) =>
      api.examineModel(await jobFor(file), progress),
    );
    return report?.missingFiles;
  }

  /** The inputs that have not been given any cells. */
  get generated(): string[] {
    const names = this.report.inputs.map(({ name }) => name);
    return names.filter((name) => !("data" in Object(this.feeds[name])));
  }

  get name(): string {
    return this.#job.source.file.name;
  }

  get feeds(): Feeds {
    return this.#job.feeds;
  }

  get completeFeeds(): Feeds | undefined {
    const canRun = this.#host.runtime && this.report.missingFiles.length === 0;
    return canRun ? withGeneratedCells(this.feeds, this.report.inputs) : undefined;
  }

  /** The job, with the shapes and options that running the model has shown. */
  get informed(): ModelJob {
    return { ...this.#job, feeds: { ...this.results?.learned, ...this.feeds } };
  }

  async #examine(job: ModelJob, results?: Results): Promise<boolean> {
    const informed = { ...job, feeds: { ...results?.learned, ...job.feeds } };
    const report = await this.#host.reading.ask(this.name, (api, progress) =>
      api.examineModel(informed, progress),
    );
    if (report) [this.#job, this.report, this.results] = [job, report, results];
    if (report) this.#host.changed(this.#work);
    this.#host.store.redraw();
    return !!report;
  }

  #feed(feeds: Feeds): Promise<boolean> {
    this.#owesRun = false;
    return this.#examine({ ...this.#job, feeds, trial: trials++ });
  }

  async use(feeds: Feeds): Promise<boolean> {
    const given = Object.entries(feeds).filter(
      ([name, feed]) => feed !== this.feeds[name] || Object.hasOwn(this.#given, name),
    );
    if (!(await this.#feed(feeds))) return false;
    this.#given = Object.fromEntries(given);
    const [{ store }, { file }] = [this.#host, this.#job.source];
    if (isLinked(file))
      await store
        .busyWith(keepInputs(file, this.#given))
        .catch((error: unknown) =>
          store.notify(
            `This browser ${refusalToStore(error)} the inputs of ${file.name}, so a reload will lose them.`,
          ),
        );
    return true;
  }

  /** Gives a model that came with the page the inputs that it had been given before a reload. */
  async recoverInputs(): Promise<void> {
    const [{ file }, hadRun] = [this.#job.source, !!this.results];
    const given = (isLinked(file) && (await recoverInputs(file))) || {};
    if (Object.keys(given).length === 0) return;
    if ((await this.use({ ...this.feeds, ...given })) && hadRun) await this.run();
  }

  async useText(name: string, text: string, dtype: DType): Promise<void> {
    const typed = await this.#host.reading.ask(name, (api) => api.readText(text));
    if (typed)
      await this.use({ ...this.feeds, [name]: { dtype, shape: typed.shape, data: typed.data } });
  }

  async useFile(file: File, name?: string): Promise<boolean> {
    const feeds = await this.#host.reading.ask(file.name, async (api) =>
      api.readFeeds(this.#job, await sourceOf(file), name),
    );
    if (!feeds) return false;
    const all = { ...this.feeds, ...feeds };
    return isLinked(file) ? this.#feed(all) : this.use(all);
  }

  async run(): Promise<void> {
    this.#owesRun = false;
    const job = { ...this.#job, feeds: this.completeFeeds ?? {}, trial: trials++ };
    const results = await this.#host.reading.ask(this.name, async (api, progress) => {
      job.runtime = await this.#host.runtime?.();
      return api.runModel(job, progress);
    });
    if (!results || !(await this.#examine(job, results))) return;
    const faulty = this.report.nodes.find((node) => this.findings.fault(node));
    if (faulty) this.#choose(faulty);
    await this.#compare();
  }

  /** Whatever is chosen here is the thing to compare with, whatever its name. */
  async compareWith(files: File[]): Promise<void> {
    const file = files.find(isModel) ?? (files[0] as File);
    const paths = isModel(file) && files.length > 1 ? await this.#weightsOf(file) : [];
    const dataFiles = [...weightsAmong(paths ?? [], files).values()];
    this.reference = { file, dataFiles };
    this.#host.leave(files.filter((other) => other !== file && !dataFiles.includes(other)));
    await this.#compare();
  }

  async #compare(): Promise<void> {
    const { results } = this;
    this.#host.changed(this.#work);
    if (!results || !this.reference) return;
    const { file, dataFiles } = this.reference;
    let source: Source | undefined;
    const found = await this.#host.reading.ask(file.name, async (api, progress) =>
      api.compareModel(
        this.informed,
        { source: (source = await sourceOf(file)), dataFiles },
        progress,
      ),
    );
    results.against = found && source && { ...found, reference: { source, dataFiles } };
    if (this.firstDiverging) this.#choose(this.firstDiverging);
    this.#host.store.redraw();
  }

  #choose(node: NodeReport): void {
    this.place = { ...this.place, step: this.report.nodes.indexOf(node) };
  }

  get findings(): Findings {
    return new Findings(this.results?.summaries, this.results?.against?.matches);
  }

  get firstDiverging(): NodeReport | undefined {
    const value = this.results?.against?.matches.find(({ diverges }) => diverges)?.value;
    return this.report.nodes.find(({ outputs }) => outputs.some(({ name }) => name === value));
  }
}
