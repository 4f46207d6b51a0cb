// Notices, slow work and scenes that could not be opened. They stand under the tensors, over nothing.

import { type TemplateResult, html, nothing } from "lit";
import { isFetchingEngine, isLoadingEngine } from "../engine/engine.js";
import { once } from "../forms/double-click.js";
import { type Control, iconButton } from "../forms/form.js";
import { counted, grouped } from "../layout/text.js";
import type { Progress } from "../scene/scene.js";
import type { Store } from "../state/store.js";
import type { Context } from "./context.js";

export function messages(context: Context): TemplateResult {
  const { store } = context;
  const notice = html`<p class="message">
    ${store.notices.join(" ")}${store.offers.map(({ title, take }) => html`<button @click=${take}>${title}</button>`)}${iconButton("×", "Dismiss", () => store.dismissNotices())}
  </p>`;
  return html`<div class="messages">
    ${unopened(context)}
    <div role="status">${store.notices.length ? notice : nothing}</div>
    ${state(store)}
  </div>`;
}

const waitMessage = (text: string): TemplateResult =>
  html`<p class="message progress" role="status">${text}</p>`;

export const fetching = (): Control =>
  isFetchingEngine() ? waitMessage("Fetching the rest of Tilescope…") : nothing;

/** A download is not the user's work, so there is nothing to stop. */
function state(store: Store): Control {
  if (store.isStopped) return longWork(store);
  if (isFetchingEngine()) return fetching();
  if (store.isSlow) return isLoadingEngine() ? waitMessage("Fetching Tilescope…") : longWork(store);
  return store.hasEngineFailed ? failed(store) : tooLarge(store);
}

function progressText(progress: Progress): string {
  return progress.stage === "code"
    ? `line ${progress.line}, after ${counted(progress.statements, "statement")}`
    : `step ${grouped(progress.done + 1)} of ${grouped(progress.total)}`;
}

/** One button serves both states, so that it keeps the focus. */
function longWork(store: Store): TemplateResult {
  const { progress, isStopped } = store;
  const at = progress ? ` at ${progressText(progress)}` : "";
  const printed = progress?.stage === "code" && progress.printed.split("\r").at(-1);
  return html`<p class="message progress">
    <span
      >${isStopped ? `Stopped${at}.` : `Working…${at}`}${printed ? html`<samp>${printed}</samp>` : nothing}</span
    >
    <button @click=${once(() => (isStopped ? store.runAgain() : store.cancel()))}>
      ${isStopped ? "Run again" : store.runsNewCode ? "Stop" : "Cancel"}
    </button>
  </p>`;
}

function tooLarge(store: Store): Control {
  if (!store.problem?.isTooLarge || !store.isCoded || store.scene.values === false) return nothing;
  return html`<p class="message">
    This is too large to work out cell by cell, but its shapes and counts can still be had.
    <button class="primary" @click=${() => store.edit((scene) => ({ ...scene, values: false }))}>
      Show shapes alone
    </button>
  </p>`;
}

function failed(store: Store): TemplateResult {
  return html`<p class="message">
    This could not be run, but your work is still here.
    <button class="primary" @click=${() => store.runAgain()}>Try again</button>
  </p>`;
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
