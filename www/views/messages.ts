// Notices, slow work and scenes that could not be opened. They stand under the tensors, over nothing.

import { type TemplateResult, html, nothing } from "lit";
import { type Control, iconButton } from "../forms/form.js";
import type { Context } from "./context.js";

export function messages(context: Context): TemplateResult {
  const { store } = context;
  const notice = html`<p class="message">
    ${store.notices.join(" ")}${store.offers.map(({ title, take }) => html`<button @click=${take}>${title}</button>`)}${iconButton("×", "Dismiss", () => store.dismissNotices())}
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
