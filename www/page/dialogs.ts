// The menus at the top of the page, each of which opens a dialog.

import { type LitElement, type TemplateResult, html, nothing } from "lit";
import { ref } from "lit/directives/ref.js";
import { isModel, isProgram } from "../engine/file-names.js";
import { type Control, closeMenu, sentence } from "../forms/form.js";
import { NOT_FETCHED, OnDemand } from "../forms/on-demand.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import { fetching } from "../views/messages.js";
import type { DialogContents } from "./dialog-contents.js";
import { KeptOutputs } from "./keeping/outputs.js";
import { modelOfTab } from "./keeping/tab.js";
import type { Desk } from "./lessons/desk.js";
import type { OpenerHost } from "./opener.js";
import { BESIDE_FIRST_SCREEN, SHOWPIECES, openShowpiece } from "./showpieces.js";

const FILE_MENU = ["Open", "Save", "Share", "Embed", "Export"] as const;
export type DialogName = (typeof FILE_MENU)[number] | "Gallery" | "Paste your model";

const showModal = (dialog: Element | undefined): void =>
  queueMicrotask(() => (dialog as HTMLDialogElement | undefined)?.showModal());

/** In a notebook, a dialog covers its own view and leaves the rest alone. */
const showInPlace = (dialog: Element | undefined): void => dialog?.setAttribute("open", "");

export class Dialogs {
  readonly #store: Store;
  readonly #desk: Desk;
  readonly #contents: OnDemand<DialogContents>;
  #open: DialogName | undefined;

  /** Only a page with an address of its own keeps scenes, models and outputs in the browser. */
  constructor(parts: Omit<OpenerHost, "changed">, host: LitElement, { keepsScenes = false } = {}) {
    const { store, player, observed } = parts;
    this.#store = store;
    this.#desk = { store, player, host, close: () => this.#show(undefined) };
    const setting = { ...parts, ...this.#desk, keepsScenes, showOpen: () => this.#show("Open") };
    this.#contents = new OnDemand(
      store,
      async () => new (await import("./dialog-contents.js")).DialogContents(setting),
    );
    player.sequelOf = (lesson) => this.#contents.ask()?.lessons.course.after(lesson);
    if (!keepsScenes) return;
    host.addController(new KeptOutputs(store, observed));
    // Once there is work to save, Save must not depend on the network.
    host.addController({ hostUpdated: () => store.history.canUndo && this.#contents.ask() });
    const model = modelOfTab();
    if (model) void store.busyWith(this.#withContents((contents) => contents.recoverModel(model)));
  }

  get isOpen(): boolean {
    return this.#open !== undefined;
  }

  async #withContents(use: (contents: DialogContents) => Promise<void>): Promise<void> {
    // The page must say that it is busy while they are fetched.
    this.#store.redraw();
    const contents = this.#contents.present ?? (await this.#contents.fetch());
    if (contents) await use(contents);
    else this.#store.notify(sentence(NOT_FETCHED));
  }

  /** For files that are dropped or pasted. */
  open(files: File[]): void {
    if (files.length === 0) return;
    void this.#withContents(({ opener }) =>
      opener.open(files, { isOnModel: this.#open === "Open" && opener.showsModel }),
    );
  }

  /** For files that a scene has come from. It may have been edited since, and so stays as it is. */
  keep(files: File[]): void {
    // A model that was opened in this tab is newer than one that came with the page.
    const wanted = modelOfTab() && files.some(isModel) ? [] : files;
    if (wanted.length > 0) void this.#withContents(({ opener }) => opener.keep(wanted));
  }

  /** Whether a file could be one step's output: it is no model or program, and the open model does not want it. */
  isPlain(file: File): boolean {
    return !isModel(file) && !isProgram(file) && !this.#contents.present?.opener.model?.wants(file);
  }

  /** The way back to a model's nodes. */
  modelButton(): Control {
    const { opener } = this.#contents.present ?? {};
    if (!opener?.model) return nothing;
    const show = (): void => {
      opener.turnToModel();
      this.#show("Open");
    };
    return html`<button aria-haspopup="dialog" @click=${show}>Model</button>`;
  }

  /** The ways in to whole networks. */
  networkButtons(): TemplateResult {
    const showpiece = (name: (typeof BESIDE_FIRST_SCREEN)[number]): TemplateResult =>
      html`<button title=${SHOWPIECES[name].title} @click=${() => openShowpiece(this.#desk, name)}>
        ${SHOWPIECES[name].short}
      </button>`;
    return html`<div class="ways" role="group" aria-label="Whole networks">
      ${BESIDE_FIRST_SCREEN.map(showpiece)}
      <button aria-haspopup="dialog" @click=${() => this.#show("Paste your model")}>
        Paste your model
      </button>
    </div>`;
  }

  galleryButton(): TemplateResult {
    return html`<button
      class="primary"
      aria-haspopup="dialog"
      @click=${() => this.#show("Gallery")}
    >
      Gallery
    </button>`;
  }

  fileMenu(): TemplateResult {
    const choose = (name: DialogName, event: Event): void => {
      closeMenu(event);
      this.#show(name);
    };
    const item = (name: DialogName): TemplateResult =>
      html`<button aria-haspopup="dialog" @click=${(event: Event) => choose(name, event)}>
        ${name === "Open" ? "Open…" : name}
      </button>`;
    return html`<details class="menu items">
      <summary>File</summary>
      <div>${FILE_MENU.map(item)}</div>
    </details>`;
  }

  render(context: Context, { isModal = true, canClose = true } = {}): Control {
    const name = this.#open;
    // A dialog gives its first field the focus as it opens, so it waits for its contents.
    if (!name || !(this.#contents.present || this.#contents.hasFailed)) return nothing;
    const heading = html`<div class="pair">
      <h2>${this.#contents.present?.titleOf(name) ?? name}</h2>
      <form method="dialog"><button class="icon" aria-label="Close">×</button></form>
    </div>`;
    return html`<dialog
      aria-label=${name}
      ${ref(isModal ? showModal : showInPlace)}
      @close=${() => this.#show(undefined)}
    >
      ${canClose ? heading : nothing} ${fetching()}
      ${this.#contents.render((contents) => contents.render(name, context))}
    </dialog>`;
  }

  #show(name: DialogName | undefined): void {
    if (this.#open === "Open" && name !== "Open") this.#contents.present?.opener.cancel();
    this.#open = name;
    this.#store.wantsEveryPanel = name === "Export";
    if (name) void this.#contents.fetch().then((contents) => contents?.opened(name));
  }
}
