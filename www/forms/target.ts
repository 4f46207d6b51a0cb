// The machine: three presets, the numbers of the linear mapping, and the way to a mesh.

import { type TemplateResult, html, nothing } from "lit";
import { withMesh } from "../scene/mesh.js";
import type { Target, TileReport } from "../scene/scene.js";
import type { Store } from "../state/store.js";
import { type Control, type Form, type Typed, choices } from "./form.js";

type Numbers = Exclude<Target, string>;

const TOY: Numbers = { tiles: 8, grain: 1, minElements: 1 };

export const meshButton = (store: Store): TemplateResult =>
  html`<button
    title="Copies, partial sums and collectives: data and tensor parallelism"
    @click=${() => store.edit(withMesh)}
  >
    Use a mesh of devices
  </button>`;

/** One step keeps it with the machine's settings, so that the first screen stays plain. */
export const wayToAMesh = ({ store, isCurated }: Form): Control =>
  isCurated || store.isProjected ? nothing : html`<p>${meshButton(store)}</p>`;

export function targetFields(form: Form, report: TileReport): TemplateResult {
  const { store } = form;
  const target = store.scene.target ?? TOY;
  // Editing a chip starts from its own figures, which Rust has just reported.
  const numbers: Numbers =
    typeof target === "string"
      ? { tiles: report.bytes.length, bytesPerTile: report.capacity }
      : target;
  const set = (value: Target | undefined, key?: string): void =>
    store.edit((scene) => ({ ...scene, target: value }), { group: key && `target ${key}` });
  const field = (key: keyof Numbers, name: string, placeholder?: string): TemplateResult => {
    const given = {
      path: `target.${key}`,
      label: name,
      value: numbers[key],
      placeholder,
      set: (value?: Typed) => set({ ...numbers, [key]: value }, key),
    };
    return html`<label class="stacked"
      >${name}${placeholder ? form.optional(given) : form.number(given)}</label
    >`;
  };
  const preset =
    typeof target === "string" ? target : Number(target.tiles) <= 32 ? "toy" : undefined;
  return html` ${choices("Target", { toy: "Toy", mk1: "Mk1", mk2: "Mk2" }, preset, (name) => set(name === "toy" ? undefined : name))}
    <p class="hint aside">
      Mk1 and Mk2 are real IPUs, with 1,216 and 1,472 tiles. The toy is small enough to read.
    </p>
    <div class="row">
      ${field("tiles", "tiles")}${field("grain", "grain", `${report.grain}`)}${field("minElements", "minimum", `${report.minimum}`)}
      ${field("bytesPerTile", "tile bytes", "any")}
    </div>
    ${form.error("target")}
    <p class="hint aside">
      A grain is a run of cells that is never split. The minimum is the fewest cells worth a tile.
    </p>`;
}
