// Opens files: a tensor becomes an input, a scene or lesson replaces the scene, and a model lists its nodes.

import { type TemplateResult, html, nothing } from "lit";
import { isKernel } from "../layout/window.js";
import { decode } from "../../package/decode.js";
import { type Listed, isImage } from "../../package/readers.js";
import { type Source, isModel } from "../engine/files.js";
import { type Control, fileInput, select } from "../forms/form.js";
import type { Player } from "../lessons/player.js";
import { withInput } from "../scene/edits.js";
import { withPhoto } from "../scene/photo.js";
import { inputNames, withTensor } from "../scene/graph.js";
import type { Scene } from "../scene/scene.js";
import type { Store } from "../state/store.js";
import { searchable } from "./listing.js";
import { ModelBrowser, type ModelHost } from "./model/browser.js";
import { Reading } from "./reading.js";
import { sourceOf } from "./sources.js";

/** Scene files are JSON text, which is slow far past this. */
const MAX_SCENE_BYTES = 256 << 20;

export interface OpenerHost extends Pick<ModelHost, "store" | "observed" | "runtime"> {
  player: Player;
}

export class Opener {
  readonly #store: Store;
  readonly #player: Player;
  readonly #showDialog: (isWanted: boolean) => void;
  readonly #reading: Reading;
  readonly #modelHost: ModelHost;
  /** The last file that had more than one thing to choose from. */
  #chosen: { source: Source; entries: Listed[] } | ModelBrowser | undefined;
  #search = "";

  constructor(host: OpenerHost, showDialog: (isWanted: boolean) => void) {
    [this.#store, this.#player, this.#showDialog] = [host.store, host.player, showDialog];
    this.#reading = new Reading(() => host.store.redraw());
    this.#modelHost = { ...host, reading: this.#reading, close: () => showDialog(false) };
  }

  get model(): ModelBrowser | undefined {
    return this.#chosen instanceof ModelBrowser ? this.#chosen : undefined;
  }

  cancel(): void {
    this.#reading.cancel();
  }

  /** Of several files, a model is the one to open, and the others go with it. */
  async open(files: File[]): Promise<void> {
    const file = files.find(isModel) ?? files[0];
    if (!file) return;
    this.#showDialog(true);
    if (isModel(file))
      return this.#openModel(
        file,
        files.filter((other) => other !== file),
      );
    if (this.model?.lacks(file)) return this.model.attach(files);
    if (await isScene(file)) {
      await this.#player.open(await textOf(file), "edit");
      return this.#showDialog(false);
    }
    let source: Source | undefined;
    const entries = await this.#reading.ask(file.name, async (api, progress) =>
      api.open((source = await sourceOf(file)), progress),
    );
    if (!source || !entries) return;
    if (entries.length === 1) return this.#useEntry(source, entries, 0);
    [this.#chosen, this.#search] = [{ source, entries }, ""];
    this.#store.redraw();
  }

  async #openModel(file: File, others: File[]): Promise<void> {
    const model = await ModelBrowser.open(this.#modelHost, file, others);
    this.#chosen = model ?? this.#chosen;
    this.#store.redraw();
    const archives = others.filter(({ name }) => /\.npz$/i.test(name));
    const activations = archives.find(({ name }) => /activations/i.test(name));
    await model?.start(
      archives.find((archive) => archive !== activations),
      activations,
    );
  }

  async #useEntry(source: Source, entries: Listed[], entry: number): Promise<void> {
    const tensor = await this.#reading.ask(source.file.name, (api) => api.readEntry(source, entry));
    if (!tensor) return;
    const isPhoto = isImage(source.file.name) && tensor.shape.length === 3;
    const [{ input, step }, notes] = [this.#store.view, entries[entry]?.notes ?? []];
    const [overview, chosen] = [this.#store.frame?.overview, this.#store.tensor(input)];
    // Editing a weight chooses the kernel, but a photograph is meant for the window to slide over.
    if (input === "x" || (isPhoto && overview && chosen && isKernel(overview, step, chosen)))
      return this.#finish((scene) => (isPhoto ? withPhoto : withInput)(scene, tensor), notes);
    this.#finish(
      (scene) => withTensor(scene, input, tensor),
      [`${source.file.name} is now ${input}.`, ...notes],
    );
  }

  #finish(change: (scene: Scene) => Scene, notices: string[]): void {
    this.#store.edit(change, { refitFrom: 0 });
    this.#store.notify(...notices);
    this.#showDialog(false);
  }

  render(): TemplateResult {
    const store = this.#store;
    const inputs = inputNames(store.scene);
    const destination = html`<label class="inline"
      >A tensor opens as
      ${select("input to replace", inputs, store.view.input, (input) => store.look({ input }))}</label
    >`;
    const chooser = fileInput("file to open", (_, files) => this.open(files), true);
    if (this.model)
      return html`${this.model.render()}
        <p class="need">Another file: ${chooser}</p>`;
    return html`${inputs.length > 1 ? destination : nothing}${chooser}
      <p class="hint">
        npy, npz, safetensors, ONNX models and tensors, CSV, text, JSON, PNG, JPEG, or a saved scene
        or lesson. A JPEG is turned upright by its EXIF rotation. You can also drop or paste one
        anywhere on the page. Files never leave your browser.
      </p>
      ${this.#reading.render()}${this.#choices()}`;
  }

  #choices(): Control {
    if (!this.#chosen || this.#chosen instanceof ModelBrowser) return nothing;
    const { source, entries } = this.#chosen;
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
          @click=${() => this.#useEntry(source, entries, entries.indexOf(entry))}
        >
          Open
        </button>`;
    return html`<h3>${source.file.name}</h3>
      ${searchable("tensor", entries, search, row)}`;
  }
}

async function isScene(file: File): Promise<boolean> {
  if (!/\.(json|txt)$/i.test(file.name) || file.size > MAX_SCENE_BYTES) return false;
  const start = await textOf(file.slice(0, 4096)).catch(() => "");
  return /"(input|steps|code|version|pages)"\s*:/.test(start);
}

const textOf = async (file: Blob): Promise<string> =>
  decode(new Uint8Array(await file.arrayBuffer()));
