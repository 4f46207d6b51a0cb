// The menus at the top of the page, each of which opens a dialog.

import { type LitElement, type TemplateResult, html, nothing } from "lit";
import { ref } from "lit/directives/ref.js";
import { until } from "lit/directives/until.js";
import { type Control, reason } from "../forms/form.js";
import type { Player } from "../lessons/player.js";
import { toFragment } from "../scene/link.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import { TOO_LARGE } from "./address.js";
import { copyable } from "../forms/copyable.js";
import { Embed } from "./embed.js";
import { FigureExport } from "./export.js";
import type { Desk, Lessons } from "./lessons/lessons.js";
import { Opener } from "./opener.js";
import { Saver } from "./saver.js";

const NAMES = ["Lessons", "Open", "Save", "Share", "Embed", "Export"] as const;
type Name = (typeof NAMES)[number];

const showModal = (dialog: Element | undefined): void =>
  queueMicrotask(() => (dialog as HTMLDialogElement | undefined)?.showModal());

export class Dialogs {
  readonly #store: Store;
  readonly #embed: Embed;
  readonly #opener: Opener;
  readonly #desk: Desk;
  readonly #saver: Saver;
  readonly #export = new FigureExport();
  #open: Name | undefined;
  /** With the course and the editor, it is fetched when it is first opened. */
  #lessons: Pick<Lessons, "render"> | undefined;

  constructor(store: Store, player: Player, host: LitElement) {
    this.#store = store;
    this.#embed = new Embed(store);
    this.#desk = { store, player, host, close: () => this.#show(undefined) };
    this.#saver = new Saver(store);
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
      Lessons: () => this.#lessons?.render(),
      Open: () => this.#opener.render(),
      Save: () => this.#saver.render(),
      Share: () => until(this.#share()),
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
            ${contents[name]()}
          </dialog>`
        : nothing
    }`;
  }

  #show(name: Name | undefined): void {
    if (this.#open === "Open" && name !== "Open") this.#opener.cancel();
    this.#open = name;
    this.#store.wantsEveryPanel = name === "Export";
    if (name === "Lessons" && !this.#lessons) void this.#fetchLessons();
  }

  async #fetchLessons(): Promise<void> {
    this.#lessons = { render: () => html`<p class="hint">Fetching the course…</p>` };
    this.#lessons = await import("./lessons/lessons.js").then(
      (fetched) => new fetched.Lessons(this.#desk),
      () => ({
        render: () =>
          reason("the course could not be fetched; reload the page once you are online"),
      }),
    );
    this.#store.redraw();
  }

  async #share(): Promise<Control> {
    const fragment = await toFragment(this.#store.validScene);
    if (!fragment)
      return html`<p>${TOO_LARGE} Save it as a file, which Open reads again.</p>
        <div class="tools">${this.#saver.sceneButton()}</div>`;
    return html`<p class="hint">
        The link holds the whole scene, with its selection and dropout masks. Nothing is sent
        anywhere.
      </p>
      ${copyable("link", new URL(fragment, location.href).href, 4)}`;
  }
}
