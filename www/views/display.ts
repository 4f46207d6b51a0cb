// How cells are coloured, and the box that goes to one.

import { type TemplateResult, html, nothing } from "lit";
import { AxesMenu } from "../forms/axes.js";
import { choices, reason } from "../forms/form.js";
import type { Frame } from "../layout/frame.js";
import { named, producerOf, readersOf, withId } from "../scene/overview.js";
import type { CellRef, Colouring, TensorInfo } from "../scene/scene.js";
import { tensorsCalled } from "../scene/titles.js";
import type { Context } from "./context.js";

const MAX_NAMED = 24;

export class Display {
  #error: string | undefined;
  readonly #axes = new AxesMenu();

  render({ store, form, pointer }: Context): TemplateResult {
    const goTo = ({ key, target }: KeyboardEvent): void => {
      if (key !== "Enter") return;
      const { value } = target as HTMLInputElement;
      if (!store.frame) return;
      const cell = readCell(value, store.frame, pointer.pinned.cell?.tensor);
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
      tile: store.isOnMesh ? "device" : "tile",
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
      ${this.#axes.render(form)} ${this.#error ? reason(this.#error) : nothing}
    </div>`;
    return form.fold("display", "Display", controls, {
      isNeeded: colouring !== "value" || picture || form.isCurated,
    });
  }
}

/** The tensor that some text names. If several match, the one nearest to the step on show. */
function tensorCalled(text: string, { overview, view }: Frame): TensorInfo | undefined {
  const distance = ({ subject: { id } }: TensorInfo): number => {
    const steps = [producerOf(overview, id) ?? Infinity, ...readersOf(overview, id)];
    return Math.min(overview.steps.length, ...steps.map((step) => Math.abs(step - view.step)));
  };
  return tensorsCalled(text, overview.tensors).toSorted((a, b) => distance(a) - distance(b))[0];
}

/**
 * `dy[1, 2]`, or just `1 2` in the tensor that is selected. A title alone means its first cell.
 * Text says why it is no cell.
 */
function readCell(text: string, frame: Frame, selected: string | undefined): CellRef | string {
  const { overview } = frame;
  const whole = /\p{L}/u.test(text) && tensorCalled(text, frame);
  if (whole)
    return whole.shape.includes(0)
      ? `${whole.title} has no cells`
      : { tensor: whole.name, index: whole.shape.map(() => 0) };
  const [, title = "", rest = ""] =
    /^(.*?)\s*(\[[^[\]]*]|\([^()]*\)|(?:^|\s)[-\d\s,.]*|)$/s.exec(text.trim()) ?? [];
  const info = title
    ? tensorCalled(title, frame)
    : (named(overview, selected) ?? withId(overview, 0));
  if (!info) {
    const titles = [...new Set(overview.tensors.map(({ brief }) => brief))];
    const more = titles.length > MAX_NAMED ? ` and ${titles.length - MAX_NAMED} more` : "";
    return `there is no tensor ${title}; there are ${titles.slice(0, MAX_NAMED).join(", ")}${more}`;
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
