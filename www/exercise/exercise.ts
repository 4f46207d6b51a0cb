// An exercise around the stage: the question above it, boxes over it, and the marking under it.

import { type TemplateResult, html, nothing } from "lit";
import { type Control, iconButton, sentence } from "../forms/form.js";
import { OnDemand } from "../forms/on-demand.js";
import { type Exercise, type Frame, titleInExercise } from "../layout/frame.js";
import { counted, listOf } from "../layout/text.js";
import { downloadAnswers } from "../lessons/answers.js";
import {
  type Ask,
  type CellRef,
  type TensorInfo,
  VERSION,
  indexOf,
  offsetOf,
  range,
  shapeText,
} from "../scene/scene.js";
import { cellTitle } from "../scene/titles.js";
import { isAnsweredInWords } from "../scene/view.js";
import type { Store } from "../state/store.js";
import { type AnswerSheet, Workbook } from "../state/workbook.js";
import type { Chips } from "../strategy/chips.js";
import type { Context } from "../views/context.js";
import { withPowers } from "../views/exponents.js";
import { type Paper, answerBox, blanks, verdictOf } from "./blanks.js";
import { shardingChips } from "./shardings.js";

export const SELF_CHECK = "This is a self-check, not secure grading: the page can show the answer.";

const INSTRUCTIONS: Partial<Record<Ask, string>> = {
  shape: "Write the sizes, such as 3×4, and check them.",
  code: "Write the line, and check it. Separate statements with a semicolon. It is tried on other numbers too.",
  placement: "For each, write a split such as 4×1, or tile 0, or linear. Check shows what travels.",
  update: "Write the number, and check it. Keep every digit until the end.",
};

const ON_MESH = "Choose an axis to split it, and check. The budget counts both passes.";

/** What a playground's exercises keep from one draw to the next. */
export class Exercises {
  readonly #chips: OnDemand<Chips>;

  constructor(store: Store) {
    this.#chips = new OnDemand(
      store,
      async () => new (await import("../strategy/chips.js")).Chips(store),
    );
  }

  get isBusy(): boolean {
    return !!this.#chips.present?.isBusy;
  }

  view(context: Context, frame: Frame, exercise: Exercise): ExerciseView {
    return new ExerciseView(context, frame, exercise, this.#chips);
  }
}

export class ExerciseView implements Paper {
  readonly exercise: Exercise;
  readonly answers: string[];
  readonly #context: Context;
  readonly #frame: Frame;
  readonly #workbook: Workbook;
  readonly #chips: OnDemand<Chips>;

  constructor(context: Context, frame: Frame, exercise: Exercise, chips: OnDemand<Chips>) {
    this.#chips = chips;
    [this.#context, this.#frame, this.exercise] = [context, frame, exercise];
    this.#workbook = new Workbook(context.store.authoredScene);
    const { answers } = this.#workbook.current;
    this.answers = range(exercise.verdicts.length).map((offset) => answers[offset] ?? "");
  }

  write(offset: number, text: string): void {
    this.answers[offset] = text;
    this.#workbook.write({ answers: this.answers });
    this.#context.store.redraw();
  }

  select(cell: CellRef): void {
    this.#context.store.look({ selection: cell });
  }

  check(): void {
    this.#change({ checked: this.answers });
  }

  #change(changes: Partial<AnswerSheet>, isRevealed = this.exercise.isRevealed): void {
    this.#workbook.write(changes);
    this.#context.store.reveal(isRevealed);
  }

