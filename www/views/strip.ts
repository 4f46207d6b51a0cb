// The fixed strip under the tensors, and the messages above them.

import { type TemplateResult, html, nothing } from "lit";
import type { Lights } from "../figure/lights.js";
import { counted } from "../layout/text.js";
import { once } from "../forms/double-click.js";
import { type Control, iconButton } from "../forms/form.js";
import { same } from "../scene/scene.js";
import type { Store } from "../state/store.js";
import type { CellEditor } from "./cell-editor.js";
import type { Context } from "./context.js";

function lines({ tile, trace }: Lights, store: Store): string[] {
  const tiles = store.frame?.tiles;
  if (tile === undefined) return trace?.lines ?? [];
  return [
    tiles
      ? `Tile ${tile} holds ${counted(tiles.bytes[tile] ?? 0, "byte")} of ${tiles.tensor}`
      : `Tile ${tile}`,
    "Its cells are lit in every tensor",
  ];
}

const CELL_NAME = /([\p{L}_][\p{L}\p{N}_′]*\[[\d,]+\])/u;

/** Each cell that a line names leads to that cell, so that a sum can be walked back. */
function withTerms(line: string, { store, pointer }: Context): (string | TemplateResult)[] {
  return line.split(CELL_NAME).map((part, i) => {
    const [tensor = "", ...written] = i % 2 ? part.split(/[[\],]/).filter(Boolean) : [];
    const cell = { tensor, index: written.map(Number) };
    const isOther =
      store.tensor(tensor)?.shape.length === written.length && !same(cell, pointer.lights.cell);
    const walk = ({ target }: Event): void => {
      (target as Element).closest<HTMLElement>(".strip")?.focus();
      pointer.walkTo(cell);
    };
    return isOther
      ? html`<button class="term" @click=${once(walk)} .textContent=${part}></button>`
      : part;
  });
}

export function strip(
  context: Context,
  editor: CellEditor,
  refusal: string | undefined,
): TemplateResult {
  const { store, pointer } = context;
  const { lights, pinned } = pointer;
  const [first = "Select a cell to see where it comes from and where it goes.", ...rest] = refusal
    ? [refusal, store.frame ? "The picture shows the last scene that could be run." : ""]
    : lines(lights, store);
  const { cell } = pinned;
  const isIdle = !refusal && lines(lights, store).length === 0;
  const isEditable =
    cell && !refusal && editor.canEdit(cell) && pointer.picture(cell.tensor)?.cells;
  const edit = ({ target }: Event): unknown =>
    cell && editor.start(cell, (target as Element).getRootNode() as ShadowRoot);
  return html`<div
    class="strip ${isIdle ? "idle" : ""}"
    role="group"
    aria-label="Arithmetic"
    tabindex="0"
  >
    <div class="working">
      <p class=${refusal ? "refused" : ""}>${refusal ? first : withTerms(first, context)}</p>
      ${rest.map((line) => html`<p>${withTerms(line, context)}</p>`)}
    </div>
    <div class="place">
      <p>${refusal ? nothing : lights.trace?.place}</p>
      <span class="tools">
        ${isEditable ? html`<button @click=${edit}>Edit cell</button>` : nothing}
        ${cell || pinned.tile !== undefined ? html`<button @click=${() => pointer.pin(undefined)}>Clear</button>` : nothing}
      </span>
    </div>
  </div>`;
}

/** Only the pinned selection is spoken, so that a passing mouse stays quiet. */
export function announcement({ store, pointer }: Context): TemplateResult {
  return html`<p class="unseen" role="status">${lines(pointer.pinned, store).join(". ")}</p>`;
}

export function messages(context: Context): TemplateResult {
  const { store } = context;
  const notice = html`<p class="message">
    ${store.notices.join(" ")}${iconButton("×", "Dismiss", () => store.dismissNotices())}
  </p>`;
  const busy = html`<p class="message">
    Working… <button @click=${() => store.cancel()}>Cancel</button>
  </p>`;
  return html`<div class="messages">
    ${unopened(context)}
    <div role="status">${store.notices.length ? notice : nothing}</div>
    ${store.isSlow ? busy : nothing}
  </div>`;
}

function unopened({ store, player }: Context): Control {
  if (!store.unopened) return nothing;
  const { noun, message, text } = store.unopened;
  const retry = ({ target }: Event): void =>
    void player.open(
      (target as Element).parentElement?.querySelector("textarea")?.value ?? "",
      "edit",
    );
  const source = html`<details>
    <summary>Mend its text</summary>
    <textarea aria-label="${noun} text" rows="5" spellcheck="false" .value=${text ?? ""}></textarea
    ><button @click=${retry}>Open</button>
  </details>`;
  return html`<div class="message unopened">
    <div>
      <p role="alert">The ${noun} could not be opened: ${message.replace(/\.$/, "")}.</p>
      ${text === undefined ? nothing : source}
    </div>
    ${iconButton("×", "Dismiss", () => store.dismissUnopened())}
  </div>`;
}
