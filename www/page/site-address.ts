// Where the site will live, which every snippet needs. One field serves them all.

import { type TemplateResult, html } from "lit";
import { live } from "lit/directives/live.js";

let typed = location.protocol === "file:" ? "tilescope/" : new URL(".", location.href).href;

/** The site's address as a folder, however it was typed. */
export const siteAddress = (): string =>
  typed
    .trim()
    .replace(/[?#].*/, "")
    .replace(/index\.html$/, "")
    .replace(/([^/])$/, "$1/");

export function siteField(redraw: () => void): TemplateResult {
  const input = ({ target }: Event): void => {
    typed = (target as HTMLInputElement).value;
    redraw();
  };
  return html`<label class="stacked"
      >Address where the site will live
      <input type="text" spellcheck="false" .value=${live(typed)} @input=${input} />
    </label>
    <p class="hint">
      Copy the built site there. The element needs only its <code>tile-scope.js</code>.
    </p>`;
}
