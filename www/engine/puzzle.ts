// Answers a frame request for a puzzle: its inputs, an arrow with a question mark, and its target.

import { fitForWriting } from "../layout/fit.js";
import type { Attempt, SentFrame } from "../layout/frame.js";
import type { Overview, StepInfo, TensorInfo } from "../scene/scene.js";
import type { View } from "../scene/view.js";
import { focusOn } from "./focus.js";
import { longestText, picturesOf } from "./pictures.js";
import type { FrameRequest } from "./protocol.js";
import { render } from "./render.js";
import { sessionFor } from "./sessions.js";

export function renderPuzzle(request: FrameRequest, attempt: Attempt): SentFrame {
  const session = sessionFor(request);
  const [question, verdict] = session.puzzle(request.view.calls, attempt.checked[0] ?? "");
  const view: View = {
    ...request.view,
    ask: undefined,
    colouring: "value",
    hide: ["compare", "backward"],
    showAll: true,
    picture: false,
    zoom: 1,
    cellSize: undefined,
  };
  const exercise = {
    ...attempt,
    task: { ask: "code", decimals: 0 } as const,
    question,
    verdicts: [verdict],
    drawn: {},
  };
  const plain = {
    fitted: request.graph,
    notices: [],
    editable: [],
    texts: new Map(),
    listing: undefined,
  };
  if (attempt.isRevealed)
    return {
      ...render({ ...request, view, panels: [] }),
      ...plain,
      exercise: { ...exercise, solution: session.key(exercise.task)[0] },
    };

  // The real steps would give the answer away, so one step that reads every input stands for them.
  const last = question.given.length - 1;
  const tensors = question.given.map((info, i): TensorInfo => ({
    ...info,
    subject: { role: "value", id: i === last ? 1 : i && i + 1 },
  }));
  const inputs = tensors.slice(0, -1).map(({ subject }) => subject.id);
  const step = {
    inputs,
    result: 1,
    hasUnseenOperands: true,
    formula: "?",
    sign: undefined,
    picture: "plain",
    sliding: undefined,
    axes: [],
    compared: [],
  } satisfies StepInfo;
  const overview: Overview = {
    ...session.overview(),
    tensors,
    steps: [step],
    missingGradient: undefined,
    commentedAxes: [],
  };
  const shown = { ...view, step: 0, selection: undefined };
  const room = { ...request.room, letters: longestText(session, tensors, shown) };
  const { placed, ...stage } = fitForWriting(overview, room, focusOn(shown, overview));
  const pictures = picturesOf(session, placed, { view: shown, overview, room, blank: [] });
  return {
    ...plain,
    steps: [{ op: "add" }],
    view: shown,
    overview,
    hasPhotos: false,
    exercise,
    stage: { ...stage, pictures },
  };
}
