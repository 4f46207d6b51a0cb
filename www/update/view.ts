// The Update panel: one cell of a weight, its history, and its update at the iteration on show.

import { type TemplateResult, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { describe } from "../engine/protocol.js";
import { Query } from "../engine/query.js";
import { type Figure, type Look, drawn } from "../figure/figure.js";
import { once } from "../forms/double-click.js";
import { type Control, reason, select } from "../forms/form.js";
import { grouped } from "../layout/text.js";
import {
  type CellRef,
  type Term,
  type UpdateLine,
  type UpdateReport,
  clamp,
  same,
} from "../scene/scene.js";
import { cellTitle } from "../scene/titles.js";
import { weightAt } from "../scene/weights.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import { withPowers } from "../views/exponents.js";
import { signOf, updateExport } from "./export.js";
import { historyOf } from "./history.js";

const WIDEST_CHART = 560;

/** Joins the text between cells, so that an exponent stays with its mark. */
function joined(terms: Term[]): Term[] {
  const all: Term[] = [];
  for (const term of terms) {
    const last = all.at(-1);
    if (last && !last.cell && !term.cell) last.text += term.text;
    else all.push({ ...term });
  }
  return all;
}

export class UpdateView {
  readonly #store: Store;
  readonly #query: Query<UpdateReport>;
  /** It stays on show while its gradient is followed back, until the scene names another. */
  #selected: { cell: CellRef; named: CellRef | undefined } | undefined;

  constructor(store: Store) {
    [this.#store, this.#query] = [store, new Query(() => store.redraw())];
  }

  get isBusy(): boolean {
    return this.#query.isBusy;
  }

  figure(look: Look): Figure | undefined {
    this.#ask();
    const report = this.#query.latest?.value;
    return report && !this.isBusy ? updateExport(report, this.#last(report), look) : undefined;
  }

  get #cell(): CellRef | undefined {
    const { frame, view } = this.#store;
    const selected = weightAt(frame, view.selection);
    if (selected) this.#selected = { cell: selected, named: view.weight };
    const earlier = same(this.#selected?.named, view.weight) ? this.#selected?.cell : undefined;
    const first = this.#store.tensor(frame?.offers?.weights[0]);
    return (
      weightAt(frame, earlier) ??
      weightAt(frame, view.weight) ??
      (first && { tensor: first.name, index: first.shape.map(() => 0) })
    );
  }

  /** Not while an edit is being run, since the worker holds one run at a time. */
  #ask(): void {
    const [store, cell] = [this.#store, this.#cell];
    if (!cell || store.isBusy) return;
    const request = store.request();
    this.#query.get([store.frame?.stamp, store.frame?.training?.iterations, cell], (api) =>
      api.update(request, cell),
    );
  }

  #last({ iteration, history }: UpdateReport): number {
    const closed = this.#store.frame?.training?.iterations;
    return closed ? Math.max(iteration, closed - 1, history.iterations.at(-1) ?? 0) : 0;
  }

  render(context: Context, width: number): Control {
    this.#ask();
    const [cell, { value: report, problem } = {}] = [this.#cell, this.#query.latest];
    return html`<div class="update" role="group" aria-label="Update">
      ${cell ? this.#chooser(cell, context) : nothing}
      ${problem ? reason(describe(problem)) : nothing}
      ${report ? this.#history(report, Math.min(width, WIDEST_CHART * context.look.textScale), context.look) : nothing}
      ${report ? this.#working(report, context) : nothing}
    </div>`;
  }

  #chooser({ tensor, index }: CellRef, { store, pointer }: Context): TemplateResult {
    const shapeOf = (name: string): number[] => store.tensor(name)?.shape ?? [];
    const choose = (name: string, wanted: number[]): void => {
      const within = shapeOf(name).map((len, axis) => clamp(wanted[axis] ?? 0, 0, len - 1));
      store.look({ weight: { tensor: name, index: within } });
      pointer.pin({ tensor: name, index: within });
    };
    const names = store.frame?.offers?.weights ?? [];
    const titles = Object.fromEntries(names.map((name) => [name, store.title(name)]));
    const position = (len: number, axis: number): TemplateResult =>
      html`<input
        type="number"
        aria-label="position on axis ${axis}"
        min="0"
        max=${len - 1}
        .value=${live(String(index[axis]))}
        @change=${({ target }: Event) => choose(tensor, index.with(axis, Math.round(Number((target as HTMLInputElement).value))))}
      />`;
    return html`<div class="chooser">
      ${select("Weight", titles, tensor, (name) => choose(name, []))}
      ${shapeOf(tensor).map(position)}
    </div>`;
  }

  #history(report: UpdateReport, width: number, look: Look): Control {
    const [store, last] = [this.#store, this.#last(report)];
    if (last === 0) return nothing;
    const chart = historyOf(report, last, width, look);
    const go = (iteration: number): void =>
      store.showIteration(clamp(Math.round(iteration), 0, last));
    const point = (event: PointerEvent): void => {
      const box = (event.currentTarget as Element).getBoundingClientRect();
      // Shares of the box hold even where a slide scales the whole playground.
      const x = ((event.clientX - box.left) / box.width) * width;
      go((last * (x - chart.left)) / (chart.right - chart.left));
    };
    const drag = (event: PointerEvent): unknown =>
      event.buttons === 1 && event.pointerType !== "touch" && point(event);
    const press = (event: KeyboardEvent): void => {
      const by = {
        ArrowLeft: -1,
        ArrowDown: -1,
        ArrowRight: 1,
        ArrowUp: 1,
        Home: -last,
        End: last,
      }[event.key];
      if (by === undefined) return;
      event.preventDefault();
      const { iteration } = store.scene;
      go((typeof iteration === "number" ? iteration : report.iteration) + by);
    };
    return html`<div
      class="history"
      role="slider"
      tabindex="0"
      aria-label="History of ${report.title}"
      aria-valuemin="0"
      aria-valuemax=${last}
      aria-valuenow=${report.iteration}
      aria-valuetext="iteration ${grouped(report.iteration)}"
      @click=${point}
      @pointermove=${drag}
      @keydown=${press}
    >
      ${drawn(chart, `${report.title} at each iteration`)}
    </div>`;
  }

  #working(report: UpdateReport, { store, pointer }: Context): TemplateResult {
    const term = ({ text, cell }: Term): unknown => {
      const info = store.tensor(cell?.tensor);
      if (!cell || !info) return withPowers(text);
      const walk = (): void => {
        store.look({ weight: report.cell });
        pointer.walkTo(cell);
      };
      return html`<button
        class="term ${info.subject.role}"
        title="Show ${cellTitle(info, cell.index)}"
        @click=${once(walk)}
        .textContent=${text}
      ></button>`;
    };
    const written = (line: UpdateLine): TemplateResult => {
      const { name, formula, numbers, result, about, rounding } = line;
      const end = html`<span class="result">${signOf(line)} <b>${result}</b></span>`;
      const working = numbers === result ? nothing : html`= ${withPowers(numbers)}`;
      return html`<li>
        <b class="worked">${term(name)}</b>
        <div class="symbols">
          <p>${formula.length > 0 ? html`= ${joined(formula).map(term)}` : end}</p>
          <span class="about" title=${about}>${about}</span>
        </div>
        ${formula.length > 0 ? html`<p class="numbers">${working} ${end}</p>` : nothing}
        ${rounding ? html`<p class="rounding">${rounding}</p>` : nothing}
      </li>`;
    };
    const { title, symbol, lines, outcome } = report;
    return html`<p class="outcome">
        ${title === symbol ? nothing : html`<span>${symbol} is ${title}.</span>`} <b>${outcome}</b>
      </p>
      ${
        lines.length > 0
          ? html`<ol class="lines" aria-label="Working">
              ${lines.map(written)}
            </ol>`
          : nothing
      }`;
  }
}
