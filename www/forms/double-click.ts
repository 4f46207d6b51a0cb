// Many people double-click every button. The second click must not do what they never aimed at.

/** Swallows a second click that lands on another button, which the first has moved under the pointer. */
export class DoubleClickGuard {
  /** Lit passes a listener's own properties on as its options. */
  readonly capture = true;
  #first: Element | null = null;

  handleEvent(event: MouseEvent): void {
    const button = (event.target as Element).closest("button");
    if (event.detail < 2) this.#first = button;
    else if (button && button !== this.#first) {
      event.preventDefault();
      event.stopPropagation();
    }
  }
}

/** For a button that a double click should press only once, such as one that adds or removes. */
export const once =
  (action: (event: Event) => unknown) =>
  (event: Event): unknown =>
    (event as MouseEvent).detail < 2 && action(event);
