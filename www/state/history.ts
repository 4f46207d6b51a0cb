import { givenTensors } from "../scene/scene.js";
import { type Work, scenesOf } from "./work.js";

const DEPTH = 200;
/** What the tensors in the history may take. The latest entry is kept whatever its size. */
const BUDGET_BYTES = 128 << 20;

export type Direction = "undo" | "redo";

/** Work to undo and redo. */
export class History {
  readonly #past: Work[] = [];
  readonly #future: Work[] = [];

  get canUndo(): boolean {
    return this.#past.length > 0;
  }

  get canRedo(): boolean {
    return this.#future.length > 0;
  }

  record(work: Work): void {
    if (this.#past.push(work) > DEPTH) this.#past.shift();
    this.#future.length = 0;
    this.#forgetPastBudget(work);
  }

  /** Keeps work that an edit takes back, so that Redo returns to it. */
  recordUndone(work: Work): void {
    this.#future.push(work);
  }

  /** The work that Undo or Redo would bring back. */
  next(direction: Direction): Work | undefined {
    return (direction === "undo" ? this.#past : this.#future).at(-1);
  }

  clear(): void {
    this.#past.length = this.#future.length = 0;
  }

  /** Trades the present work for that before or after it. */
  travel(direction: Direction, present: Work): Work | undefined {
    const [from, to] =
      direction === "undo" ? [this.#past, this.#future] : [this.#future, this.#past];
    if (from.length > 0) to.push(present);
    return from.pop();
  }

  /** Most edits leave the cells alone, so those that several steps share are counted once. */
  #forgetPastBudget(nearest: Work): void {
    const counted = new Set(cellsOf(nearest));
    let bytes = 0;
    const firstForgotten = this.#past.findLastIndex((work) => {
      for (const cells of cellsOf(work)) {
        if (!counted.has(cells))
          bytes += "byteLength" in cells ? cells.byteLength : 8 * cells.length;
        counted.add(cells);
      }
      return bytes > BUDGET_BYTES;
    });
    this.#past.splice(0, firstForgotten + 1);
  }
}

/** A typed array keeps the whole of its buffer alive. */
const cellsOf = (work: Work): (ArrayBufferLike | ArrayLike<unknown>)[] =>
  scenesOf(work)
    .flatMap(givenTensors)
    .flatMap(([, { data }]) => (data ? [ArrayBuffer.isView(data) ? data.buffer : data] : []));
