// The menus at the top of the page, each of which opens a dialog.

import { type LitElement, type TemplateResult, html, nothing } from "lit";
import { ref } from "lit/directives/ref.js";
import { isModel, isProgram } from "../engine/file-names.js";
import { type Control, reason } from "../forms/form.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import { Embed } from "./embed.js";
import { FigureExport } from "./export.js";
import { Shelf } from "./keeping/shelf.js";
import type { Desk } from "./lessons/desk.js";
import { Lessons } from "./lessons/lessons.js";
import { Opener, type OpenerHost } from "./opener.js";
import { Paste } from "./paste.js";
import { Saver } from "./saver.js";
import { Share } from "./share.js";
import { BESIDE_FIRST_SCREEN, SHOWPIECES, openShowpiece } from "./showpieces.js";

const FILE_MENU = ["Open", "Save", "Share", "Embed", "Export"] as const;
type Name = (typeof FILE_MENU)[number] | "Gallery" | "Paste your model";

const showModal = (dialog: Element | undefined): void =>
  queueMicrotask(() => (dialog as HTMLDialogElement | undefined)?.showModal());

/** In a notebook, a dialog covers its own view and leaves the rest alone. */
const showInPlace = (dialog: Element | undefined): void => dialog?.setAttribute("open", "");

export class Dialogs {
  readonly #store: Store;
  readonly #desk: Desk;
  readonly #paste: Paste;
  readonly #embed: Embed;
  readonly #opener: Opener;
  readonly #lessons: Lessons;
  readonly #share: Share;
  readonly #saver: Saver;
  readonly #shelf: Shelf | undefined;
  readonly #export = new FigureExport();
  #open: Name | undefined;

  /** Only a page with an address of its own keeps scenes. */
  constructor(parts: OpenerHost, host: LitElement, { keepsScenes = false } = {}) {
    const { store, player } = parts;
    this.#store = store;
    this.#embed = new Embed(store);
    this.#desk = { store, player, host, close: () => this.#show(undefined) };
    this.#lessons = new Lessons(this.#desk);
    this.#paste = new Paste(this.#desk, (files) => this.open(files));
    this.#saver = new Saver(store);
    if (keepsScenes)
      this.#shelf = new Shelf(
        () => store.redraw(),
        () => this.#show(undefined),
      );
    this.#share = new Share(store, player, this.#saver);
    this.#opener = new Opener(parts, (isWanted) => this.#show(isWanted ? "Open" : undefined));
  }

  get isOpen(): boolean {
    return this.#open !== undefined;
  }

  /** For files that are dropped or pasted. */
  open(files: File[]): void {
    void this.#opener.open(files, { isOnModel: this.#open === "Open" && this.#opener.showsModel });
  }

  /** For files that a scene has come from. It may have been edited since, and so stays as it is. */
  keep(files: File[]): void {
    void this.#opener.keep(files);
  }

  /** Whether a file could be one step's output, and is no model, no program and nothing that the open one wants. */
  isPlain(file: File): boolean {
    return !isModel(file) && !isProgram(file) && !this.#opener.model?.wants(file);
  }

  /** The way back to a model's nodes. */
  modelButton(): Control {
    const show = (): void => {
      this.#opener.turnToModel();
      this.#show("Open");
    };
    return this.#opener.model
      ? html`<button aria-haspopup="dialog" @click=${show}>Model</button>`
      : nothing;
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
    const choose = (name: Name, { target }: Event): void => {
      const menu = (target as Element).closest("details");
      menu?.removeAttribute("open");
      // The dialog hands the focus back to whatever had it.
      menu?.querySelector("summary")?.focus();
      this.#show(name);
    };
    const item = (name: Name): TemplateResult =>
      html`<button aria-haspopup="dialog" @click=${(event: Event) => choose(name, event)}>
        ${name === "Open" ? "Open…" : name}
      </button>`;
    return html`<details class="menu items">
      <summary>File</summary>
      <div>${FILE_MENU.map(item)}</div>
    </details>`;
  }

  render(context: Context, { isModal = true, canClose = true } = {}): TemplateResult {
    const contents = {
      Gallery: () => this.#lessons.render(context.look),
      Open: () =>
        html`${this.#opener.render(context.look)}${this.#shelf?.render({ isFolded: this.#opener.showsModel })}`,
      "Paste your model": () => this.#paste.render(),
      Save: () => this.#saver.render(),
      Share: () => this.#share.render(),
      Embed: () => this.#embed.render(),
      Export: () => this.#export.render(context),
    };
    const name = this.#open;
    const heading = html`<div class="pair">
      <h2>${name === "Open" && this.#opener.showsModel ? "Model" : name}</h2>
      <form method="dialog"><button class="icon" aria-label="Close">×</button></form>
    </div>`;
    return html` ${
      name
        ? html`<dialog
            aria-label=${name}
            ${ref(isModal ? showModal : showInPlace)}
            @close=${() => this.#show(undefined)}
          >
            ${canClose ? heading : nothing} ${this.#staleness(name)}${contents[name]()}
          </dialog>`
        : nothing
    }`;
  }

  #show(name: Name | undefined): void {
    if (this.#open === "Open" && name !== "Open") this.#opener.cancel();
    this.#open = name;
    this.#store.wantsEveryPanel = name === "Export";
    if (name === "Open") void this.#shelf?.refresh();
    if (name === "Gallery") void this.#lessons.fetchCourse();
  }

  /** These take the scene on show, which is not the one in the fields while that is refused. */
  #staleness(name: Name): Control {
    const { refusal, hasFaultyCode, isStale } = this.#store;
    if (!refusal || ["Open", "Save", "Paste your model"].includes(name)) return nothing;
    if (this.#store.isStopped) return reason("the code was stopped, and is used as it stands");
    if (hasFaultyCode && name !== "Export")
      return reason(`the code has an error (${refusal}), and is used as it stands`);
    if (!isStale)
      return reason(`the code has an error (${refusal}), so only what ran before it is drawn`);
    return reason(
      `your latest edit is refused (${refusal}), so this uses the last scene that could be run`,
    );
  }
}
