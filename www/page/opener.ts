// Opens files: a tensor becomes an input, a scene, program or lesson replaces the scene, and a model shows its map.

import { type TemplateResult, html, nothing } from "lit";
import { stringify } from "../../package/json.js";
import type { Listed } from "../../package/readers.js";
import { ask } from "../engine/engine.js";
import { isModel, stemOf } from "../engine/file-names.js";
import type { Source } from "../engine/files.js";
import { invalid } from "../engine/protocol.js";
import type { Look } from "../figure/figure.js";
import { type Control, fileInput, select } from "../forms/form.js";
import { NOT_FETCHED } from "../forms/on-demand.js";
import { grouped } from "../layout/text.js";
import type { Player } from "../lessons/player.js";
import { inputNamed, inputNames, withTensor } from "../scene/graph.js";
import type { Edges } from "../scene/scene.js";
import { usedInputs } from "../scene/supplanting.js";
import { givenTitle } from "../scene/titles.js";
import type { Offer } from "../state/notices.js";
import type { Store } from "../state/store.js";
import type { ModelBrowser } from "./model/browser.js";
import type { LoadedModel, ModelHost, ModelWork } from "./model/loaded.js";
import { comparison } from "./paste.js";
import { place } from "./placing.js";
import { Reading } from "./reading.js";
import { firstScene, mayBeScene, sceneTextOf } from "./scene-files.js";
import { searchable } from "./search-list.js";
import { sourceOf } from "./sources.js";
import {
  MAX_READ_BYTES,
  type Table,
  charactersOf,
  mayBeTable,
  readsByName,
  tableOf,
} from "./tables.js";
import type { TrainingForm } from "./training-form.js";

export type OpenerHost = Pick<ModelHost, "store" | "player" | "observed" | "runtime" | "changed">;

export class Opener {
  readonly #store: Store;
  readonly #player: Player;
  readonly #showDialog: (isWanted: boolean) => void;
  readonly #reading: Reading;
  readonly #modelHost: ModelHost;
  /** The open model, which stays until another is opened. */
  #model: ModelBrowser | undefined;
  /** How many models are being read. Meanwhile the old one is out of reach. */
  #arriving = 0;
  /** A file with more than one tensor to choose from. It is shown in front of any model. */
  #archive: { source: Source; entries: Listed[] } | undefined;
  /** For a table that is to be trained on. It stands alone in the dialog. */
  #form: TrainingForm | undefined;
  /** The files that came last and are not in use. */
  #unused: File[] = [];
  /** What became of the others. */
  #notices: string[] = [];
  #offers: Offer[] = [];
  #isOneOfSeveral = false;
  #search = "";

  constructor(host: OpenerHost, showDialog: (isWanted: boolean) => void) {
    [this.#store, this.#player, this.#showDialog] = [host.store, host.player, showDialog];
    this.#reading = new Reading(() => host.store.redraw());
    this.#modelHost = {
      ...host,
      reading: this.#reading,
      close: () => showDialog(false),
      leave: (files) => {
        this.#unused = [...new Set([...this.#unused, ...files])];
        host.store.redraw();
      },
    };
  }

  get model(): LoadedModel | undefined {
    return this.#model?.model;
  }

  get showsModel(): boolean {
    return !!this.#model && !this.#archive && !this.#form && this.#arriving === 0;
  }

  turnToModel(): void {
    this.#archive = undefined;
    void this.model?.resume();
  }

  cancel(): void {
    this.#reading.cancel();
    this.#form = undefined;
  }

