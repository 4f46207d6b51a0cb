// Where a reader is in the run of a scene's code. It is no part of the scene, and ends with an edit.

import { ask } from "../engine/engine.js";
import { LatestWins } from "../engine/latest.js";
import type { Problem } from "../engine/protocol.js";
import { expressionAt, holds, lineAround, outermostIn } from "../scene/remarks.js";
import type { CodeMoment, CodeSpan, Sighted } from "../scene/scene.js";
import { showTensor } from "./showing.js";
import type { Store } from "./store.js";

interface Walk {
  /** The run that it goes through. */
  run: number;
  moment?: CodeMoment;
  /** The expression whose tensor the stage was turned to. */
  expression?: Sighted;
  problem?: Problem;
}

export class Stepper {
  readonly #store: Store;
  readonly #jobs: LatestWins;
  #walk: Walk | undefined;
  /** Where the reader last put the cursor. */
  #cursor: number | undefined;
  /** Moves that wait for the one in hand, since each starts where the last ended. */
  #moves: ((moment: CodeMoment) => number | undefined)[] = [];

  constructor(store: Store) {
    this.#store = store;
    this.#jobs = new LatestWins(() => this.#goOn());
  }

  /** The run of the code as it stands, unless it does not parse. */
  get #run(): number | undefined {
    const { frame, scene, isStale } = this.#store;
    return frame?.listing?.code === scene.code && !isStale ? frame?.listing?.run : undefined;
  }

  get canStart(): boolean {
    return this.#run !== undefined;
  }

  /** None unless the reader is stepping. */
  get walk(): Readonly<Walk> | undefined {
    if (this.#walk?.run !== this.#run) this.#walk = undefined;
    return this.#walk;
  }

  get moment(): CodeMoment | undefined {
    return this.walk?.moment;
  }

  /** The statement that is about to run, unless the program has ended. */
  get statement(): CodeSpan | undefined {
    const { moment } = this;
    return moment && (moment.stop < moment.stops || moment.isCut)
      ? moment.calls.at(-1)?.span
      : undefined;
  }

  get isBusy(): boolean {
    return this.#jobs.isBusy;
  }

  /** At the line of this position, or else at the first. */
  start(cursor?: number): void {
    const run = this.#run;
    if (run === undefined) return;
    [this.#walk, this.#cursor] = [{ run }, cursor];
    this.#ask(0, cursor);
  }

  end(): void {
    [this.#walk, this.#moves] = [undefined, []];
    this.#jobs.submit(async () => {}, true);
    this.#store.redraw();
  }

  /** To the line of this position, in the call on show if it ran there. */
  follow(cursor: number): void {
    this.#cursor = cursor;
    this.#ask(this.moment?.stop ?? 0, cursor);
  }

  goTo(stop: number): void {
    this.#moves = [];
    this.#ask(stop);
  }

  /** To the stop that `to` picks, if it picks one. */
  move(to: (moment: CodeMoment) => number | undefined): void {
    this.#cursor = undefined;
    this.#moves.push(to);
    this.#goOn();
  }

  #goOn(): void {
    while (!this.isBusy && this.#moves.length > 0) {
      const [to, { moment }] = [this.#moves.shift(), this];
      const stop = moment && to?.(moment);
      if (stop !== undefined) this.#ask(stop);
    }
    this.#store.redraw();
  }

  #ask(stop: number, line?: number): void {
    const [store, walk] = [this.#store, this.#walk];
    this.#jobs.submit(async (signal) => {
      if (!walk || walk !== this.walk) return;
      const outcome = await ask((api) => api.moment(store.request(), stop, line), signal);
      if (!outcome || walk !== this.walk) return;
      [walk.moment, walk.problem] = [outcome.value, outcome.problem];
      walk.expression = this.#expression();
      showTensor(store, walk.expression?.tensor);
    });
    store.redraw();
  }

  /**
   * The expression under the cursor while that is in the statement, and otherwise the statement's
   * whole value.
   */
  #expression(): Sighted | undefined {
    const [{ moment, statement }, cursor] = [this, this.#cursor ?? -1];
    if (!moment || !statement) return undefined;
    const line = lineAround(this.#store.scene.code ?? "", statement.from);
    const pointed = holds(statement, cursor) ? expressionAt(moment, cursor) : undefined;
    return (
      pointed ??
      outermostIn(moment.expressions, { from: statement.from, to: Math.min(line.to, statement.to) })
    );
  }
}
