// The strip under the tensors, which spells out the selected cell.

import { type TemplateResult, html, nothing } from "lit";
import type { Lights } from "../figure/lights.js";
import { cellName, counted } from "../layout/text.js";
import { once } from "../forms/double-click.js";
import type { Control } from "../forms/form.js";
import { type Term, same } from "../scene/scene.js";
import { weightAt } from "../scene/weights.js";
import type { Store } from "../state/store.js";
import type { CellEditor } from "./cell-editor.js";
import type { Context } from "./context.js";

/** In characters. A longer first line is set smaller. */
const LONG_LINE = 120;

function lines({ tile, trace }: Lights, store: Store): string[] {
  const tiles = store.frame?.tiles;
  if (trace || tile === undefined) return trace?.lines ?? [];
  return [
    tiles
      ? `Tile ${tile} holds ${counted(tiles.bytes[tile] ?? 0, "byte")} of ${tiles.title}`
      : `Tile ${tile}`,
    "Its cells are lit in every tensor",
  ];
}

/** Each cell that a line names leads to that cell. In the first line it has its tie's colour too. */
function withTerms(
  line: string,
  terms: Term[] | undefined,
  { store, pointer, look }: Context,
  isTied = false,
): (string | TemplateResult)[] {
  if (!terms) return [line];
  return terms.map(({ text, cell, tie }) => {
    if (!cell || !store.tensor(cell.tensor) || same(cell, pointer.lights.cell)) return text;
    const walk = ({ target }: Event): void => {
      (target as Element).closest<HTMLElement>(".strip")?.focus();
      singleOut({ type: "blur", target });
      pointer.walkTo(cell);
    };
    const colour = isTied ? look.ties[tie % look.ties.length] : "";
    return html`<button
      class="term"
      data-cell=${cellName(cell.tensor, cell.index)}
      style=${colour ? `--tie: ${colour}` : nothing}
      @click=${once(walk)}
      @pointerenter=${singleOut}
      @pointerleave=${singleOut}
      @focus=${singleOut}
      @blur=${singleOut}
      .textContent=${text}
    ></button>`;
  });
}

/** Fades every line but the one to the term that is pointed at. */
function singleOut({ type, target }: Pick<Event, "type" | "target">): void {
  const [term, isOn] = [target as HTMLElement, type === "pointerenter" || type === "focus"];
  for (const tie of term.closest(".body")?.querySelectorAll<SVGElement>("[data-tie]") ?? [])
    tie.classList.toggle("faded", isOn && tie.dataset.tie !== term.dataset.cell);
}

function wayToUpdate({ store, pointer }: Context): Control {
  const weight = weightAt(store.frame, pointer.pinned.cell);
  if (!weight || store.aside === "update" || !store.asides.includes("update")) return nothing;
  const open = async ({ target }: Event): Promise<void> => {
    const body = (target as Element).closest(".body");
    (target as Element).closest<HTMLElement>(".strip")?.focus();
    store.look({ aside: "update", weight });
    await store.idle();
    body?.querySelector(".inspector")?.scrollIntoView({ block: "nearest" });
  };
  return html`<button @click=${open}>Why it moved</button>`;
}

export function strip(
  context: Context,
  editor: CellEditor,
  refusal: string | undefined,
): TemplateResult {
  const { store, pointer } = context;
  const { lights, pinned } = pointer;
  const [first = "Select a cell to see where it comes from and where it goes.", ...rest] = refusal
    ? [
        refusal,
        store.frame && !store.problem?.span && !store.problem?.clash
          ? "The picture shows the last scene that could be run."
          : "",
      ]
    : lines(lights, store);
  const { cell } = pinned;
  const terms = (!refusal && lights.trace?.terms) || [];
  const isIdle = !refusal && lines(lights, store).length === 0;
  const isLong = first.length > LONG_LINE;
  const isEditable =
    cell && !refusal && editor.canEdit(cell) && pointer.picture(cell.tensor)?.cells;
  const edit = ({ target }: Event): unknown =>
    cell && editor.start(cell, (target as Element).getRootNode() as ShadowRoot);
  return html`<div
    class="strip ${isIdle ? "idle" : ""} ${isLong ? "long" : ""}"
    role="group"
    aria-label="Arithmetic"
    tabindex="0"
  >
    <div class="working">
      <p class=${refusal ? "refused" : ""}>${withTerms(first, terms[0], context, true)}</p>
      ${rest.map((line, i) => html`<p>${withTerms(line, terms[i + 1], context)}</p>`)}
    </div>
    <div class="place">
      <p>${refusal ? nothing : lights.trace?.place}</p>
      <span class="tools">
        ${refusal ? nothing : wayToUpdate(context)}
        ${isEditable ? html`<button @click=${edit}>Edit cell</button>` : nothing}
        ${pointer.hasChosen && (cell || pinned.route || (pinned.tile ?? pinned.device) !== undefined) ? html`<button @click=${() => pointer.pin(undefined)}>Clear</button>` : nothing}
      </span>
    </div>
  </div>`;
}

/**
 * The strip grows to hold all of its lines. Only a pinned cell takes that room from the stage, and keeps
 * it for the rest of the step, so that nothing shifts under a moving pointer. A preview lies over the stage.
 */
export class StripRoom {
  #held = 0;
  #setting = "";
  #text = "";

  /** Call after each draw. */
  fit(root: ShadowRoot, { store, pointer }: Pick<Context, "store" | "pointer">): void {
    const element = root.querySelector<HTMLElement>(".strip:has(> .place)");
    if (!element) return;
    const isPinned = pointer.lights.trace === pointer.pinned.trace;
    const setting = `${store.frame?.view.step} ${store.frame?.stamp} ${store.textScale} ${innerWidth}`;
    const text = `${isPinned} ${element.textContent}`;
    if (text === this.#text && setting === this.#setting) return;
    if (isPinned && setting !== this.#setting) [this.#held, this.#setting] = [0, setting];
    this.#text = text;
    element.style.setProperty("--held", `${this.#held}px`);
    const height = parseFloat(getComputedStyle(element).height);
    if (isPinned || this.#held === 0) this.#held = height;
    element.style.marginTop = `${this.#held - height}px`;
    element.style.pointerEvents = height > this.#held ? "none" : "";
  }
}

/** Only the pinned selection is spoken, so that a passing mouse stays quiet. */
export function announcement({ store, pointer }: Context): TemplateResult {
  return html`<p class="unseen" role="status">${lines(pointer.pinned, store).join(". ")}</p>`;
}
