// The boxes that a student writes in, laid over the hidden tensor's cells.

import { type TemplateResult, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { styleMap } from "lit/directives/style-map.js";
import type { Exercise, Frame } from "../layout/frame.js";
import { matrixOf, rowsOf } from "../layout/grid.js";
import { STAGE_MARGIN } from "../figure/stage.js";
import type { Control } from "../forms/form.js";
import { isAnsweredInWords } from "../scene/view.js";
import type { CellRef, Verdict } from "../scene/scene.js";
import { cellTitle } from "../scene/titles.js";

/** One student's answers, as the boxes see them. */
export interface Paper {
  exercise: Exercise;
  answers: string[];
  write(offset: number, text: string): void;
  select(cell: CellRef): void;
  check(): void;
}

/** A verdict lapses once its answer is changed. */
export function verdictOf({ exercise, answers }: Paper, offset: number): Verdict {
  const isAsChecked = (i: number): boolean => (answers[i] ?? "") === (exercise.checked[i] ?? "");
  // Placements are judged together.
  const stands = exercise.placed?.every((_, i) => isAsChecked(i)) ?? isAsChecked(offset);
  return (stands && exercise.verdicts[offset]) || { kind: "blank" };
}

export function answerBox(
  paper: Paper,
  offset: number,
  label: string,
  focus?: () => void,
): TemplateResult {
  const { kind } = verdictOf(paper, offset);
  return html`<input
    type="text"
    aria-label=${label}
    aria-description=${kind === "blank" ? nothing : kind}
    aria-invalid=${kind === "wrong" || kind === "unreadable"}
    inputmode=${paper.exercise.task.ask === "layout" ? "numeric" : "text"}
    enterkeyhint=${offset + 1 < paper.exercise.verdicts.length ? "next" : "done"}
    maxlength=${paper.exercise.task.ask === "code" ? 400 : 64}
    autocomplete="off"
    autocapitalize="off"
    spellcheck="false"
    .value=${live(paper.answers[offset] ?? "")}
    @input=${({ target }: Event) => paper.write(offset, (target as HTMLInputElement).value)}
    @focus=${focus}
  />`;
}

/** `width` is that of the stage's figure, in whose middle the tensors stand. */
export function blanks(paper: Paper, { stage }: Frame, width: number): Control {
  const { question, task, isRevealed } = paper.exercise;
  const picture = stage.pictures.find(({ info }) => info.name === question.tensor);
  if (!picture || isAnsweredInWords(task)) return nothing;
  const [left, top] = [(width - stage.width) / 2 + picture.x, STAGE_MARGIN + picture.y];
  const boxes = rowsOf(picture.grid, [])
    .flat()
    .map(({ index, box }, offset) => {
      const cell = { tensor: question.tensor, index };
      const label = `${task.ask === "layout" ? "tile of " : ""}${cellTitle(picture.info, index)}`;
      const letters = Math.max(3, paper.answers[offset]?.length ?? 0);
      const style = {
        left: `${left + box.x}px`,
        top: `${top + box.y}px`,
        "--cell": `${box.width}px`,
        "--letters": letters,
      };
      return html`<span class="answer ${verdictOf(paper, offset).kind}" style=${styleMap(style)}
        >${isRevealed ? nothing : answerBox(paper, offset, label, () => paper.select(cell))}</span
      >`;
    });
  return html`<div
    class="blanks"
    @keydown=${(event: KeyboardEvent) => move(event, paper, matrixOf(picture.grid).columns)}
  >
    ${boxes}
  </div>`;
}

/** Enter goes on to the next box, and checks after the last. Arrows leave a box at its ends. */
function move(event: KeyboardEvent, paper: Paper, columns: number): void {
  const box = event.target as HTMLInputElement;
  const boxes = [...(event.currentTarget as Element).querySelectorAll("input")];
  const moves: Record<string, number | false> = {
    Enter: 1,
    ArrowUp: -columns,
    ArrowDown: columns,
    ArrowLeft: box.selectionStart === 0 && -1,
    ArrowRight: box.selectionEnd === box.value.length && 1,
  };
  const by = !event.shiftKey && moves[event.key];
  if (!by) return;
  event.preventDefault();
  const next = boxes[boxes.indexOf(box) + by];
  next?.focus();
  next?.select();
  if (!next && event.key === "Enter") paper.check();
}
