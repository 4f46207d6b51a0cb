// The worker's wasm objects: each playground's inputs and its run, kept while they stay the same.

import { toHandle } from "../../package/cells.js";
import { stringify } from "../../package/json.js";
import {
  type CodeStepper,
  Inputs,
  type Session,
  type Survey,
  TensorHandle,
  Trainer,
} from "../wasm/page.js";
import { SteadyScale } from "../layout/steady.js";
import { inputPath } from "../scene/graph.js";
import type { Overview, Refusal, TensorInfo, TensorSpec } from "../scene/scene.js";
import {
  type HeldInput,
  type SceneRequest,
  asPlainData,
  atIteration,
  isProblem,
} from "./protocol.js";

interface Input {
  bulk?: TensorSpec;
  handle?: TensorHandle;
  /** Written once for all the edits that leave the input alone. */
  written?: { text: string | undefined };
}

/** Each part is made when it is first asked for. */
interface Run {
  key: string;
  session?: Session;
  survey?: Survey;
  stepper?: CodeStepper;
}

/** The program that the trainer holds. */
interface Program {
  key: string;
  /** By the name of a tensor, once the program is known to have several iterations. */
  scales?: Map<string, SteadyScale>;
  fault?: Refusal;
}

/** A program's fault, and those of the shorter forms of it that are tried in its place. */
const KEPT_FAULTS = 4;

class Workspace {
  /** By key. */
  readonly #inputs = new Map<string, Input>();
  #run: Run | undefined;
  readonly #trainer = new Trainer();
  #program: Program | undefined;
  /** Each look at code that fails asks for it again, and it may have run long. */
  #faults: { key: string; error: unknown }[] = [];

