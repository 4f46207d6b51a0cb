// The full page: a playground with menus, whose scene lives in the address bar.

import { nothing, unsafeCSS } from "lit";
import type { Control } from "./forms/form.js";
import { Address } from "./page/address.js";
import { Dialogs } from "./page/dialogs.js";
import { header } from "./page/header.js";
import { ownLesson } from "./page/offline.js";
import { readOnlyTensor } from "./page/sources.js";
import { Playground } from "./playground.js";
import type { Scene } from "./scene/scene.js";
import type { Cause } from "./state/store.js";
import styles from "./styles/page.css?inline";
import type { Context } from "./views/context.js";

class TilescopePage extends Playground {
  static override styles = [...Playground.styles, unsafeCSS(styles)];

  protected override readonly readFile = readOnlyTensor;
  readonly #address = new Address(this.store, this.player);
  readonly #dialogs = new Dialogs(this.store, this.player, this);

  constructor() {
    // An iframe snippet asks for the playground without the page's own menus.
    super({ hasMenus: !new URLSearchParams(location.search).has("embed") });
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.setAttribute("role", "main");
    this.#address.follow();
    const isFirstSight = this.hasMenus && location.hash.length <= 1 && !ownLesson();
    if (isFirstSight && this.store.preferences.allowsMotion) this.sweep.play({ isUnasked: true });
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
      const isTyping = event
        .composedPath()
        .some((target) => (target as Element).matches?.("input, textarea, .cm-editor"));
      const text = event.clipboardData?.getData("text/plain");
      // A spreadsheet also puts a picture of its cells on the clipboard, so text comes first.
      if (!(text && isTyping))
        this.#receive(event, text ? new File([text], "pasted.txt") : event.clipboardData?.files[0]);
    });
  }

  #receive(event: Event, file: File | undefined): void {
    if (!file || !this.hasMenus) return;
    event.preventDefault();
    const { panel, view } = this.store;
    const isObserved = panel === "compare" && view.compare === "observed" && !this.#dialogs.isOpen;
    if (isObserved && !/\.onnx$/i.test(file.name))
      void this.compare.observed.take(file, readOnlyTensor);
    else this.#dialogs.open(file);
  }

  protected override settled(scene: Scene, cause: Cause): void {
    if (cause !== "open" || location.hash.length > 1) this.sweep.giveWay();
    if (cause !== "open") this.#address.write(scene, cause === "edit");
  }

  protected override header(context: Context): Control {
    return this.hasMenus ? header(context, this.#dialogs) : nothing;
  }
}

customElements.define("tilescope-page", TilescopePage);
