// Saves any tensor of the scene, or the scene itself, as a file.

import { type TemplateResult, html, nothing } from "lit";
import { stringify } from "../../package/json.js";
import { ask } from "../engine/engine.js";
import { reason, select } from "../forms/form.js";
import { type SavedFormat, sizeOf } from "../scene/scene.js";
import type { Store } from "../state/store.js";
import { download } from "./download.js";

const FORMATS: Record<SavedFormat, string> = {
  npy: "Save .npy",
  csv: "Save CSV",
  json: "Save JSON",
};
/** At up to 25 bytes a cell, more would make a file that is too large to open again. */
const MAX_SCENE_CELLS = 1 << 23;

export class Saver {
  readonly #store: Store;
  #tensor = "y";
  #error: string | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  sceneButton(): TemplateResult {
    const scene = this.#store.validScene;
    if (scene.input.data && sizeOf(scene.input.shape.map(Number)) > MAX_SCENE_CELLS) {
      return reason(
        `a scene file holds at most ${MAX_SCENE_CELLS} input cells; save x as .npy instead`,
      );
    }
    const save = (): void =>
      download(
        new Blob([stringify({ version: 1, ...scene })], { type: "application/json" }),
        "scene.json",
      );
    return html`<button class="primary" @click=${save}>Save scene</button>`;
  }

  render(): TemplateResult {
    const store = this.#store;
    const tensors = Object.fromEntries(
      store.frame?.overview.tensors.map(({ name, caption }) => [name, `${name}: ${caption}`]) ?? [],
    );
    const tensor = this.#tensor in tensors ? this.#tensor : "x";
    const save = async (format: SavedFormat): Promise<void> => {
      const outcome = await ask((api) => api.save(store.subject(), tensor, format));
      if (outcome?.value) download(new Blob([outcome.value as BlobPart]), `${tensor}.${format}`);
      this.#error = outcome?.problem?.reason;
      store.redraw();
    };
    const choose = (name: string): void => {
      this.#tensor = name;
      store.redraw();
    };
    return html`<div class="need">
        ${select("tensor to save", tensors, tensor, choose)}
        ${Object.entries(FORMATS).map(([format, text]) => html`<button @click=${() => save(format as SavedFormat)}>${text}</button>`)}
      </div>
      ${this.#error ? reason(this.#error) : nothing}
      <div class="need">
        ${this.sceneButton()}<span class="hint"
          >The whole scene as JSON, which Open reads again.</span
        >
      </div>`;
  }
}
