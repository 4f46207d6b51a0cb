// A student's work on one exercise, kept in the browser: a sheet for each problem drawn.

import { stringify } from "../../package/json.js";
import type { Attempt } from "../layout/frame.js";
import { type Scene, type TensorSpec, isBulk } from "../scene/scene.js";
import { readView } from "../scene/view.js";
import { isUnsaved, recall, remember } from "./storage.js";

export interface AnswerSheet extends Pick<Attempt, "checked"> {
  answers: string[];
}

interface Kept {
  draw: number;
  sheets: Record<string, AnswerSheet>;
}

const EMPTY: AnswerSheet = { answers: [], checked: [] };

const hasMask = ({ data, fill }: TensorSpec): boolean =>
  (Array.isArray(data) ? data : Object.values(fill ?? {})).some(
    (cell) => typeof cell === "string" && /inf|∞|nan/i.test(cell),
  );

export class Workbook {
  readonly #key: string;
  /**
   * Further problems keep an input's infinities. Browsers also hold sheets for problems that were
   * drawn without them, under plain numbers, and those answer other questions.
   */
  readonly #series: string;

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
    mesh,
    placement,
    iteration,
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
      ...(mesh ? [{ mesh }] : []),
      ...(placement ? [placement] : []),
      ...(readView(view).ask === "update" ? [{ weight: readView(view).weight }] : []),
      ...(iteration === undefined ? [] : [{ iteration }]),
    ];
    this.#key = `answers ${stringify(problem)}`;
    const inputs = [...(input ? [input] : []), ...Object.values(tensors ?? {})];
    this.#series = inputs.some(hasMask) ? " masked" : "";
  }

  #slot(draw: number): string {
    return draw === 0 ? "0" : `${draw}${this.#series}`;
  }

  get #kept(): Kept {
    return { draw: 0, sheets: {}, ...(recall(this.#key) as Kept | null) };
  }

  get isUnsaved(): boolean {
    return isUnsaved(this.#key);
  }

  get current(): AnswerSheet & Pick<Attempt, "draw"> {
    const { draw, sheets } = this.#kept;
    return { ...EMPTY, ...sheets[this.#slot(draw)], draw };
  }

  /** Each problem with something written on it, by its draw. */
  get attempted(): [number, AnswerSheet][] {
    return Object.entries(this.#kept.sheets)
      .filter(([slot]) => slot === this.#slot(parseInt(slot)))
      .map(([slot, sheet]): [number, AnswerSheet] => [parseInt(slot), { ...EMPTY, ...sheet }])
      .filter(([, { answers }]) => answers.some(Boolean));
  }

  write(changes: Partial<AnswerSheet>): void {
    const { draw, sheets } = this.#kept;
    const slot = this.#slot(draw);
    remember(this.#key, { draw, sheets: { ...sheets, [slot]: { ...sheets[slot], ...changes } } });
  }

  /** Starts from the work on another form of the same exercise, unless this has its own. */
  inherit(earlier: Workbook): void {
    if (!recall(this.#key) && recall(earlier.#key)) remember(this.#key, earlier.#kept);
  }

  turnTo(draw: number): void {
    remember(this.#key, { ...this.#kept, draw });
  }
}
