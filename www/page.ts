// The full page: a playground with menus, whose scene lives in the address bar.

import { html, unsafeCSS } from "lit";
import { askMenu } from "./exercise/ask-menu.js";
import { type Control, checkbox, select } from "./forms/form.js";
import { Address } from "./page/address.js";
import { Dialogs } from "./page/dialogs.js";
import { readOnlyTensor } from "./page/sources.js";
import { Playground } from "./playground.js";
import type { Scene } from "./scene/scene.js";
import { PARTS, type Part, type View, hiddenParts, hiding } from "./scene/view.js";
import type { Cause } from "./state/store.js";
import styles from "./styles/page.css?inline";
import type { Context } from "./views/context.js";

const THEMES = { auto: "Auto theme", light: "Light", dark: "Dark" };

/** Large type takes room from the tensors, and these give it back. The Show menu restores them. */
const CLEARED_FOR_PROJECTOR: Part[] = ["chain", "display", "upstream"];

class TilescopePage extends Playground {
  static override styles = [...Playground.styles, unsafeCSS(styles)];

  protected override readonly readFile = readOnlyTensor;
  readonly #address = new Address(this.store, this.player);
  readonly #dialogs = new Dialogs(this.store, this.player, this);
  /** An iframe snippet asks for the playground without the page's own menus. */
  readonly #isEmbed = new URLSearchParams(location.search).has("embed");
  protected override readonly hasMenus = !this.#isEmbed;

  override connectedCallback(): void {
    super.connectedCallback();
    this.setAttribute("role", "main");
    this.#address.follow();
    addEventListener("keydown", (event) => {
      if (event.target !== document.body) return;
      this.turnByKey(event);
      this.shortcut(event);
    });
    addEventListener(
      "dragover",
      (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault(),
    );
    addEventListener("drop", (event) => this.#receive(event, event.dataTransfer?.files[0]));
    addEventListener("paste", (event) => {
      const isTyping = (event.composedPath()[0] as Element).matches?.("input, textarea");
      const text = event.clipboardData?.getData("text/plain");
      // A spreadsheet also puts a picture of its cells on the clipboard, so text comes first.
      if (!(text && isTyping))
        this.#receive(event, text ? new File([text], "pasted.txt") : event.clipboardData?.files[0]);
    });
  }

  #receive(event: Event, file: File | undefined): void {
    if (!file || this.#isEmbed) return;
    event.preventDefault();
    const { panel, view } = this.store;
    const isObserved = panel === "compare" && view.compare === "observed" && !this.#dialogs.isOpen;
    if (isObserved && !/\.onnx$/i.test(file.name))
      void this.compare.observed.take(file, readOnlyTensor);
    else this.#dialogs.open(file);
  }

  protected override settled(scene: Scene, cause: Cause): void {
    if (cause !== "open") this.#address.write(scene, cause === "edit");
  }

  protected override header(context: Context, tabs: Control): Control {
    if (this.#isEmbed) return super.header(context, tabs);
    const { store } = this;
    const [{ theme, projector, ask }, hide] = [store.view, hiddenParts(store.view)];
    const toggled = (parts: string[], hidden: boolean): Partial<View> =>
      hiding([...hide.filter((part) => !parts.includes(part)), ...(hidden ? parts : [])]);
    const project = (on: boolean): void =>
      store.look({ projector: on, ...toggled(CLEARED_FOR_PROJECTOR, on) });
    return html`<div class="bar top">
      <h1>Tilescope</h1>
      ${tabs}
      <div class="tools">
        ${checkbox("Projector", projector, project)}
        <details class="menu">
          <summary>Show</summary>
          <div>
            ${select("Theme", THEMES, theme, (chosen) => store.look({ theme: chosen }))}
            ${askMenu("Exercise", ask, (chosen) => store.look({ ask: chosen }))}
            ${Object.entries(PARTS).map(([part, name]) => checkbox(name, !hide.includes(part), (on) => store.look(toggled([part], !on))))}
          </div>
        </details>

        ${this.#dialogs.render(context)}
      </div>
    </div>`;
  }
}

customElements.define("tilescope-page", TilescopePage);
