// The middle of the playground: the tensors, and the controls for how they are shown.

import { type TemplateResult, html, nothing } from "lit";
import { clashFigure } from "../figure/clash.js";
import { cached, drawn } from "../figure/figure.js";
import { STAGE_MARGIN, stageFigure } from "../figure/stage.js";
import type { Control } from "../forms/form.js";
import { OnDemand } from "../forms/on-demand.js";
import { gradientHint } from "../forms/upstream.js";
import { type Picture, hasCells } from "../layout/frame.js";
import { measure } from "../layout/grid.js";
import { endsOfWindow } from "../layout/window.js";
import { type CellRef, same } from "../scene/scene.js";
import type { Store } from "../state/store.js";
import type { CanvasInSight } from "./canvas-in-sight.js";
import { CellCanvas, type Painting } from "./cell-canvas.js";
import { CellEditor } from "./cell-editor.js";
import type { Context } from "./context.js";
import { Display } from "./display.js";
import { framing, sliders } from "./framing.js";
import { layered } from "./layers.js";
import { messages } from "./messages.js";
import type { ProgramParts } from "./program-parts.js";
import { spokenLayer } from "./spoken.js";
import { StripRoom } from "./strip.js";
import { catchUpAtOnce } from "./unhurried.js";
import { Zoom } from "./zoom.js";

/** In pixels. It leaves some of a phone's screen to scroll by. */
const MAX_DRAGGED_HEIGHT = 600;

/** What an exercise puts over the stage. */
export interface Overlay {
  question(): Control;
  blanks(width: number): Control;
}

interface StageOptions {
  width: number;
  isStale: boolean;
  /** A program's sliders, unless they stand elsewhere. */
  knobs: Control;
  exercise?: Overlay;
}

export class Stage {
  readonly editor: CellEditor;
  readonly zoom: Zoom;
  readonly #display = new Display();
  readonly #canvas = new CellCanvas();
  readonly #program: OnDemand<ProgramParts>;
  readonly #stripRoom = new StripRoom();
  #painting: Painting | undefined;
  #scrolledTo: CellRef | undefined;

