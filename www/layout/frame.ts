// Everything that is drawn for one state of a scene. The worker makes it, so it is plain data.

import type {
  Cell,
  CellColumns,
  CodeOutput,
  Comparison,
  CostReport,
  DevicesReport,
  ExchangeReport,
  Iteration,
  Listing,
  MemoryReport,
  Overview,
  Question,
  Refusal,
  TrainingStatus,
  Scene,
  Shaped,
  Step,
  StepsReport,
  Task,
  TileReport,
  Trace,
  Verdict,
} from "../scene/scene.js";
import { positionOf } from "../scene/scene.js";
import { type Span, asDrawn } from "./grid.js";
import type { View } from "../scene/view.js";
import type { Plane, Rings } from "./thumbnail.js";
import type { Arrangement, Placed } from "./arrange.js";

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
  /** A puzzle's, once it is revealed. */
  solution?: string;
  /** The lines that lead to an update's or a sharding's, likewise. */
  working?: string[];
  /** The tensors to place, which have an answer each. */
  placed?: string[];
  /** On a mesh, each of those answers as JAX spells it, and what there is to say of their cost. */
  sharded?: { spelled: string[]; hints: string[] };
  /** The student's placement, which is on show in place of the scene's own. */
  tried?: Pick<Scene, "placement">;
  /** The parts of the scene that this problem replaces. */
  drawn: Partial<Scene>;
}

/** A run of several iterations, as it stood when a frame of it was made. */
export interface Training extends TrainingStatus {
  shown: Iteration;
  /** By name, each curve's latest point up to there. */
  readings: Map<string, { iteration: number; value: number } | undefined>;
  /** When the run has ended, all that it printed and plotted. */
  output?: CodeOutput;
  fault?: Refusal;
}

export interface Picture<Cells = Cell[]> extends Placed {
  /**
   * The type size of its numbers, which is the same all over the stage. It is 0 if there is no room
   * for them.
   */
  typeSize: number;
  /** Whether it is drawn as a photograph, in which case `info` leaves out the channel axis. */
  isPhoto: boolean;
  /** Whether an exercise hides its cells. */
  isBlank?: boolean;
  /** Whether its cells show their tiles in place of their values, as the key to a layout does. */
  isOfTiles?: boolean;
  cells?: Cells;
  /** A heat map, and the same as a data URL. */
  pixels?: ImageData;
  image?: string;
}

/** A tensor as the map shows it. */
export interface Thumbnail extends Rings {
  plane: Plane;
  rows: number;
  columns: number;
  /** None if it has no cells. The image is the same as a data URL. */
  pixels?: ImageData;
  image?: string;
}

export interface Tiles<Cells = Cell[]> extends TileReport {
  shape: number[];
  /** All of them in row-major order, if there are few. */
  cells?: Cells;
}

export interface Frame<Cells = Cell[]> {
  /** The scene's own, with fresh seeds filled in and anything refitted. */
  fitted: Pick<Scene, "steps" | "upstream" | "placement" | "iteration">;
  /** The steps on show, which in an exercise are those of the problem drawn. */
  steps: readonly Step[];
  /** The request's view, less what the scene has no room for. */
  view: View;
  /** Where a scene has code: that code, what it became, and a number that only this run of it has. */
  listing?: Listing & { code: string; run: number };
  /** Frames with the same stamp share their overview, listing, steps and what is fitted. */
  stamp?: string;
  /** Where there are shapes alone, the tensors. There is then no overview, and nothing on the stage. */
  survey?: Shaped[];
  training?: Training;
  /** Which panels about training have something to show. */
  offers?: { learning: boolean; update: boolean; weights: string[] };
  notices: string[];
  overview: Overview;
  stage: Omit<Arrangement, "placed"> & { pictures: Picture<Cells>[] };
  /** Whether the step on show could be drawn as photographs. */
  hasPhotos: boolean;
  /** Whether some of its tensors could be drawn as bars. */
  hasShares?: boolean;
  /** Until it is revealed, the frame holds nothing that tells its answer. */
  exercise?: Exercise;
  trace?: Trace;
  tiles?: Tiles<Cells>;
  /** On a mesh, it takes the place of `tiles`. */
  devices?: DevicesReport;
  exchange?: ExchangeReport;
  /** The costs of the scene's placement, and then those of a pinned placement that fits. */
  costs?: CostReport[];
  /** By name, a data URL that shows the tiles of each tensor that can be placed. */
  layouts?: Map<string, string>;
  memory?: MemoryReport;
  lowering?: StepsReport;
  comparison?: Comparison;
  /** The frameworks that disagree on the current step. */
  dissenters?: string[];
  /** The names of the inputs on show and of the upstream gradient, unless too large to edit. */
  editable: string[];
  /** By name, the numbers of those that have a field on show. */
  texts: Map<string, string | undefined>;
}

/** A frame as it leaves the worker. */
export type SentFrame = Frame<CellColumns>;

/** A frame without the parts that the page has from an earlier frame with the same stamp. */
export type BriefFrame = Omit<SentFrame, "overview" | "listing" | "steps" | "fitted">;

export const hasCells = ({ survey, listing }: Frame): boolean =>
  !survey && listing?.hasTensors !== false;

export const showsEveryStep = ({ stage, overview: { steps } }: Frame): boolean =>
  steps.every(({ result }) => stage.pictures.some(({ info }) => info.subject.id === result)) &&
  (steps.length < 2 || stage.pictures.some(({ info }) => info.subject.id === 0));

/** How far across and down a picture's matrix a cell lies, from 0 to 1. */
export const positionIn = ({ info, grid }: Picture, index: number[]): number[] =>
  positionOf(asDrawn(grid, index), asDrawn(grid, info.shape));

/** What an exercise calls a tensor, which its frame may hide. */
export function titleInExercise({ exercise, overview }: Frame, name: string): string {
  const { blank = [], given = [] } = exercise?.question ?? {};
  return [...blank, ...given, ...overview.tensors].find((own) => own.name === name)?.title ?? name;
}

/** The part of each tensor that is drawn. */
export const windowsOf = (placed: Placed[]): [tensor: string, ranges: Span[]][] =>
  placed.map(({ info, grid }) => [info.name, grid.ranges]);
