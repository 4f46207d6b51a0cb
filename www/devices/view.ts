// The Devices panel: the forms of a step's tensors, what each device holds of one, and its collective.

import { type TemplateResult, html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import { type Figure, type Look, drawn } from "../figure/figure.js";
import type { Lights } from "../figure/lights.js";
import { type Control, choices } from "../forms/form.js";
import type { Frame } from "../layout/frame.js";
import { type DevicesReport, type FormRow, clamp, same } from "../scene/scene.js";
import { hasBackward } from "../state/collectives.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import type { MeshRoom } from "./arrangement.js";
import { collectiveList } from "./collectives.js";
import { MeshFigure, devicesExport } from "./figure.js";
import { HopPlayer } from "./player.js";
import { figureName, spokenDevices } from "./spoken.js";

/** In pixels at the normal size of text: what the panel's controls and sentences take, and the figure's range. */
const HEIGHTS = { rest: 270, restOnAWall: 205, least: 150, most: 560, unbounded: 380 };

/** A wall cannot be scrolled. Anywhere else, numbers are worth some scrolling. */
function roomFor(width: number, panelHeight: number | undefined, scale: number): MeshRoom {
  const rest = (scale > 1 ? HEIGHTS.restOnAWall : HEIGHTS.rest) * scale;
  const height = panelHeight
    ? clamp(panelHeight - rest, HEIGHTS.least * scale, HEIGHTS.most * scale)
    : HEIGHTS.unbounded;
  return { width, height, tallest: height * (scale > 1 && panelHeight ? 1.2 : 1.5) };
}

export class DevicesView {
  readonly #store: Store;
  readonly #player: HopPlayer;
  #drawn: { depends: unknown[]; look: Look; figure: MeshFigure } | undefined;

  constructor(store: Store) {
    [this.#store, this.#player] = [store, new HopPlayer(store)];
  }

  figure(lights: Lights, look: Look): Figure | undefined {
    const { frame } = this.#store;
    return frame && devicesExport(frame, lights, look);
  }

  pause(): void {
    this.#player.pause();
  }

  /** A new selection brings the same report again, which need not be drawn again. */
  #meshFigure(frame: Frame, report: DevicesReport, room: MeshRoom, look: Look): MeshFigure {
    const { form, backward, hops } = report;
    const depends = [
      frame.stamp,
      frame.view.step,
      frame.view.colouring,
      form,
      backward,
      hops,
      room,
    ];
    if (this.#drawn?.look !== look || !frame.stamp || !same(this.#drawn.depends, depends))
      this.#drawn = { depends, look, figure: new MeshFigure(frame, report, room, look) };
    return this.#drawn.figure;
  }

  render(context: Context, width: number, height: number | undefined): Control {
    const { store, pointer, look } = context;
    const [{ frame }, report] = [store, store.frame?.devices];
    if (!frame || !report) return nothing;
    const { heading, sentence, summary, hops, lack } = report;
    const figure = this.#meshFigure(frame, report, roomFor(width, height, look.textScale), look);
    const keydown = (event: KeyboardEvent): void => {
      const [across = 0, down = 0] = [
        { ArrowLeft: -1, ArrowRight: 1 }[event.key],
        { ArrowUp: -1, ArrowDown: 1 }[event.key],
      ];
      if (!across && !down) return;
      event.preventDefault();
      const [{ tiles }, { selection }] = [figure.arrangement, store.view];
      const chosen = selection && "tile" in selection ? selection.tile : undefined;
      const from = tiles.find(({ device }) => device.number === chosen);
      const to = from
        ? tiles.find(
            ({ row, column }) => row === from.row + down && column === from.column + across,
          )
        : tiles[0];
      if (to) pointer.pin({ tile: to.device.number });
    };
    const isHopping = hops?.hop !== undefined;
    return html`<div class="devices">
      ${this.#forms(report)}
      <div
        class="figure"
        tabindex="0"
        role="application"
        aria-label="Devices. Arrow keys choose one."
        @keydown=${keydown}
      >
        ${drawn(figure.draw(pointer.lights, store.preferences.allowsMotion), figureName(report))}
      </div>
      ${guard([figure], () => spokenDevices(report))}
      ${hops ? this.#player.render(report, hops) : nothing}
      <p class="said" role="status">
        ${isHopping ? html`${hops.sentence} <b>${hops.sent}</b>` : html`<b>${heading}.</b> ${sentence}`}
      </p>
      <p class="hint ${isHopping ? "aside" : ""}">
        ${isHopping ? sentence : [hops?.sentence, hops?.sent, summary].filter(Boolean).join(" ")}
        ${lack}
      </p>
      ${collectiveList(context)}
    </div>`;
  }

  #forms({ rows, form: shown, backward, otherPass }: DevicesReport): Control {
    const store = this.#store;
    const row = ({ title, isGradient, forms }: FormRow): TemplateResult =>
      html`<div class="choices ${isGradient ? "gradient" : ""}" role="group" aria-label=${title}>
        ${forms.map(
          ({ form, label }, i) =>
            html`<button
              aria-label="${title}, ${label}"
              aria-pressed=${same(form, shown)}
              @click=${() => store.look({ form, backward, hop: undefined })}
            >
              ${i === 0 ? html`<b>${title}</b>` : nothing}
              ${form.as === "stored" && forms.length === 1 ? nothing : label}
            </button>`,
        )}
      </div>`;
    const turn = (pass: string): unknown =>
      (pass === "backward") !== backward &&
      store.look({ backward: !backward, form: otherPass, hop: undefined });
    const passes = { forward: "Forward", backward: "Backward" };
    return html`<div class="forms" data-path="form">
      ${otherPass && (backward || hasBackward(store)) ? choices("Pass", passes, backward ? "backward" : "forward", turn) : nothing}
      ${rows.map(row)}
    </div>`;
  }
}
