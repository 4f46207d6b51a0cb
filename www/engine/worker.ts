// The only code of the page that calls wasm.

import { expose } from "comlink";
import { stringify } from "../../package/json.js";
import instantiate, {
  type InSight,
  checkName,
  checkPage,
  firstStep,
  knownCalls,
  readText,
  usualNames,
  watchProgress,
} from "../wasm/page.js";
import type {
  Edges,
  Layer,
  LoopChoices,
  OpName,
  Progress as RunProgress,
  Rules,
  SavedFormat,
  Step,
  Task,
} from "../scene/scene.js";
import type { NewStep } from "../scene/graph.js";
import { type Selection, type View, taskOf } from "../scene/view.js";
import { observe } from "./compare.js";
import { renderExercise } from "./exercise.js";
import { type Progress, type Source, listingOf, readEntry, readOnlyEntry } from "./files.js";
import { learningApi } from "./learning.js";
import * as models from "./models.js";
import { optionsText } from "./options.js";
import { fitToPhoto } from "./photo.js";
import { type FrameRequest, type Outcome, type SceneRequest, outcome } from "./protocol.js";
import { renderMoment, withoutKnown } from "./render.js";
import { inputText, inputsFor, release, sessionFor, stepperFor, textFor } from "./sessions.js";
import { strategyApi } from "./strategy.js";
import { renderSurvey } from "./survey.js";
import { glimpsesOf } from "./thumbnails.js";
import { traceOf } from "./tracing.js";
import { trainingApi } from "./training.js";
import { updateApi } from "./update.js";

let lastInLine: Promise<unknown> = Promise.resolve();

/** A notebook's views all ask at once, but the open files and ONNX Runtime serve one at a time. */
function inTurn<T>(action: () => Promise<T>): Promise<Outcome<T>> {
  const answer = lastInLine.then(() => outcome(action));
  lastInLine = answer.catch(() => {});
  return answer;
}

/** The client whose frame was last asked for. */
let served = -1;

const api = {
  ...learningApi,
  ...strategyApi,
  ...trainingApi,
  ...updateApi,
  async start(module: WebAssembly.Module, report: (client: number, progress: RunProgress) => void) {
    await instantiate({ module_or_path: module });
    watchProgress((progress) => report(served, progress));
  },
  render: (request: FrameRequest) =>
    outcome(() => {
      served = request.client;
      if (request.graph.values === false) return withoutKnown(renderSurvey(request), request.known);
      const task = taskOf(request.view);
      return task
        ? { ...renderExercise(request, task), stamp: undefined }
        : withoutKnown(renderMoment(request), request.known);
    }),
  /** With `line`, at the time that the line at that offset ran which belongs with `stop`. */
  moment: (request: SceneRequest, stop: number, line?: number) =>
    outcome(() => {
      const stepper = stepperFor(request);
      return stepper.moment((line === undefined ? line : stepper.stopAt(line, stop)) ?? stop);
    }),
  upgrade: (request: SceneRequest, view: object | undefined) =>
    outcome(() => inputsFor(request).upgrade(stringify({ ...request.graph, view }))),
  knownCalls: (path: string) => outcome(() => knownCalls(path)),
  usualNames: () => outcome(() => usualNames()),
  checkPage: (scene: string, task: Task | undefined) => outcome(() => checkPage(scene, task)),
  checkKey: (request: SceneRequest, task: Task, calls: string[] | undefined) =>
    outcome(() => sessionFor(request).checkKey(task, calls)),
  checkName: (name: string, taken: string[]) => outcome(() => checkName(name, taken)),
  firstStep: (op: OpName, input: string, shape: number[], taken: string[]) =>
    outcome(() => firstStep(op, input, Uint32Array.from(shape), taken) as NewStep),
  fitToPhoto: (...given: Parameters<typeof fitToPhoto>) => outcome(() => fitToPhoto(...given)),
  trace: (request: SceneRequest, view: View, selection: Selection, windows: InSight["windows"]) =>
    outcome(() => traceOf(sessionFor(request), view, selection, windows)),
  glimpses: (request: SceneRequest, selection: Selection | undefined, names: string[]) =>
    outcome(() => glimpsesOf(sessionFor(request), selection, names)),
  layers: (request: SceneRequest, layers: Layer[]) =>
    outcome(() => {
      const session = sessionFor(request);
      return layers.map((layer) => session.layer(layer));
    }),
  tryOut: (request: SceneRequest, name: string, text: string) =>
    outcome(() => sessionFor(request).call(name, text)),
  asCode: (request: SceneRequest) => outcome(() => sessionFor(request).asCode()),
  asLoop: (request: SceneRequest, choices: LoopChoices) =>
    outcome(() => sessionFor(request).asLoop(choices)),
  rewritten: (request: SceneRequest, at: number, step: Step) =>
    outcome(() => sessionFor(request).rewritten(at, optionsText(step))),
  edited: (request: SceneRequest, tensor: string, offset: number, text: string) =>
    outcome(() => sessionFor(request).edited(tensor, offset, text)),
  readText: (text: string, edges?: Edges) => outcome(() => readText(text, edges)),
  inputText: (request: SceneRequest, name: string) => outcome(() => inputText(request, name)),
  asTyped: (request: SceneRequest, tensor: string) =>
    outcome(() => readText(textFor(request, tensor) ?? "")),
  save: (request: SceneRequest, tensor: string, format: SavedFormat) =>
    outcome(() => sessionFor(request).file(tensor, format)),
  open: (source: Source, progress: Progress) =>
    inTurn(async () => (await listingOf(source, progress)).entries),
  readEntry: (source: Source, entry: number) => inTurn(() => readEntry(source, entry)),
  readOnlyEntry: (source: Source) => inTurn(() => readOnlyEntry(source)),
  pasted: (request: SceneRequest, step: number, text: string) =>
    outcome(() => sessionFor(request).pasted(step, text)),
  observe: (...given: Parameters<typeof observe>) => outcome(() => observe(...given)),
  code: (request: SceneRequest, library: Rules) =>
    outcome(() => inputsFor(request).code(stringify(request.graph), library)),
  examineModel: (...given: Parameters<typeof models.examine>) =>
    inTurn(() => models.examine(...given)),
  readFeeds: (...given: Parameters<typeof models.readFeeds>) =>
    inTurn(() => models.readFeeds(...given)),
  runModel: (...given: Parameters<typeof models.survey>) => inTurn(() => models.survey(...given)),
  compareModel: (...given: Parameters<typeof models.compare>) =>
    inTurn(() => models.compare(...given)),
  openInModel: (...given: Parameters<typeof models.open>) => inTurn(() => models.open(...given)),
  release: (client: number) => outcome(() => release(client)),
};

export type Api = typeof api;
expose(api);
