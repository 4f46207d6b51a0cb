// How one person likes the page. It belongs to their browser, so no link or lesson carries it.

import * as v from "valibot";
import { recall, remember } from "./storage.js";

const KEY = "preferences";

const SETTINGS = v.object({
  projector: v.fallback(v.boolean(), false),
  /** Whether anything moves without being asked to. */
  motion: v.fallback(v.boolean(), true),
  openFolds: v.fallback(v.array(v.string()), []),
});

export type Settings = v.InferOutput<typeof SETTINGS>;

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export class Preferences {
  readonly #isKept: boolean;
  #settings: Settings;

  /** Only the full page keeps them. An embed starts as its author set it. */
  constructor(isKept: boolean) {
    this.#isKept = isKept;
    this.#settings = v.parse(SETTINGS, Object(isKept && recall(KEY)));
  }

  get settings(): Settings {
    return this.#settings;
  }

  get allowsMotion(): boolean {
    return this.#settings.motion && !reducedMotion.matches;
  }

  change(changes: Partial<Settings>): void {
    this.#settings = { ...this.#settings, ...changes };
    if (this.#isKept) remember(KEY, { ...Object(recall(KEY)), ...changes });
  }
}
