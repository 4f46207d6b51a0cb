// Writes a lesson: scenes from the playground become pages, which are captioned, ordered and set as exercises.

import { type TemplateResult, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { stringify } from "../../../package/json.js";
import { ProblemError } from "../../engine/protocol.js";
import { askMenu, callsField } from "../../exercise/ask-menu.js";
import { flawOf } from "../../exercise/check-key.js";
import { once } from "../../forms/double-click.js";
import { type Control, iconButton, reason, select } from "../../forms/form.js";
import { counted, grouped } from "../../layout/text.js";
import { type Lesson, MAX_PAGES, type Page, readPage, titleOf } from "../../lessons/lesson.js";
import { controlNames } from "../../lessons/spotlight.js";
import { withView } from "../../scene/edits.js";
import { labelOf } from "../../scene/operators.js";
import { type Scene, range, writtenCells } from "../../scene/scene.js";
import { MAX_DECIMALS, type View, readView } from "../../scene/view.js";
import type { Desk } from "./desk.js";
import { EMPTY_LESSON, LessonDraft } from "./draft.js";
import { HandOut } from "./hand-out.js";
import { NextCaption } from "./next-caption.js";

/** A 256×256 picture fits, and several such pages fit in a browser's storage. */
const MAX_WRITTEN_CELLS = 1 << 18;

const textOf = ({ target }: Event): string => (target as HTMLInputElement).value;

const captionBox = (label: string, text: string, set: (text: string) => void): TemplateResult =>
  html`<textarea
    class="prose"
    aria-label=${label}
    placeholder="Caption"
    rows="2"
    dir="auto"
    .value=${live(text)}
    @input=${(event: Event) => set(textOf(event))}
  ></textarea>`;

export class LessonEditor {
  readonly #desk: Desk;
  readonly #draft: LessonDraft;
  readonly #handOut: HandOut;
  /** A lesson that would take the draft's place, once the author agrees. */
  #offered: Lesson | undefined;
  /** Why a page was refused. The page to be added goes by the number that it would have. */
  #refusal: { page: number; message: string } | undefined;
  readonly #caption = new NextCaption();
  /** The captions of the pages that are being checked. A second press adds no second copy. */
  readonly #adding = new Set<string>();

  constructor(desk: Desk) {
    this.#desk = desk;
    this.#draft = new LessonDraft(() => desk.store.redraw());
    this.#handOut = new HandOut(desk.store);
  }

  offer(lesson: Lesson): void {
    if (this.#draft.isEmpty) this.#draft.replace(lesson);
    else this.#offered = lesson;
  }

  /** `page` is the one beside which a refusal is shown. */
  #apply(change: (draft: LessonDraft) => void, page = 0): void {
    this.#offered = this.#refusal = undefined;
    try {
      change(this.#draft);
    } catch (error) {
      this.#refusal = {
        page: Math.min(page, this.#draft.lesson.pages.length),
        message: (error as Error).message,
      };
    }
    this.#desk.store.redraw();
  }

  /** Uses a page only if a reader could open it, and solve it. */
  async #checked(i: number, { caption, scene }: Page, use: (page: Page) => void): Promise<void> {
    const cells = writtenCells(scene);
    try {
      if (i >= MAX_PAGES) throw new Error(`a lesson has at most ${MAX_PAGES} pages`);
      if (cells > MAX_WRITTEN_CELLS)
        throw new Error(
          `the scene’s inputs have ${grouped(cells)} cells, past the limit of ${grouped(MAX_WRITTEN_CELLS)} in the editor`,
        );
      const page = await readPage({ caption, scene: JSON.parse(stringify(scene)) });
      const flaw = await flawOf(page.scene);
      if (flaw) throw new Error(flaw);
      use(page);
    } catch (error) {
      // The editor sets the question by a menu, so its path would mean nothing here.
      const isOfQuestion = error instanceof ProblemError && error.problem.path === "view.ask";
      const message = isOfQuestion ? error.problem.reason : (error as Error).message;
      this.#refusal = { page: i, message };
    }
    this.#desk.store.redraw();
  }

  /** The theme and the size of type are left to each reader. */
  get #scene(): Scene {
    return withView(this.#desk.store.sharedScene, { theme: "auto", projector: false });
  }

  #refusalOf(page: number): Control {
    return this.#refusal?.page === page ? reason(this.#refusal.message) : nothing;
  }

  render(): TemplateResult {
    const { lesson, isUnsaved, canUndo, earlier } = this.#draft;
    const { player, close } = this.#desk;
    const whole = html`<div class="need">
        <button @click=${() => player.openLesson(stringify(lesson), "edit").then(close)}>
          Play
        </button>
        <button @click=${() => this.#apply((draft) => draft.replace(EMPTY_LESSON))}>
          Start a new lesson
        </button>
      </div>
      ${this.#handOut.render(lesson)}`;
    return html`${this.#offer(lesson)}
      ${this.#draft.notices.map((notice) => html`<p class="message" role="status">${notice}</p>`)}
      <input
        type="text"
        aria-label="lesson title"
        placeholder="Title"
        dir="auto"
        .value=${live(lesson.title)}
        @input=${(event: Event) => this.#apply((draft) => draft.setTitle(textOf(event)))}
      />
      ${this.#adder(lesson)}
      ${
        lesson.pages.length
          ? html`<ol class="listing pages" aria-label="Pages">
              ${lesson.pages.map((page, i) => this.#row(page, i, lesson.pages.length))}
            </ol>`
          : nothing
      }
      ${canUndo ? html`<div class="need"><button @click=${once(() => this.#apply((draft) => draft.undo()))}>Undo the removal</button></div>` : nothing}
      ${lesson.pages.length ? whole : nothing} ${earlier.length ? this.#earlier(earlier) : nothing}
      ${isUnsaved ? reason("this browser will not keep the draft, so save it as a file") : html`<p class="hint">The draft is kept in this browser.</p>`}`;
  }

  #earlier(drafts: Lesson[]): TemplateResult {
    const row = (lesson: Lesson): TemplateResult =>
      html`<li>
        <div><b>${titleOf(lesson)}</b> <small>${counted(lesson.pages.length, "page")}</small></div>
        <div class="tools">
          <button
            aria-label="Go back to ${titleOf(lesson)}"
            @click=${once(() => this.#apply((draft) => draft.replace(lesson)))}
          >
            Go back to it
          </button>
          ${iconButton(
            "×",
            `Delete ${titleOf(lesson)}`,
            once(() => this.#apply((draft) => draft.discardEarlier(lesson))),
          )}
        </div>
      </li>`;
    return html`<h3>Earlier drafts</h3>
      <ul class="listing" aria-label="Earlier drafts">
        ${drafts.map(row)}
      </ul>`;
  }

  #offer(present: Lesson): Control {
    const offered = this.#offered;
    if (!offered) return nothing;
    return html`<div class="need offer" role="alert">
      <p>Your draft “${titleOf(present)}” has ${counted(present.pages.length, "page")}.</p>
      <button @click=${() => this.#apply((draft) => draft.add(offered.pages))}>Add to it</button>
      <button @click=${() => this.#apply((draft) => draft.replace(offered))}>Replace it</button>
      <button @click=${() => this.#apply(() => {})}>Leave it alone</button>
    </div>`;
  }

  #adder({ pages }: Lesson): TemplateResult {
    const { store, host } = this.#desk;
    const next = this.#caption;
    const add = async (): Promise<void> => {
      const caption = next.text;
      if (this.#adding.has(caption)) return;
      this.#adding.add(caption);
      await store.idle();
      await this.#checked(pages.length, { caption, scene: this.#scene }, (page) => {
        if (next.text === page.caption) next.set("");
        this.#apply((draft) => draft.add([page]));
      });
      this.#adding.delete(caption);
    };
    const controls = Object.entries(controlNames(host.renderRoot)).map(([path, name]) => [
      path,
      `Light up: ${name}`,
    ]);
    return html`${captionBox("caption", next.text, (text) => next.set(text))}
      <div class="need">
        <button class="primary" @click=${once(add)}>Add this scene to a lesson</button>
        ${select<string>("control to light up", { "": "Light up no control", ...Object.fromEntries(controls) }, store.view.spotlight ?? "", (path) => store.look({ spotlight: path || undefined }))}
        <span class="hint">The selected cell stays lit.</span>
      </div>
      ${this.#refusalOf(pages.length)}`;
  }

  #row(page: Page, i: number, count: number): TemplateResult {
    const [{ scene }, { player, close }, name] = [page, this.#desk, `page ${i + 1}`];
    const { ask, decimals, calls } = readView(scene.view);
    const seen = { page, at: i };
    const apply = (change: (draft: LessonDraft) => void): void => this.#apply(change, i);
    const setView = (changes: Partial<View>): unknown =>
      this.#checked(i, { ...page, scene: withView(scene, changes) }, (read) =>
        apply((draft) => draft.change(seen, { scene: read.scene })),
      );
    const useScene = (): unknown =>
      this.#checked(
        i,
        { ...page, scene: withView(this.#scene, { ask, decimals, calls }) },
        (read) => apply((draft) => draft.overwriteScene(seen, read.scene)),
      );
    const move = (by: number, { target }: Event): void => {
      apply((draft) => draft.move(seen, by));
      // The focus follows the page, so that it can be moved on.
      const button = target as HTMLElement;
      const row = button.closest("ol")?.children[i + by];
      row?.querySelectorAll<HTMLElement>(".icon")[by < 0 ? 0 : 1]?.focus();
    };
    const show = (): void => {
      player.leave(withView(scene, { ask: undefined }));
      close();
    };
    const places = Object.fromEntries(
      range(MAX_DECIMALS + 1).map((digits) => [digits, counted(digits, "decimal place")]),
    );
    return html`<li>
      <div>
        <b>${i + 1}.</b>
        ${scene.steps.map((step) => labelOf(step)).join(", ") || (scene.code === undefined ? "no step" : "code")}
        ${scene.iteration === undefined ? nothing : html`<small>${scene.iteration === "after" ? "after training" : `at iteration ${grouped(scene.iteration)}`}</small>`}
        ${scene.input ? html`<small>of ${scene.input.shape.join("×") || "scalar"} ${scene.input.dtype}</small>` : nothing}
      </div>
      <div class="tools">
        ${iconButton(
          "↑",
          `Move ${name} up`,
          once((event) => move(-1, event)),
          i > 0,
        )}
        ${iconButton(
          "↓",
          `Move ${name} down`,
          once((event) => move(1, event)),
          i + 1 < count,
        )}
        ${iconButton(
          "×",
          `Remove ${name}`,
          once(() => apply((draft) => draft.remove(seen))),
        )}
      </div>
      <div class="need">
        ${captionBox(`caption of ${name}`, page.caption, (caption) => apply((draft) => draft.change(seen, { caption })))}
        ${askMenu(`exercise on ${name}`, ask, (chosen) => setView({ ask: chosen }))}
        ${ask === "code" ? callsField(`calls allowed on ${name}`, calls, (allowed) => setView({ calls: allowed })) : nothing}
        ${ask === "output" || ask === "gradient" ? select(`rounding on ${name}`, places, `${decimals}`, (chosen) => setView({ decimals: Number(chosen) })) : nothing}
        <button aria-label="Open scene of ${name}" @click=${show}>Open scene</button>
        <button aria-label="Use this scene on ${name}" @click=${once(useScene)}>
          Use this scene
        </button>
        ${this.#refusalOf(i)}
      </div>
    </li>`;
  }
}
