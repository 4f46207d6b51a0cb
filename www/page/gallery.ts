// Cards that lead to the examples and the lessons.

import { type TemplateResult, html, nothing } from "lit";
import { until } from "lit/directives/until.js";
import { stringify } from "../../package/json.js";
import type { Look } from "../figure/figure.js";
import { counted } from "../layout/text.js";
import type { Lesson } from "../lessons/lesson.js";
import { withExample } from "../scene/edits.js";
import { operatorOf } from "../scene/operators.js";
import type { OpName, Scene } from "../scene/scene.js";
import { readView } from "../scene/view.js";
import { sentence } from "../forms/form.js";
import { ATTENTION } from "./attention.js";
import { CODE } from "./code-example.js";
import type { Chapter } from "./lessons/course.js";
import type { Desk } from "./lessons/desk.js";
import { ownLesson } from "./offline.js";
import { previewOf } from "./previews.js";
import {
  NAMES,
  SHOWPIECES,
  type Showpiece,
  glimpseOf,
  openScene,
  openShowpiece,
} from "./showpieces.js";

const EXAMPLES: OpName[] = [
  "conv",
  "max_pool",
  "matmul",
  "add",
  "reshape",
  "gather",
  "softmax",
  "dropout",
  "one_hot",
  "slice",
];

function card(
  [title, note]: [string, string],
  scene: Scene | undefined | Promise<Scene | undefined>,
  look: Look,
  open: () => unknown,
): TemplateResult {
  const image = Promise.resolve(scene).then(
    async (shown) => shown && html`<img alt="" src=${await previewOf(shown, look)} />`,
  );
  return html`<li>
    <button @click=${open}>
      <span class="glimpse">${until(image)}</span><b>${title}</b> <small>${note}</small>
    </button>
  </li>`;
}

export function courseCards(
  { player, close }: Desk,
  course: Chapter[],
  look: Look,
): TemplateResult {
  const open = (text: string): Promise<void> => player.openLesson(text, "edit").then(close);
  const lessonCard = (lesson: Lesson): TemplateResult => {
    const shown = lesson.pages.filter(({ scene }) => !readView(scene.view).ask);
    const note = `${counted(lesson.pages.length, "page")}, ${counted(lesson.pages.length - shown.length, "exercise")}`;
    return card([lesson.title, note], (shown[0] ?? lesson.pages[0])?.scene, look, () =>
      open(stringify(lesson)),
    );
  };
  const chapter = ({ title, lessons }: Chapter, i: number): TemplateResult =>
    html`<h3>${i + 1}. ${title}</h3>
      <ol class="gallery ${i === 0 ? "opening" : ""}">
        ${lessons.map(lessonCard)}
      </ol>`;
  const own = ownLesson();
  const ownCard =
    own && card([document.title, "this file’s own lesson"], undefined, look, () => open(own));
  return html`${
    own
      ? html`<ul class="gallery">
          ${ownCard}
        </ul>`
      : nothing
  }${course.map(chapter)}`;
}

export function exampleCards(desk: Desk, look: Look): TemplateResult {
  const open = (op: OpName): void => {
    desk.player.leave();
    desk.store.edit((scene) => withExample(scene, op));
    desk.close();
  };
  const showpieceCard = (name: Showpiece): TemplateResult => {
    const { title, note } = SHOWPIECES[name];
    return card([title, note], glimpseOf(name), look, () => openShowpiece(desk, name));
  };
  const sceneCard = (words: [string, string], shown: Scene): TemplateResult =>
    card(words, shown, look, () => openScene(desk, shown));
  const operatorCard = (op: OpName): TemplateResult => {
    const { title, summary, example } = operatorOf({ op });
    return card([title, sentence(summary)], example, look, () => open(op));
  };
  return html`<ul class="gallery">
    ${NAMES.map(showpieceCard)}
    ${sceneCard(["Your own code", "Type NumPy, PyTorch, JAX or TensorFlow, and follow any cell."], CODE)}
    ${sceneCard(["Attention", "Two heads over labelled tokens, with a scale, masks and dropout."], ATTENTION)}
    ${EXAMPLES.map(operatorCard)}
  </ul>`;
}
