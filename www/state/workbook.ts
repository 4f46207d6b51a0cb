// A student's work on one exercise, kept in the browser: a sheet for each problem drawn.

import { stringify } from "../../package/json.js";
import type { Attempt } from "../layout/frame.js";
import { type Scene, isBulk } from "../scene/scene.js";
import { readView } from "../scene/view.js";
import { isUnsaved, recall, remember } from "./storage.js";

export interface Sheet extends Pick<Attempt, "checked"> {
  answers: string[];
}

interface Kept {
  draw: number;
  sheets: Record<number, Sheet>;
}

const EMPTY: Sheet = { answers: [], checked: [] };

export class Workbook {
  readonly #key: string;

  constructor({
    input,
    steps,
    upstream,
    target,
    rules,
    opset,
    view,
    tensors,
    code,
    placement,
  }: Scene) {
    const problem = [
      readView(view).ask,
      input && isBulk(input) ? input.shape : input,
      code === undefined ? steps : [],
      upstream,
      target,
      rules,
      opset,
      // Left out where there are none, so that answers to chains keep their key.
      ...Object.entries(tensors ?? {}).map(([name, one]) => [name, isBulk(one) ? one.shape : one]),
      ...(code === undefined ? [] : [code]),
      ...(placement ? [placement] : []),
    ];
    this.#key = `answers ${stringify(problem)}`;
  }

  get #kept(): Kept {
    return { draw: 0, sheets: {}, ...(recall(this.#key) as Kept | null) };
  }

  get isUnsaved(): boolean {
    return isUnsaved(this.#key);
  }

  get current(): Sheet & Pick<Attempt, "draw"> {
    const { draw, sheets } = this.#kept;
    return { ...EMPTY, ...sheets[draw], draw };
  }

  /** Each problem with something written on it, by its draw. */
  get attempted(): [number, Sheet][] {
    return Object.entries(this.#kept.sheets)
      .map(([draw, sheet]): [number, Sheet] => [Number(draw), { ...EMPTY, ...sheet }])
      .filter(([, { answers }]) => answers.some(Boolean));
  }

  write(changes: Partial<Sheet>): void {
    const { draw, sheets } = this.#kept;
    remember(this.#key, { draw, sheets: { ...sheets, [draw]: { ...sheets[draw], ...changes } } });
  }

  turnTo(draw: number): void {
    remember(this.#key, { ...this.#kept, draw });
  }
}
