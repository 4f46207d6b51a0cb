// The window onto a map. The browser scrolls it; this adds dragging, pinching and the minimap.

import { type TemplateResult, html, svg } from "lit";
import { guard } from "lit/directives/guard.js";
import { clamp } from "../scene/scene.js";
import type { Area, Plan } from "./plan.js";
import type { Point } from "./ranks.js";

const ZOOMS = [0.25, 3] as const;
/** In pixels. A shorter drag is a click. */
const SLACK = 4;
const MINIMAP = { width: 56, height: 150 };

export class Viewport {
  /** None until it has been measured. */
  size: { width: number; height: number } | undefined;
  /** None while the map is fitted to its room. */
  zoom: number | undefined;
  scale = 1;
  readonly #redraw: () => void;
  readonly #observer = new ResizeObserver(() => this.#measure());
  #element: HTMLElement | undefined;
  /** The point of the map that is to come to the middle after the next draw. */
  #wanted: Point | undefined;
  #spread: number | undefined;
  #dragged: Point | undefined;

  constructor(redraw: () => void) {
    this.#redraw = redraw;
  }

  readonly attach = (element: Element | undefined): void => {
    this.#observer.disconnect();
    this.#element = element as HTMLElement | undefined;
    if (element) this.#observer.observe(element);
  };

  #measure(): void {
    // The scroll bars are left out, or a map that only just fits would come and go.
    const { offsetWidth: width = 0, offsetHeight: height = 0 } = this.#element ?? {};
    if (width === 0 || (width === this.size?.width && height === this.size.height)) return;
    this.size = { width, height };
    requestAnimationFrame(this.#redraw);
  }

  /** What is in sight, in the map's own units. */
  get sight(): Area {
    const { scrollLeft = 0, scrollTop = 0 } = this.#element ?? {};
    const [width, height] = [this.size?.width ?? 0, this.size?.height ?? 0].map(
      (side) => side / this.scale,
    ) as [number, number];
    const wanted = this.#wanted;
    if (wanted) return { x: wanted.x - width / 2, y: wanted.y - height / 2, width, height };
    return { x: scrollLeft / this.scale, y: scrollTop / this.scale, width, height };
  }

  get #middle(): Point {
    const { x, y, width, height } = this.sight;
    return { x: x + width / 2, y: y + height / 2 };
  }

  zoomBy(factor: number): void {
    this.#wanted = this.#middle;
    this.zoom = clamp((this.zoom ?? this.scale) * factor, ...ZOOMS);
    this.#redraw();
  }

  /** Brings an area to the middle, unless it is in sight. */
  reveal({ x, y, width, height }: Area): void {
    const sight = this.sight;
    const isInside =
      x >= sight.x &&
      y >= sight.y &&
      x + width <= sight.x + sight.width &&
      y + height <= sight.y + sight.height;
    if (!isInside) this.#wanted = { x: x + width / 2, y: y + height / 2 };
  }

  /** Call after each draw. */
  updated(): void {
    const [element, wanted] = [this.#element, this.#wanted];
    if (!element || !wanted) return;
    this.#wanted = undefined;
    element.scrollTo(
      wanted.x * this.scale - element.clientWidth / 2,
      wanted.y * this.scale - element.clientHeight / 2,
    );
  }

  /** A plain wheel scrolls. With Ctrl, which is also what a touchpad's pinch sends, it zooms. */
  readonly wheel = {
    passive: false,
    handleEvent: (event: WheelEvent): void => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoomBy(2 ** clamp(-event.deltaY / 200, -0.5, 0.5));
    },
  };

  readonly pinch = {
    passive: true,
    handleEvent: ({
      type,
      touches: [a, b],
    }: Omit<TouchEvent, "touches"> & { touches: Touch[] }): void => {
      const [before, now] = [
        this.#spread,
        a && b && Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY),
      ];
      this.#spread = now;
      if (before && now && type === "touchmove") this.zoomBy(now / before);
    },
  };

  readonly drag = (event: PointerEvent): void => {
    const [element, from, at] = [
      this.#element,
      this.#dragged,
      { x: event.clientX, y: event.clientY },
    ];
    if (event.pointerType !== "mouse" || event.buttons !== 1 || !element) this.#dragged = undefined;
    else if (event.type === "pointerdown")
      this.#dragged = event.target === element ? undefined : at;
    else if (
      from &&
      (element.hasPointerCapture(event.pointerId) ||
        Math.hypot(at.x - from.x, at.y - from.y) > SLACK)
    ) {
      element.setPointerCapture(event.pointerId);
      element.scrollBy(from.x - at.x, from.y - at.y);
      this.#dragged = at;
    }
  };

  /** A long map is squeezed to fit it. */
  minimap(plan: Plan, current: Area | undefined): TemplateResult {
    const { width, height } = plan;
    const scale = Math.min(MINIMAP.width / width, MINIMAP.height / height);
    const [across, down] = [Math.max(28, width * scale), Math.max(28, height * scale)];
    const go = (event: PointerEvent): void => {
      if (event.buttons !== 1) return;
      const target = event.currentTarget as Element;
      const box = target.getBoundingClientRect();
      target.setPointerCapture(event.pointerId);
      this.#wanted = {
        x: ((event.clientX - box.x) / box.width) * width,
        y: ((event.clientY - box.y) / box.height) * height,
      };
      this.#redraw();
    };
    return html`<svg
      class="minimap"
      aria-hidden="true"
      width=${across}
      height=${down}
      viewBox="0 0 ${width} ${height}"
      preserveAspectRatio="none"
      @pointerdown=${go}
      @pointermove=${go}
    >
      ${guard([plan], () => outlines(plan.boxes, "boxes"))}${outlines(current ? [current] : [], "current")}${outlines([this.sight], "sight")}
    </svg>`;
  }
}

const outlines = (areas: Area[], name: string): unknown =>
  svg`<path class=${name} d=${areas.map(({ x, y, width, height }) => `M${x} ${y}h${width}v${height}h${-width}z`).join("")} />`;
