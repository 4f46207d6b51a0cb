// The band of a run: its buttons, its curves, and the scrubber under them.

import { type TemplateResult, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { ref } from "lit/directives/ref.js";
import { type Figure, type Look, drawn } from "../figure/figure.js";
import { type Control, checkbox, choices, iconButton } from "../forms/form.js";
import { elided, grouped, listOf } from "../layout/text.js";
import { clamp } from "../scene/scene.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import { Gauge } from "../views/gauge.js";
import { type Charted, MARGINS, curvesChart, extentOf } from "./chart.js";
import { curvesExport } from "./export.js";
import { type ChartLine, isLogarithmic, linesOf, readingOf } from "./lines.js";
import { Remarks } from "./remarks.js";
import { Run, type RunSoFar } from "./run.js";

const LONGEST_NAME = 28;

export class Band {
  readonly run: Run;
  readonly #store: Store;
  readonly #remarks: Remarks;
  readonly #gauge: Gauge;

  constructor(store: Store, trainsUnasked: boolean) {
    [this.#store, this.run] = [store, new Run(store, trainsUnasked)];
    this.#remarks = new Remarks(store, this.run);
    this.#gauge = new Gauge(() => store.redraw());
  }

  get isBusy(): boolean {
    return this.run.isBusy || this.#gauge.isPending;
  }

  figure(look: Look): Figure | undefined {
    const { soFar, shown } = this.run;
    return soFar && curvesExport(this.#charted(soFar, look), shown, look);
  }

  #charted({ status }: RunSoFar, look: Look): Charted {
    const [{ run }, { view, frame }] = [this, this.#store];
    const lines = linesOf(run, view, look);
    return {
      lines,
      isLog: isLogarithmic(lines, view),
      status,
      before: run.previous?.status,
      at: run.shown === "after" ? run.last : run.shown,
      readings: frame?.training?.readings ?? new Map(),
    };
  }

  render({ look }: Context): Control {
    const [{ run }, { soFar }, room] = [this, this.run, this.#gauge.size];
    if (!soFar) return nothing;
    const charted = this.#charted(soFar, look);
    const [extent, names] = [extentOf(charted), charted.lines.map(({ curve }) => curve.name)];
    const [left, right] = [MARGINS.left * look.textScale, MARGINS.right * look.textScale];
    const state = run.isRunning ? "running" : run.isOver ? "finished" : "paused";
    return html`<div
      class="time"
      role="group"
      aria-label="Training"
      data-state=${state}
      ?inert=${!run.isCurrent}
    >
      <div class="transport">${this.#buttons()}${this.#count(soFar)}</div>
      <div class="curves" style="--left: ${left}px; --right: ${right}px">
        <div class="curves-room" ${ref(this.#gauge.attach)}>
          ${room ? drawn(curvesChart(charted, room.width, room.height, look), `Chart of ${listOf(names) || "nothing"} by iteration`) : nothing}
        </div>
        ${this.#scrubber(charted, extent)}
      </div>
      <div class="readings">
        <ul aria-label="Values at this iteration">
          ${charted.lines.map((line) => this.#reading(line, charted))}
          ${charted.lines.some(({ before }) => before) ? html`<li class="before"><span>before the edit</span></li>` : nothing}
        </ul>
        ${this.#picker(soFar, charted)}
      </div>
      ${this.#remarks.render(soFar)}
    </div>`;
  }

  /** The iteration that has been asked for, which the pictures may be yet to reach. */
  get #wanted(): number {
    const [{ run }, { iteration = this.run.shown }] = [this, this.#store.scene];
    return iteration === "after" ? run.last : Math.min(iteration, run.isOver ? run.last : Infinity);
  }

  #buttons(): TemplateResult {
    const { run } = this;
    const isAfter = run.shown === "after";
    const step = (by: number) => (): void => run.goTo(Math.max(0, this.#wanted + by));
    return html`<div class="tools">
      ${iconButton("↺", "Start again", () => run.startAgain())}
      ${iconButton("‹", "Previous iteration", step(isAfter ? 0 : -1), isAfter || this.#wanted > 0)}
      <button
        class="run primary ${run.isRunning ? "running" : ""}"
        @click=${() => (run.isRunning ? run.pause() : run.play())}
      >
        ${run.isRunning ? "Pause" : "Run"}
      </button>
      ${iconButton("›", "Next iteration", step(1), !run.isOver || this.#wanted < run.last)}
    </div>`;
  }

  #count({ status }: RunSoFar): TemplateResult {
    const [{ run }, { iteration }] = [this, this.#store.scene];
    const { shown } = run;
    const isFarOff = run.isRunning && run.isOnItsWay;
    const note = isFarOff
      ? `on the way to ${iteration === "after" ? "the end" : grouped(iteration ?? 0)}`
      : `${grouped(status.iterations)} ${run.isOver ? "in all" : "so far"}`;
    const after = html`<button
      aria-pressed=${shown === "after"}
      @click=${() => run.goTo(shown === "after" ? run.last : "after")}
    >
      After training
    </button>`;
    return html`<p class="count">
        ${shown === "after" ? html`<b>The end</b>` : html`Iteration <b>${grouped(shown)}</b>`}
      </p>
      <p class="extent">
        <small>${note}</small>${status.isFinished && status.hasClosing ? after : nothing}
      </p>`;
  }

  /** It lies over the whole chart, so that the curve itself can be dragged along. */
  #scrubber(charted: Charted, extent: number): TemplateResult {
    const [{ run }, { status, lines }] = [this, charted];
    const most = run.isOver ? run.last : extent;
    const scrub = ({ target }: Event): void =>
      run.goTo(clamp((target as HTMLInputElement).valueAsNumber, 0, most));
    const values = lines.map(({ curve }) => {
      const { value, since } = readingOf(curve, charted);
      return `${curve.name} ${value} ${since}`.trim();
    });
    const keydown = (event: KeyboardEvent): void => {
      if (event.key !== " ") return;
      event.preventDefault();
      if (run.isRunning) run.pause();
      else run.play();
    };
    return html`<input
      type="range"
      aria-label="Iteration"
      aria-valuetext=${[grouped(this.#wanted), ...values].join(", ")}
      style="--share: ${most / extent}; --done: ${Math.min(1, (status.iterations - 1) / Math.max(1, most))}"
      min="0"
      max=${most}
      .value=${live(String(Math.min(this.#wanted, most)))}
      @input=${scrub}
      @keydown=${keydown}
    />`;
  }

  #reading({ curve, colour }: ChartLine, charted: Charted): TemplateResult {
    const { value, since } = readingOf(curve, charted);
    return html`<li style="--colour: ${colour}">
      <span title=${curve.name}>${curve.name}</span>
      <b title=${charted.readings.get(curve.name)?.value ?? nothing}>${value}</b
      >${since ? html`<small>${since}</small>` : nothing}
    </li>`;
  }

  #picker({ curves }: RunSoFar, { lines, isLog }: Charted): Control {
    const store = this.#store;
    if (store.hidesControls) return nothing;
    const chosen = lines.map(({ curve }) => curve.name);
    const tick =
      (name: string) =>
      (isOn: boolean): void => {
        const names = isOn ? [...chosen, name] : chosen.filter((other) => other !== name);
        store.look({ curves: names.length > 0 ? names : undefined });
      };
    const hasGaps = isLog && lines.some(({ curve }) => curve.values.some((value) => value <= 0));
    return html`<details class="menu">
      <summary>Curves</summary>
      <div>
        ${choices("Axis", { linear: "Linear", log: "Log" }, isLog ? "log" : "linear", (curveScale) => store.look({ curveScale }))}
        ${hasGaps ? html`<p class="hint">A log axis leaves out 0 and below.</p>` : nothing}
        ${curves.map(({ name }) => checkbox(elided(name, LONGEST_NAME), chosen.includes(name), tick(name)))}
        ${curves.length === 0 ? html`<p class="hint">No scalar has changed yet.</p>` : nothing}
      </div>
    </details>`;
  }
}
