// How cells are coloured, and the box that goes to one.

import { type TemplateResult, html, nothing } from "lit";
import { choices, reason } from "../forms/form.js";
import type { CellRef, Colouring, TensorInfo } from "../scene/scene.js";
import type { Context } from "./context.js";

const MAX_NAMED = 24;

export class Display {
  #error: string | undefined;

  render({ store, form, pointer }: Context): TemplateResult {
    const goTo = ({ key, target }: KeyboardEvent): void => {
      if (key !== "Enter") return;
      const { value } = target as HTMLInputElement;
      const cell = readCell(
        value,
        pointer.pinned.cell?.tensor ?? "x",
        store.frame?.overview.tensors ?? [],
      );
      this.#error = typeof cell === "string" ? cell : undefined;
      if (typeof cell === "string") store.redraw();
      else pointer.pin(cell);
    };
    const clearError = (): void => {
      this.#error = undefined;
      store.redraw();
    };
    const [{ picture, colouring }, hasPhotos] = [store.view, store.frame?.hasPhotos];
    const colourings = {
      ...(hasPhotos && { picture: "picture" }),
      value: "value",
      origin: "origin",
      tile: "tile",
    };
    const colour = (chosen: Colouring | "picture"): void =>
      store.look(chosen === "picture" ? { picture: true } : { picture: false, colouring: chosen });
    const controls = html`<div class="tools wrapped">
      <span class="name">colour by</span>
      ${choices("Colour by", colourings, hasPhotos && picture ? "picture" : colouring, colour)}
      <label class="inline go-to"
        >go to
        <input
          type="text"
          placeholder="x[1, 2]"
          enterkeyhint="go"
          autocapitalize="off"
          spellcheck="false"
          aria-invalid=${!!this.#error}
          @keydown=${goTo}
          @input=${clearError}
      /></label>
      ${this.#error ? reason(this.#error) : nothing}
    </div>`;
    return form.fold("display", "Display", controls, {
      isNeeded: colouring !== "value" || picture || form.isCurated,
    });
  }
}

/** `dy[1, 2]`, or just `1 2` in the tensor that is selected. Text says why it is no cell. */
function readCell(text: string, selected: string, tensors: TensorInfo[]): CellRef | string {
  const [, name = "", rest = ""] = /^\s*([\p{L}_][\p{L}\p{N}_′]*)?(.*)$/u.exec(text) ?? [];
  const info =
    tensors.find((tensor) => tensor.name === (name || selected)) ??
    tensors.find((tensor) => tensor.name.toLowerCase() === name.toLowerCase());
  if (!info) {
    const some = tensors.slice(0, MAX_NAMED).map((tensor) => tensor.name);
    const more = tensors.length > some.length ? ` and ${tensors.length - some.length} more` : "";
    return `there is no tensor ${name}; there are ${some.join(", ")}${more}`;
  }
  const written = rest.split(/[\s,()[\]]+/).filter(Boolean);
  if (written.length !== info.shape.length)
    return `shape ${info.caption} takes ${info.shape.length} indices, not ${written.length}`;
  const index = written.map((i, axis) => Number(i) + (Number(i) < 0 ? (info.shape[axis] ?? 0) : 0));
  const wrong = index.findIndex(
    (i, axis) => !Number.isInteger(i) || i < 0 || i >= (info.shape[axis] ?? 0),
  );
  return wrong < 0
    ? { tensor: info.name, index }
    : `there is no index ${written[wrong]} on axis ${wrong}, which has ${info.shape[wrong]} cells`;
}
