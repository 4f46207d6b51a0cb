// Opens files: a tensor becomes an input, a scene or lesson replaces the scene, and a model lists its nodes.

import { type Remote, proxy } from "comlink";
import { type TemplateResult, html, nothing } from "lit";
import { decode } from "../../package/decode.js";
import { type Feeds, type Listed, type NodeReport, isImage } from "../../package/readers.js";
import { ask, replaceWorker } from "../engine/engine.js";
import type { Contents, Source } from "../engine/files.js";
import { type Outcome, describe } from "../engine/protocol.js";
import type { Api } from "../engine/worker.js";
import { type Control, fileInput, select } from "../forms/form.js";
import type { Player } from "../lessons/player.js";
import { withInput, withPhoto, withScene } from "../scene/edits.js";
import { inputNames, withTensor } from "../scene/graph.js";
import type { Scene } from "../scene/scene.js";
import type { Store } from "../state/store.js";
import { searchable } from "./listing.js";
import { ModelList } from "./model-list.js";
import { sourceOf } from "./sources.js";

/** Scene files are JSON text, which is slow far past this. */
const MAX_SCENE_BYTES = 256 << 20;

export class Opener {
  readonly #store: Store;
  readonly #player: Player;
  readonly #showDialog: (isWanted: boolean) => void;
  /** The last file that had more than one thing to choose from. */
  #chosen: { source: Source; entries?: Listed[]; nodes?: ModelList } | undefined;
  #search = "";
  #reading: { name: string; share?: number; controller: AbortController } | undefined;
  #error: string | undefined;

  constructor(store: Store, player: Player, showDialog: (isWanted: boolean) => void) {
    this.#store = store;
    this.#player = player;
    this.#showDialog = showDialog;
  }

  cancel(): void {
    this.#error = undefined;
    if (!this.#reading) return;
    this.#reading.controller.abort();
    this.#reading = undefined;
    replaceWorker();
    this.#store.redraw();
  }

  async open(file: File): Promise<void> {
    this.#showDialog(true);
    if (await isScene(file)) {
      await this.#player.open(await textOf(file), "edit");
      return this.#showDialog(false);
    }
    const [source, contents] = (await this.#list(file)) ?? [];
    if (!source || !contents) return;
    if (contents.entries?.length === 1) return this.#useEntry(source, contents.entries, 0);
    const actions = {
      examine: (feeds: Feeds) => this.#ask(file.name, (api) => api.examine(source, feeds)),
      readFile: (other: File) =>
        this.#ask(other.name, async (api) => api.readOnlyEntry(await sourceOf(other))),
      open: (node: NodeReport) => this.#useNode(node),
      redraw: () => this.#store.redraw(),
    };
    this.#chosen = {
      source,
      entries: contents.entries,
      nodes: contents.model && new ModelList(contents.model, actions),
    };
    this.#search = "";
    this.#store.redraw();
  }

  /** Asks the worker something, showing progress meanwhile and any refusal after. */
  async #ask<T>(
    name: string,
    question: (api: Remote<Api>) => Promise<Outcome<T>>,
  ): Promise<T | undefined> {
    this.cancel();
    const reading = (this.#reading = { name, controller: new AbortController() });
    this.#store.redraw();
    const outcome = await ask(question, reading.controller.signal);
    if (reading.controller.signal.aborted) return undefined;
    this.#reading = undefined;
    this.#error = outcome?.problem && `${name}: ${describe(outcome.problem)}.`;
    this.#store.redraw();
    return outcome?.value;
  }

  async #list(file: File): Promise<[Source, Contents] | undefined> {
    let source: Source | undefined;
    const progress = (share: number): void => {
      if (this.#reading) this.#reading.share = share < 1 ? share : undefined;
      this.#store.redraw();
    };
    const contents = await this.#ask(file.name, async (api) =>
      api.open((source = await sourceOf(file)), proxy(progress)),
    );
    return contents && source && [source, contents];
  }

  async #useEntry(source: Source, entries: Listed[], entry: number): Promise<void> {
    const tensor = await this.#ask(source.file.name, (api) => api.readEntry(source, entry));
    if (!tensor) return;
    const isPhoto = isImage(source.file.name) && tensor.shape.length === 3;
    const [{ input }, notes] = [this.#store.view, entries[entry]?.notes ?? []];
    if (input === "x")
      return this.#finish((scene) => (isPhoto ? withPhoto : withInput)(scene, tensor), notes);
    this.#finish(
      (scene) => withTensor(scene, input, tensor),
      [`${source.file.name} is now ${input}.`, ...notes],
    );
  }

  #useNode({ name, scene }: NodeReport): void {
    const notices = scene?.input.fill
      ? [`The model holds no values for the input of ${name}, so these are random.`]
      : [];
    this.#finish((current) => withScene(current, scene as Scene), notices, Infinity);
  }

  #finish(change: (scene: Scene) => Scene, notices: string[], refitFrom = 0): void {
    this.#store.edit(change, { refitFrom });
    this.#store.notify(...notices);
    this.#showDialog(false);
  }

  render(): TemplateResult {
    const reading = this.#reading;
    const status = html`<div class="tools">
      Reading ${reading?.name}<progress
        aria-label="Progress"
        value=${reading?.share ?? nothing}
      ></progress>
      <button @click=${() => this.cancel()}>Stop reading</button>
    </div>`;
    const store = this.#store;
    const inputs = inputNames(store.scene);
    const destination = html`<label class="inline"
      >A tensor opens as
      ${select("input to replace", inputs, store.view.input, (input) => store.look({ input }))}</label
    >`;
    return html`${inputs.length > 1 ? destination : nothing}${fileInput("file to open", (file) => this.open(file))}
      <p class="hint">
        npy, npz, safetensors, ONNX models and tensors, CSV, text, JSON, PNG, JPEG, or a saved scene
        or lesson. A JPEG is turned upright by its EXIF rotation. You can also drop or paste one
        anywhere on the page. Files never leave your browser.
      </p>
      ${this.#error ? html`<p class="error" role="alert">${this.#error}</p>` : nothing}
      ${this.#choices()} ${reading ? status : nothing}`;
  }

  #choices(): Control {
    if (!this.#chosen) return nothing;
    const { source, entries, nodes } = this.#chosen;
    const search = {
      text: this.#search,
      set: (text: string): void => {
        this.#search = text;
        this.#store.redraw();
      },
    };
    const row = (entry: Listed): TemplateResult =>
      html`<div>
          <b>${entry.name}</b>
          <small
            >${entry.shape.join("×") || "scalar"} ${entry.dtype ?? "of an unsupported type"}</small
          >
        </div>
        <button
          aria-label="Open ${entry.name}"
          @click=${() => entries && this.#useEntry(source, entries, entries.indexOf(entry))}
        >
          Open
        </button>`;
    return html`<h3>${source.file.name}</h3>
      ${nodes ? nodes.render(search) : searchable("tensor", entries ?? [], search, row)}`;
  }
}

async function isScene(file: File): Promise<boolean> {
  if (!/\.(json|txt)$/i.test(file.name) || file.size > MAX_SCENE_BYTES) return false;
  const start = await textOf(file.slice(0, 4096)).catch(() => "");
  return /"(input|steps|version|pages)"\s*:/.test(start);
}

const textOf = async (file: Blob): Promise<string> =>
  decode(new Uint8Array(await file.arrayBuffer()));
