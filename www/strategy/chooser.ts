// The mesh, the presets and some tensors' chips, from one answer of the worker.

import { type TemplateResult, html } from "lit";
import type { Form } from "../forms/form.js";
import { withPlacement } from "../scene/graph.js";
import {
  type Placement,
  type StrategyQuestion,
  type StrategyReport,
  same,
} from "../scene/scene.js";
import type { Store } from "../state/store.js";
import { Chips } from "./chips.js";
import { MeshFields } from "./mesh-fields.js";
import { Presets, presetNotes } from "./presets.js";
import { StrategyQuery } from "./query.js";

export class Chooser {
  readonly #store: Store;
  readonly #query: StrategyQuery;
  readonly #fields: MeshFields;
  readonly #presets: Presets;
  readonly #chips: Chips;

  constructor(store: Store) {
    [this.#store, this.#query] = [store, new StrategyQuery(store)];
    [this.#fields, this.#presets] = [new MeshFields(store), new Presets(store)];
    this.#chips = new Chips(store);
  }

  get isBusy(): boolean {
    return this.#query.isBusy;
  }

  ask(question: StrategyQuestion): StrategyReport | undefined {
    return this.#query.ofDraft({ ...question, presets: true });
  }

  meshAndPresets(form: Form, report: StrategyReport | undefined): TemplateResult {
    return html`${this.#fields.render(form, report)} ${this.#presets.render(report?.presets ?? [])}`;
  }

  chips(report: StrategyReport | undefined): TemplateResult {
    const [store, rows] = [this.#store, report?.rows ?? []];
    const { placement } = store.scene;
    const place = (name: string, to: Placement | undefined): void => {
      // An input is copied unless it is placed, which the code may do too.
      const isIdle =
        !report?.isOfCode &&
        rows.some((row) => row.name === name && row.isInput) &&
        Object(to).shard?.every((spec: unknown) => spec === null);
      const change = withPlacement({ placement }, name, isIdle ? undefined : to);
      if (!same(change.placement, placement)) store.edit((scene) => ({ ...scene, ...change }));
    };
    return this.#chips.rows(rows, { placement, place });
  }

  /** The fold under the figure of the Devices panel. */
  render(form: Form): TemplateResult {
    const isNeeded = !form.isCurated && !this.#store.isProjected;
    const paths = ["mesh", "presets", "placement"];
    return form.fold("mesh", "Mesh and shardings", this.#ofStep(form), { paths, isNeeded });
  }

  #ofStep(form: Form): TemplateResult {
    const report = this.ask({ tensors: { step: this.#store.frame?.view.step ?? 0 } });
    return html`${this.meshAndPresets(form, report)} ${this.chips(report)}
      <p class="hint aside">Choose an axis to split it over a mesh axis.</p>
      ${presetNotes(report?.presets)}`;
  }
}
