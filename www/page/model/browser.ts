// One model: give it inputs, run it, hold it against a second set of activations, and open any part.

import { type TemplateResult, html, nothing } from "lit";
import type { Feeds, Misfit, ModelReport, NodeReport } from "../../../package/readers.js";
import type { Observed } from "../../compare/observed.js";
import { type ModelJob, type Summary } from "../../engine/activations.js";
import type { Source } from "../../engine/files.js";
import { isModel, weightsAmong } from "../../engine/file-names.js";
import type { Match, Part, Reference } from "../../engine/models.js";
import type { RuntimeAddress } from "../../engine/runtime.js";
import type { Look } from "../../figure/figure.js";
import { type Control, fileInput } from "../../forms/form.js";
import { counted } from "../../layout/text.js";
import type { Player } from "../../lessons/player.js";
import { MOST_STEPS_OF_A_SMALL_GRAPH } from "../../network/network.js";
import type { Place } from "../../network/parts.js";
import { withScene, withView } from "../../scene/edits.js";
import { type DType, type Scene, sizeOf } from "../../scene/scene.js";
import type { Store } from "../../state/store.js";
import type { Reading } from "../reading.js";
import { sourceOf } from "../sources.js";
import { type Arrivals, filesIn, isActivations, sorted } from "./arrivals.js";
import { Findings, errorText } from "./findings.js";
import { type Feeder, inputFields, withCells, withShapes } from "./inputs.js";
import type { ModelMap } from "./map.js";
import { plot } from "./plot.js";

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
}

interface Results {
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

export class ModelBrowser implements Feeder {
  readonly #host: ModelHost;
  readonly #map: ModelMap;
  /** The node that is chosen on the map. */
  #place: Place;
  #job: ModelJob;
  #report: ModelReport;
  #results: Results | undefined;
  /** What it is compared with after each run. */
  #reference: Arrivals["reference"];
  #search = "";

  private constructor(host: ModelHost, job: ModelJob, report: ModelReport, map: ModelMap) {
    [this.#host, this.#job, this.#report, this.#map] = [host, job, report, map];
    this.#place = {
      step: Math.max(
        0,
        report.nodes.findIndex(({ needs }) => needs.length > 0),
      ),
      level: 0,
    };
  }

  static async open(host: ModelHost, file: File): Promise<ModelBrowser | undefined> {
    let job: ModelJob | undefined;
    let map: ModelMap | undefined;
    const report = await host.reading.ask(file.name, async (api, progress) => {
      map = new (await import("./map.js")).ModelMap(() => host.store.redraw());
      return api.examineModel((job = await jobFor(file)), progress);
    });
    return job && map && report && new ModelBrowser(host, job, report, map);
  }

