// What the Update panel and the exercise on an update ask of the worker.

import { fit } from "../layout/fit.js";
import type { Attempt, SentFrame } from "../layout/frame.js";
import type { CellRef, Overview, UpdateTask } from "../scene/scene.js";
import type { View } from "../scene/view.js";
import type { Session } from "../wasm/page.js";
import { focusOn } from "./focus.js";
import { picturesOf } from "./pictures.js";
import {
  type FrameRequest,
  type SceneRequest,
  atIteration,
  isProblem,
  outcome,
} from "./protocol.js";
import { overviewOf, sessionFor, trainerFor } from "./sessions.js";

export const offersUpdate = (session: Session, _request: SceneRequest): boolean =>
  session.weights().length > 0;

/** A scene that names no iteration asks about its first. One with a single pass may name the weight as it was. */
function problemOf(request: SceneRequest, { weight }: UpdateTask): SceneRequest {
  const { code, iteration } = request.graph;
  if (code === undefined || iteration !== undefined) return request;
  const isSingle = !trainerFor(request).status();
  return isSingle && weight && sessionFor(request).weights().includes(weight.tensor)
    ? request
    : atIteration(request, 0);
}

export const updateApi = {
  update: (request: SceneRequest, cell: CellRef) => outcome(() => sessionFor(request).update(cell)),
  checkUpdate: (request: SceneRequest, task: UpdateTask) =>
    outcome(() => void sessionFor(problemOf(request, task)).updateProblem(task, "")),
};

/** The stage has only the weight and its gradient, since a turn's scene holds the answer too. */
export function renderUpdateExercise(request: FrameRequest, attempt: Attempt): SentFrame {
  const { weight, decimals } = request.view;
  const [answer, notices] = [attempt.checked[0] ?? "", []] as [string, string[]];
  const task = { weight, decimals };
  let problem = problemOf(request, task);
  let found = sessionFor(problem).updateProblem(task, answer);
  try {
    if (attempt.draw > 0) {
      const other = sessionFor(problem).anotherUpdate(task, attempt.draw);
      const isSingle = problem.graph.iteration === undefined;
      const drawn = isSingle ? problem : atIteration(request, other.iteration);
      found = sessionFor(drawn).updateProblem({ weight: other.weight, decimals }, answer);
      problem = drawn;
    }
  } catch (error) {
    if (!isProblem(error)) throw error;
    notices.push(`This is the first problem again: ${error.reason}.`);
  }
  const [session, { question, cell, asked, verdict, key, working }] = [sessionFor(problem), found];
  const overview: Overview = {
    ...overviewOf(session),
    tensors: question.given.map((info) => ({ ...info, subject: { ...info.subject, id: 0 } })),
    steps: [],
    missingGradient: undefined,
    cancelled: undefined,
    commentedAxes: [],
  };
  const view: View = {
    ...request.view,
    ask: undefined,
    selection: cell,
    step: 0,
    sliders: [cell.index],
    colouring: "value",
    exchange: false,
    picture: false,
    showAll: false,
    zoom: 1,
    colourLimit: undefined,
    cellSize: undefined,
  };
  const { room } = request;
  const { placed, ...stage } = fit(overview, view, room, focusOn(view, overview));
  return {
    steps: [],
    fitted: request.graph,
    editable: [],
    texts: new Map(),
    view,
    notices,
    overview,
    hasPhotos: false,
    exercise: {
      ...attempt,
      task: { ask: "update", decimals },
      question,
      verdicts: [verdict],
      drawn: { iteration: problem.graph.iteration },
      ...(attempt.isRevealed && { solution: `${asked} = ${key}`, working }),
    },
    stage: { ...stage, pictures: picturesOf(session, placed, { view, overview, room, blank: [] }) },
  };
}
