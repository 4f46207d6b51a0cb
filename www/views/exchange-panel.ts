// The Tiles panel's other face: what travels in the step on show, and the placement that decides it.

import { type TemplateResult, html, nothing } from "lit";
import { type Phase, exchangeFigure } from "../figure/exchange.js";
import { drawn } from "../figure/figure.js";
import type { Control } from "../forms/form.js";
import { type ExchangeReport, clamp } from "../scene/scene.js";
import type { Selection } from "../scene/view.js";
import type { Store } from "../state/store.js";
import type { Context } from "./context.js";
import { costTable } from "./cost.js";
import { direction } from "./direction.js";
import { placementFields } from "./placement.js";

const PHASES: Record<Phase, { ms: number; caption: string }> = {
  exchange: { ms: 3000, caption: "Exchange: each tile is sent the cells that it lacks." },
  compute: { ms: 2400, caption: "Compute: each works alone, and all wait for the busiest." },
};

export class ExchangePanel {
  readonly #store: Store;
  #playing: { phase: Phase; timer: ReturnType<typeof setTimeout> } | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  pause(): void {
    this.#enter(undefined);
  }

  #enter(phase: Phase | undefined): void {
    clearTimeout(this.#playing?.timer);
    const next = (): void => this.#enter(phase === "exchange" ? "compute" : undefined);
    this.#playing = phase && { phase, timer: setTimeout(next, PHASES[phase].ms) };
    this.#store.redraw();
  }

  /** `back` leads to the panel's first face. */
  render(context: Context, report: ExchangeReport, width: number, back: Control): TemplateResult {
    const { store, form, pointer, look } = context;
    const [phase, isExercise] = [this.#playing?.phase, !!store.frame?.exercise];
    const keydown = (event: KeyboardEvent): void => {
      const next = selectionAfter(event.key, store.view.selection, report);
      if (!next) return;
      event.preventDefault();
      pointer.pin(next);
    };
    const play = html`<button @click=${() => this.#enter(phase ? undefined : "exchange")}>
      ${phase ? "Stop" : "Run the step"}
    </button>`;
    const key = report.work
      ? "An arrow is as wide as its bytes. A tile’s bar is its work."
      : `A row sends and a column receives${report.span > 1 ? `, ${report.span} tiles to each` : ""}.`;
    // A projected lesson has room only for what its page is about.
    const [{ spotlight, pinned }, isBrief] = [store.view, store.isProjected && form.isCurated];
    const placement = form.fold("placement", "Placement", placementFields(context), {
      paths: ["placement"],
      isNeeded: !store.isProjected,
    });
    const cost = form.fold("cost", "Cost", costTable(store), {
      paths: ["cost"],
      isNeeded: !!pinned,
    });
    if (isBrief && pinned)
      return html`<p><b>${report.summary}</b></p>
        ${costTable(store)}`;
    return html`<div class="pair">
        ${store.shows("backward") ? direction(store) : nothing}
        <span class="tools">${report.work ? play : nothing}${back}</span>
      </div>
      <div
        class="figure tiles exchange ${store.preferences.allowsMotion ? "moving" : ""}"
        tabindex="0"
        role="application"
        aria-label="Exchange. Left and right choose a tile, and up and down one of its senders."
        @keydown=${keydown}
      >
        ${drawn(exchangeFigure(report, pointer.lights, width, look, phase), report.summary)}
      </div>
      <p role="status">
        <b>${phase ? PHASES[phase].caption : report.summary}</b>
        <span class="hint aside">${key}</span>
      </p>
      ${store.frame?.costs?.[0]?.warning ? html`<p class="error" role="status">${store.frame.costs[0].warning}</p>` : nothing}
      ${isExercise || (isBrief && !spotlight) ? nothing : placement}${isExercise || isBrief ? nothing : cost}`;
  }
}

function selectionAfter(
  key: string,
  selection: Selection | undefined,
  { tiles, span, routes }: ExchangeReport,
): Selection | undefined {
  const [across, down] = [
    { ArrowLeft: -1, ArrowRight: 1 }[key],
    { ArrowUp: -1, ArrowDown: 1 }[key],
  ];
  if (!across && !down) return undefined;
  if (!selection || "tensor" in selection) return { tile: 0 };
  if (across) return { tile: clamp(selection.tile + across, 0, tiles - 1) };
  const arriving = routes.filter(({ to }) => to === selection.tile - (selection.tile % span));
  const route = arriving[arriving.findIndex(({ from }) => from === selection.from) + (down ?? 0)];
  return route ? { tile: route.to, from: route.from } : { tile: selection.tile };
}
