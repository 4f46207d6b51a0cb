// The ways to give a lesson to a class.

import { type TemplateResult, html, nothing } from "lit";
import { stringify } from "../../../package/json.js";
import { flawOf } from "../../exercise/check-key.js";
import { SELF_CHECK } from "../../exercise/exercise.js";
import { copyable } from "../../forms/copyable.js";
import { reason } from "../../forms/form.js";
import { type Lesson, readLesson } from "../../lessons/lesson.js";
import { toFragment } from "../link.js";
import type { Store } from "../../state/store.js";
import { download, fileName, saveLesson } from "../../lessons/download.js";
import { elementSnippet, quoted } from "../embed.js";
import { offlineFile } from "../offline.js";
import { siteField } from "../site-address.js";
import { printWorksheet } from "./worksheet.js";

async function link(lesson: Lesson): Promise<TemplateResult> {
  const fragment = await toFragment(lesson);
  if (!fragment) throw new Error("this lesson is too large for a link; save it as a file instead");
  const isLocal = location.protocol === "file:";
  return html`${copyable("lesson link", new URL(fragment, location.href).href, 3)}
  ${isLocal ? html`<p class="hint">This link leads to a file on this computer. For a class, save offline HTML.</p>` : nothing}`;
}

/** What a way has to show, if anything. A function is asked again at each draw. */
type Shown = TemplateResult | ((redraw: () => void) => TemplateResult) | void;

const WAYS: Record<string, (lesson: Lesson) => Promise<Shown>> = {
  "Save file": async (lesson) => saveLesson(lesson),
  "Save offline HTML": async (lesson) =>
    download(await offlineFile(lesson), `${fileName(lesson)}.html`),
  Link: link,
  "Embed snippet": async (lesson) => (redraw) =>
    html`${siteField(redraw)}${copyable("lesson snippet", elementSnippet(`lesson=${quoted(stringify(lesson))}`), 4)}`,
  "Print worksheet": (lesson) => printWorksheet(lesson, false),
  "Print with key": (lesson) => printWorksheet(lesson, true),
};

/** A page that came from another lesson has not been through the editor's check. */
async function flawsOf({ pages }: Lesson): Promise<string[]> {
  const flaws = await Promise.all(pages.map(({ scene }) => flawOf(scene)));
  return flaws.flatMap((flaw, i) => (flaw ? [`page ${i + 1} is no fair exercise: ${flaw}`] : []));
}

export class HandOut {
  readonly #store: Store;
  /** The last thing given, and the lesson that it was for. */
  #given: { lesson: string; shown: Shown; flaws: string[] } | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  render(lesson: Lesson): TemplateResult {
    const text = stringify(lesson);
    // Reading it back means that nothing is handed out that would not open.
    const give = async (way: (typeof WAYS)[string], { target }: Event): Promise<void> => {
      this.#given = {
        lesson: text,
        shown: await readLesson(text)
          .then(way)
          .catch((error: Error) => reason(error.message)),
        flaws: await flawsOf(lesson),
      };
      this.#store.redraw();
      await new Promise(requestAnimationFrame);
      (target as Element)
        .closest("fieldset")
        ?.nextElementSibling?.scrollIntoView({ block: "nearest" });
    };
    const { shown, flaws = [] } = this.#given?.lesson === text ? this.#given : {};
    return html`<fieldset class="need">
        <legend>Hand it out</legend>
        ${Object.entries(WAYS).map(([name, way]) => html`<button @click=${(event: Event) => give(way, event)}>${name}</button>`)}
        <p class="hint">${SELF_CHECK}</p>
      </fieldset>
      ${flaws.map((flaw) => reason(flaw))}
      ${typeof shown === "function" ? shown(() => this.#store.redraw()) : (shown ?? nothing)}`;
  }
}
