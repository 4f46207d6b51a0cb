// The only code of the page that calls wasm.

import { expose } from "comlink";
import { stringify } from "../../package/json.js";
import type { Feeds } from "../../package/readers.js";
import instantiate, { checkPage, code, readText } from "../wasm/page.js";
import type { CellRef, Rules, SavedFormat, Task, TypedTensor } from "../scene/scene.js";
import { taskOf } from "../scene/view.js";
import { observe } from "./compare.js";
import { renderExercise } from "./exercise.js";
import {
  type Progress,
  type Source,
  examineModel,
  open,
  readEntry,
  readOnlyEntry,
} from "./files.js";
import { type FrameRequest, type Outcome, type Subject, isProblem } from "./frame.js";
import { render } from "./render.js";
import { inputFor, release, sessionFor } from "./sessions.js";

async function outcome<T>(action: () => T | Promise<T>): Promise<Outcome<T>> {
  try {
    return { value: await action() };
  } catch (error) {
    if (isProblem(error)) return { problem: { path: error.path, reason: error.reason } };
    throw error;
  }
}

const api = {
  start: async (module: WebAssembly.Module) => void (await instantiate({ module_or_path: module })),
  render: (request: FrameRequest) =>
    outcome(() => {
      const task = taskOf(request.view);
      return task ? renderExercise(request, task) : render(request);
    }),
  checkPage: (scene: string, task: Task | undefined) => outcome(() => checkPage(scene, task)),
  trace: (subject: Subject, cell: CellRef) => outcome(() => sessionFor(subject).trace(cell)),
  edited: (subject: Subject, tensor: string, offset: number, text: string) =>
    outcome(() => sessionFor(subject).edited(tensor, offset, text)),
  readText: (text: string) => outcome(() => JSON.parse(readText(text)) as TypedTensor),
  save: (subject: Subject, tensor: string, format: SavedFormat) =>
    outcome(() => sessionFor(subject).file(tensor, format)),
  open: (source: Source, progress: Progress) => outcome(() => open(source, progress)),
  readEntry: (source: Source, entry: number) => outcome(() => readEntry(source, entry)),
  readOnlyEntry: (source: Source) => outcome(() => readOnlyEntry(source)),
  pasted: (subject: Subject, step: number, text: string) =>
    outcome(() => sessionFor(subject).pasted(step, text)),
  observe: (...given: Parameters<typeof observe>) => outcome(() => observe(...given)),
  code: (subject: Subject, library: Rules) =>
    outcome(() => code(stringify(subject.chain), inputFor(subject), library)),
  examine: (source: Source, feeds: Feeds) => outcome(() => examineModel(source, feeds)),
  release: (client: number) => outcome(() => release(client)),
};

export type Api = typeof api;
expose(api);
