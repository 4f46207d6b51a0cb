// The full page: a playground with menus, whose scene lives in the address bar.

import { nothing, unsafeCSS } from "lit";
import { beginLean, fetchWhole, watchStalls } from "./engine/engine.js";
import type { Control } from "./forms/form.js";
import { Address } from "./page/address.js";
import { Dialogs } from "./page/dialogs.js";
import { header } from "./page/header.js";
import { ownLesson, ownScene } from "./page/offline.js";
import { linkedFiles, readOnlyTensor, siteRuntime } from "./page/sources.js";
import { Playground } from "./playground.js";
import type { Scene } from "./scene/scene.js";
import type { Cause } from "./state/draft.js";
import modelStyles from "./styles/model.css?inline";
import styles from "./styles/page.css?inline";
import type { Context } from "./views/context.js";

class TilescopePage extends Playground {
  static override styles = [...Playground.styles, unsafeCSS(styles), unsafeCSS(modelStyles)];

  protected override readonly readFile = readOnlyTensor;
  readonly #address = new Address(this.store, this.player);
  readonly #dialogs = new Dialogs(
    {
      store: this.store,
      player: this.player,
      observed: this.observed,
      runtime: siteRuntime(),
    },
    this,
    { keepsScenes: true },
  );

  constructor() {
    // An iframe snippet asks for the playground without the page's own menus.
    super({ hasMenus: !new URLSearchParams(location.search).has("embed") });
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.setAttribute("role", "main");
    watchStalls((wait) => {
      void this.store.busyWith(wait);
      this.store.redraw();
    });
    this.#address.follow();
    const observed = this.getAttribute("observed");
    const isUnedited = location.hash.length <= 1;
    if (observed) this.observed.restore(JSON.parse(observed), { isUnedited });
    // After a reload the address holds the user's own scene, which the files must not replace.
    const hasScene = location.hash.length > 1 || !!ownScene();
    linkedFiles().then(
      (files) => (hasScene ? this.#dialogs.keep(files) : this.#dialogs.open(files)),
      (error: Error) => this.store.notify(`A file could not be opened: ${error.message}.`),
    );
    const isFirstSight =
      this.hasMenus && location.hash.length <= 1 && !location.search && !ownLesson() && !ownScene();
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
    addEventListener("drop", (event) => this.#receive(event, event.dataTransfer?.files));
    addEventListener("paste", (event) => {
      const isTyping = event
        .composedPath()
        .some((target) => (target as Element).matches?.("input, textarea, .cm-editor"));
      const text = event.clipboardData?.getData("text/plain");
      // A spreadsheet also puts a picture of its cells on the clipboard, so text comes first.
      if (!(text && isTyping))
        this.#receive(event, text ? [new File([text], "pasted.txt")] : event.clipboardData?.files);
    });
  }

  #receive(event: Event, files: Iterable<File> = []): void {
    const [file, another] = files;
    if (!file || !this.hasMenus) return;
    event.preventDefault();
    const { panel, view } = this.store;
    const isObserved = panel === "compare" && view.compare === "observed" && !this.#dialogs.isOpen;
    if (isObserved && !another && this.#dialogs.isPlain(file))
      void this.observed.take(file, readOnlyTensor);
    else this.#dialogs.open([...files]);
  }

  protected override updated(): void {
    super.updated();
    this.#address.updated();
    // The poster is of the first scene, and must not fill the empty stage of any other.
    const { frame, problem, history } = this.store;
    if (frame || problem || history.canUndo) this.querySelector("#poster")?.remove();
  }

  protected override settled(scene: Scene, cause: Cause): void {
    if (cause !== "open" || location.hash.length > 1) this.sweep.giveWay();
    if (cause !== "open") this.#address.write(scene, cause === "edit");
  }

  protected override header(context: Context): Control {
    return this.hasMenus ? header(context, this.#dialogs) : nothing;
  }
}

const lean = document.getElementById("poster")?.dataset["lean"];
if (lean) beginLean(lean);
// Whoever touches the page will soon want more than the first screen.
for (const type of ["pointerdown", "keydown"])
  addEventListener(type, fetchWhole, { once: true, capture: true });

customElements.define("tilescope-page", TilescopePage);
