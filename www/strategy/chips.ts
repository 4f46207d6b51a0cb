// Tensors as rows of chips, one for each axis. A click splits that axis over the mesh.

import { type TemplateResult, html, nothing, svg } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { type Control, iconButton } from "../forms/form.js";
import { axesOf } from "../layout/axes.js";
import { PALETTES } from "../layout/palette.js";
import { grouped, listOf } from "../layout/text.js";
import {
  type AxisChip,
  type ChipRow,
  type Placement,
  type Scene,
  type Spellings,
  range,
  shapeText,
} from "../scene/scene.js";
import { axisNamesOf } from "../scene/view.js";
import type { Store } from "../state/store.js";
import { binaryBytes } from "./amounts.js";
import { holdStill } from "./hold-still.js";
import { StrategyQuery, meshAxesOf } from "./query.js";

export interface Placing {
  placement: Scene["placement"];
  /** Without a placement an input is copied, and a result lies as it is computed. */
  place(name: string, to: Placement | undefined): void;
}

/** In the units of a picture: its side, and how far each sheet of copies stands out behind it. */
const PICTURE = { side: 26, sheet: 2.5, mostSheets: 2 };

function picture({ blocks, copies, axes }: ChipRow): TemplateResult {
  const { side, sheet, mostSheets } = PICTURE;
  const [height, width] = [axes.length > 1 ? side : side / 3, axes.length > 0 ? side : side / 3];
  const [down, across] = [height / blocks.length, width / (blocks[0]?.length ?? 1)];
  const behind = range(Math.min(copies - 1, mostSheets)).map((i) => (i + 1) * sheet);
  const block = (device: number, row: number, column: number): unknown =>
    svg`<rect x=${column * across} y=${row * down} width=${across} height=${down} fill=${PALETTES.tile(device % 10).fill} />`;
  const whole = side + mostSheets * sheet + 1;
  return html`<svg
    viewBox="-0.5 ${(height - whole) / 2 - sheet} ${whole} ${whole}"
    aria-hidden="true"
  >
    ${behind.toReversed().map((by) => svg`<rect class="copy" x=${by} y=${-by} width=${width} height=${height} />`)}
    ${blocks.map((devices, row) => devices.map((device, column) => block(device, row, column)))}
  </svg>`;
}

const spelled = ({ jax, dtensor }: Spellings): TemplateResult =>
  html`<span>JAX <code>${jax}</code></span> <span>DTensor <code>${dtensor}</code></span>`;

function facts({ stored, computed, shard, dtype, bytes, allBytes }: ChipRow): TemplateResult {
  const strided = html`<p class="hint">
    DTensor’s <code>Shard</code> cuts an axis in the mesh’s order, so it cannot say this.
    <code>_StridedShard</code> can, but is private.
  </p>`;
  return html`${computed ? html`<p class="hint spelled"><span>Computed as</span> ${spelled(computed)}</p>` : nothing}
    <p class="hint spelled">
      ${computed ? html`<span>Stored as</span>` : nothing} ${spelled(stored)}
    </p>
    ${stored.isInMeshOrder ? nothing : strided}
    <p class="hint aside" title="${grouped(bytes)} and ${grouped(allBytes)} bytes">
      ${shapeText(shard)} ${dtype}: ${binaryBytes(bytes)} a device, ${binaryBytes(allBytes)} in all
    </p>`;
}

export class Chips {
  readonly #store: Store;
  readonly #query: StrategyQuery;
  /** The chip that was last clicked, whose every choice is on show. */
  #chosen: { name: string; axis: number } | undefined;

  constructor(store: Store) {
    [this.#store, this.#query] = [store, new StrategyQuery(store)];
  }

  get isBusy(): boolean {
    return this.#query.isBusy;
  }

  /** Draws these tensors on the scene's mesh, under a placement that need not be the scene's. */
  render({ names, ...placing }: Placing & { names: string[] }): TemplateResult {
    const arrangement = { mesh: meshAxesOf(this.#store), placement: placing.placement };
    const answer = this.#query.ask({ arrangement, tensors: { names } });
    return this.rows(answer?.value?.rows ?? [], placing);
  }

  rows(rows: ChipRow[], placing: Placing): TemplateResult {
    return html`<div class="shardings" data-path="placement">
      ${repeat(
        rows,
        ({ name }) => name,
        (row) => this.#row(row, placing),
      )}
    </div>`;
  }

  #axisNames({ name, axes }: ChipRow): string[] {
    const { frame, view } = this.#store;
    const info = this.#store.tensor(name);
    const own =
      frame && info
        ? axesOf(info, frame.overview, view).map((axis) => axis.name)
        : axisNamesOf(view, name);
    const usual = axes.length === 2 ? ["rows", "columns"] : [];
    return axes.map(({ isBatch }, i) => own[i] || (isBatch ? "batch" : (usual[i] ?? `axis ${i}`)));
  }

  #row(row: ChipRow, { placement = {}, place }: Placing): TemplateResult {
    const { name, title, brief, axes, isInput } = row;
    const [names, isPlaced] = [this.#axisNames(row), Object.hasOwn(placement, name)];
    const chip = ({ size, over, next }: AxisChip, axis: number): TemplateResult => {
      const click = (event: Event): void => {
        holdStill(event);
        this.#chosen = { name, axis };
        if (next) place(name, next);
        this.#store.redraw();
      };
      const tag = html`<span class="unseen">over</span> <b>${over.join(" ")}</b>`;
      return html`<button
        class="axis-chip ${over.length > 0 ? "split" : next ? "" : "indivisible"}"
        @click=${click}
      >
        <small>${names[axis]}</small> ${grouped(size)} ${over.length > 0 ? tag : nothing}
      </button>`;
    };
    const unplace = iconButton("↺", `Let the rule place ${title}`, () => place(name, undefined));
    const axis = this.#chosen?.name === name ? this.#chosen.axis : -1;
    const chosen = axes[axis];
    return html`<div
      class="sharding"
      role="group"
      aria-label="Sharding of ${title}"
      data-path="placement.${name}"
    >
      ${picture(row)}
      <div class="axis-chips">
        <b title=${title}>${this.#store.frame?.survey ? title : brief}</b> ${axes.map(chip)}
        ${isInput ? nothing : isPlaced ? unplace : html`<small>by the rule</small>`}
      </div>
      ${chosen ? choicesFor(chosen, names[axis] ?? "", (to) => place(name, to)) : nothing}
      ${facts(row)}
    </div>`;
  }
}

/** Several mesh axes can split one axis, and they cut it in the order of the clicks. */
function choicesFor(chip: AxisChip, name: string, place: (to: Placement) => void): Control {
  const reasons = chip.toggles.flatMap(({ reason }) => reason ?? []);
  const toggles = chip.toggles.map(
    ({ over, to }) =>
      html`<button
        aria-pressed=${chip.over.includes(over)}
        aria-disabled=${!to}
        @click=${() => to && place(to)}
      >
        ${over}
      </button>`,
  );
  const several = html`<div class="tools" role="group" aria-label="Split ${name} over">
    <small aria-hidden="true">${name} over</small> ${toggles}
  </div>`;
  return html`${toggles.length > 1 ? several : nothing}
  ${reasons.length > 0 ? html`<p class="hint why-not" role="status">${listOf(reasons)}.</p>` : nothing}`;
}