  #turnTo(draw: number): void {
    this.#workbook.turnTo(draw);
    this.#context.store.reveal(false);
  }

  get #asked(): TensorInfo | undefined {
    const { question, isRevealed } = this.exercise;
    return (isRevealed ? this.#frame.overview.tensors : question.blank).find(
      ({ name }) => name === question.tensor,
    );
  }

  #title(name: string): string {
    return titleInExercise(this.#frame, name);
  }

  question(): TemplateResult {
    const { question, task, placed, sharded, draw } = this.exercise;
    const { lesson, page } = this.#context.player;
    const isRedrawn = draw > 0 && lesson?.pages[page]?.caption;
    const box = (offset: number, label: string): TemplateResult =>
      html`<span
        class="answer shape ${task.ask} ${verdictOf(this, offset).kind}"
        @keydown=${({ key }: KeyboardEvent) => key === "Enter" && this.check()}
        >${answerBox(this, offset, `${task.ask} of ${label}`)}</span
      >`;
    const boxes =
      placed?.map(
        (name, i) =>
          html`<span class="to-place">${this.#title(name)}${box(i, this.#title(name))}</span> `,
      ) ?? box(0, this.#title(question.tensor));
    return html`<div class="question" role="group" aria-label="Question">
      ${isRedrawn ? html`<p class="hint">The caption was written for the first problem.</p>` : nothing}
      ${task.ask === "update" ? html`<p class="setting by-lines">${withPowers(question.setting.join("\n"))}</p>` : html`<p class="setting">${question.setting.join(" ")}</p>`}
      <p><b>${question.request}</b> ${isAnsweredInWords(task) && !sharded ? boxes : nothing}</p>
      ${sharded ? shardingChips(this, this.#chips, this.#frame) : nothing}
    </div>`;
  }

  blanks(width: number): Control {
    return blanks(this, this.#frame, width);
  }

  /** How the answers stand as a whole. */
  #score(): string {
    const { task, question, isRevealed, solution, placed = [], sharded } = this.exercise;
    const verdicts = this.answers.map((_, offset) => verdictOf(this, offset));
    const count = (...kinds: string[]): number =>
      verdicts.filter(({ kind }) => kinds.includes(kind)).length;
    const first = verdicts.find(({ kind }) => kind === "unreadable") ?? verdicts[0];
    if (isAnsweredInWords(task)) {
      if (solution !== undefined)
        return `${first?.kind === "right" ? "That is right. " : ""}${task.ask === "update" ? "The" : "One"} answer: ${solution}`;
      if (first?.kind === "right") return "That is right.";
      if (isRevealed)
        return `${this.#title(question.tensor)} has shape ${shapeText(this.#asked?.shape ?? [])}.`;
      if (first?.kind === "unreadable") return sentence(first.reason.replace(/\?$/, ""));
      if (sharded) return first?.kind === "wrong" ? `Not yet. ${first.remark}.` : ON_MESH;
      const unplaced = placed.filter((_, i) => !this.exercise.checked[i]?.trim());
      if (unplaced.length > 0 && unplaced.length < placed.length)
        return `Not yet. Place ${listOf(unplaced.map((name) => this.#title(name)))} too.`;
      return first?.kind === "wrong" ? `Not yet. ${first.remark}.` : (INSTRUCTIONS[task.ask] ?? "");
    }
    if (count("right") === verdicts.length)
      return `Right, in ${counted(verdicts.length, "cell")} of ${verdicts.length}.`;
    if (count("blank") === verdicts.length)
      return isRevealed ? "This is the answer." : "Fill in the cells, and check them.";
    const parts = {
      right: count("right"),
      wrong: count("wrong"),
      unreadable: count("unreadable"),
      "to go": count("blank"),
    };
    return `${Object.entries(parts)
      .filter(([, cells]) => cells > 0)
      .map(([word, cells]) => `${cells} ${word}`)
      .join(", ")}.`;
  }

  /** What there is to say of the selected cell. */
  #remarks(): string[] {
    const { cell, trace } = this.#context.pointer.lights;
    const [{ isRevealed, task, sharded }, asked] = [this.exercise, this.#asked];
    const offset =
      asked && cell?.tensor === asked.name && !isAnsweredInWords(task)
        ? offsetOf(cell.index, asked.shape)
        : -1;
    const verdict = verdictOf(this, offset);
    if (task.ask === "update") return this.exercise.working ?? [];
    if (sharded && isRevealed) return this.exercise.working ?? [];
    if (sharded && verdictOf(this, 0).kind !== "blank") return sharded.hints;
    if (task.ask === "placement") return trace?.lines ?? [];
    if (verdict.kind === "unreadable") return [sentence(verdict.reason)];
    if (!isRevealed) return verdict.kind === "wrong" && trace ? [`${trace.lines.join(". ")}.`] : [];
    if (!trace) return ["Select a cell to see its working."];
    const working = task.ask === "layout" ? trace.place : (trace.lines[0] ?? "");
    return [verdict.kind === "wrong" ? `${working}. You wrote ${this.answers[offset]}.` : working];
  }

  #nextMistake(): Control {
    const [asked, { cell }] = [this.#asked, this.#context.pointer.pinned];
    const mistakes = range(this.answers.length).filter((offset) =>
      ["wrong", "unreadable"].includes(verdictOf(this, offset).kind),
    );
    const from = asked && cell?.tensor === asked.name ? offsetOf(cell.index, asked.shape) : -1;
    const next = mistakes.find((offset) => offset > from) ?? mistakes[0];
    if (!asked || next === undefined || isAnsweredInWords(this.exercise.task)) return nothing;
    const index = indexOf(next, asked.shape);
    return html`<button @click=${() => this.select({ tensor: asked.name, index })}>
      Sources of ${cellTitle(asked, index)}
    </button>`;
  }

  /** In a column the boxes come last, and may be far below the question. */
  #toBoxes(): Control {
    const { task, question, isRevealed } = this.exercise;
    if (isRevealed || isAnsweredInWords(task) || this.answers.some(Boolean)) return nothing;
    const focus = ({ target }: Event): void => {
      const box = (target as Element).closest(".body")?.querySelector<HTMLElement>(".answer input");
      box?.scrollIntoView({ block: "center" });
      box?.focus();
    };
    return html`<button class="to-boxes" @click=${focus}>
      Go to ${this.#title(question.tensor)}
    </button>`;
  }

  /** In a lesson, those to all of its exercises. */
  #download(): Promise<void> {
    const { player, store } = this.#context;
    const pages = [{ caption: "", scene: store.authoredScene }];
    return downloadAnswers(player.lesson ?? { version: VERSION, title: "Exercise", pages });
  }

  marking(): TemplateResult {
    const { draw, isRevealed, task } = this.exercise;
    const takesZeros =
      !isRevealed &&
      ["output", "gradient"].includes(task.ask) &&
      this.answers.some((text) => text) &&
      this.answers.includes("");
    const fillZeros = (): void =>
      this.#change({ answers: this.answers.map((text) => text || "0") });
    return html`<div class="strip marking" role="group" aria-label="Marking">
      <div class="working" role="status">
        ${[this.#score(), ...this.#remarks()].map((line) => html`<p>${task.ask === "update" ? withPowers(line) : line}</p>`)}
      </div>
      <div class="place">
        <span class="tools">
          ${this.#toBoxes()} ${this.#nextMistake()}
          ${takesZeros ? html`<button @click=${fillZeros}>Fill the rest with 0</button>` : nothing}
          ${this.answers.some(Boolean) ? html`<button @click=${() => this.#change({ answers: [], checked: [] }, false)}>Clear answers</button>` : nothing}
          ${this.#workbook.attempted.length > 0 ? html`<button @click=${() => this.#download()}>Download answers</button>` : nothing}
          <button class="primary" @click=${() => this.check()}>Check</button>
          <button @click=${() => this.#change({ checked: this.answers }, !isRevealed)}>
            ${isRevealed ? "Hide answer" : "Show answer"}
          </button>
          ${draw > 0 ? iconButton("↩", "Earlier problem", () => this.#turnTo(draw - 1)) : nothing}
          ${task.ask === "code" || task.ask === "placement" || (this.#context.store.isCoded && task.ask !== "update") ? nothing : html`<button @click=${() => this.#turnTo(draw + 1)}>Another</button>`}
        </span>
        <p class="hint">
          ${draw > 0 ? `Problem ${draw + 1}. ` : ""}${SELF_CHECK}
          ${this.#workbook.isUnsaved ? "This browser will not keep your answers." : ""}
        </p>
      </div>
    </div>`;
  }
}
