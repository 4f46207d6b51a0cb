// What a program printed and plotted. It stands under the tensors, or in their place if there are none.

import { type TemplateResult, html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import { live } from "lit/directives/live.js";
import { cached } from "../figure/figure.js";
import { type Control, reason } from "../forms/form.js";
import { NOT_FETCHED, OnDemand } from "../forms/on-demand.js";
import { counted, listOf } from "../layout/text.js";
import type { CodeOutput } from "../scene/scene.js";
import type { Store } from "../state/store.js";
import type { ChartSize, chart } from "./chart.js";
import type { Context } from "./context.js";
import { plotFigures } from "./plots.js";
import { starter } from "./starter.js";

const NO_OUTPUT: CodeOutput = { printed: "", plots: [], passedOver: [] };
/** In pixels, on both sides together. */
const PADDING = 44;
/** From this width on, the text stands beside the plots. */
const NARROWEST_SPLIT = 500;
/** The heights of a plot. */
const HEIGHTS = { folded: 160, alone: 230 };

/** As in a terminal, a carriage return writes its line again. */
const asShown = (printed: string): string =>
  printed
    .replace(/\r*\n$/, "")
    .split("\n")
    .map((line) => line.split("\r").reduce((shown, part) => part + shown.slice(part.length)))
    .join("\n");

/** What the code printed and plotted. For code that fails, that is its output before the fault. */
function outputOf({ store, stepper }: Pick<Context, "store" | "stepper">): CodeOutput {
  const { frame, problem, isStale, hasFaultyCode } = store;
  if (stepper.moment && stepper.statement) return { ...NO_OUTPUT, printed: stepper.moment.printed };
  const own = frame?.training?.output ?? frame?.listing?.output;
  if (frame?.training && problem === frame.training.fault) return own ?? NO_OUTPUT;
  const drawn = (hasFaultyCode && isStale ? undefined : own) ?? NO_OUTPUT;
  return { ...drawn, printed: problem?.printed || drawn.printed };
}

const isEmpty = ({ printed, plots, passedOver }: CodeOutput): boolean =>
  !printed && plots.length === 0 && passedOver.length === 0;

export class OutputPane {
  #isOpen = true;
  readonly #charts: OnDemand<{ chart: typeof chart }>;
  /** The fault that the pane was last scrolled to. */
  #fault: string | undefined;

  constructor(store: Store) {
    this.#charts = new OnDemand(store, () => import("./chart.js"));
  }

  close(): void {
    this.#isOpen = false;
  }

  /** Under the tensors. */
  folded(context: Context, width: number): Control {
    const { store } = context;
    const output = outputOf(context);
    if (!store.shows("output") || isEmpty(output)) return nothing;
    const toggle = (event: Event): void => {
      event.preventDefault();
      this.#isOpen = !this.#isOpen;
      store.redraw();
    };
    return html`<div class="output-pane">
      <details class="fold" .open=${live(this.#isOpen)}>
        <summary @click=${toggle}>${title(context, output)}</summary>
        ${this.#isOpen ? this.#content(context, output, width, HEIGHTS.folded) : nothing}
      </details>
    </div>`;
  }

  /** In place of the tensors. */
  alone(context: Context, width: number): TemplateResult {
    const { store } = context;
    const output = outputOf(context);
    const hint = html`<p class="hint">
      ${context.stepper.statement ? "Nothing has been printed yet." : store.isStopped || store.problem?.isTooLarge ? "The code has not run to its end." : store.hasFaultyCode ? "The code stops before it prints anything or makes a tensor." : "The code prints nothing and makes no tensor yet. Try x = np.arange(6).reshape(2, 3)."}
    </p>`;
    const start = starter(store);
    return html`<div class="output-pane alone">
      ${start}
      ${
        isEmpty(output)
          ? start === nothing
            ? hint
            : nothing
          : html`<p>${title(context, output)}</p>
              ${this.#content(context, output, width, HEIGHTS.alone)}`
      }
    </div>`;
  }

  /** Call after each draw. What was printed last says most about an error, or about a run. */
  updated(root: ParentNode, { store, stepper }: Pick<Context, "store" | "stepper">): void {
    const [printed, fault] = [
      root.querySelector(".output"),
      (stepper.moment ?? (store.frame?.training ? outputOf({ store, stepper }) : store.problem))
        ?.printed,
    ];
    if (fault && fault !== this.#fault) printed?.scrollTo({ top: printed.scrollHeight });
    this.#fault = fault;
  }

  #content(context: Context, output: CodeOutput, width: number, height: number): TemplateResult {
    const [{ printed, plots, passedOver }, { textScale }] = [output, context.look];
    const isSplit = !!printed && plots.length > 0 && width >= NARROWEST_SPLIT * textScale;
    const room = {
      width: Math.floor((width - PADDING) * (isSplit ? 0.55 : 1)),
      height: height * Math.max(1, textScale / 1.3),
    };
    const passed = html`<p class="hint">Passed over here: ${listOf(passedOver)}.</p>`;
    return html`<div
      class="output ${isSplit ? "split" : ""}"
      role="group"
      aria-label="Output"
      tabindex="0"
    >
      <div style="max-width: ${room.width}px">
        ${plots.length > 0 ? this.#plots(context, output, room) : nothing}
        ${passedOver.length > 0 ? passed : nothing}
      </div>
      ${printed ? html`<pre>${guard([printed], () => asShown(printed))}</pre>` : nothing}
    </div>`;
  }

  #plots({ store, look }: Context, { plots }: CodeOutput, room: ChartSize): unknown {
    const { chart: draw } = this.#charts.ask() ?? {};
    if (this.#charts.hasFailed) return reason(NOT_FETCHED);
    if (!draw) return html`<p class="hint">Fetching the charts…</p>`;
    return cached([store.frame?.listing?.run, plots.length, room.width, room.height], look, () =>
      plotFigures(plots, room, look, draw),
    );
  }
}

function title({ store, stepper }: Context, { printed, plots }: CodeOutput): TemplateResult {
  const counts = {
    line: printed ? printed.replace(/\n$/, "").split("\n").length : 0,
    plot: new Set(plots.map(({ figure }) => figure)).size,
  };
  const parts = Object.entries(counts).flatMap(([noun, n]) => (n > 0 ? [counted(n, noun)] : []));
  return html`<b
      >Output${stepper.statement || (store.frame?.training && !store.frame.training.output) ? " so far" : store.hasFaultyCode ? " before the error" : ""}</b
    >
    <small>${parts.join(", ")}</small>`;
}
