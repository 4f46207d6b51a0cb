// What the dialogs hold. It is fetched on first use.

import { type TemplateResult, html, nothing } from "lit";
import { type Control, reason } from "../forms/form.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import type { DialogName } from "./dialogs.js";
import { Embed } from "./embed.js";
import { FigureExport } from "./export.js";
import { ModelKeeper } from "./keeping/model-keeper.js";
import { Shelf } from "./keeping/shelf.js";
import type { Desk } from "./lessons/desk.js";
import { Lessons } from "./lessons/lessons.js";
import { Opener, type OpenerHost } from "./opener.js";
import { ModelPaste } from "./paste.js";
import { Saver } from "./saver.js";
import { Share } from "./share.js";

export interface Setting extends Desk, Omit<OpenerHost, "changed"> {
  /** Whether the browser keeps scenes and models for this playground. */
  keepsScenes: boolean;
  showOpen(): void;
}

export class DialogContents {
  readonly opener: Opener;
  readonly lessons: Lessons;
  readonly #store: Store;
  readonly #paste: ModelPaste;
  readonly #embed: Embed;
  readonly #share: Share;
  readonly #saver: Saver;
  readonly #export = new FigureExport();
  readonly #shelf: Shelf | undefined;
  readonly #keeper: ModelKeeper | undefined;

  constructor(setting: Setting) {
    const { store, player, close, showOpen, keepsScenes } = setting;
    this.#store = store;
    this.#keeper = keepsScenes ? new ModelKeeper(store) : undefined;
    this.opener = new Opener(
      { ...setting, changed: (work) => this.#keeper?.keep(work) },
      (isWanted) => (isWanted ? showOpen() : close()),
    );
    this.lessons = new Lessons(setting);
    this.#paste = new ModelPaste(setting, (files) => void this.opener.open(files));
    this.#embed = new Embed(store);
    this.#saver = new Saver(store);
    this.#share = new Share(store, player, this.#saver);
    const openModel = (key: string): unknown =>
      this.recoverModel(key).then(() => this.opener.turnToModel());
    this.#shelf = keepsScenes ? new Shelf(() => store.redraw(), close, openModel) : undefined;
  }

  /** Opens a model that the browser has kept, and leaves the scene as it is. */
  async recoverModel(key: string): Promise<void> {
    const work = await this.#keeper?.recover(key);
    if (work) await this.opener.load(work);
  }

  /** Call as a dialog opens. */
  opened(name: DialogName): void {
    if (name === "Open") void this.#shelf?.refresh();
    if (name === "Gallery") void this.lessons.course.fetch();
  }

  titleOf(name: DialogName): string {
    return name === "Open" && this.opener.showsModel ? "Model" : name;
  }

  render(name: DialogName, context: Context): TemplateResult {
    const contents = {
      Gallery: () => this.lessons.render(context.look),
      Open: () =>
        html`${this.opener.render(context.look)}${this.#shelf?.render({ isFolded: this.opener.showsModel })}`,
      "Paste your model": () => this.#paste.render(),
      Save: () => this.#saver.render(),
      Share: () => this.#share.render(),
      Embed: () => this.#embed.render(),
      Export: () => this.#export.render(context),
    };
    return html`${this.#staleness(name)}${contents[name]()}`;
  }

  /** Most dialogs use the scene on show. This says so where that is not the scene in the fields. */
  #staleness(name: DialogName): Control {
    const { refusal, hasFaultyCode, isStale } = this.#store;
    if (!refusal || ["Open", "Save", "Paste your model"].includes(name)) return nothing;
    if (this.#store.isStopped) return reason("the code was stopped, and is used as it stands");
    if (this.#store.hasEngineFailed && name !== "Export")
      return reason(`the scene has not been run (${refusal}), and is used as it stands`);
    if (hasFaultyCode && name !== "Export")
      return reason(`the code has an error (${refusal}), and is used as it stands`);
    if (!isStale)
      return reason(`the code has an error (${refusal}), so only what ran before it is drawn`);
    return reason(
      `your latest edit is refused (${refusal}), so this uses the last scene that could be run`,
    );
  }
}
