// A map to move about in, by pointer, touch or keys.

import { type TemplateResult, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { ref } from "lit/directives/ref.js";
import { repeat } from "lit/directives/repeat.js";
import type { Figure } from "../figure/figure.js";
import { type Control, iconButton } from "../forms/form.js";
import { overlaps } from "../layout/boxes.js";
import { FONT, counted } from "../layout/text.js";
import {
  type Part,
  depthOf,
  mainStepOf,
  pathTo,
  rootAt,
  sizeOfPart,
  wholeOf,
} from "../network/parts.js";
import { type ListedCollective, clamp } from "../scene/scene.js";
import { beads, boxButtons, frameButtons, tagButtons } from "./buttons.js";
import { collectiveName, roomForTags } from "./collectives.js";
import { type Mark, mapFigure, reachColours } from "./figure.js";
import { type MapState, chooseBox, goOut } from "./moves.js";
import type { Flow, PlacedBox, Plan } from "./plan.js";
import { type Found, search } from "./search.js";
import { MOST_UNFOLDED_STEPS, planOfEverything, planThatFits } from "./unfolding.js";
import { Viewport } from "./viewport.js";

/** A map is drawn between these sizes in order to fit. On a projector it never shrinks. */
const SCALES = { least: 0.8, most: { down: 1.2, across: 1 } };
const BAND_HEIGHT = 104;
const MOST_FOUND = 40;

/** A last batch is often smaller, which makes another network of the same parts. */
const isAlike = (a: Part | undefined, b: Part): boolean =>
  a?.begin === b.begin && a.end === b.end && a.title === b.title && depthOf(a) === depthOf(b);

export class MapView {
  readonly #flow: Flow;
  readonly #redraw: () => void;
  readonly #viewport: Viewport;
  #planned: { depends: unknown[]; plan: Plan } | undefined;
  /** The part in which everything is unfolded. */
  #unfolded: Part | undefined;
  #search = "";
  /** The box that the keys start from, while it is not that of the step on show. */
  #focused: string | undefined;
  #wantsFocus = false;
  /** The collective that is under the pointer, or has the focus. */
  #pointed: ListedCollective | undefined;
  #element: Element | undefined;
  #shown: { root: Part; step: number } | undefined;
  /** The tensors of the boxes in sight. */
  inSight: string[] = [];

  constructor(flow: Flow, redraw: () => void) {
    [this.#flow, this.#redraw, this.#viewport] = [flow, redraw, new Viewport(redraw)];
  }

  get isMeasured(): boolean {
    return !!this.#viewport.size;
  }

  figure(state: MapState): Figure {
    return mapFigure(this.#plan(state), { ...state, step: state.place.step });
  }

  /** Call after each draw. */
  updated(): void {
    this.#viewport.updated();
    const button = this.#element?.querySelector<HTMLElement>(".node[tabindex='0']");
    if (this.#wantsFocus) button?.focus({ preventScroll: true });
    this.#wantsFocus = false;
  }

  #leastScale({ look }: MapState): number {
    return look.textScale > 1 ? look.textScale : SCALES.least;
  }

  #room({ look }: MapState): { width: number; height: number } {
    const { width = 360, height = 560 } = this.#viewport.size ?? {};
    return { width, height: this.#flow === "across" ? BAND_HEIGHT * look.textScale : height };
  }

  #plan(state: MapState): Plan {
    const [{ network, place }, flow, least] = [state, this.#flow, this.#leastScale(state)];
    const [root, { width, height }] = [rootAt(network, place), this.#room(state)];
    const wish = {
      network,
      root,
      step: place.step,
      flow,
      shortestLink: state.collectives && roomForTags(state.collectives.all, flow),
      room: { width: width / least, height: height / least },
    };
    const isWhole = isAlike(this.#unfolded, root);
    const depends = [
      root,
      wish.shortestLink,
      ...(isWhole ? [0, 0, 0] : [place.step, width, height]),
    ];
    if (!this.#planned?.depends.every((one, i) => one === depends[i]))
      this.#planned = { depends, plan: (isWhole ? planOfEverything : planThatFits)(wish) };
    return this.#planned.plan;
  }

  render(state: MapState): TemplateResult {
    const [plan, viewport, room] = [this.#plan(state), this.#viewport, this.#room(state)];
    const [{ sheet }, { step }] = [plan, state.place];
    const [root, shown] = [sheet.root.part, this.#shown];
    if (shown && (root.begin !== shown.root.begin || root.end !== shown.root.end))
      viewport.zoom = undefined;
    const fitted = Math.min((room.width - 1) / plan.width, (room.height - 1) / plan.height);
    const scale = (viewport.scale =
      viewport.zoom ??
      clamp(fitted, this.#leastScale(state), SCALES.most[this.#flow] * state.look.textScale));
    const current = plan.boxes.find(({ box }) => box === sheet.boxOf(step));
    if (viewport.size && (!isAlike(shown?.root, root) || shown?.step !== step)) {
      if (current) viewport.reveal(current);
      if (shown?.step !== step || shown.root.begin !== root.begin) this.#focused = undefined;
      this.#shown = { root, step };
    }
    const focused =
      plan.boxes.find(({ box }) => box.key === this.#focused) ?? current ?? plan.boxes[0];

    // A screen's worth on each side is drawn too, so that scrolling shows no gap.
    const { x, y, width, height } = viewport.sight;
    const near =
      plan.boxes.length > 100
        ? { x: x - width, y: y - height, width: 3 * width, height: 3 * height }
        : undefined;
    const boxes = plan.boxes.filter(
      (placed) => !near || overlaps(placed, near) || placed === focused,
    );
    this.inSight = boxes.filter(({ caption }) => !caption.isSum).map(({ box }) => box.tensor);
    const { body } = mapFigure(plan, { ...state, step }, near);
    const [across, down] = [plan.width * scale, plan.height * scale];
    const overflows = scale > fitted + 0.01;
    const hasMinimap = overflows && this.#flow === "down";
    const choose = (placed: PlacedBox): void => {
      this.#wantsFocus = true;
      chooseBox(state, plan, placed.box, placed === current);
    };
    const isSearching = this.#search.trim() !== "";
    return html`<div
      class="map ${this.#flow} ${state.isStale ? "stale" : ""}"
      role="group"
      aria-label=${this.#flow === "down" ? "Map" : "Chain of steps"}
      ${ref(this.#attach)}
    >
      ${this.#flow === "down" ? this.#tools(state, root) : nothing}
      <div class="map-room">
        <div
          class="map-window"
          ?inert=${isSearching}
          ${ref(viewport.attach)}
          @scroll=${hasMinimap || near ? this.#redraw : nothing}
          @wheel=${viewport.wheel}
          @touchstart=${viewport.pinch}
          @touchmove=${viewport.pinch}
          @pointerdown=${viewport.drag}
          @pointermove=${viewport.drag}
        >
          <div
            style="width: ${across}px; height: ${down}px; --map-scale: ${scale}"
            @keydown=${(event: KeyboardEvent) => this.#keydown(event, state, plan, focused)}
          >
            <svg
              width=${across}
              height=${down}
              viewBox="0 0 ${plan.width} ${plan.height}"
              font-family=${FONT}
              aria-hidden="true"
            >
              ${body}
            </svg>
            ${beads(state, plan, near)}
            <ol>
              ${repeat(
                boxes,
                ({ box }) => box.key,
                (placed) =>
                  boxButtons(state, plan, placed, placed === current, placed === focused, () =>
                    choose(placed),
                  ),
              )}
            </ol>
            ${plan.frames.filter((frame) => !near || overlaps(frame, near)).map((frame) => frameButtons(state, frame))}
            ${tagButtons(state, plan, near, this.#point)}
          </div>
        </div>
        ${hasMinimap && !isSearching ? viewport.minimap(plan, current) : nothing}
        ${isSearching ? this.#results(state) : nothing}
      </div>
      ${state.marks.map((mark) => this.#markLine(state, mark))}${this.#why(state)}${this.#flow === "down" ? this.#key(state, plan) : nothing}
    </div>`;
  }

  readonly #attach = (element: Element | undefined): void => {
    this.#element = element;
  };

  #keydown(
    event: KeyboardEvent,
    state: MapState,
    plan: Plan,
    focused: PlacedBox | undefined,
  ): void {
    if (
      !focused ||
      !(event.target as Element).matches(".node") ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey
    )
      return;
    const [{ key }, { boxes, sheet }] = [event, plan];
    const place = boxes.indexOf(focused);
    const moves = {
      ArrowUp: place - 1,
      ArrowLeft: place - 1,
      ArrowDown: place + 1,
      ArrowRight: place + 1,
      Home: 0,
      End: boxes.length - 1,
    };
    const next = boxes[Object(moves)[key]];
    if (next) {
      this.#focused = next.box.key;
      this.#viewport.reveal(next);
      this.#redraw();
    } else if (key === "Backspace") goOut(state, sheet.root.part);
    else if (key === "+" || key === "=" || key === "-")
      this.#viewport.zoomBy(key === "-" ? 0.8 : 1.25);
    else if (!(key in moves)) return;
    this.#wantsFocus = true;
    event.preventDefault();
  }

  #find(text: string): void {
    this.#search = text;
    this.#redraw();
  }

  #show(state: MapState, { part, input }: Pick<Found, "part" | "input">): void {
    this.#wantsFocus = true;
    this.#find("");
    const isDetail = (own: Part): boolean => own.kind === "call" && !input;
    const around = part.parent && isDetail(part.parent) ? part.parent.parent : part.parent;
    state.go({ step: mainStepOf(state.network, part), level: around ? depthOf(around) : 0 }, input);
  }

  #tools(state: MapState, root: Part): TemplateResult {
    const viewport = this.#viewport;
    const keydown = (event: KeyboardEvent): void => {
      const [first] =
        event.key === "Enter" && this.#search.trim() ? search(state.network, this.#search) : [];
      if (first) this.#show(state, first);
      else if (event.key === "Escape" && this.#search) this.#find("");
      else return;
      event.preventDefault();
      event.stopPropagation();
    };
    const isUnfolded = isAlike(this.#unfolded, root);
    const unfold = (): void => {
      [this.#unfolded, this.#shown, viewport.zoom] = [
        isUnfolded ? undefined : root,
        undefined,
        undefined,
      ];
      this.#redraw();
    };
    const canUnfold =
      root.parts.some(({ parts }) => parts.length > 0) && sizeOfPart(root) <= MOST_UNFOLDED_STEPS;
    return html`<div class="tools">
      ${iconButton("↰", "Go out a level", () => goOut(state, root), !!root.parent)}
      <input
        type="text"
        aria-label="Search by name"
        placeholder="Search by name"
        autocomplete="off"
        autocapitalize="off"
        spellcheck="false"
        enterkeyhint="go"
        .value=${live(this.#search)}
        @input=${({ target }: Event) => this.#find((target as HTMLInputElement).value)}
        @keydown=${keydown}
      />
      ${iconButton("−", "Zoom the map out", () => viewport.zoomBy(0.8))}${iconButton("+", "Zoom the map in", () => viewport.zoomBy(1.25))}
      <button aria-disabled=${!canUnfold} @click=${canUnfold ? unfold : nothing}>
        ${isUnfolded ? "Fold" : "Unfold all"}
      </button>
    </div>`;
  }

  #results(state: MapState): TemplateResult {
    const found = search(state.network, this.#search);
    const row = (one: Found): TemplateResult =>
      html`<li>
        <button @click=${() => this.#show(state, one)}>
          <b>${one.name}</b> <small>${one.note}</small>
        </button>
      </li>`;
    const rest = found.length - MOST_FOUND;
    return html`<div class="found">
      <ul aria-label="Found">
        ${found.slice(0, MOST_FOUND).map(row)}
      </ul>
      <p class="hint" role="status">
        ${found.length === 0 ? "Nothing has that name." : rest > 0 ? `And ${counted(rest, "other")}.` : ""}
      </p>
    </div>`;
  }

  #markLine(state: MapState, { tensor, sentence }: Mark): Control {
    const { network } = state;
    const step = network.maker(tensor) ?? network.readers(tensor)[0];
    if (!sentence || step === undefined) return nothing;
    const part = pathTo(wholeOf(network), step).at(-1) as Part;
    return html`<button class="mark" @click=${() => this.#show(state, { part })}>
      ${sentence}
    </button>`;
  }

  readonly #point = (one: ListedCollective | undefined): void => {
    this.#pointed = one;
    this.#redraw();
  };

  /** A band has no room to spare, so it leaves the sentence to the Devices panel if that is open. */
  #why({ collectives, place }: MapState): Control {
    if (!collectives || (collectives.isExplained && this.#flow === "across")) return nothing;
    const { all, isOnShow } = collectives;
    const one =
      all.find((own) => own === this.#pointed) ??
      all.find(isOnShow) ??
      all.find(({ call }) => call.step === place.step);
    return html`<p class="hint why">
      ${one ? html`<b>${collectiveName(one)}.</b> ${one.call.why}` : "Filled tags are forward collectives, and hollow ones backward: all-gather (AG), all-reduce (AR), reduce-scatter (RS) and all-to-all (AA). A number counts several."}
    </p>`;
  }

  #key({ reach, look }: MapState, { sheet }: Plan): TemplateResult {
    const { sources, readers } = reachColours(look);
    const hint = sheet.links.some((link) => !link.isOfShownCopies)
      ? "+ looks inside. Dashes go by way of other copies."
      : sheet.boxes.some(({ part }) => part?.parts.length)
        ? "Choose a box to see it, and + to look inside."
        : "Choose a box to see it.";
    return html`<p class="hint key">
      ${reach ? html`The cell <span style="--wire: ${sources}">comes from</span> <span style="--wire: ${readers}">goes to</span>` : hint}
    </p>`;
  }
}
