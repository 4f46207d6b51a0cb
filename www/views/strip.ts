// The fixed strip under the tensors, and the messages above them.

import { type TemplateResult, html, nothing } from "lit";
import type { Lights } from "../figure/lights.js";
import { counted } from "../figure/text.js";
import { type Control, iconButton } from "../forms/form.js";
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

export function strip(
  { store, pointer }: Context,
  editor: CellEditor,
  refusal: string | undefined,
): TemplateResult {
  const { lights, pinned } = pointer;
  const [first = "Select a cell to see where it comes from and where it goes.", ...rest] = refusal
    ? [refusal, store.frame ? "The picture shows the last scene that could be run." : ""]
    : lines(lights, store);
  const { cell } = pinned;
  const isIdle = !refusal && lines(lights, store).length === 0;
  const isEditable = cell && !refusal && editor.keyOf(cell) && pointer.picture(cell.tensor)?.cells;
  const edit = ({ target }: Event): unknown =>
    cell && editor.start(cell, (target as Element).getRootNode() as ShadowRoot);
  return html`<div
    class="strip ${isIdle ? "idle" : ""}"
    role="group"
    aria-label="Arithmetic"
    tabindex="0"
  >
    <div class="working">
      <p class=${refusal ? "refused" : ""}>${first}</p>
      ${rest.map((line) => html`<p>${line}</p>`)}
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
  const dismiss = (): void => {
    store.notices = [];
    store.redraw();
  };
  const notice = html`<p class="message">
    ${store.notices.join(" ")}${iconButton("×", "Dismiss", dismiss)}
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
  const dismiss = (): void => {
    store.unopened = undefined;
    store.redraw();
  };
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
    ${iconButton("×", "Dismiss", dismiss)}
  </div>`;
}
