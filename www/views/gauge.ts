// The size of an element that a figure has to fill.

export class Gauge {
  /** None until the element has been laid out. */
  size: { width: number; height: number } | undefined;
  readonly #redraw: () => void;
  readonly #observer = new ResizeObserver(() => requestAnimationFrame(() => this.#measure()));
  #element: Element | undefined;

  constructor(redraw: () => void) {
    this.#redraw = redraw;
  }

  /** Whether the element is on the page and has yet to be measured. */
  get isPending(): boolean {
    return !!this.#element && !this.size;
  }

  /** For Lit's `ref`. */
  readonly attach = (element: Element | undefined): void => {
    this.#observer.disconnect();
    this.#element = element;
    if (element) this.#observer.observe(element);
  };

  #measure(): void {
    const { clientWidth: width = 0, clientHeight: height = 0 } = this.#element ?? {};
    if (width + height === 0 || (width === this.size?.width && height === this.size.height)) return;
    this.size = { width, height };
    this.#redraw();
  }
}
