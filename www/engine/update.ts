// What the Update panel and the exercise on an update ask of the worker.

import { fit } from "../layout/fit.js";
import type { Attempt, SentFrame } from "../layout/frame.js";
import type { CellRef, MarkedUpdate, Overview, UpdateTask } from "../scene/scene.js";
import type { View } from "../scene/view.js";
import type { Session } from "../wasm/page.js";
import { focusOn } from "./focus.js";
import { picturesOf } from "./pictures.js";
import { type FrameRequest, type SceneRequest, isProblem, outcome } from "./protocol.js";
import { overviewOf, sessionFor } from "./sessions.js";

export const offersUpdate = (session: Session, _request: SceneRequest): boolean =>
  session.weights().length > 0;

const at = (request: SceneRequest, iteration = request.graph.iteration ?? 0): SceneRequest => ({
  ...request,
  graph: { ...request.graph, iteration },
});

const marked = (request: SceneRequest, task: UpdateTask, answer: string): MarkedUpdate =>
  sessionFor(request.graph.code === undefined ? request : at(request)).updateProblem(task, answer);

export const updateApi = {
  update: (request: SceneRequest, cell: CellRef) => outcome(() => sessionFor(request).update(cell)),
  checkUpdate: (request: SceneRequest, task: UpdateTask) =>
    outcome(() => void marked(request, task, "")),
};

/** The stage has only the weight and its gradient, since a turn's scene holds the answer too. */
export function renderUpdateExercise(request: FrameRequest, attempt: Attempt): SentFrame {
  const { weight, decimals } = request.view;
  const [answer, notices] = [attempt.checked[0] ?? "", []] as [string, string[]];
  let found = marked(request, { weight, decimals }, answer);
  let problem = at(request);
  try {
    if (attempt.draw > 0) {
      const other = sessionFor(problem).anotherUpdate({ weight, decimals }, attempt.draw);
      found = marked(at(request, other.iteration), { weight: other.weight, decimals }, answer);
      problem = at(request, other.iteration);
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
