// The Sizes panel: what a device holds and sends in one step of training, beside a pinned strategy.

import { type TemplateResult, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { type Control, type Form, choices, located, reason, select } from "../forms/form.js";
import { counted } from "../layout/text.js";
import { withView } from "../scene/edits.js";
import type { CodeOptimizer, Scene, StrategyReport, Times } from "../scene/scene.js";
import { type RegimeSettings, type SizesSettings, regimeOf } from "../scene/sizes.js";
import type { Store } from "../state/store.js";
import { Chooser } from "./chooser.js";
import { presetNotes } from "./presets.js";
import { StrategyQuery } from "./query.js";
import { type Column, memoryBars, memoryTable, timeTable, trafficTable } from "./tables.js";

const OPTIMIZERS = { sgd: "SGD", momentum: "Momentum", adam: "Adam" };
const PRECISIONS = { own: "types as they are", mixed: "mixed precision" };
const STAGES = { 0: "off", 1: "1", 2: "2", 3: "3" };

const COUNTED = html`<ul class="hint counted">
  <li>
    The figures are for one forward pass, one backward pass and one update, and are the same on
    every device. A GB is 10⁹ bytes.
  </li>
  <li>
    <b>Optimiser.</b> Momentum keeps one number for each trained parameter, and Adam two. In mixed
    precision those take 4 bytes, as does a further copy of the parameter, and every other float 2.
  </li>
  <li>
    <b>Activations</b> are the results that the backward pass reads, with a view counted as what it
    views. Nothing is fused or recomputed, so attention keeps its whole matrix. Dropout keeps no
    mask.
  </li>
  <li>
    <b>Largest gathered</b> is the largest tensor that a step gathers and then drops. The gradients
    of activations and all other scratch space are left out.
  </li>
  <li>
    <b>ZeRO</b> shares out a weight’s optimiser (1), its gradient too (2) and the weight itself (3)
    among the N devices that split the batch and hold copies of it. Its all-reduce becomes a
    reduce-scatter, and it is gathered after the update, or at stage 3 for each pass. Only this
    panel follows ZeRO.
  </li>
  <li>
    <b>Sends</b> are those of a ring, and each is the sum of its calls. Data gets a gradient here,
    but buffers and frozen weights do not.
  </li>
</ul>`;

const optimizerName = ({ optimizer }: RegimeSettings, inCode: CodeOptimizer | undefined): string =>
  optimizer ? OPTIMIZERS[optimizer] : (inCode?.name ?? OPTIMIZERS.adam);

function columnOf(
  report: StrategyReport,
  side: string,
  inCode: CodeOptimizer | undefined,
  own: RegimeSettings,
  other?: RegimeSettings,
): Column[] {
  const { sizes, times, mesh, presets } = report;
  const { precision, zero } = own;
  const optimizer = optimizerName(own, inCode);
  const detail = [
    presets.find(({ isApplied }) => isApplied)?.title,
    mesh.map(({ size }) => size).join("×") + (sizes?.devices === 1 ? " device" : " devices"),
    other && optimizer !== optimizerName(other, inCode) && optimizer,
    other && precision === "mixed" && other.precision !== "mixed" && "mixed",
    zero && sizes?.hasReplicas && `ZeRO ${zero}`,
  ];
  const column = { title: side, detail: detail.filter(Boolean).join(", ") };
  return sizes && times ? [{ ...column, sizes, times }] : [];
}

const withSettings = (scene: Scene, sizes: SizesSettings): Scene => withView(scene, { sizes });

export class SizesView {
  readonly #store: Store;
  readonly #chooser: Chooser;
  readonly #pinned: StrategyQuery;
  #search = "";

  constructor(store: Store) {
    [this.#store, this.#chooser] = [store, new Chooser(store)];
    this.#pinned = new StrategyQuery(store);
  }

  get isBusy(): boolean {
    return this.#chooser.isBusy || this.#pinned.isBusy;
  }

  get #settings(): SizesSettings {
    return this.#store.view.sizes ?? {};
  }

  get #inCode(): CodeOptimizer | undefined {
    return this.#store.frame?.listing?.optimizer;
  }

  #set(changes: SizesSettings): void {
    this.#store.look({ sizes: { ...this.#settings, ...changes } });
  }

  render(form: Form): TemplateResult {
    const [store, settings, inCode] = [this.#store, this.#settings, this.#inCode];
    const { pinned, bandwidth, rate } = settings;
    const speeds = { bandwidth, rate };
    // With values, the Devices panel has each step's chips.
    const tensors = store.frame?.survey && { search: this.#search };
    const report = this.#chooser.ask({ regime: regimeOf(settings, inCode), speeds, tensors });
    const arrangement = pinned && {
      mesh: Object.entries(pinned.mesh),
      placement: pinned.placement,
    };
    const other =
      pinned &&
      this.#pinned.ask({ arrangement, presets: true, regime: regimeOf(pinned, inCode), speeds });
    const fitting = other?.value?.misfits.length === 0 ? other.value : undefined;
    const columns = report && [
      ...(pinned && fitting ? columnOf(fitting, "pinned", inCode, pinned, settings) : []),
      ...columnOf(report, "now", inCode, settings, pinned),
    ];
    const choosing = this.#chooser.meshAndPresets(form, report);
    const isPlain = !form.isCurated && !store.isProjected;
    return html`${isPlain ? choosing : form.fold("mesh", "Mesh and strategy", choosing, { paths: ["mesh", "presets", "placement"] })}
    ${tensors ? this.#shardings(form, report) : nothing}
    ${report?.sizes?.parameters ? this.#regime(form, report.sizes.hasReplicas) : nothing}
    ${
      report && columns
        ? html`<div class="figure-tables">
              ${memoryBars(columns)} ${memoryTable(columns)} ${trafficTable(columns)}
            </div>
            ${presetNotes(report.presets)} ${this.#pinning(report, !!other && !fitting)}
            ${this.#times(form, columns, report.times)}
            ${form.fold("counted", "What is counted", COUNTED)}`
        : nothing
    }`;
  }

  #shardings(form: Form, report: StrategyReport | undefined): TemplateResult {
    const search = ({ target }: Event): void => {
      this.#search = (target as HTMLInputElement).value;
      this.#store.redraw();
    };
    const more = report?.moreRows ? `And ${counted(report.moreRows, "more tensor")}.` : "";
    const field = html`<input
      type="text"
      aria-label="Find a tensor"
      placeholder="Find a tensor"
      autocomplete="off"
      autocapitalize="off"
      spellcheck="false"
      .value=${live(this.#search)}
      @input=${search}
    />`;
    const content = html`${more || this.#search ? field : nothing} ${this.#chooser.chips(report)}
      <p class="hint">
        ${report?.rows.length === 0 ? "No tensor has such a name." : "Choose an axis to split it over a mesh axis."}
        ${more}
      </p>`;
    const isNeeded = report?.sizes?.parameters === 0;
    return form.fold("shardings", "Shardings", content, { paths: ["placement"], isNeeded });
  }

  #regime(form: Form, hasReplicas: boolean): TemplateResult {
    const [{ optimizer, precision = "own", zero = 0 }, inCode] = [this.#settings, this.#inCode];
    const optimizers = inCode
      ? { code: `${inCode.name}, as in the code`, ...OPTIMIZERS }
      : OPTIMIZERS;
    const choose = (to: string): void =>
      this.#set({ optimizer: to === "code" ? undefined : (to as SizesSettings["optimizer"]) });
    const isAssumed = !optimizer && !inCode && this.#store.isCoded && !form.isCurated;
    const assumed = html`<p class="hint">
      Adam is assumed, because the code builds none of PyTorch’s optimisers.
    </p>`;
    const stage = (to: string): void => this.#set({ zero: Number(to) as SizesSettings["zero"] });
    const idle = html`<p class="hint why-not" role="status">
      ZeRO changes nothing here. It needs a mesh axis that splits the batch, and along which weights
      are copied.
    </p>`;
    return html`<div class="regime">
        ${located(
          "view.sizes.optimizer",
          select<string>("optimiser", optimizers, optimizer ?? (inCode ? "code" : "adam"), choose),
        )}
        ${located(
          "view.sizes.precision",
          select("precision", PRECISIONS, precision, (to) => this.#set({ precision: to })),
        )}
        <div class="inline" data-path="view.sizes.zero">
          ZeRO ${choices<string>("ZeRO stage", STAGES, `${zero}`, stage)}
        </div>
      </div>
      ${isAssumed ? assumed : nothing} ${zero > 0 && !hasReplicas ? idle : nothing}`;
  }

  #pinning(report: StrategyReport, isUnfit: boolean): Control {
    const store = this.#store;
    const { pinned, optimizer, precision, zero, ...speeds } = this.#settings;
    const mesh = Object.fromEntries(report.mesh.map(({ name, size }) => [name, size]));
    const present = { mesh, placement: report.placement, optimizer, precision, zero };
    const pin = (to: SizesSettings["pinned"]): void =>
      store.edit((scene) => withSettings(scene, { ...this.#settings, pinned: to }));
    if (!pinned)
      return html`<p class="tools">
        <button @click=${() => pin(present)}>Pin, to compare with another</button>
      </p>`;
    const { mesh: itsMesh, placement, ...training } = pinned;
    const swap = (): void =>
      store.edit((scene) =>
        withSettings(
          { ...scene, mesh: itsMesh, placement },
          { ...speeds, ...training, pinned: present },
        ),
      );
    return html`<p class="tools">
      ${isUnfit ? "The pinned strategy no longer fits." : html`<button @click=${swap}>Swap</button>`}
      <button @click=${() => pin(undefined)}>Unpin</button>
    </p>`;
  }

  #times(form: Form, columns: Column[], times: Times | undefined): TemplateResult {
    const { bandwidth, rate } = this.#settings;
    const field = (key: "bandwidth" | "rate", label: string): TemplateResult =>
      html`<label class="stacked"
        >${label}${form.optional({
          path: `view.sizes.${key}`,
          label,
          value: this.#settings[key],
          set: (value) => this.#set({ [key]: value }),
        })}</label
      >`;
    const faults = [times?.bandwidthFault, times?.rateFault].map((own) =>
      own ? reason(own) : nothing,
    );
    const content = html`<div class="row">
        ${field("bandwidth", "bandwidth, GB/s")}${field("rate", "rate, TFLOP/s")}
      </div>
      ${faults} ${timeTable(columns)}
      <p class="hint">
        A model, not a measurement: a device’s bytes over its bandwidth, and the operations of its
        products over its rate. It knows no latency and no memory traffic.
      </p>`;
    const isNeeded = bandwidth !== undefined || rate !== undefined;
    return form.fold("times", "Time, from your speeds", content, {
      paths: ["sizes.time"],
      isNeeded,
    });
  }
}
