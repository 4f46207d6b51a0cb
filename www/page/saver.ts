// Saves any tensor of the scene, or the scene itself, as a file.

import { type TemplateResult, html, nothing } from "lit";
import { Client } from "../engine/client.js";
import { ask } from "../engine/engine.js";
import { type Outcome } from "../engine/protocol.js";
import { reason, select } from "../forms/form.js";
import { inputNamed } from "../scene/graph.js";
import { lastResult, tensorChoices } from "../scene/overview.js";
import {
  type SavedFormat,
  type TensorSpec,
  givenTensors,
  shapeText,
  writtenCells,
} from "../scene/scene.js";
import { asTyped, placedTitle } from "../scene/titles.js";
import type { Store } from "../state/store.js";
import { download, downloadJson } from "../lessons/download.js";

const FORMATS: Record<SavedFormat, string> = {
  npy: "Save .npy",
  csv: "Save CSV",
  json: "Save JSON",
};
/** At up to 25 bytes a cell, more would make a file that is too large to open again. */
const MAX_SCENE_CELLS = 1 << 23;

export class Saver {
  readonly #store: Store;
  #tensor: string | undefined;
  #error: string | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  sceneButton(): TemplateResult {
    const scene = this.#store.sharedScene;
    if (writtenCells(scene) > MAX_SCENE_CELLS) {
      return reason(
        `a scene file holds at most ${MAX_SCENE_CELLS} input cells; save the large inputs as .npy instead`,
      );
    }
    const save = async (): Promise<void> => {
      await this.#store.idle();
      downloadJson(this.#store.sharedScene, "scene");
    };
    return html`<button class="primary" @click=${save}>Save scene</button>`;
  }

  /** Whether the frame's tensors are those of the scene, or of the lines above its fault. */
  get #isDrawn(): boolean {
    return !!this.#store.frame && !this.#store.isStale;
  }

  /** While the steps are refused, an input as it now stands can still be had. */
  async #file(tensor: string, format: SavedFormat): Promise<Outcome<Uint8Array> | undefined> {
    const store = this.#store;
    await store.idle();
    if (this.#isDrawn) return ask((api) => api.save(store.request(), tensor, format));
    const [client, alone] = [
      new Client(),
      { input: inputNamed(store.scene, tensor) as TensorSpec, steps: [] },
    ];
    return ask((api) => api.save(client.request(alone), "x", format)).finally(() =>
      client.release(),
    );
  }

  render(): TemplateResult {
    const store = this.#store;
    const overview = this.#isDrawn ? store.frame?.overview : undefined;
    const inputs = givenTensors(store.scene).map(([name, { shape, dtype }]) => ({
      name,
      title: store.title(name),
      brief: "",
      within: "",
      caption: `${shapeText(shape)} ${dtype}`,
    }));
    const wanted = this.#tensor ?? lastResult(overview)?.name;
    const drawn = overview && tensorChoices(overview, store.view.step, wanted);
    const listed = store.hasTensors ? (drawn ?? inputs) : [];
    const tensors = Object.fromEntries(
      listed.map((one) => [one.name, `${placedTitle(one)}: ${one.caption}`]),
    );
    const tensor =
      (
        [this.#tensor, lastResult(overview)?.name].flatMap((own) =>
          listed.filter(({ name }) => name === own),
        )[0] ?? listed[0]
      )?.name ?? "";
    const save = async (format: SavedFormat): Promise<void> => {
      const outcome = await this.#file(tensor, format);
      if (outcome?.value)
        download(new Blob([outcome.value as BlobPart]), `${fileStem(store, tensor)}.${format}`);
      this.#error = outcome?.problem?.reason;
      store.redraw();
    };
    const choose = (name: string): void => {
      this.#tensor = name;
      store.redraw();
    };
    const scene = html`<div class="need">
      ${this.sceneButton()}<span class="hint"
        >The whole scene as JSON, which Open reads again.</span
      >
    </div>`;
    const formats = html`<div class="need">
      ${select("tensor to save", tensors, tensor, choose)}
      ${Object.entries(FORMATS).map(([format, text]) => html`<button @click=${() => save(format as SavedFormat)}>${text}</button>`)}
    </div>`;
    const offered = overview
      ? "only the tensors made before it"
      : inputs.length === 0
        ? "no tensor"
        : `only ${inputs.length > 1 ? "the inputs" : store.title(tensor)}`;
    return html`${tensor ? formats : nothing} ${this.#error ? reason(this.#error) : nothing}
    ${store.problem ? reason(`${offered} can be saved while ${store.isStopped ? "the code is stopped" : store.hasFaultyCode ? "the code has an error" : "the scene is refused"} (${store.refusal})`) : nothing}
    ${store.problem && !store.hasFaultyCode && !store.hasEngineFailed ? nothing : scene}`;
  }
}

/** Copied code loads the scene's own tensors by their names, and Open puts them back by those. */
const fileStem = (store: Store, name: string): string =>
  inputNamed(store.scene, name)
    ? name
    : asTyped(store.title(name))
        .replaceAll(/[^\p{L}\p{N}_.′]+/gu, "_")
        .replaceAll(/^[_.]+|[_.]+$/g, "") || name;
