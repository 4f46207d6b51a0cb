// Answers a frame request for an exercise. The answer stays in the worker until it is asked for.

import { stringify } from "../../package/json.js";
import type { Session } from "../wasm/page.js";
import { fit, fitForWriting } from "../layout/fit.js";
import { type Scene, type Task, offsetOf } from "../scene/scene.js";
import type { View } from "../scene/view.js";
import { renderBudget } from "./budget.js";
import { focusOn } from "./focus.js";
import { type FrameRequest, isProblem } from "./protocol.js";
import type { Attempt, Exercise, SentFrame } from "../layout/frame.js";
import { longestText, picturesOf } from "./pictures.js";
import { renderPuzzle } from "./puzzle.js";
import { refit } from "./refit.js";
import { render, settle } from "./render.js";
import { sessionFor } from "./sessions.js";
import { renderUpdateExercise } from "./update.js";

const UNTOUCHED: Attempt = { draw: 0, checked: [], isRevealed: false };

export function renderExercise(request: FrameRequest, task: Task): SentFrame {
  const { graph, notices } = refit(request);
  const { attempt = UNTOUCHED } = request;
  // A fresh seed would set another problem at each visit.
  const steps = graph.steps.map((step) =>
    step.op === "dropout" ? { ...step, seed: step.seed ?? 0 } : step,
  );
  const set = { ...request, graph: { ...graph, steps } };
  const excused = (error: unknown, excuse: string): void => {
    if (!isProblem(error)) throw error;
    notices.push(`${excuse}: ${error.reason}.`);
  };
  try {
    if (task.ask === "code") return renderPuzzle(set, attempt);
    if (task.ask === "placement") return renderBudget(set, attempt);
    if (task.ask === "update") return renderUpdateExercise(set, attempt);
    sessionFor(set).question(task);
  } catch (error) {
    excused(error, "This cannot be an exercise");
    const frame = render({ ...request, graph, view: { ...request.view, ask: undefined } });
    return { ...frame, notices };
  }
  let drawn: Partial<Scene> = { steps };
  try {
    if (attempt.draw > 0) drawn = JSON.parse(sessionFor(set).another(task, attempt.draw));
  } catch (error) {
    excused(error, "This is the first problem again");
  }
  const { input, ...changes } = drawn;
  const problem = {
    ...set,
    ...(input && { x: { name: "x", key: stringify(input) } }),
    graph: { ...graph, ...changes },
    view: plainView(request.view, task),
    panels: [],
  };
  const session = sessionFor(problem);
  const exercise = {
    ...attempt,
    task,
    drawn,
    question: session.question(task),
    verdicts: session.mark(task, attempt.checked),
  };
  const sized = {
    ...problem,
    room: { ...problem.room, letters: longestNumber(session, problem.view, exercise) },
  };
  const frame = attempt.isRevealed ? render(sized) : conceal(session, sized, exercise);
  const pictures = frame.stage.pictures.map((picture) => {
    const { info } = picture;
    return task.ask === "layout" && exercise.question.blank.some(({ name }) => name === info.name)
      ? { ...picture, isOfTiles: true, info: { ...info, caption: "its tiles" } }
      : picture;
  });
  return {
    ...frame,
    stage: { ...frame.stage, pictures },
    notices,
    fitted: graph,
    exercise,
    listing: undefined,
    editable: [],
    texts: new Map(),
  };
}

/** In characters, of those on show. */
function longestNumber(
  session: Session,
  view: View,
  { task, question, isRevealed }: Exercise,
): number {
  if (task.ask === "shape") return 0;
  const shown = [...question.given, ...(isRevealed ? question.blank : [])];
  return longestText(session, shown, view);
}

/** An exercise looks the same however its author was looking at the scene. */
function plainView(view: View, { ask }: Task): View {
  return {
    ...view,
    colouring: ask === "layout" ? "tile" : "value",
    hide: ask === "gradient" ? ["compare"] : ["compare", "backward"],
    exchange: false,
    showAll: ask !== "shape" || view.showAll,
    picture: false,
    zoom: 1,
    colourLimit: undefined,
    cellSize: undefined,
  };
}

function conceal(
  session: Session,
  request: FrameRequest,
  { task, question, verdicts }: Exercise,
): SentFrame {
  const { graph, room } = request;
  const { given, blank } = question;
  const whole = session.overview();
  const overview = { ...whole, tensors: given };
  const drawn = { ...whole, tensors: [...given, ...blank] };
  const view = settle(request.view, drawn);
  const { selection } = view;
  const asked = blank.find(({ name }) => name === question.tensor);
  const cell = selection && "tensor" in selection ? selection : undefined;
  const isWrong =
    asked &&
    cell?.tensor === asked.name &&
    verdicts[offsetOf(cell.index, asked.shape)]?.kind === "wrong";
  const trace = isWrong ? session.hint(task, cell) : undefined;
  const focus = focusOn(view, drawn);
  const { placed, ...stage } = asked
    ? fitForWriting(drawn, room, focus)
    : fit(overview, { ...view, step: 0 }, room, focus);
  return {
    steps: session.listing()?.steps ?? graph.steps,
    fitted: graph,
    editable: [],
    texts: new Map(),
    // A selected tile would light the cells that lie on it.
    view: { ...view, selection: cell },
    notices: [],
    overview,
    hasPhotos: false,
    trace,
    stage: { ...stage, pictures: picturesOf(session, placed, { view, overview, room, blank }) },
  };
}
