// A text box over one cell of an input or of the upstream gradient.

import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { ref } from "lit/directives/ref.js";
import { ask } from "../engine/engine.js";
import { cellName } from "../layout/text.js";
import { type Control, reason } from "../forms/form.js";
import { inputNamed, withTensor } from "../scene/graph.js";
import { type CellRef, type Scene, type TensorSpec, offsetOf, same } from "../scene/scene.js";
import type { Store } from "../state/store.js";

interface Editing {
  cell: CellRef;
  /** The cell as it stood, and the scene that it stood in. */
  original: string;
  scene: Scene;
  text: string;
  /** The grid to hand the focus back to. */
  grid: SVGElement | null;
  style: string;
  error?: string;
}

function focusOnArrival(element: Element | undefined): void {
  queueMicrotask(() => {
    (element as HTMLInputElement | undefined)?.focus();
    (element as HTMLInputElement | undefined)?.select();
  });
}

export class CellEditor {
  readonly #store: Store;
  #editing: Editing | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Only a tensor that is given, and not computed, can be. */
  canEdit({ tensor }: CellRef): boolean {
    const { problem, frame } = this.#store;
    return !problem && !!frame?.editable.includes(tensor);
  }

  /** Returns whether the cell is on screen and can be edited. */
  start(cell: CellRef, root: ParentNode): boolean {
    const element = root.querySelector<SVGElement>(
      `[role=gridcell][data-tensor="${cell.tensor}"][data-index="${cell.index.join()}"]`,
    );
    const canvas = element?.closest<HTMLElement>(".canvas");
    if (!element || !canvas || !this.canEdit(cell)) return false;
    const [box, frame] = [element.getBoundingClientRect(), canvas.getBoundingClientRect()];
    const share = (at: number, of: number): string => `${(100 * at) / of}%`;
    const style = `left: ${share(box.left + box.width / 2 - frame.left, frame.width)}; top: ${share(box.top + box.height / 2 - frame.top, frame.height)}`;
    this.#editing = {
      cell,
      original: element.dataset.exact ?? "",
      scene: this.#store.scene,
      text: element.dataset.exact ?? "",
      grid: element.closest("[data-grid]"),
      style,
    };
    this.#store.redraw();
    return true;
  }

  render(): Control {
    if (this.#editing && !this.#isCurrent(this.#editing)) this.#editing = undefined;
    const editing = this.#editing;
    if (!editing) return nothing;
    const keydown = (event: KeyboardEvent): void => {
      if (event.key === "Enter") void this.#commit(editing, true);
      if (event.key === "Escape") this.#close(editing, true);
    };
    const input = ({ target }: Event): string =>
      (editing.text = (target as HTMLInputElement).value);
    return html`${keyed(
      editing,
      html`<div class="cell-editor" .style=${editing.style}>
        <input
          type="text"
          aria-label="value of ${cellName(this.#store.title(editing.cell.tensor), editing.cell.index)}"
          value=${editing.text}
          aria-invalid=${!!editing.error}
          ${ref(focusOnArrival)}
          @input=${input}
          @keydown=${keydown}
          @blur=${() => this.#commit(editing, false)}
        />
        ${editing.error ? reason(editing.error) : nothing}
      </div>`,
    )}`;
  }

  async #commit(editing: Editing, refocus: boolean): Promise<void> {
    const store = this.#store;
    const { cell, text } = editing;
    const shape = store.tensor(cell.tensor)?.shape;
    if (this.#editing !== editing) return;
    // Writing the cells out would freeze a fill or a picked gradient, so only a change does it.
    if (
      !shape ||
      !this.canEdit(cell) ||
      !this.#isCurrent(editing) ||
      text.trim() === editing.original
    )
      return this.#close(editing, refocus);
    const outcome = await ask((api) =>
      api.edited(store.request(), cell.tensor, offsetOf(cell.index, shape), text),
    );
    if (this.#editing !== editing || !this.#isCurrent(editing)) return;
    editing.error = outcome?.problem?.reason;
    if (!outcome?.value) return store.redraw();
    this.#close(editing, refocus);
    const tensor = outcome.value as TensorSpec;
    store.edit((scene) =>
      inputNamed(scene, cell.tensor)
        ? withTensor(scene, cell.tensor, tensor)
        : { ...scene, upstream: tensor },
    );
  }

  /** Whether the scene is still the one that the editor was opened on, however it is looked at. */
  #isCurrent({ scene: then }: Editing): boolean {
    const { scene: now, frame } = this.#store;
    const parts = ["input", "tensors", "steps", "upstream", "rules"] as const;
    return !frame?.exercise && parts.every((part) => same(now[part], then[part]));
  }

  #close(editing: Editing, refocus: boolean): void {
    this.#editing = undefined;
    if (refocus) editing.grid?.focus();
    this.#store.redraw();
  }
}
