// The fields of the mesh's axes.

import { type TemplateResult, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { ask } from "../engine/engine.js";
import { type Control, type Form, iconButton, reason } from "../forms/form.js";
import { counted, listOf } from "../layout/text.js";
import { withPlacement } from "../scene/graph.js";
import {
  type MeshAxes,
  withAxisAdded,
  withAxisRenamed,
  withAxisSized,
  withoutMesh,
} from "../scene/mesh.js";
import type { Placement, StrategyReport } from "../scene/scene.js";
import type { Store } from "../state/store.js";
import { meshAxesOf } from "./query.js";

export class MeshFields {
  readonly #store: Store;
  /** A name changes every sharding that has it, so it waits for Enter. */
  #draft: { of: string; text: string; error?: string } | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  render(form: Form, report: StrategyReport | undefined): TemplateResult {
    const [store, axes] = [this.#store, meshAxesOf(this.#store)];
    // The code's own shardings name its axes, so only their sizes can be changed here.
    const isOfCode = !!report?.isOfCode;
    const field = ([name, size]: MeshAxes[0], at: number): TemplateResult => {
      const path = `mesh.${name}`;
      const set = (to: unknown): void =>
        store.edit((scene) => withAxisSized(scene, axes, at, to), { group: path });
      return html`<span class="mesh-axis">
        ${isOfCode ? html`<b>${name}</b>` : this.#nameField(name, at, axes)} =
        ${form.number({ path, label: `devices along ${name}`, value: size, set })}
      </span>`;
    };
    const add = (): void => store.edit((scene) => withAxisAdded(scene, axes));
    const [last = ""] = axes.at(-1) ?? [];
    const remove = (): void => store.edit((scene) => withAxisRenamed(scene, axes, last));
    const buttons = html`${iconButton("+", "Add a mesh axis", add)}
    ${iconButton("−", `Remove the mesh axis ${last}`, remove, axes.length > 1)}`;
    const leave = (): void =>
      store.edit((scene) => (isOfCode ? { ...scene, mesh: undefined } : withoutMesh(scene)));
    const wayBack = html`<button class="quiet" @click=${leave}>
      ${isOfCode ? "Use the code’s mesh" : "Remove the mesh"}
    </button>`;
    const error = axes.some(([name]) => name === this.#draft?.of) && this.#draft?.error;
    return html`<div class="mesh-fields" role="group" aria-label="Mesh" data-path="mesh">
        ${axes.map(field)} ${isOfCode ? nothing : buttons}
        ${store.scene.mesh ? wayBack : html`<small>The code makes this mesh.</small>`}
      </div>
      ${error ? reason(error) : nothing} ${form.error("mesh", "placement")}
      ${report ? this.#mending(report) : nothing}`;
  }

  #mending({ misfits, isOfCode }: StrategyReport): Control {
    const store = this.#store;
    if (misfits.length === 0 || !store.problem) return nothing;
    // Without a placement, a tensor would have the code's sharding again. So it is placed as copies.
    const inPlaceOf = (name: string): Placement | undefined => {
      const { shape = [] } = store.network?.facts(name) ?? {};
      return isOfCode ? { shard: shape.map(() => null) } : undefined;
    };
    const drop = (): void => {
      const names = misfits.map((name) => store.title(name));
      store.edit((scene) =>
        misfits.reduce((own, name) => withPlacement(own, name, inPlaceOf(name)), scene),
      );
      if (isOfCode)
        store.notify(
          `Every device now holds all of ${names.length > 3 ? counted(names.length, "tensor") : listOf(names)}. The code is unchanged, and the scene’s placement overrules it.`,
        );
    };
    return html`<p>
      <button @click=${drop}>Drop ${counted(misfits.length, "sharding")} that cannot fit</button>
    </p>`;
  }

  #nameField(name: string, at: number, axes: MeshAxes): TemplateResult {
    const draft = this.#draft?.of === name ? this.#draft : undefined;
    const input = ({ target }: Event): void => {
      this.#draft = { of: name, text: (target as HTMLInputElement).value };
      this.#store.redraw();
    };
    const text = draft?.text ?? name;
    return html`<input
      type="text"
      class="axis-name"
      style="--letters: ${text.length}"
      aria-label="name of mesh axis ${at + 1}"
      aria-invalid=${!!draft?.error}
      autocomplete="off"
      autocapitalize="off"
      spellcheck="false"
      .value=${live(text)}
      @input=${input}
      @change=${() => this.#store.prepare(() => this.#rename(axes))}
    />`;
  }

  async #rename(axes: MeshAxes): Promise<void> {
    const [store, draft] = [this.#store, this.#draft];
    if (!draft) return;
    const to = draft.text.trim();
    const named: MeshAxes = axes.map(([name]) => [name === draft.of ? to : name, 1]);
    draft.error = (await ask((api) => api.checkMesh(named)))?.problem?.reason;
    if (draft.error) return store.redraw();
    if (this.#draft === draft) this.#draft = undefined;
    store.edit((scene) => withAxisRenamed(scene, meshAxesOf(store), draft.of, to));
  }
}
