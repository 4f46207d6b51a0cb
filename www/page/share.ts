// A link to the scene or, inside a lesson, to the lesson at the page that is open.

import { type TemplateResult, html, nothing } from "lit";
import { until } from "lit/directives/until.js";
import { copyable } from "../forms/copyable.js";
import { type Control, choices } from "../forms/form.js";
import type { Lesson } from "../lessons/lesson.js";
import type { Player } from "../lessons/player.js";
import { atPage, toFragment } from "./link.js";
import type { Store } from "../state/store.js";
import { TOO_LARGE } from "./address.js";
import { saveLesson } from "../lessons/download.js";
import type { Saver } from "./saver.js";

const link = (fragment: string): TemplateResult =>
  copyable("link", new URL(fragment, location.href).href, 4);

export class Share {
  readonly #store: Store;
  readonly #player: Player;
  readonly #saver: Saver;
  #scope: "lesson" | "scene" = "lesson";

  constructor(store: Store, player: Player, saver: Saver) {
    [this.#store, this.#player, this.#saver] = [store, player, saver];
  }

  render(): TemplateResult {
    const { lesson } = this.#player;
    const choose = (scope: "lesson" | "scene"): void => {
      this.#scope = scope;
      this.#store.redraw();
    };
    const scopes = { lesson: "The lesson", scene: "This scene alone" };
    return html`${lesson ? choices("What to share", scopes, this.#scope, choose) : nothing}
    ${until(lesson && this.#scope === "lesson" ? this.#lesson(lesson) : this.#scene())}`;
  }

  async #lesson(lesson: Lesson): Promise<Control> {
    const [fragment, { page }] = [await toFragment(lesson), this.#player];
    if (!fragment)
      return html`<p>
          This lesson is too large for a link. Save it as a file, which Open reads again.
        </p>
        <div class="tools">
          <button class="primary" @click=${() => saveLesson(lesson)}>Save lesson</button>
        </div>`;
    return html`<p class="hint">
        The link opens the lesson as it was written, on page ${page + 1}. Nothing is sent anywhere.
      </p>
      ${link(atPage(fragment, page))}`;
  }

  async #scene(): Promise<Control> {
    const fragment = await toFragment(this.#store.sharedScene);
    if (!fragment)
      return html`<p>${TOO_LARGE} Save it as a file, which Open reads again.</p>
        <div class="tools">${this.#saver.sceneButton()}</div>`;
    return html`<p class="hint">
        The link holds the whole scene, with its selection and dropout masks. Nothing is sent
        anywhere.
      </p>
      ${link(fragment)}`;
  }
}