  /** Whether a file is plainly meant for this model, wherever on the page it is dropped. */
  wants(file: File): boolean {
    return isActivations(file) || weightsAmong(this.#report.missingFiles, [file]).size > 0;
  }

  /** Uses files as weights, as inputs and as what to compare with, and goes as far as they allow. */
  async take(files: File[]): Promise<void> {
    const { weights, inputs, reference } = await this.#sorted(files);
    this.#reference = reference ?? this.#reference;
    const used: Arrivals = { weights: [], inputs: [], reference };
    const dataFiles = [...this.#job.dataFiles, ...weights];
    let isSound = weights.length === 0 || (await this.#examine({ ...this.#job, dataFiles }));
    if (isSound) used.weights = weights;
    for (const input of inputs) {
      isSound &&= await this.useFile(input.file, input.name);
      if (isSound) used.inputs.push(input);
    }
    this.#host.leave(files.filter((file) => !filesIn(used).includes(file)));
    if (!isSound || filesIn(used).length === 0) return;
    if (this.#results) return this.#compare();
    if (this.#completeFeeds && (inputs.length > 0 || this.#generated.length === 0))
      await this.#run();
  }

  #sorted(files: File[]): Promise<Arrivals> {
    const [{ reading }, inputs] = [this.#host, this.#report.inputs.map(({ name }) => name)];
    return sorted(files, {
      missingFiles: this.#report.missingFiles,
      inputs,
      open: this.#generated,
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
  get #generated(): string[] {
    const names = this.#report.inputs.map(({ name }) => name);
    return names.filter((name) => !("data" in Object(this.feeds[name])));
  }

  get name(): string {
    return this.#job.source.file.name;
  }

  get feeds(): Feeds {
    return this.#job.feeds;
  }

  get #completeFeeds(): Feeds | undefined {
    const canRun = this.#host.runtime && this.#report.missingFiles.length === 0;
    return canRun ? withCells(this.feeds, this.#report.inputs) : undefined;
  }

  /** With all that the run has taught. */
  get #informed(): ModelJob {
    return { ...this.#job, feeds: { ...this.#results?.learned, ...this.feeds } };
  }

  async #examine(job: ModelJob, results?: Results): Promise<boolean> {
    const informed = { ...job, feeds: { ...results?.learned, ...job.feeds } };
    const report = await this.#host.reading.ask(this.name, (api, progress) =>
      api.examineModel(informed, progress),
    );
    if (report) [this.#job, this.#report, this.#results] = [job, report, results];
    this.#host.store.redraw();
    return !!report;
  }

  use(feeds: Feeds): Promise<boolean> {
    return this.#examine({ ...this.#job, feeds, trial: trials++ });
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
    return !!feeds && this.use({ ...this.feeds, ...feeds });
  }

  async #run(): Promise<void> {
    const job = { ...this.#job, feeds: this.#completeFeeds ?? {}, trial: trials++ };
    const results = await this.#host.reading.ask(this.name, async (api, progress) => {
      job.runtime = await this.#host.runtime?.();
      return api.runModel(job, progress);
    });
    if (!results || !(await this.#examine(job, results))) return;
    const faulty = this.#report.nodes.find((node) => this.#findings.fault(node));
    if (faulty) this.#choose(faulty);
    await this.#compare();
  }

  /** Whatever is chosen here is the thing to compare with, whatever its name. */
  async #compareWith(files: File[]): Promise<void> {
    const file = files.find(isModel) ?? (files[0] as File);
    const paths = isModel(file) && files.length > 1 ? await this.#weightsOf(file) : [];
    const dataFiles = [...weightsAmong(paths ?? [], files).values()];
    this.#reference = { file, dataFiles };
    this.#host.leave(files.filter((other) => other !== file && !dataFiles.includes(other)));
    await this.#compare();
  }

  async #compare(): Promise<void> {
    const results = this.#results;
    if (!results || !this.#reference) return;
    const { file, dataFiles } = this.#reference;
    let source: Source | undefined;
    const found = await this.#host.reading.ask(file.name, async (api, progress) =>
      api.compareModel(
        this.#informed,
        { source: (source = await sourceOf(file)), dataFiles },
        progress,
      ),
    );
    results.against = found && source && { ...found, reference: { source, dataFiles } };
    if (this.#firstDiverging) this.#choose(this.#firstDiverging);
    this.#host.store.redraw();
  }

  #choose(node: NodeReport): void {
    this.#place = { ...this.#place, step: this.#report.nodes.indexOf(node) };
  }

  get #findings(): Findings {
    return new Findings(this.#results?.summaries, this.#results?.against?.matches);
  }

  get #firstDiverging(): NodeReport | undefined {
    const value = this.#results?.against?.matches.find(({ diverges }) => diverges)?.value;
    return this.#report.nodes.find(({ outputs }) => outputs.some(({ name }) => name === value));
  }

  #openNode({ name, opened, outputs: [output] }: NodeReport): void {
    void this.#open(name, opened ? { node: opened } : { value: output?.name ?? "" });
  }

  /** Its inputs get the cells that a run would give them, since a random mask would hide every token. */
  async #openWhole(): Promise<void> {
    const { inputs } = this.#report;
    const feeds = this.#results ? undefined : withCells(withShapes(this.feeds, inputs), inputs);
    if (feeds && !(await this.use(feeds))) return;
    const isOpen = await this.#open(this.name, { module: undefined });
    if (isOpen && feeds && this.#generated.length > 0)
      this.#host.store.notify(
        `The cells of ${this.#generated.join(", ")} are generated. Give your own under Model.`,
      );
  }

  async #open(name: string, part: Part): Promise<boolean> {
    const [{ store, observed, reading }, against] = [this.#host, this.#results?.against];
    const opened = await reading.ask(name, (api, progress) =>
      api.openInModel(this.#informed, part, { hasRun: !!this.#results, against }, progress),
    );
    if (!opened) return false;
    const scene = opened.scene as Scene;
    const isToy = sizeOf(scene.input?.shape.map(Number) ?? []) < 1024;
    const view =
      opened.observed.size > 0 ? ({ panel: "compare", compare: "observed" } as const) : {};
    const firstProduct = Math.max(
      0,
      scene.steps.findIndex(({ op }) => op === "matmul" || op === "conv"),
    );
    this.#host.player.leave();
    store.edit((current) => {
      const target = current.target ?? (isToy ? undefined : "mk2");
      return withView(withScene({ ...current, target }, scene), {
        ...view,
        step: Math.max(0, scene.steps.length - 1),
        ...("module" in part &&
          scene.steps.length > MOST_STEPS_OF_A_SMALL_GRAPH && { aside: "map", step: firstProduct }),
      });
    });
    const title = against?.reference.source.file.name ?? "ONNX Runtime";
    const [node, tensor] = [
      this.#firstDiverging,
      opened.names.get(this.#firstDiverging?.outputs[0]?.name ?? ""),
    ];
    const diverging =
      node && tensor
        ? { tensor, sentence: `The first to diverge from ${title} is ${node.name}.` }
        : undefined;
    observed.hold(title, opened.observed, opened.theirInputs, diverging);
    if (opened.generated.length > 0)
      store.notify(
        `${name} has no real values for ${opened.generated.join(", ")} until the model has run, so these are random.`,
      );
    this.#host.close();
    return true;
  }

  render(look: Look): TemplateResult {
    const { opset, nodes, notExamined, inputs, missingFiles } = this.#report;
    const [{ store, reading }, findings] = [this.#host, this.#findings];
    const search = {
      text: this.#search,
      set: (text: string): void => {
        this.#search = text;
        store.redraw();
      },
    };
    const weights = html`<p class="need offer">
      Its weights are in ${missingFiles.slice(0, 4).join(", ")}. Drop that here, or choose it:
      ${fileInput("files of weights", (_, files) => this.take(files), true)}
    </p>`;
    const actions = {
      findings,
      feeder: withCells(this.feeds, inputs) ? this : undefined,
      open: (name: string, part: Part) => this.#open(name, part),
    };
    const controls = html`<h3>${this.name}</h3>
      <p class="need">
        <span
          >Opset ${opset}:
          ${counted(nodes.length, "node")}${notExamined ? `, and ${counted(notExamined, "constant")}` : ""}.</span
        >
        ${nodes.length > 1 ? html`<button class="primary" @click=${() => this.#openWhole()}>Open the whole model</button>` : nothing}
      </p>
      ${missingFiles.length > 0 ? weights : nothing} ${inputFields(inputs, this, search)}
      ${this.#results ? this.#outcome(this.#results, findings) : this.#runButton()}
      ${this.#waiting()} ${reading.render()}`;
    const move = (place: Place): unknown => (this.#place = place);
    return this.#map.render(this.#report, this.#place, move, actions, look, controls);
  }

  #waiting(): Control {
    if (!this.#reference || this.#results) return nothing;
    return html`<p role="status">
      It will be compared with ${this.#reference.file.name} once it has run.
    </p>`;
  }

  #runButton(): TemplateResult {
    if (!this.#host.runtime)
      return html`<p class="hint">
        The offline file does without ONNX Runtime, so nodes open with their real weights and random
        activations. The site can run the model.
      </p>`;
    const canRun = !!this.#completeFeeds;
    return html`<p class="tools">
      <button aria-disabled=${!canRun} @click=${() => canRun && this.#run()}>Run the model</button>
      <span class="hint"
        >${canRun ? "ONNX Runtime works out its real values, here in your browser." : "Give its inputs first. A picture is scaled to 0–1."}</span
      >
    </p>`;
  }

  #outcome({ against, misfit }: Results, findings: Findings): TemplateResult {
    const { nodes } = this.#report;
    const [faulty, diverging] = [nodes.find((node) => findings.fault(node)), this.#firstDiverging];
    const lead = (node: NodeReport, text: string, label: string): Control =>
      html`<p class="need offer" role="status">
        <span>${text}</span
        ><button class="primary" @click=${() => this.#openNode(node)}>${label}</button>
      </p>`;
    const match = diverging && findings.match(diverging);
    const tally = against && tallyOf(against);
    const misfitting = nodes.find(({ index }) => index === misfit?.node);
    const stop = `The model does not run as it is. ${misfit?.explanation}`;
    const isUnfounded =
      against && !isModel(against.reference.source.file) && this.#generated.length > 0;
    return html`${misfitting?.opened ? lead(misfitting, stop, "Open that node") : misfit ? warning(stop) : nothing}
      ${against?.misfit ? warning(`${against.reference.source.file.name} does not run as it is. ${against.misfit.explanation}`) : nothing}
      ${isUnfounded ? warning(`The cells of ${this.#generated.join(", ")} are generated. Give the inputs that the activations were recorded on.`) : nothing}
      ${faulty ? lead(faulty, `${findings.fault(faulty)} first appears at ${faulty.name}.`, "Open that node") : nothing}
      ${diverging && match ? lead(diverging, `The first to diverge is ${diverging.name}, ${errorText(match)}.`, "See how it differs") : nothing}
      ${tally ? html`<p role="status">${tally} ${diverging || against.matches.length === 0 ? "" : misfit || against.misfit ? "These agree." : "All agree."}</p>` : nothing}
      ${plot(nodes, findings, against ? "error" : "magnitude", (node) => this.#openNode(node))}
      <p class="need">
        To find where it goes wrong, compare it with saved activations or a second model:
        ${fileInput("activations or model to compare with", (_, files) => this.#compareWith(files), true)}
      </p>`;
  }
}

const warning = (text: string): TemplateResult => html`<p class="offer" role="status">${text}</p>`;

function tallyOf({ matches, count, reference }: NonNullable<Results["against"]>): string {
  const byName = matches.filter(({ isByName }) => isByName).length;
  const how =
    byName === matches.length
      ? " by name"
      : byName === 0
        ? " by order and shape"
        : `: ${byName} by name, and the rest by order and shape`;
  return `${matches.length} of the ${counted(count, "tensor")} in ${reference.source.file.name} are matched${matches.length > 0 ? how : ""}.`;
}
