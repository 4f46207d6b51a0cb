// Zooming and panning heat maps, by wheel, drag, pinch, keys and buttons.

import { type TemplateResult, html } from "lit";
import { type Picture, positionIn } from "../layout/frame.js";
import { LEGIBLE, asDrawn, extents, matrixOf } from "../layout/grid.js";
import { iconButton } from "../forms/form.js";
import { clamp } from "../scene/scene.js";
import type { Store } from "../state/store.js";

/** A drag shorter than this many pixels is a click. */
const SLACK = 4;

export class Zoom {
  readonly #store: Store;
  #drag:
    | { x: number; y: number; centre: number[]; box: DOMRect; shares: number[]; moved: boolean }
    | undefined;

  /** The fingers on the stage, by id. */
  readonly #touches = new Map<number, PointerEvent>();

  constructor(store: Store) {
    this.#store = store;
  }

  get #pictures(): Picture[] {
    return this.#store.frame?.stage.pictures ?? [];
  }

  get #canZoomIn(): boolean {
    return this.#pictures.some(
      ({ grid, typeSize }) =>
        Math.min(grid.cellWidth, typeSize ? Infinity : grid.cellHeight) < LEGIBLE,
    );
  }

  /** Whether some tensor is shown only in part. */
  get #isZoomed(): boolean {
    return this.#pictures.some((picture) => shares(picture).some((share) => share < 1));
  }

  get applies(): boolean {
    return this.#isZoomed || (this.#canZoomIn && !this.#store.view.cellSize);
  }

  /** Zooms towards the selected cell, unless the reader has panned away from it. */
  by(factor: number): void {
    const { zoom, selection, centre } = this.#store.view;
    if (factor > 1 ? !this.#canZoomIn : zoom === 1) return;
    const cell = selection && "tensor" in selection ? selection : undefined;
    const picture = this.#pictures.find(({ info }) => info.name === cell?.tensor);
    const isFollowed = cell && picture && factor > 1 && isInSight(picture, cell.index);
    // The middle closes in faster than the edges do, so the cell cannot slip over one.
    const closer = (at: number, side: number): number => {
      // A pinch runs ahead of the frames, so the share in sight is not taken from them.
      const from = inside(centre[side] ?? 0.5, 1 / zoom);
      return zoom === 1 ? at : at + (from - at) / factor ** 2;
    };
    this.#store.look({
      zoom: clamp(zoom * factor, 1, 2 ** 26),
      centre: isFollowed ? positionIn(picture, cell.index).map(closer) : centre,
    });
  }

  buttons(): TemplateResult {
    return html`<span class="tools">
      ${iconButton("−", "Zoom out", () => this.by(1 / 2), this.#isZoomed)}${iconButton("+", "Zoom in", () => this.by(2), this.#canZoomIn)}
    </span>`;
  }

  /** A plain wheel scrolls the page. With Ctrl, which is also what a pinch sends, it zooms. */
  wheel(event: WheelEvent): void {
    if (!event.ctrlKey || !this.applies) return;
    event.preventDefault();
    this.by(2 ** clamp(-event.deltaY / 100, -1, 1));
  }

  lift({ pointerId }: PointerEvent): void {
    this.#touches.delete(pointerId);
  }

  /** Returns whether two fingers are down. */
  #pinch(event: PointerEvent): boolean {
    if (this.#touches.size !== 2 || !this.#touches.has(event.pointerId)) return false;
    const spread = (): number => {
      const [a, b] = [...this.#touches.values()] as [PointerEvent, PointerEvent];
      return Math.max(1, Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY));
    };
    const before = spread();
    this.#touches.set(event.pointerId, event);
    this.#drag = undefined;
    if (this.applies) this.by(spread() / before);
    return true;
  }

  press(event: PointerEvent): void {
    if (event.pointerType === "touch") this.#touches.set(event.pointerId, event);
    const element = (event.target as Element).closest<SVGElement>("[data-grid]");
    const picture = this.#pictures.find(({ info }) => info.name === element?.dataset.grid);
    const { clientX: x, clientY: y } = event;
    const isPannable = element && picture && this.#isZoomed;
    this.#drag = isPannable
      ? {
          x,
          y,
          centre: this.#store.view.centre,
          box: element.getBoundingClientRect(),
          shares: shares(picture),
          moved: false,
        }
      : undefined;
  }

  /** Returns whether the pointer is panning or pinching. */
  drag(event: PointerEvent): boolean {
    if (this.#pinch(event)) return true;
    const drag = this.#drag;
    if (!drag || event.buttons === 0) return false;
    const moves = [
      (drag.x - event.clientX) / drag.box.width,
      (drag.y - event.clientY) / drag.box.height,
    ];
    drag.moved ||= Math.hypot(drag.x - event.clientX, drag.y - event.clientY) > SLACK;
    const moved = (share: number, side: number): number =>
      inside(inside(drag.centre[side] ?? 0.5, share) + (moves[side] ?? 0) * share, share);
    if (drag.moved) {
      // The cell under the pointer is redrawn as the map moves, so the stage takes its events.
      (event.target as Element).closest(".stage")?.setPointerCapture(event.pointerId);
      this.#store.look({ centre: drag.shares.map(moved) });
    }
    return drag.moved;
  }

  /** Whether the click that is arriving ends a pan. */
  get wasDragged(): boolean {
    return this.#drag?.moved ?? false;
  }
}

/** The nearest middle at which a window onto this share of an axis lies wholly on it. */
const inside = (centre: number, share: number): number => clamp(centre, share / 2, 1 - share / 2);

/** A cell just over the edge counts as in sight, since a window is rounded to whole cells. */
const isInSight = ({ grid }: Picture, index: number[]): boolean =>
  grid.ranges.every(
    ([begin, end], axis) => begin - 1 <= (index[axis] ?? 0) && (index[axis] ?? 0) <= end,
  );

/** How much of a tensor shows, across and down. A wrapped vector pans only downwards. */
function shares({ info, grid }: Picture): number[] {
  if (grid.bars) return [1, 1];
  const each = extents(grid).map((shown, axis) => shown / (info.shape[axis] || 1) || 1);
  const [last = 1, before] = asDrawn(grid, each).toReversed();
  return before === undefined && matrixOf(grid).rows > 1 ? [1, last] : [last, before ?? 1];
}