  /** What is no longer wanted goes first, so that two large scenes are never in memory together. */
  keep(wanted: HeldInput[]): void {
    for (const [key, { handle }] of this.#inputs) {
      if (wanted.some((input) => input.key === key)) continue;
      this.#dropRun();
      handle?.free();
      this.#inputs.delete(key);
    }
    for (const { key, bulk } of wanted) if (!this.#inputs.has(key)) this.#inputs.set(key, { bulk });
  }

  #dropRun(): void {
    for (const part of [this.#run?.session, this.#run?.survey, this.#run?.stepper]) part?.free();
    this.#run = undefined;
  }

  #handle({ name, key }: HeldInput): TensorHandle {
    const [input, path] = [this.#inputs.get(key) as Input, inputPath(name)];
    return (input.handle ??= input.bulk
      ? toHandle(TensorHandle, input.bulk, path)
      : TensorHandle.fromJson(key, path));
  }

  inputs({ x, bulks, endsAtError }: SceneRequest): Inputs {
    const further = bulks.map((bulk) => ({ name: bulk.name, handle: this.#handle(bulk) }));
    const inputs = x ? new Inputs(this.#handle(x)) : Inputs.withoutX();
    for (const { name, handle } of further) inputs.add(name, handle);
    if (endsAtError) inputs.endAtError();
    return inputs;
  }

  text(held: HeldInput): string | undefined {
    const input = this.#inputs.get(held.key) as Input;
    return (input.written ??= { text: this.#handle(held).text() }).text;
  }

  session(request: SceneRequest): Session {
    return this.#inRun(request, (run) => (run.session ??= this.#ran(request)));
  }

  #ran(request: SceneRequest): Session {
    const [inputs, { code, iteration }] = [this.inputs(request), request.graph];
    if (code === undefined) return inputs.run(stringify(request.graph));
    const key = programKey(request);
    if (this.#program?.key !== key) this.#program = { key };
    inputs.keepIn(this.#trainer);
    const session = inputs.run(stringify(request.graph));
    if (typeof iteration === "number" && this.#trainer.status()) {
      const scales = (this.#program.scales ??= new Map());
      remembered(session, ["overview"], () => steadied(session.overview(), scales, iteration));
    }
    return session;
  }

  /** A program that is new to it is given a brief start. It throws unless it has iterations to show. */
  trainer(request: SceneRequest): Trainer {
    const key = programKey(request);
    if (this.#program?.key === key && this.#trainer.status()) return this.#trainer;
    try {
      this.session(atIteration(request, undefined));
    } catch (error) {
      if (!isProblem(error) || this.#program?.key !== key || !this.#trainer.status()?.hasFailed)
        throw error;
    }
    // Every scale starts from the first iteration's, wherever the run is opened.
    if (this.#trainer.status()) this.session(atIteration(request, 0));
    return this.#trainer;
  }

  fault(request: SceneRequest): Refusal | undefined {
    const program = this.#program as Program;
    try {
      if (!program.fault) this.#ran(atIteration(request, undefined)).free();
    } catch (error) {
      if (!isProblem(error)) throw error;
      program.fault = asPlainData(error);
    }
    return program.fault;
  }

  free(): void {
    this.keep([]);
    this.#dropRun();
    this.#trainer.free();
  }

  survey(request: SceneRequest): Survey {
    return this.#inRun(
      request,
      (run) => (run.survey ??= this.inputs(request).survey(stringify(request.graph))),
    );
  }

  stepper(request: SceneRequest): CodeStepper {
    const ran = request.graph.values === false ? this.survey(request) : this.session(request);
    return this.#inRun(request, (run) => (run.stepper ??= ran.stepper()));
  }

  #inRun<T>(request: SceneRequest, part: (run: Run) => T): T {
    const key = runKey(request);
    const fault = this.#faults.find((known) => known.key === key);
    if (fault) throw fault.error;
    if (this.#run?.key !== key) this.#dropRun();
    try {
      return part((this.#run ??= { key }));
    } catch (error) {
      const isOfRun = this.#program?.key === programKey(request) && this.#trainer.status();
      if (isProblem(error) && error.span && !isOfRun)
        this.#faults = [...this.#faults, { key, error }].slice(-KEPT_FAULTS);
      throw error;
    }
  }

  refile(request: SceneRequest): void {
    if (this.#run) this.#run.key = runKey(request);
  }
}

const runKey = ({ x, graph, bulks, endsAtError = false }: SceneRequest): string =>
  (x?.key ?? "") + stringify([graph, endsAtError, bulks.map(({ name, key }) => [name, key])]);

const programKey = (request: SceneRequest): string => runKey(atIteration(request, undefined));

function steadied(
  overview: Overview,
  scales: Map<string, SteadyScale>,
  iteration: number,
): Overview {
  const steady = (info: TensorInfo): TensorInfo => {
    const { name, dtype, scale } = info;
    if (!dtype.includes("float")) return info;
    const own = scales.get(name) ?? new SteadyScale();
    scales.set(name, own);
    const limit = own.end(iteration, scale.largest > 0 ? scale.limit : 0) || scale.limit;
    return { ...info, scale: { ...scale, limit } };
  };
  return { ...overview, tensors: overview.tensors.map(steady) };
}

const workspaces = new Map<number, Workspace>();

function workspaceFor({ client, x, bulks }: SceneRequest): Workspace {
  const workspace = workspaces.get(client) ?? new Workspace();
  workspaces.set(client, workspace);
  workspace.keep(x ? [x, ...bulks] : bulks);
  return workspace;
}

/** Whatever takes them frees them. */
export const inputsFor = (request: SceneRequest): Inputs => workspaceFor(request).inputs(request);

export const sessionFor = (request: SceneRequest): Session =>
  workspaceFor(request).session(request);

export const trainerFor = (request: SceneRequest): Trainer =>
  workspaceFor(request).trainer(request);

/** What ended a run that has failed. */
export const faultOfRun = (request: SceneRequest): Refusal | undefined =>
  workspaceFor(request).fault(request);

export const surveyFor = (request: SceneRequest): Survey => workspaceFor(request).survey(request);

export const stepperFor = (request: SceneRequest): CodeStepper =>
  workspaceFor(request).stepper(request);

/** A tensor as editable text, unless it is too large for that. */
export const textFor = (request: SceneRequest, name: string): string | undefined =>
  name === "x" && request.x
    ? workspaceFor(request).text(request.x)
    : sessionFor(request).text(name);

/** One of a scene's own tensors as editable text, whether or not the scene can be run. */
export function inputText(request: SceneRequest, name: string): string | undefined {
  const held = [request.x, ...request.bulks].find((input) => input?.name === name);
  if (held) return workspaceFor(request).text(held);
  const handle = TensorHandle.fromJson(stringify(request.graph.tensors?.[name]), inputPath(name));
  try {
    return handle.text();
  } finally {
    handle.free();
  }
}

/**
 * Files the latest run under its graph with the seeds that it drew. Otherwise the next graph
 * without a seed would get the same run, and so the same seed.
 */
export const noteSeeds = (request: SceneRequest): void => workspaceFor(request).refile(request);

export function release(client: number): void {
  workspaces.get(client)?.free();
  workspaces.delete(client);
}

const answers = new WeakMap<Session | Survey, Map<string, unknown>>();

/** Moving the selection asks a session the same questions again. */
export function remembered<T>(session: Session | Survey, question: unknown[], answer: () => T): T {
  const [known, key] = [
    answers.get(session) ?? new Map<string, unknown>(),
    JSON.stringify(question),
  ];
  answers.set(session, known);
  if (!known.has(key)) known.set(key, answer());
  return known.get(key) as T;
}

export const overviewOf = (session: Session): Overview =>
  remembered(session, ["overview"], () => session.overview());
