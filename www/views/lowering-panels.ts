// Memory and Steps: the two views of one step's lowering.

import { type TemplateResult, html, nothing } from "lit";
import { drawn } from "../figure/figure.js";
import { intermediateFigure } from "../figure/intermediate.js";
import { memoryFigure, memorySummary, stridesSummary } from "../figure/memory.js";
import { type Control, iconButton } from "../forms/form.js";
import { counted, grouped } from "../layout/text.js";
import type { ActionInfo } from "../scene/scene.js";
import type { Store } from "../state/store.js";
import type { Context } from "./context.js";
import { direction } from "./direction.js";

const PLAY_INTERVAL_MS = 1600;
const SUMMARISED = html`<p class="hint">Past 1,024 cells in a tensor, this panel summarises.</p>`;
const NO_STEP = html`<p class="hint">Add a step to see how it is lowered.</p>`;

export function memoryPanel({ store, pointer, look }: Context, width: number): Control {
  const report = store.frame?.memory;
  if (!report) return store.scene.steps.length ? nothing : NO_STEP;
  const shape = store.tensor(report.tensor)?.shape ?? [];
  const spoken = report.variables.map(
    ({ name, caption, bytes, fresh }) =>
      `${name}, ${caption}, ${counted(bytes, "byte")}${fresh ? ", new" : ""}`,
  );
  return html`${direction(store)}
    <p class="strong">${memorySummary(report)}</p>
    <p>${stridesSummary(report)}</p>
    <div class="figure">
      ${drawn(memoryFigure(report, shape, pointer.lights, width, look), `Storage: ${spoken.join("; ")}`)}
    </div>
    ${report.references ? html`<p class="hint">Each corner gives the element’s index, and ×n if n cells refer to it.</p>` : SUMMARISED}`;
}

/** Steps through a lowering, by hand or by the clock. */
export class StepsPanel {
  readonly #store: Store;
  #timer: ReturnType<typeof setInterval> | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  pause(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#store.redraw();
  }

  #play(from: number): void {
    this.#store.look({ action: from });
    this.#timer = setInterval(() => {
      const [next, count] = [
        this.#store.view.action + 1,
        this.#store.frame?.lowering?.actions.length ?? 0,
      ];
      if (next < count) this.#store.look({ action: next });
      if (next + 1 >= count) this.pause();
    }, PLAY_INTERVAL_MS);
  }

  render({ store, pointer, look }: Context, width: number): Control {
    const { frame } = store;
    if (!frame?.lowering) return store.scene.steps.length ? nothing : NO_STEP;
    const { actions, shown } = frame.lowering;
    if (!shown)
      return html`${direction(store)}
        <p class="hint">The result is the input itself, so there is nothing to do.</p>`;
    const [at, last] = [shown.action, actions.length - 1];
    const go = (action: number): void => {
      this.pause();
      store.look({ action });
    };
    const figure = intermediateFigure(
      shown,
      frame.view.colouring,
      pointer.lights,
      { width, height: 170 * look.textScale },
      look,
    );
    const line = ({ kind, title, bytesMoved }: ActionInfo, i: number): TemplateResult =>
      html`<li>
        <button aria-current=${i === at ? "step" : nothing} @click=${() => go(i)}>
          <span class="kind ${kind}">${kind}</span><span>${title}</span
          ><small>${grouped(bytesMoved)} B</small>
        </button>
      </li>`;
    const { title, note, bytesAllocated, bytesMoved } = actions[at] as ActionInfo;
    return html`<div class="pair">
        ${direction(store)}
        <span class="tools">
          ${iconButton("‹", "Previous step", () => go(at - 1), at > 0)}
          <button @click=${() => (this.#timer ? this.pause() : this.#play(at < last ? at : 0))}>
            ${this.#timer ? "Pause steps" : "Play steps"}
          </button>
          ${iconButton("›", "Next step", () => go(at + 1), at < last)}
        </span>
      </div>
      <ol class="actions" aria-label="Steps, with the bytes that each moves between tiles">
        ${actions.map(line)}
      </ol>
      <div aria-live="polite">
        <p>
          <b>${title}</b> allocates ${counted(bytesAllocated, "byte")} and moves
          ${grouped(bytesMoved)} between tiles. ${note}
        </p>
      </div>
      <div class="figure" tabindex="0" role="group" aria-label="Result of this step">
        ${drawn(figure, `${shown.caption}: ${shown.summary}`)}
      </div>
      ${shown.cells ? html`<p class="hint">${shown.summary}.</p>` : SUMMARISED}`;
  }
}
