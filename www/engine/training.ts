// A program of several iterations, in the worker: which one a frame shows, and running on.

import type { Training } from "../layout/frame.js";
import { named } from "../scene/overview.js";
import { type CellRef, indexOf } from "../scene/scene.js";
import { csvOf, pointAt, thinned } from "./curves.js";
import { type FrameRequest, type SceneRequest, atIteration, isOver, outcome } from "./protocol.js";
import { faultOfRun, overviewOf, sessionFor, trainerFor } from "./sessions.js";

/** Others' questions wait at most about this long. */
const SLICE_MS = 50;
/** Few iterations are quicker than this, so a goal is not overshot by much. */
const QUICKEST_MS = 0.05;
/** A long run's curves take time to gather, but no more than one part in this many. */
const TRAINING_SHARE = 6;

/** Whatever is no iteration is left for Rust to refuse. */
export const isIteration = (value: unknown): boolean =>
  value === undefined || value === "after" || (Number.isSafeInteger(value) && Number(value) >= 0);

/** None unless there are several iterations. One that the run has not reached gives way to its latest. */
export function trainingOf(request: FrameRequest): Training | undefined {
  const trainer = trainerFor(request);
  const status = trainer.status();
  if (!status) return undefined;
  const last = status.iterations - 1;
  const wanted = request.graph.iteration ?? request.followed ?? (isOver(status) ? last : 0);
  const number = wanted === "after" ? last : Math.min(wanted, last);
  const isAfter = wanted === "after" && status.isFinished && status.hasClosing;
  return {
    ...status,
    shown: isAfter ? "after" : number,
    readings: new Map(
      trainer.curves().map((curve) => [curve.name, pointAt(curve, isAfter ? Infinity : number)]),
    ),
    output: isOver(status) && number === last ? trainer.output() : undefined,
    fault: status.hasFailed ? faultOfRun(request) : undefined,
  };
}

let gatheringMs = 0;

/** Runs on for a slice of time, or until there are `goal` iterations. */
function train(request: SceneRequest, goal: number) {
  const trainer = trainerFor(request);
  const end = performance.now() + Math.max(SLICE_MS, TRAINING_SHARE * gatheringMs);
  let status = trainer.status();
  while (status && !isOver(status) && status.iterations < goal && performance.now() < end) {
    trainer.advance(Math.min(end - performance.now(), QUICKEST_MS * (goal - status.iterations)));
    status = trainer.status();
  }
  const began = performance.now();
  const curves = trainer.curves().map(thinned);
  gatheringMs = performance.now() - began;
  return status && { status, curves };
}

function firstBroken(request: SceneRequest, isInfinite: boolean): CellRef | undefined {
  const session = sessionFor(request);
  const found = session.firstBroken(isInfinite);
  const info = named(overviewOf(session), found?.tensor);
  return found && info && { tensor: info.name, index: indexOf(found.offset, info.shape) };
}

export const trainingApi = {
  train: (request: SceneRequest, goal: number) => outcome(() => train(request, goal)),
  firstBroken: (request: SceneRequest, iteration: number, isInfinite: boolean) =>
    outcome(() => firstBroken(atIteration(request, iteration), isInfinite)),
  curvesAsCsv: (request: SceneRequest) =>
    outcome(() => {
      const trainer = trainerFor(request);
      return csvOf(trainer.curves(), trainer.status()?.iterations ?? 0);
    }),
};