  /** `isOnModel` says that the files were dropped on the open model, and so are meant for it. */
  async open(files: File[], { isOnModel = false } = {}): Promise<void> {
    if (files.length === 0) return;
    [this.#unused, this.#notices, this.#offers, this.#form] = [[], [], [], undefined];
    this.#isOneOfSeveral = files.length > 1;
    this.#showDialog(true);
    await this.#use(files, isOnModel);
  }

  /** Offers the files under Open or Model, and leaves the scene as it is. */
  async keep(files: File[]): Promise<void> {
    if (files.some(isModel)) return this.#openModel(files);
    this.#modelHost.leave(files);
  }

  async #use(files: File[], isOnModel = false): Promise<void> {
    if (files.some(isModel)) return this.#openModel(files);
    const { model } = this;
    const isText = files.some(mayBeScene);
    const scene = isText ? await firstScene(files) : undefined;
    if (model && !scene && (isOnModel || files.some((file) => model.wants(file)))) {
      this.#archive = undefined;
      return model.take(files);
    }
    if (scene)
      await this.#player.open(await sceneTextOf(scene, comparison(this.#modelHost)), "edit");
    await this.#store.idle();
    const read = files.filter((file) => file !== scene && readsByName(this.#store.scene, file));
    for (const file of read) if (!(await this.#giveCharacters(file))) return;
    const tensors = files.filter((file) => file !== scene && !read.includes(file));
    if (tensors.length > 0) return this.#openTensors(tensors, !scene && read.length === 0);
    this.#finish();
  }

  /** Of several files, the first model is the one to open, and the others go with it. */
  async #openModel(files: File[]): Promise<void> {
    const file = files.find(isModel) as File;
    const others = files.filter((other) => other !== file);
    const model = await this.load({ file });
    if (!model) return this.#modelHost.leave(others);
    await model.take(others);
    await model.recoverInputs();
  }

  /** Reads a model, which then takes the place of the one that was open. */
  async load(work: Partial<ModelWork> & { file: File }): Promise<LoadedModel | undefined> {
    this.#arriving++;
    const opening = import("./model/browser.js").then(
      ({ ModelBrowser }) => ModelBrowser.open(this.#modelHost, work),
      () => void this.#reading.refuse(work.file.name, invalid(NOT_FETCHED)),
    );
    const browser = await this.#store.busyWith(opening.finally(() => this.#arriving--));
    if (browser) [this.#model, this.#archive] = [browser, undefined];
    this.#store.redraw();
    return browser?.model;
  }

  /** A file goes to the input that it is named for. If none is, the first may go to the one on show. */
  async #openTensors(files: File[], mayChoose: boolean): Promise<void> {
    await this.#store.idle();
    const { scene, frame, view, problem } = this.#store;
    const inputs = frame?.listing && !problem ? usedInputs(frame.listing) : inputNames(scene);
    const named = new Map(files.toReversed().map((file) => [stemOf(file), file]));
    // One file goes where the user has said that it should.
    const isAlone = files.length === 1 && mayChoose && (view.input !== "x" || named.has("x"));
    const queue: [File, string?][] = inputs.flatMap((input) => {
      const file = isAlone ? undefined : (named.get(input) ?? named.get(givenTitle(scene, input)));
      return file ? [[file, input]] : [];
    });
    if (queue.length === 0 && mayChoose) queue.push([files[0] as File]);
    this.#modelHost.leave(files.filter((file) => !queue.some(([queued]) => queued === file)));
    for (const [i, [file, input]] of queue.entries()) {
      if (!(await this.#openTensor(file, input)))
        return this.#modelHost.leave(queue.slice(i + 1).map(([later]) => later));
    }
    this.#finish();
  }

  /** Returns whether the code can now read it by its name. */
  async #giveCharacters(file: File): Promise<boolean> {
    if (file.size > MAX_READ_BYTES) {
      const reason = `code reads a file of up to ${grouped(MAX_READ_BYTES)} bytes. Take its name out of the code and open it again, and it becomes a tensor`;
      this.#reading.refuse(file.name, invalid(reason));
      return false;
    }
    const [name, tensor] = await charactersOf(file);
    this.#store.edit((now) => withTensor(now, name, tensor));
    this.#notices.push(`The code can now read ${file.name}, whose characters are in ${name}.`);
    return true;
  }

  /** Returns whether it is now an input. A table of records is also offered to train on. */
  async #openTensor(file: File, input?: string, edges: Edges = {}): Promise<boolean> {
    const isText = await mayBeTable(file, this.#store.isCoded);
    const records = isText ? await ask((api) => api.readRecords(file, edges)) : undefined;
    const table = records?.value && tableOf(file, records.value);
    if (!table) return this.#openCells(file, input, edges);
    const hasWords = table.columns.some((column) => column.hasWords && !column.isKey);
    const name = this.#nameInCode(table, input, hasWords);
    if (name !== undefined) this.#giveTable(table, name);
    else if (hasWords) await this.#askHowToTrain(table);
    if (name === undefined && (hasWords || !(await this.#openCells(file, input, edges))))
      return false;
    if (!this.#isOneOfSeveral && (table.hasHeadings || this.#store.isCoded)) {
      const notice = `${file.name} has ${grouped(Number(table.tensor.shape[0]))} rows.`;
      this.#offers.push({
        notice,
        title: "Train on it…",
        file,
        take: () => void this.#askHowToTrain(table),
      });
    }
    return true;
  }

  /** The name under which code gets a table. There is none if the table is to replace an input, as any tensor would. */
  #nameInCode(table: Table, input: string | undefined, hasWords: boolean): string | undefined {
    const { scene, frame, isCoded } = this.#store;
    if (!isCoded) return undefined;
    if (input !== undefined) return inputNamed(scene, input) && hasWords ? input : undefined;
    const used = frame?.listing ? usedInputs(frame.listing) : [];
    const readsGiven = used.some((name) => inputNamed(scene, name));
    const isData = hasWords || frame?.training || (table.hasHeadings && !readsGiven);
    return isData || inputNamed(scene, table.name) ? table.name : undefined;
  }

  #giveTable({ file, tensor, notes, doubts }: Table, name: string): void {
    this.#store.edit((now) => withTensor(now, name, tensor));
    // PyTorch would otherwise go back through whatever is made of it before a loop, and refuse the second time.
    const isTorch = this.#store.frame?.listing?.rules === "pytorch";
    const asData = isTorch ? `, or as ${name}.detach() to train on` : "";
    this.#notices.push(`The code can now use ${file.name} as ${name}${asData}.`);
    this.#note(file, { notes, doubts }, undefined);
  }

  async #askHowToTrain(table: Table): Promise<void> {
    const { TrainingForm } = await import("./training-form.js");
    const open = (scene: object): void => {
      this.#showDialog(false);
      void this.#player.open(stringify(scene), "edit");
    };
    this.#form = new TrainingForm(table, () => this.#store.redraw(), open);
    this.#showDialog(true);
  }

  async #openCells(file: File, input: string | undefined, edges: Edges): Promise<boolean> {
    let source: Source | undefined;
    const entries = await this.#reading.ask(file.name, async (api, progress) =>
      api.open((source = { ...(await sourceOf(file)), choice: { edges, canAsk: true } }), progress),
    );
    if (!source || !entries) return false;
    if (entries.length === 1) return this.#useEntry(source, entries, 0, input);
    [this.#archive, this.#search] = [{ source, entries }, ""];
    this.#store.redraw();
    return false;
  }

  async #useEntry(source: Source, entries: Listed[], at: number, input?: string): Promise<boolean> {
    const { name } = source.file;
    const tensor = await this.#reading.ask(name, (api) => api.readEntry(source, at));
    if (!tensor) return false;
    const { value: placed, problem } = await place(this.#store, name, tensor, input);
    if (problem) {
      this.#reading.refuse(name, problem);
      return false;
    }
    this.#notices.push(...placed.notices);
    this.#note(source.file, entries[at] as Listed, placed.input);
    return true;
  }

  #note(
    file: File,
    { notes, doubts }: Pick<Listed, "notes" | "doubts">,
    input: string | undefined,
  ): void {
    // Among several files, a note must say which it is about.
    const own = (note: string): string => (this.#isOneOfSeveral ? `${file.name}: ${note}` : note);
    this.#notices.push(...notes.map(own));
    for (const { note, title, other } of doubts) {
      const take = (): void => void this.#readAgain(file, input, other);
      this.#offers.push({ notice: own(note), title: own(title), file, take });
    }
  }

  async #readAgain(file: File, input: string | undefined, edges: Edges): Promise<void> {
    this.#notices = [];
    this.#offers = this.#store.offers.filter(
      (offer) => this.#isOneOfSeveral && offer.file !== file,
    );
    this.#showDialog(true);
    if (await this.#openTensor(file, input, edges)) this.#finish();
  }

  /** The dialog stays for as long as it has files to offer. */
  #finish(): void {
    this.#store.notify(...this.#notices);
    this.#store.offer(this.#offers.splice(0));
    if (this.#unused.length > 0) return;
    this.#notices = [];
    this.#showDialog(false);
  }

  render(look: Look): TemplateResult {
    if (this.#form) return this.#form.render();
    const store = this.#store;
    const inputs = inputNames(store.scene);
    const destination = html`<label class="inline"
      >A tensor opens as
      ${select("input to replace", Object.fromEntries(inputs.map((name) => [name, store.title(name)])), store.view.input, (input) => store.look({ input }))}</label
    >`;
    const chooser = fileInput("file to open", (_, files) => this.open(files), true);
    if (this.showsModel)
      return html`${this.#leftovers()}${this.#model?.render(look)}
        <p class="need">Another file: ${chooser}</p>`;
    return html`${inputs.length > 1 ? destination : nothing}${chooser}
      <p class="hint">
        npy, npz, safetensors, ONNX models and tensors, CSV, text, JSON, PNG, JPEG, a Python
        program, or a saved scene or lesson. A JPEG is turned upright by its EXIF rotation. You can
        also drop or paste one anywhere on the page. Files never leave your browser.
      </p>
      ${this.#reading.render()}${this.#leftovers()}${this.#choices()}`;
  }

  #leftovers(): Control {
    if (this.#unused.length === 0) return nothing;
    const open = (file: File): void => {
      [this.#unused, this.#notices] = [this.#unused.filter((other) => other !== file), []];
      void this.#use([file]);
    };
    const button = (file: File): TemplateResult =>
      html`<button @click=${() => open(file)}>Open ${file.name}</button>`;
    return html`<p class="need offer" role="status">
      <span>${this.#notices.join(" ")} Not in use:</span>${this.#unused.map(button)}
    </p>`;
  }

  #choices(): Control {
    if (!this.#archive) return nothing;
    const { source, entries } = this.#archive;
    const search = {
      text: this.#search,
      set: (text: string): void => {
        this.#search = text;
        this.#store.redraw();
      },
    };
    const choose = async (entry: Listed): Promise<void> => {
      if (await this.#useEntry(source, entries, entries.indexOf(entry))) this.#finish();
    };
    const row = (entry: Listed): TemplateResult =>
      html`<div>
          <b>${entry.name}</b>
          <small
            >${entry.shape.join("×") || "scalar"} ${entry.dtype ?? "of an unsupported type"}</small
          >
        </div>
        <button aria-label="Open ${entry.name}" @click=${() => choose(entry)}>Open</button>`;
    return html`<h3>${source.file.name}</h3>
      ${searchable("tensor", entries, search, row)}`;
  }
}
