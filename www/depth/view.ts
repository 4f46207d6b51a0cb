// The Depth panel: the scene's own version, beside a pinned one if there is one.

import { type TemplateResult, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { ref } from "lit/directives/ref.js";
import { describe } from "../engine/protocol.js";
import { type Figure, type Look, cached, drawn } from "../figure/figure.js";
import { type Control, reason, select } from "../forms/form.js";
import { SteadyScale } from "../layout/steady.js";
import type { Grain, Profile } from "../scene/profile.js";
import { clamp, same } from "../scene/scene.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import { Gauge } from "../views/gauge.js";
import { type Chart, type Scales, depthChart, roomyHeight, scalesOf } from "./chart.js";
import { detailOf } from "./detail.js";
import { depthExport } from "./export.js";
import { findingsOf } from "./findings.js";
import { keyOf } from "./key.js";
import { type Measured, SceneDepth } from "./of-scene.js";
import { DEFINITIONS, profileTable } from "./table.js";
import { rowText } from "./words.js";

const GRAIN_NAMES: Record<Grain, string> = {
  layers: "Each layer",
  steps: "Each step",
  weights: "Each weight",
};
const GAP = 14;
/** A ring around a thinner row would strike out its name. */
const THINNEST_RING = 11;
/** The panel scrolls before a chart gets less of the height that it would like. */
const LEAST_SHARE = 0.55;
/** The greatest power of ten that a number can hold. */
const MOST_POWER = 308;

export class DepthView {
  readonly #store: Store;
  readonly #depth: SceneDepth;
  readonly #gauge: Gauge;
  #drawn: { depends: unknown[]; charts: Chart[] } | undefined;
  /** The chosen row, which tells apart two rows that show the same step. */
  #chosen = -1;
  /** Undo leaves a pin alone, so this is the way back from Unpin. */
  #unpinned: Profile | undefined;
  #steady: { of: unknown; ends: [SteadyScale, SteadyScale]; hasIdle: boolean } | undefined;

  constructor(store: Store) {
    [this.#store, this.#depth] = [store, new SceneDepth(store)];
    this.#gauge = new Gauge(() => store.redraw());
  }

  get isBusy(): boolean {
    return this.#depth.isBusy || this.#gauge.isPending;
  }

  /** None until the scene on show has been measured. */
  figure(look: Look): Figure | undefined {
    this.#depth.update();
    const { measured, isFresh } = this.#depth;
    return isFresh && measured?.rows.length
      ? depthExport(this.#versions(measured), this.#scales(measured), look)
      : undefined;
  }

  #versions({ profile }: Measured): Profile[] {
    const { depthPin } = this.#store.view;
    return depthPin?.grain === profile.grain ? [depthPin, profile] : [profile];
  }

  /** Over a run the axis stays put, unless the sizes outgrow it. */
  #scales(measured: Measured): Scales {
    const [scales, { moment, profile }] = [scalesOf(this.#versions(measured)), measured];
    if (!moment) return scales;
    const of = [moment.code, profile.grain];
    if (!this.#steady || !same(this.#steady.of, of))
      this.#steady = { of, ends: [new SteadyScale(), new SteadyScale()], hasIdle: false };
    const { ends } = this.#steady;
    const end = (side: 0 | 1, power: number): number =>
      power > MOST_POWER ? power : Math.log10(ends[side].end(moment.iteration, 10 ** power));
    return {
      ...scales,
      powers: [-end(0, -scales.powers[0]), end(1, scales.powers[1])],
      hasIdle: (this.#steady.hasIdle ||= scales.hasIdle),
    };
  }

  render({ look, form }: Context): Control {
    const [store, depth] = [this.#store, this.#depth];
    depth.update();
    const { measured, problem } = depth;
    if (problem) return reason(describe(problem));
    if (!measured) return html`<div class="depth"></div>`;
    if (measured.rows.length === 0)
      return html`<p class="hint">No step makes floats, so there are no sizes to chart.</p>`;
    const [versions, { rows, reports, profile }] = [this.#versions(measured), measured];
    const [scales, whole] = [this.#scales(measured), this.#gauge.size?.width ?? 340];
    const width = Math.floor((whole + GAP) / versions.length - GAP);
    const [wanted, current] = [roomyHeight(scales, width, look), this.#current(measured)];
    const depends = [store.view.depthPin?.rows, profile, whole];
    const charts = this.#charts([...depends, this.#gauge.size, look], (height) =>
      versions.map((version) => depthChart(version, scales, { width, height }, look)),
    );
    const [row, report] = [rows[current], reports[current]];
    const hasDetail = versions.length === 1 && !store.hidesControls && row && report;
    const tables = cached([store.view.depthPin, profile], look, () => versions.map(profileTable));
    const notes = DEFINITIONS.slice(0, scales.hasIdle ? undefined : 1).map(
      (text) => html`<p class="hint">${text}</p>`,
    );
    const isLacking = !profile.rows.some(({ gradient }) => gradient);
    const version = (chart: Chart, i: number): TemplateResult =>
      html`<div>
        ${drawn(chart, `Chart of sizes along the network${versions.length > 1 ? `: ${versions[i]?.title}` : ""}`)}
        ${chart.bands.map((band, b) => (versions[i] === profile ? this.#rows(measured, current, band, b === 0) : this.#pinnedRows(versions[i] as Profile, band)))}
      </div>`;
    return html`<div
      class="depth ${versions.length > 1 ? "paired" : ""}"
      role="group"
      aria-label="Depth"
      style="--gap: ${GAP}px"
    >
      ${store.hidesControls ? nothing : this.#tools(measured)}
      <div class="versions">${versions.map((own) => this.#heading(own, versions))}</div>
      <div
        class="depth-room"
        ${ref(this.#gauge.attach)}
        style="--wanted: ${wanted}px; --least: ${Math.min(wanted, Math.max(200, (LEAST_SHARE * wanted) / look.textScale))}px"
      >
        <div class="versions">${charts.map(version)}</div>
      </div>
      ${cached([store.view.depthPin, ...depends], look, () => html`<div aria-hidden="true">${drawn(keyOf(versions, whole, look), "Key")}</div>`)}
      ${isLacking ? html`<p class="hint">${store.frame?.overview.missingGradient}</p>` : nothing}
      ${hasDetail ? cached([report, whole], look, () => detailOf(row.name, profile.grain, report, whole, look)) : nothing}
      ${store.hidesControls ? html`<div class="unseen">${tables}</div>` : form.fold("depth", "Table, and what is counted", [notes, tables])}
    </div>`;
  }

  #charts(depends: unknown[], draw: (height: number) => Chart[]): Chart[] {
    if (!this.#gauge.size) return [];
    if (!this.#drawn?.depends.every((one, i) => one === depends[i]))
      this.#drawn = { depends, charts: draw(this.#gauge.size.height) };
    return this.#drawn.charts;
  }

  /** The row that the step on show belongs to. */
  #current({ rows }: Measured): number {
    const { step } = this.#store.view;
    if (rows[this.#chosen]?.step === step) return this.#chosen;
    const own = rows.findIndex(({ end }) => step < end);
    return own < 0 ? rows.length - 1 : own;
  }

  #choose({ rows }: Measured, i: number): void {
    this.#chosen = clamp(i, 0, rows.length - 1);
    this.#store.look({ step: rows[this.#chosen]?.step, action: 0 });
  }

  #tools({ grains, profile }: Measured): TemplateResult {
    const store = this.#store;
    const { depthPin } = store.view;
    const offered = Object.fromEntries(
      grains.map((grain) => [grain, GRAIN_NAMES[grain]]),
    ) as typeof GRAIN_NAMES;
    const canPin = this.#depth.isFresh && !store.problem;
    const pin = (pinned: Profile | undefined): void => {
      this.#unpinned = pinned ? undefined : depthPin;
      store.look({ depthPin: pinned, aside: "depth" });
    };
    const toggle = (): unknown =>
      depthPin ? pin(undefined) : canPin && pin({ ...profile, title: "Before" });
    const unpinned = depthPin ? undefined : this.#unpinned;
    return html`<div class="tools">
        ${select("Rows", offered, profile.grain, (depthOf) => store.look({ depthOf }))}
        ${unpinned ? html`<button @click=${() => pin(unpinned)}>Put back</button>` : nothing}
        <button
          aria-disabled=${!depthPin && !canPin}
          title=${depthPin ? nothing : "Keep this version in sight while you edit"}
          @click=${toggle}
        >
          ${depthPin ? "Unpin" : "Pin to compare"}
        </button>
      </div>
      ${depthPin && depthPin.grain !== profile.grain ? html`<p class="hint">“${depthPin.title}” is pinned under ${GRAIN_NAMES[depthPin.grain]}.</p>` : nothing}`;
  }

  #heading(profile: Profile, versions: Profile[]): TemplateResult {
    const store = this.#store;
    const rename = ({ target }: Event): void =>
      store.look({ depthPin: { ...profile, title: (target as HTMLInputElement).value } });
    const title =
      profile === store.view.depthPin && !store.hidesControls
        ? html`<input
            type="text"
            aria-label="Title of the pinned version"
            maxlength="80"
            autocomplete="off"
            .value=${live(profile.title)}
            @input=${rename}
          />`
        : html`<b>${profile.title}</b>`;
    return html`<div>
      ${versions.length > 1 ? title : nothing}
      <p class="findings">${findingsOf(profile).join(" ")}</p>
    </div>`;
  }

  /** Clear rows over the chart. Only the first band of them is for the keys. */
  #rows(
    measured: Measured,
    current: number,
    { top, height }: Chart["bands"][number],
    isFirst: boolean,
  ): TemplateResult {
    const { rows } = measured.profile;
    const keydown = (event: KeyboardEvent): void => {
      const to = { ArrowUp: current - 1, ArrowDown: current + 1, Home: 0, End: rows.length - 1 }[
        event.key
      ];
      if (to === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.#choose(measured, to);
    };
    const options = rows.map(
      (row, i) =>
        html`<div
          role="option"
          id=${isFirst ? `depth-row-${i}` : nothing}
          aria-label=${rowText(row)}
          title=${rowText(row)}
          aria-selected=${i === current}
          @click=${() => this.#choose(measured, i)}
        ></div>`,
    );
    return html`<div
      class="depth-rows ${height < THINNEST_RING * rows.length ? "dense" : ""}"
      style="top: ${top}px; height: ${height}px"
      role="listbox"
      aria-label="Rows of the chart"
      aria-hidden=${isFirst ? nothing : "true"}
      tabindex=${isFirst ? 0 : nothing}
      aria-activedescendant=${isFirst ? `depth-row-${current}` : nothing}
      @keydown=${keydown}
    >
      ${options}
    </div>`;
  }

  #pinnedRows({ rows }: Profile, { top, height }: Chart["bands"][number]): TemplateResult {
    return html`<div
      class="depth-rows"
      style="top: ${top}px; height: ${height}px"
      aria-hidden="true"
    >
      ${rows.map((row) => html`<div title=${rowText(row)}></div>`)}
    </div>`;
  }
}
