// What passes between the page and its worker. All of it is plain data.

import type { Arrow, Placed } from "../figure/arrange.js";
import type { Room } from "../figure/fit.js";
import type {
  Cell,
  Comparison,
  MemoryReport,
  Overview,
  Question,
  Scene,
  Step,
  StepsReport,
  Task,
  TensorSpec,
  TileReport,
  Trace,
  Verdict,
} from "../scene/scene.js";
import type { Panel, View } from "../scene/view.js";

/** Every request says which scene it is about, so that a new worker can answer it too. */
export interface Subject {
  /** Which playground on the page is asking. */
  client: number;
  /** As JSON, apart from the rest, so that an unchanged input stays in wasm. */
  input: string;
  /** A large input goes as a typed array, once, and `input` is then only its number. */
  bulk?: TensorSpec;
  chain: Chain;
}

export type Chain = Omit<Scene, "input" | "view">;

export interface FrameRequest extends Subject {
  view: View;
  room: Room;
  panels: Panel[];
  /** Steps from this one on may be fitted to a new shape, and so may the upstream gradient. */
  refitFrom?: number;
  attempt?: Attempt;
}

/** How far a student has got with an exercise. */
export interface Attempt {
  /** Which problem: 0 is the scene as it was set, and others are drawn from it. */
  draw: number;
  /** The answers as they stood when last checked. */
  checked: string[];
  isRevealed: boolean;
}

export interface Exercise extends Attempt {
  task: Task;
  question: Question;
  verdicts: Verdict[];
  /** The parts of the scene that this problem replaces. */
  drawn: Partial<Scene>;
}

export interface Picture extends Placed {
  axisNames: string[];
  /** Whether it is drawn as a photograph, in which case `info` leaves out the channel axis. */
  isPhoto: boolean;
  /** Whether an exercise hides its cells. */
  isBlank?: boolean;
  cells?: Cell[];
  /** A heat map, and the same as a data URL. */
  pixels?: ImageData;
  image?: string;
}

/** Everything that is drawn for one state of a scene. */
export interface Frame {
  /** The request's chain, with fresh seeds filled in and anything refitted. */
  chain: Chain;
  steps: readonly Step[];
  /** The request's view, less what the scene has no room for. */
  view: View;
  notices: string[];
  overview: Overview;
  stage: { width: number; height: number; pictures: Picture[]; arrows: Arrow[] };
  /** Whether the step on show could be drawn as photographs. */
  hasPhotos: boolean;
  /** Until it is revealed, the frame holds nothing that tells its answer. */
  exercise?: Exercise;
  trace?: Trace;
  tiles?: TileReport;
  memory?: MemoryReport;
  lowering?: StepsReport;
  comparison?: Comparison;
  /** The frameworks that disagree on the current step. */
  dissenters?: string[];
  /** As editable text, unless they are too large. */
  inputText?: string;
  upstreamText?: string;
}

export interface Problem {
  path: string;
  reason: string;
}

/** A thrown error loses its path on the way out of a worker, so refusals are returned. */
export type Outcome<T> =
  { value: T; problem?: undefined } | { problem: Problem; value?: undefined };

export const isProblem = (error: unknown): error is Problem =>
  error instanceof Error && "reason" in error && "path" in error;

export const describe = ({ path, reason }: Problem): string =>
  path ? `${path}: ${reason}` : reason;
