// A part of the page whose code is fetched on first use.

import { html, nothing } from "lit";
import type { Store } from "../state/store.js";
import { type Control, reason } from "./form.js";

export const NOT_FETCHED = "this part of the page could not be fetched; reload to try again";

export class OnDemand<Part extends object> {
  readonly #store: Store;
  readonly #make: () => Promise<Part>;
  #fetching: Promise<Part | undefined> | undefined;
  #part: Part | undefined;
  #hasFailed = false;

  constructor(store: Store, make: () => Promise<Part>) {
    [this.#store, this.#make] = [store, make];
  }

  /** The part if it has arrived. Unlike `ask`, this fetches nothing. */
  get present(): Part | undefined {
    return this.#part;
  }

  get hasFailed(): boolean {
    return this.#hasFailed;
  }

  /** The part if it has arrived. The first call fetches it, and the page is redrawn when that ends. */
  ask(): Part | undefined {
    void this.fetch();
    return this.#part;
  }

  /** Resolves to nothing if it cannot be fetched. */
  fetch(): Promise<Part | undefined> {
    return (this.#fetching ??= this.#store.busyWith(
      this.#make().then(
        (part) => (this.#part = part),
        () => void (this.#hasFailed = true),
      ),
    ));
  }

  /** Until the part arrives, an empty box of the class `placeholder` keeps its room. */
  render(draw: (part: Part) => Control, placeholder?: string): Control {
    const part = this.ask();
    if (part) return draw(part);
    if (this.#hasFailed) return reason(NOT_FETCHED);
    return placeholder ? html`<div class=${placeholder}></div>` : nothing;
  }
}
