// The menus at the top of the page, each of which opens a dialog.

import { type LitElement, type TemplateResult, html, nothing } from "lit";
import { ref } from "lit/directives/ref.js";
import { describe } from "../engine/protocol.js";
import { type Control, reason } from "../forms/form.js";
import type { Player } from "../lessons/player.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import { Embed } from "./embed.js";
import { FigureExport } from "./export.js";
import { Lessons } from "./lessons/lessons.js";
import { Opener } from "./opener.js";
import { Saver } from "./saver.js";
import { Share } from "./share.js";

const NAMES = ["Lessons", "Open", "Save", "Share", "Embed", "Export"] as const;
type Name = (typeof NAMES)[number];

const showModal = (dialog: Element | undefined): void =>
  queueMicrotask(() => (dialog as HTMLDialogElement | undefined)?.showModal());

export class Dialogs {
  readonly #store: Store;
  readonly #embed: Embed;
  readonly #opener: Opener;
  readonly #lessons: Lessons;
  readonly #share: Share;
  readonly #saver: Saver;
  readonly #export = new FigureExport();
  #open: Name | undefined;

  constructor(store: Store, player: Player, host: LitElement) {
    this.#store = store;
    this.#embed = new Embed(store);
    this.#lessons = new Lessons({ store, player, host, close: () => this.#show(undefined) });
    this.#saver = new Saver(store);
    this.#share = new Share(store, player, this.#saver);
    this.#opener = new Opener(store, player, (isWanted) =>
      this.#show(isWanted ? "Open" : undefined),
    );
  }

  get isOpen(): boolean {
    return this.#open !== undefined;
  }

  /** For files that are dropped or pasted. */
  open(file: File): void {
    void this.#opener.open(file);
  }

  render(context: Context): TemplateResult {
    const contents = {
      Lessons: () => this.#lessons.render(),
      Open: () => this.#opener.render(),
      Save: () => this.#saver.render(),
      Share: () => this.#share.render(),
      Embed: () => this.#embed.render(),
      Export: () => this.#export.render(context),
    };
    const name = this.#open;
    return html`${NAMES.map((one) => html`<button aria-haspopup="dialog" @click=${() => this.#show(one)}>${one === "Open" ? "Open…" : one}</button>`)}
    ${
      name
        ? html`<dialog aria-label=${name} ${ref(showModal)} @close=${() => this.#show(undefined)}>
            <div class="pair">
              <h2>${name}</h2>
              <form method="dialog"><button class="icon" aria-label="Close">×</button></form>
            </div>
            ${this.#staleness(name)}${contents[name]()}
          </dialog>`
        : nothing
    }`;
  }

  #show(name: Name | undefined): void {
    if (this.#open === "Open" && name !== "Open") this.#opener.cancel();
    this.#open = name;
    this.#store.wantsEveryPanel = name === "Export";
    if (name === "Lessons") void this.#lessons.fetchCourse();
  }

  /** These take the scene on show, which is not the one in the fields while that is refused. */
  #staleness(name: Name): Control {
    const { problem } = this.#store;
    if (!problem || name === "Open" || name === "Save") return nothing;
    return reason(
      `your latest edit is refused (${describe(problem)}), so this uses the last scene that could be run`,
    );
  }
}
