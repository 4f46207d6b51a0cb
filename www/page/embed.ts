// Writes the snippet that puts the current scene into another page.

import { type TemplateResult, html, nothing } from "lit";
import { until } from "lit/directives/until.js";
import { stringify } from "../../package/json.js";
import { type Control, checkbox, choices, reason } from "../forms/form.js";
import { withView } from "../scene/edits.js";
import { toFragment } from "./link.js";
import { type Scene, hasBulk } from "../scene/scene.js";
import { PARTS, hiding } from "../scene/view.js";
import type { Store } from "../state/store.js";
import { siteAddress, siteField } from "./site-address.js";
import { TOO_LARGE } from "./address.js";
import { copyable } from "../forms/copyable.js";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "'": "&#39;" };
export const quoted = (text: string): string =>
  `'${text.replaceAll(/[&<>']/g, (mark) => ENTITIES[mark] ?? mark)}'`;

/** `source` is the element's attribute, with its value. */
export const elementSnippet = (source: string): string =>
  `<script type="module" src=${quoted(`${siteAddress() || "./"}tile-scope.js`)}></script>\n<tile-scope ${source}></tile-scope>`;

export class Embed {
  readonly #store: Store;
  #kind: "element" | "iframe" = "element";
  #hide = new Set([
    "operators",
    "chain",
    "input",
    "upstream",
    "memory",
    "steps",
    "compare",
    "depth",
  ]);
  /** Until its box is touched, Depth is shown if it is open on the page. */
  #followsDepth = true;

  constructor(store: Store) {
    this.#store = store;
  }

  render(): TemplateResult {
    const changing =
      <T>(change: (value: T) => unknown) =>
      (value: T): void => {
        change(value);
        this.#store.redraw();
      };
    if (this.#followsDepth) this.#hide[this.#store.aside === "depth" ? "delete" : "add"]("depth");
    const tick = ([part, name]: [string, string]): TemplateResult =>
      checkbox(
        name,
        !this.#hide.has(part),
        changing((on) => {
          this.#hide[on ? "delete" : "add"](part);
          this.#followsDepth &&= part !== "depth";
        }),
      );
    const scene = withView(this.#store.sharedScene, hiding([...this.#hide]));
    return html` <fieldset class="ticks">
        <legend>Show</legend>
        ${Object.entries(PARTS).map(tick)}
      </fieldset>
      ${siteField(() => this.#store.redraw())}
      ${choices(
        "Kind of snippet",
        { element: "Element", iframe: "Iframe" },
        this.#kind,
        changing((kind) => (this.#kind = kind)),
      )}
      ${until(this.#snippet(scene))}`;
  }

  async #snippet(scene: Scene): Promise<Control> {
    if (this.#kind === "element") {
      // A tensor from a large file would make an attribute of many megabytes.
      const isLarge = hasBulk(scene);
      const source = isLarge ? "src='scene.json'" : `scene=${quoted(stringify(scene))}`;
      const hint = html`<p class="hint">
        This scene is large. Save it as <code>scene.json</code> beside your page; the View menu
        picks its parts.
      </p>`;
      return html`${isLarge ? hint : nothing}${copyable("snippet", elementSnippet(source), 6)}`;
    }
    const fragment = await toFragment(scene);
    if (!fragment) return reason(`${TOO_LARGE} The element has no such limit`);
    const source = quoted(`${siteAddress()}index.html?embed${fragment}`);
    return copyable(
      "snippet",
      `<iframe title="Tilescope" src=${source} style="width: 100%; height: 600px; border: 0"></iframe>`,
      6,
    );
  }
}