  constructor(store: Store) {
    this.editor = new CellEditor(store);
    this.zoom = new Zoom(store);
    this.#program = new OnDemand(
      store,
      async () => new (await import("./program-parts.js")).ProgramParts(store),
    );
  }

  get isBusy(): boolean {
    return !!this.#program.present?.isBusy;
  }

  /** A program's sliders. */
  knobs(store: Store): Control {
    return (store.isCoded && this.#program.ask()?.knobs.render(store)) || nothing;
  }

  get surface(): CanvasInSight | undefined {
    return this.#canvas.surface;
  }

  render(context: Context, { width, isStale, knobs, exercise }: StageOptions): TemplateResult {
    const { store } = context;
    const { frame, hasTensors } = store;
    const program = store.isCoded || !hasTensors ? this.#program.ask() : this.#program.present;
    // Code that ran some way keeps its stage, and the two shapes that clash stand over it.
    const hasRun = !!frame && store.hasFaultyCode && !store.isStale && hasCells(frame);
    const small = (hasRun || frame?.survey) && clashOf(context, width, { isSmall: true });
    const above = small ? html`<div class="clash">${small}</div>` : nothing;
    const clash = hasRun ? undefined : clashOf(context, width);
    const withoutCells = (): TemplateResult =>
      html`<div class="stage">
        ${this.#program.render((own) => own.inPlaceOfCells(context, width, above))}
      </div>`;
    return html`<div class="middle">
      ${program?.above(context, knobs)}
      ${hasTensors ? [above, this.#cells(context, width, isStale, clash, exercise)] : withoutCells()}
      ${messages(context)} ${program?.below(context, width)}
    </div>`;
  }

  /** A `clash` takes the place of the tensors. */
  #cells(
    context: Context,
    width: number,
    isStale: boolean,
    clash?: TemplateResult,
    exercise?: Overlay,
  ): TemplateResult {
    const { store, pointer, look, pixelRatio } = context;
    const [{ frame }, { lights }] = [store, pointer];
    const hint = store.shows("backward") && frame && gradientHint(frame.overview);
    const wheel = { handleEvent: (event: WheelEvent) => this.zoom.wheel(event), passive: false };
    const figure = frame && stageFigure(frame, lights, width, look, { isPainted: true });
    const painting = (this.#painting = figure && {
      frame,
      look,
      pixelRatio,
      width: Math.ceil(figure.width),
      height: Math.ceil(figure.height),
      corner: [(figure.width - frame.stage.width) / 2, STAGE_MARGIN],
    });
    const tensors = cached([frame, width, ...lights.identity], look, () => {
      if (!figure || !painting) return html`<slot name="poster"></slot>`;
      const under = frame.exercise
        ? undefined
        : endsOfWindow(frame.overview, frame.view.step)?.under;
      // A finger must still be able to scroll what is too large to see at once.
      const isUnderWindow = ({ info, grid }: Picture): boolean =>
        info.subject.id === under &&
        frame.stage.width <= width &&
        measure(grid).height <= MAX_DRAGGED_HEIGHT;
      const between = spokenLayer(
        frame.stage.pictures,
        painting.corner,
        lights,
        isUnderWindow,
        store.isOnMesh,
      );
      return layered(figure, { role: "group", name: "Tensors", between });
    });
    const zooming = this.zoom.applies
      ? store.view.zoom > 1
        ? "zoomable pannable"
        : "zoomable"
      : "";
    return html`${exercise?.question() ?? this.#toolbar(context)}
      <div
        class="stage ${isStale && !clash ? "stale" : ""} ${zooming}"
        @wheel=${wheel}
        @pointerdown=${(event: PointerEvent) => this.zoom.press(event)}
        @pointerup=${(event: PointerEvent) => this.zoom.lift(event)}
        @pointercancel=${(event: PointerEvent) => this.zoom.lift(event)}
        @keydown=${(event: KeyboardEvent) => this.#keydown(event, context)}
        @dblclick=${(event: MouseEvent) => this.#edit(pointer.target(event), event)}
      >
        <div class="canvas" style="--figure-width: ${painting?.width ?? width}px">
          ${clash ?? tensors}${this.editor.render()}${exercise?.blanks(figure?.width ?? 0)}
        </div>
      </div>
      ${hint && !clash ? html`<p class="hint centred">${hint}</p>` : nothing}`;
  }

  /** Call after each draw. */
  updated(
    root: ShadowRoot,
    { store, pointer, stepper }: Pick<Context, "store" | "pointer" | "stepper">,
  ): void {
    this.#program.present?.output.updated(root, { store, stepper });
    this.#stripRoom.fit(root, { store, pointer });
    const canvas = root.querySelector<HTMLCanvasElement>(".stage canvas");
    if (canvas && this.#painting)
      this.#canvas.paint(canvas, this.#painting, store.preferences.allowsMotion);
    // Someone at work in a grid hears its active cell at once, and may open the editor on it.
    if (root.activeElement?.matches("[data-grid]")) catchUpAtOnce();

    const { cell } = pointer.pinned;
    if (store.isBusy || same(cell, this.#scrolledTo)) return;
    this.#scrolledTo = cell;
    const ring = root.querySelector(".stage [data-light=selected]");
    // The page around it moves only for a reader who is at work in here, and not for a new caption.
    const isAtWork = root.activeElement?.matches(".go-to input, [data-grid], .strip");
    if (isAtWork) ring?.scrollIntoView({ block: "nearest", inline: "nearest" });
    else if (ring) scrollWithin(ring.closest(".stage") as Element, ring);
  }

  #toolbar(context: Context): Control {
    const { store, sweep } = context;
    const canPlay = store.shows("arithmetic") && store.scene.steps.length > 0;
    const play = html`<button
      class="play ${sweep.isPlaying ? "playing" : ""}"
      title="Go through the result, cell by cell"
      @click=${() => (sweep.isPlaying ? sweep.pause() : sweep.play())}
    >
      ${sweep.isPlaying ? "Pause" : "Play"}
    </button>`;
    const controls = html`<button
      class="controls"
      @click=${() => store.showControls(store.hidesControls)}
    >
      ${store.hidesControls ? "Show controls" : "Hide controls"}
    </button>`;
    return html`<div class="toolbar">
      ${canPlay ? play : nothing} ${this.zoom.applies ? this.zoom.buttons() : nothing}
      ${sliders(context)} ${framing(context)}
      ${store.shows("display") && !store.hidesControls ? this.#display.render(context) : nothing}
      ${store.isProjected && !context.form.isCurated ? controls : nothing}
    </div>`;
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
  { store: { problem }, look }: Context,
  width: number,
  { isSmall = false } = {},
): TemplateResult | undefined {
  if (!problem?.clash) return undefined;
  return drawn(clashFigure(problem.clash, width, look, isSmall), "The two shapes that do not fit");
}

function scrollWithin(box: Element, target: Element): void {
  const [outer, inner] = [box.getBoundingClientRect(), target.getBoundingClientRect()];
  const overhang = (near: "left" | "top", far: "right" | "bottom"): number =>
    Math.min(0, inner[near] - outer[near]) + Math.max(0, inner[far] - outer[far]);
  box.scrollBy(overhang("left", "right"), overhang("top", "bottom"));
}
