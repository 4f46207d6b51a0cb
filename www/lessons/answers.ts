// A student's answers as a text file to hand in.

import { Client } from "../engine/client.js";
import { askForFrame } from "../engine/frames.js";
import { titleInExercise } from "../layout/frame.js";
import { type Scene, indexOf } from "../scene/scene.js";
import { cellTitle } from "../scene/titles.js";
import { isAnsweredInWords, readView } from "../scene/view.js";
import { type AnswerSheet, Workbook } from "../state/workbook.js";
import { download, fileName } from "./download.js";
import { type Lesson, titleOf } from "./lesson.js";

/** A problem, and each answer with how it is marked. */
async function problemLines(
  scene: Scene,
  draw: number,
  { answers }: AnswerSheet,
): Promise<string[]> {
  const [client, room] = [new Client(), { width: 640, textScale: 1 }];
  const request = {
    view: readView(scene.view),
    room,
    panels: [],
    attempt: { draw, checked: answers, isRevealed: false },
  };
  const outcome = await askForFrame(() => ({ ...client.request(scene), ...request }));
  client.release();
  if (!outcome?.value?.exercise)
    return [`Problem ${draw + 1} could not be marked: ${answers.join("; ")}`];
  const { question, task, verdicts, placed, sharded } = outcome.value.exercise;
  const [frame, blank] = [
    outcome.value,
    question.blank.find(({ name }) => name === question.tensor),
  ];
  const lines = verdicts.map(({ kind }, offset) => {
    const asked =
      isAnsweredInWords(task) || !blank
        ? `${task.ask} of ${titleInExercise(frame, placed?.[offset] ?? question.tensor)}`
        : cellTitle(blank, indexOf(offset, blank.shape));
    return `  ${asked}: ${[(sharded?.spelled ?? answers)[offset]?.trim(), `(${kind})`].filter(Boolean).join(" ")}`;
  });
  const right = verdicts.filter(({ kind }) => kind === "right").length;
  return [
    `Problem ${draw + 1}. ${[...question.setting, question.request].join(" ")}`,
    ...lines,
    `  ${right} of ${verdicts.length} right`,
  ];
}

export async function downloadAnswers(lesson: Lesson): Promise<void> {
  const pages = lesson.pages.map(async ({ caption, scene }, page) => {
    if (!readView(scene.view).ask) return [];
    const problems = await Promise.all(
      new Workbook(scene).attempted.map(([draw, sheet]) => problemLines(scene, draw, sheet)),
    );
    return [
      "",
      `Page ${page + 1}. ${caption}`.trim(),
      ...(problems.length > 0 ? problems.flat() : ["Not attempted."]),
    ];
  });
  const lines = [`Answers: ${titleOf(lesson)}`, ...(await Promise.all(pages)).flat(), ""];
  download(new Blob([lines.join("\n")], { type: "text/plain" }), `${fileName(lesson)}-answers.txt`);
}
