// What the band says of a run: where it went wrong, and what looks like a slip.

import { type TemplateResult, html } from "lit";
import { ask } from "../engine/engine.js";
import { describe } from "../engine/protocol.js";
import { counted, grouped, listOf } from "../layout/text.js";
import type { CellRef, TrainingRemarkKind, TrainingStatus } from "../scene/scene.js";
import { cellTitle } from "../scene/titles.js";
import { showTensor } from "../state/showing.js";
import type { Store } from "../state/store.js";
import type { Run, RunSoFar } from "./run.js";

const MOST_NAMES = 2;

interface Remark {
  text: string;
  isFault?: boolean;
  buttons?: Record<string, () => unknown>;
}

function someOf(names: string[]): string {
  const rest = names.length - MOST_NAMES;
  return listOf(rest > 1 ? [...names.slice(0, MOST_NAMES), counted(rest, "other")] : names);
}

const SLIPS: Record<TrainingRemarkKind, (names: string[]) => string> = {
  unzeroed: (names) =>
    `The gradient${names.length > 1 ? "s" : ""} of ${someOf(names)} ${names.length > 1 ? "are" : "is"} never zeroed, so each pass adds to the last. Is zero_grad() missing?`,
  unreached: (names) =>
    `No gradient reaches ${someOf(names)}, so the loss teaches ${names.length > 1 ? "them" : "it"} nothing.`,
};

export class Remarks {
  readonly #store: Store;
  readonly #run: Run;
  /** The cell that was last sought, and the code that it is of. */
  #found: { code?: string; iteration: number; isInfinite: boolean; cell?: CellRef } | undefined;

  constructor(store: Store, run: Run) {
    [this.#store, this.#run] = [store, run];
  }

  render({ status }: RunSoFar): TemplateResult {
    const { firstNan, firstInfinite = Infinity } = status;
    const { problem } = this.#run;
    const remarks: Remark[] = [
      ...(problem
        ? [{ text: `The run could not go on: ${describe(problem)}.`, isFault: true }]
        : []),
      ...this.#pastTheEnd(status),
      ...(status.hasFailed
        ? [
            {
              text: `The code fails after iteration ${grouped(status.iterations - 1)}. All up to there can still be seen.`,
              isFault: true,
            },
          ]
        : []),
      ...(firstInfinite <= (firstNan ?? Number.MAX_VALUE)
        ? [this.#broken(firstInfinite, true)]
        : []),
      ...(firstNan === undefined ? [] : [this.#broken(firstNan, false)]),
      ...status.remarks.map(({ kind, names }) => ({ text: SLIPS[kind](names) })),
    ];
    const row = ({ text, isFault, buttons = {} }: Remark): TemplateResult =>
      html`<p class=${isFault ? "fault" : ""}>
        <span>${text}</span
        >${Object.entries(buttons).map(([title, act]) => html`<button @click=${act}>${title}</button>`)}
      </p>`;
    return html`<div class="remarks" role="status">${remarks.map(row)}</div>`;
  }

  #pastTheEnd({ hasClosing }: TrainingStatus): Remark[] {
    const [{ iteration }, run] = [this.#store.scene, this.#run];
    const exists = iteration === "after" ? hasClosing : (iteration ?? 0) <= run.last;
    if (exists || !run.isOver) return [];
    const text =
      iteration === "after"
        ? "This run works out nothing after its last iteration."
        : `This run has no iteration ${grouped(iteration ?? 0)}: its last is ${grouped(run.last)}.`;
    return [{ text, buttons: { "Go to the last": () => run.goTo(run.last) } }];
  }

  #broken(iteration: number, isInfinite: boolean): Remark {
    const [store, found, noun] = [this.#store, this.#found, isInfinite ? "Infinity" : "NaN"];
    const start = `${noun} first appears in iteration ${grouped(iteration)}`;
    const buttons = {
      [`Go to the first ${isInfinite ? "infinity" : "NaN"}`]: () =>
        this.#seek(iteration, isInfinite),
    };
    const isFound =
      found?.code === store.scene.code &&
      found?.iteration === iteration &&
      found.isInfinite === isInfinite &&
      this.#run.shown === iteration;
    if (!isFound) return { text: `${start}.`, isFault: true, buttons };
    const [{ cell }, info] = [found, store.tensor(found.cell?.tensor)];
    if (!cell || !info)
      return { text: `${start}, outside the steps that lead to its loss.`, isFault: true, buttons };
    const where = `${start}, in ${cellTitle(info, cell.index)}`;
    if (iteration === 0 || !store.frame?.offers?.weights.includes(info.name))
      return { text: `${where}.`, isFault: true, buttons };
    const seeUpdate = (): void => {
      this.#run.goTo(iteration - 1);
      store.look({ selection: cell, weight: cell, aside: "update" });
    };
    return {
      text: `${where}. It came from the update of iteration ${grouped(iteration - 1)}.`,
      isFault: true,
      buttons: store.asides.includes("update") ? { "See that update": seeUpdate } : buttons,
    };
  }

  async #seek(iteration: number, isInfinite: boolean): Promise<void> {
    const store = this.#store;
    const { code } = store.scene;
    this.#run.goTo(iteration);
    await store.prepare(async () => {
      const outcome = await ask((api) => api.firstBroken(store.request(), iteration, isInfinite));
      if (outcome && !outcome.problem)
        this.#found = { code, iteration, isInfinite, cell: outcome.value };
    });
    await store.idle();
    const cell = this.#found?.cell;
    if (!cell || store.scene.code !== code || store.iteration !== iteration) return store.redraw();
    showTensor(store, cell.tensor);
    store.look({ selection: cell });
  }
}
