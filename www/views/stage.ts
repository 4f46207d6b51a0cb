// The middle of the playground: the tensors, and the controls for how they are shown.

import { type TemplateResult, html, nothing } from "lit";
import type { Picture } from "../layout/frame.js";
import { stepOf } from "../engine/protocol.js";
import { clashFigure } from "../figure/clash.js";
import { type Figure, drawn, kept } from "../figure/figure.js";
import { stageFigure } from "../figure/stage.js";
import { type Control, choices, reason } from "../forms/form.js";
import { operandsOf } from "../scene/graph.js";
import type { CellRef, Colouring } from "../scene/scene.js";
import { CellEditor } from "./cell-editor.js";
import type { Context } from "./context.js";
import { framing, sliders } from "./framing.js";
import { Zoom } from "./zoom.js";

/** What an exercise puts over the stage. */
export interface Overlay {
  question(): Control;
  blanks(width: number): Control;
}

export class Stage {
  readonly editor: CellEditor;
  readonly zoom: Zoom;
  #goToError: string | undefined;

  constructor({ store }: Pick<Context, "store">) {
    this.editor = new CellEditor(store);
    this.zoom = new Zoom(store);
  }

  render(context: Context, width: number, isStale: boolean, exercise?: Overlay): TemplateResult {
    const { store, pointer, look } = context;
    const { frame } = store;
    const hint = store.shows("backward") && frame?.overview.missingGradient;
    const clash = clashOf(context, width);
    const wheel = { handleEvent: (event: WheelEvent) => this.zoom.wheel(event), passive: false };
    const { lights } = pointer;
    const figure = frame && ((): Figure => stageFigure(frame, lights, width, look));
    const tensors = kept([frame, width, ...lights.identity], look, () =>
      figure ? drawn(figure(), "Tensors", "group") : nothing,
    );
    return html`<div class="middle">
      ${exercise?.question() ?? this.#toolbar(context)}
      ${this.#goToError ? reason(this.#goToError) : nothing}
      <div
        class="stage ${isStale && !clash ? "stale" : ""} ${store.view.zoom > 1 && this.zoom.applies ? "pannable" : ""}"
        @wheel=${wheel}
        @pointerdown=${(event: PointerEvent) => this.zoom.press(event)}
        @keydown=${(event: KeyboardEvent) => this.#keydown(event, context)}
        @dblclick=${(event: MouseEvent) => this.#edit(pointer.target(event), event)}
      >
        <div class="canvas">
          ${clash ?? tensors}${this.editor.render()}${exercise?.blanks(figure?.().width ?? 0)}
        </div>
      </div>
      ${hint && !clash ? html`<p class="hint centred">${hint}</p>` : nothing}
    </div>`;
  }

  #toolbar(context: Context): TemplateResult {
    return html`<div class="toolbar">
      ${context.store.shows("display") ? this.#display(context) : nothing}
      ${this.zoom.applies ? this.zoom.buttons() : nothing} ${sliders(context)} ${framing(context)}
    </div>`;
  }

  #display({ store, pointer }: Context): TemplateResult {
    const goTo = (event: KeyboardEvent): void => {
      if (event.key !== "Enter") return;
      const cell = readCell(
        (event.target as HTMLInputElement).value,
        pointer.pinned.cell?.tensor ?? "x",
        store.frame?.overview.tensors ?? [],
      );
      this.#goToError = typeof cell === "string" ? cell : undefined;
      if (typeof cell === "string") store.redraw();
      else pointer.pin(cell);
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
    const clearError = (): void => {
      this.#goToError = undefined;
      store.redraw();
    };
    return html`<span class="name">colour by</span>
      ${choices("Colour by", colourings, hasPhotos && picture ? "picture" : colouring, colour)}
      <label class="inline go-to"
        >go to
        <input
          type="text"
          placeholder="x[1, 2]"
          enterkeyhint="go"
          autocapitalize="off"
          spellcheck="false"
          aria-invalid=${!!this.#goToError}
          @keydown=${goTo}
          @input=${clearError}
      /></label>`;
  }

  #edit(cell: object | undefined, event: Event): boolean {
    return (
      !!cell &&
      "tensor" in cell &&
      this.editor.start(cell as CellRef, event.currentTarget as Element)
    );
  }

  #keydown(event: KeyboardEvent, { pointer }: Context): void {
    const picture = pointer.picture((event.target as SVGElement).dataset.grid);
    if (!picture || event.ctrlKey || event.metaKey || event.altKey) return;
    const { key } = event;
    const factor = this.zoom.applies ? { "+": 2, "=": 2, "-": 1 / 2 }[key] : undefined;
    const cell =
      pointer.pinned.cell?.tensor === picture.info.name ? pointer.pinned.cell : undefined;
    if (factor) this.zoom.by(factor);
    const edits = (): boolean => (key === "Enter" || key === "F2") && this.#edit(cell, event);
    if (factor || pointer.move(picture, event) || edits()) event.preventDefault();
  }
}

function clashOf(
  { store: { problem, scene }, look }: Context,
  width: number,
): TemplateResult | undefined {
  if (!problem?.clash) return undefined;
  const names = operandsOf(scene.steps, stepOf(problem) ?? 0).map(String);
  return drawn(
    clashFigure(problem.clash, names, width, look),
    "The two shapes that do not fit",
    "img",
  );
}

/** `dy[1, 2]`, or just `1 2` in the tensor that is selected. Text says why it is no cell. */
function readCell(text: string, selected: string, tensors: Picture["info"][]): CellRef | string {
  const [, name = "", rest = ""] = /^\s*([\p{L}_][\p{L}\p{N}_′]*)?(.*)$/u.exec(text) ?? [];
  const info =
    tensors.find((tensor) => tensor.name === (name || selected)) ??
    tensors.find((tensor) => tensor.name.toLowerCase() === name.toLowerCase());
  if (!info)
    return `there is no tensor ${name}; there are ${tensors.map((tensor) => tensor.name).join(", ")}`;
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
