// What the page asks of its worker, and how a refusal comes back. All of it is plain data.

import type { Room } from "../layout/fitter.js";
import type { Attempt } from "../layout/frame.js";
import type { Iteration, Refusal, TrainingStatus, Scene, TensorSpec } from "../scene/scene.js";
import type { Panel, View } from "../scene/view.js";

/** An input that stays in wasm while the rest of its scene is edited. */
export interface HeldInput {
  name: string;
  /** Its JSON or, for a large one, a number that stands for it. */
  key: string;
  /** A large input goes as a typed array, once. */
  bulk?: TensorSpec;
}

/** Every request says which scene it is about, so that a new worker can answer it too. */
export interface SceneRequest {
  /** Which playground on the page is asking. */
  client: number;
  x?: HeldInput;
  /** The further inputs that are too large for JSON. */
  bulks: HeldInput[];
  graph: Graph;
  /** Whether code that fails is to give what ran before its error. */
  endsAtError?: boolean;
}

/** The rest of a scene. */
export type Graph = Omit<Scene, "input" | "view">;

export const atIteration = <T extends SceneRequest>(
  request: T,
  iteration: Iteration | undefined,
): T => ({
  ...request,
  graph: { ...request.graph, iteration },
});

export const isOver = ({ isFinished, hasFailed }: TrainingStatus): boolean =>
  isFinished || hasFailed;

export interface FrameRequest extends SceneRequest {
  view: View;
  room: Room;
  panels: Panel[];
  /** Whether a network would show its map in the place of those. */
  yieldsToMap?: boolean;
  /** Steps from this one on may be fitted to a new shape, and so may the upstream gradient. */
  refitFrom?: number;
  attempt?: Attempt;
  /** The iteration to show if the scene names none. */
  followed?: number;
  /** The stamp of a frame that the page still has. */
  known?: string;
}

/** A refusal, a failure of the engine itself, or code that its user has stopped. */
export interface Problem extends Omit<Refusal, "kind" | "isTooLarge"> {
  kind: Refusal["kind"] | "failed" | "stopped";
  isTooLarge?: boolean;
}

export const invalid = (reason: string, path = ""): Refusal => ({
  kind: "invalid",
  path,
  reason,
  isTooLarge: false,
});

/** Whether a path such as `steps[0].pads` is `parent`, or lies inside it. */
export const within = (path: string, parent: string): boolean =>
  path === parent || path.startsWith(`${parent}.`) || path.startsWith(`${parent}[`);

/** The step that a refusal is about, if it is about one. */
export function stepOf({ path }: Problem): number | undefined {
  const [, step] = /^steps\[(\d+)]/.exec(path) ?? [];
  return step === undefined ? undefined : Number(step);
}

/** A thrown error loses its path on the way out of a worker, so refusals are returned. */
export type Outcome<T> =
  { value: T; problem?: undefined } | { problem: Problem; value?: undefined };

export const isProblem = (error: unknown): error is Refusal =>
  error instanceof Error && "reason" in error && "path" in error;

export function asPlainData(error: Refusal): Refusal {
  const { kind, path, reason, clash, span, callers, printed, layer, isTooLarge } = error;
  return { kind, path, reason, clash, span, callers, printed, layer, isTooLarge };
}

export async function outcome<T>(action: () => T | Promise<T>): Promise<Outcome<T>> {
  try {
    return { value: await action() };
  } catch (error) {
    if (!isProblem(error)) throw error;
    return { problem: asPlainData(error) };
  }
}

/** A problem that is thrown within the page, and keeps its parts. */
export class ProblemError extends Error {
  readonly problem: Problem;

  constructor(problem: Problem) {
    super(describe(problem));
    this.problem = problem;
  }
}

export const describe = ({ path, reason, span }: Problem): string =>
  path && !span ? `${path}: ${reason}` : reason;
