// What a mouse or a finger does over any figure: it previews a cell, pins it, or drags a window.

import { same } from "../scene/scene.js";
import type { Selection } from "../scene/view.js";
import type { Pointer } from "../state/pointer.js";
import type { Sweep } from "../state/sweep.js";
import type { Zoom } from "./zoom.js";

/** A finger wavers by this many pixels when it only means to tap, or to start a pinch. */
const TOUCH_SLACK = 8;

const rootOf = ({ currentTarget }: Event): ShadowRoot =>
  (currentTarget as Element).getRootNode() as ShadowRoot;

export class Gestures {
  readonly #pointer: Pointer;
  readonly #sweep: Sweep;
  readonly #zoom: Zoom;
  /** Where the pointer last went down, and whether it has dragged a window from there. */
  #pressed: { cell: unknown; at: [number, number]; hasSlid: boolean } | undefined;

  constructor(pointer: Pointer, sweep: Sweep, zoom: Zoom) {
    [this.#pointer, this.#sweep, this.#zoom] = [pointer, sweep, zoom];
  }

  hover(event: PointerEvent): void {
    const isPanning = event.type === "pointermove" && this.#zoom.drag(event);
    const isTouch = event.pointerType === "touch";
    const target = isPanning
      ? undefined
      : isTouch
        ? this.#underFinger(event)
        : this.#pointer.target(event);
    if (target) this.#sweep.giveWay();
    const pressed = event.buttons === 1 ? this.#pressed : undefined;
    if (
      pressed?.cell &&
      (pressed.hasSlid || !same(target, pressed.cell)) &&
      this.#pointer.slideWindow(target)
    ) {
      pressed.hasSlid = true;
      return this.#sweep.stop();
    }
    if (!this.#sweep.isPlaying) this.#pointer.hover(isTouch ? undefined : target);
  }

  /** The cell that a finger has dragged a window to. Its events all name the cell where it went down. */
  #underFinger(event: PointerEvent): Selection | undefined {
    const [{ clientX: x, clientY: y }, pressed] = [event, this.#pressed];
    const hasMoved = pressed && Math.hypot(x - pressed.at[0], y - pressed.at[1]) > TOUCH_SLACK;
    const element = rootOf(event).elementFromPoint(x, y);
    return (hasMoved || pressed?.hasSlid) && element?.closest(".under-window")
      ? this.#pointer.target(event, element)
      : undefined;
  }

  click(event: MouseEvent): void {
    const target = this.#pointer.target(event);
    const endsPan = this.#zoom.wasDragged && (event.target as Element).closest(".stage");
    if (!target || endsPan || this.#pressed?.hasSlid) return;
    this.#sweep.stop();
    this.#pointer.pin(target);
  }

  press(event: PointerEvent): void {
    const { target } = event;
    this.#pressed = {
      cell: this.#pointer.target(event),
      at: [event.clientX, event.clientY],
      hasSlid: false,
    };
    if (!(target as Element).closest(".play")) this.#sweep.giveWay();
    for (const menu of rootOf(event).querySelectorAll("details.menu[open]")) {
      if (!menu.contains(target as Node)) menu.removeAttribute("open");
    }
  }
}
