import type { Scene } from "../scene/scene.js";

const DEPTH = 200;

/** Scenes to undo and redo. */
export class History {
  readonly #past: Scene[] = [];
  readonly #future: Scene[] = [];

  get canUndo(): boolean {
    return this.#past.length > 0;
  }

  get canRedo(): boolean {
    return this.#future.length > 0;
  }

  record(scene: Scene): void {
    if (this.#past.push(scene) > DEPTH) this.#past.shift();
    this.#future.length = 0;
  }

  clear(): void {
    this.#past.length = this.#future.length = 0;
  }

  /** Trades the present scene for the one before or after it. */
  travel(direction: "undo" | "redo", present: Scene): Scene | undefined {
    const [from, to] =
      direction === "undo" ? [this.#past, this.#future] : [this.#future, this.#past];
    if (from.length > 0) to.push(present);
    return from.pop();
  }
}
