// Keeps a run going: it trains in slices, shows the latest iteration now and then, and plays through old ones.

import { ask } from "../engine/engine.js";
import { type Problem, isOver } from "../engine/protocol.js";
import type { Training } from "../layout/frame.js";
import { type Lineage, lineageOf } from "../scene/lineage.js";
import {
  type Curve,
  type Iteration,
  type Scene,
  type TrainingStatus,
  clamp,
  same,
} from "../scene/scene.js";
import { isAnotherProgram } from "../state/coded.js";
import type { Gesture } from "../state/draft.js";
import type { Store } from "../state/store.js";

/** Between two pictures, training has at least this long, and this many times as long as the last one took. */
const TRAINING = { ms: 160, share: 3 };
/** Without motion, a run that nobody has started shows a new picture only this often. */
const STILL_MS = 3000;
/** Playing through a whole run takes about this long, at a pace between these bounds. */
const REPLAY = { ms: 8000, slowestMs: 400, quickestMs: 60 };
/** A run that lasted less than this was only passed through on the way to typing another. */
const GLIMPSE_MS = 1500;

/** A run that opens on an iteration goes at most this much further, so that a short one is whole. */
const LOOK_AHEAD = { iterations: 64, slices: 8 };

/** A run's iterations and its curves, as far as they go. */
export interface RunSoFar {
  status: TrainingStatus;
  curves: Curve[];
}

const programOf = ({ code, input, tensors, rules, opset, strict, random }: Scene): unknown[] => [
  code,
  input,
  tensors,
  [rules, opset, strict, random],
];

export class Run {
  soFar: RunSoFar | undefined;
  /** The run from before the latest edit. */
  previous: RunSoFar | undefined;
  /** Why the worker could not go on, other than for a fault of the code. */
  problem: Problem | undefined;
  readonly #store: Store;
  readonly #trainsUnasked: boolean;
  #of: { scene: Scene; lineage?: Lineage; gesture?: Gesture; since: number } | undefined;
  /** The training of the latest frame that was taken in. */
  #training: Training | undefined;
  #hasCurves = false;
  /** The curves that an opened scene asks for, and that have not been seen or reported. */
  #awaited: string[] = [];
  #isAsked = false;
  #isReplaying = false;
  /** How many iterations to work out, so that the curve is as long as the grey one. */
  #reach = 0;
  #spareSlices = 0;
  #isAsking = false;
  #isFree = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** When the latest picture was asked for, and when all of it had been drawn. */
  #picture: { asked: number; drawn?: number } = { asked: 0, drawn: 0 };

  constructor(store: Store, trainsUnasked: boolean) {
    [this.#store, this.#trainsUnasked] = [store, trainsUnasked];
  }

  /** False while the code is being mended, when the curves are those of its last run. */
  get isCurrent(): boolean {
    const { frame, problem } = this.#store;
    return !!frame?.training && (!problem || problem === frame.training.fault);
  }

  get shown(): Iteration {
    return this.#training?.shown ?? 0;
  }

  get last(): number {
    return (this.soFar?.status.iterations ?? 1) - 1;
  }

  get isOver(): boolean {
    return !!this.soFar && isOver(this.soFar.status);
  }

  /** Whether the scene names an iteration that is yet to be shown. */
  get isOnItsWay(): boolean {
    const { iteration } = this.#store.scene;
    const isShort = iteration !== undefined && iteration !== this.shown;
    return (
      this.isCurrent && !this.problem && isShort && !(this.#training && isOver(this.#training))
    );
  }

  get isRunning(): boolean {
    if (!this.isCurrent || this.problem || !this.soFar) return false;
    if (this.#store.scene.iteration !== undefined)
      return !this.isOver && this.soFar.status.iterations < this.#goal;
    return (this.#isAsked || this.#trainsUnasked) && this.#hasMoreToShow;
  }

  get isBusy(): boolean {
    const isOwed = !this.#hasCurves || this.#looksAhead;
    return this.isOnItsWay || (this.isCurrent && isOwed && !this.problem);
  }

  /** From the iteration on show, or from the first if the run has no more. */
  play(): void {
    const { shown, last } = this;
    this.#playFrom(shown === "after" || (this.isOver && shown === last) ? 0 : shown);
  }

  pause(): void {
    this.goTo(this.shown);
  }

  startAgain(): void {
    if (this.isRunning) this.#playFrom(0);
    else this.goTo(0);
  }

  goTo(iteration: Iteration): void {
    [this.#isReplaying, this.problem] = [false, undefined];
    this.#reach = this.#spareSlices = 0;
    this.#store.showIteration(iteration);
  }

  #playFrom(iteration: number): void {
    [this.#isAsked, this.#isReplaying, this.problem] = [true, iteration < this.last, undefined];
    this.#picture = { asked: performance.now() };
    this.#store.showIteration(undefined, iteration);
  }

  /** Takes in the frame on show. Call before each draw. */
  begin(): void {
    const { frame, authoredScene: scene } = this.#store;
    if (!frame?.training || frame.training === this.#training || !this.isCurrent) return;
    // Under a drag, the frame of an edit that was overtaken is shown, but is not of `scene`.
    if (this.#store.isBusy && this.#store.scene.code !== scene.code) return;
    this.#training = frame.training;
    const isSame = this.#of && lineageOf(scene) === this.#of.lineage;
    if (!isSame || !same(programOf(scene), this.#of && programOf(this.#of.scene)))
      this.#startAnew(scene);
    // The worker answers in order, so this is never older than the last slice.
    this.#hasCurves &&= frame.training.iterations === this.soFar?.status.iterations;
    this.soFar = { status: frame.training, curves: this.soFar?.curves ?? [] };
  }

  #startAnew(scene: Scene): void {
    const [old, { gesture }, now] = [this.#of, this.#store, performance.now()];
    const isEdit =
      old &&
      old.lineage === lineageOf(scene) &&
      !isAnotherProgram(old.scene.code ?? "", scene.code ?? "");
    const goesOn =
      old &&
      gesture &&
      gesture === old.gesture &&
      (!gesture.isTyped || now - old.since < GLIMPSE_MS);
    if (!isEdit) [this.previous, this.soFar, this.#isAsked] = [undefined, undefined, false];
    else if (!goesOn && this.#hasCurves) this.previous = this.soFar;
    this.#awaited = isEdit ? [] : (this.#store.view.curves ?? []);
    const { status } = this.previous ?? {};
    const mayTrain = this.#isAsked || this.#trainsUnasked;
    this.#reach = status && mayTrain ? status.iterations + Number(isOver(status)) : 0;
    this.#spareSlices = mayTrain ? LOOK_AHEAD.slices : 0;
    this.#of = { scene, lineage: lineageOf(scene), gesture, since: now };
    [this.#hasCurves, this.#isReplaying, this.problem] = [false, false, undefined];
  }

  /** Call after each draw. The run waits while `isFree` is false. */
  updated(isFree: boolean): void {
    this.#isFree = isFree;
    if (isFree) this.#picture.drawn ??= performance.now();
    this.#goOn();
  }

  /** How many iterations are wanted. */
  get #goal(): number {
    const { iteration } = this.#store.scene;
    if (iteration === "after") return Infinity;
    if (iteration !== undefined) return Math.max(iteration + 1, this.#reach);
    return this.isRunning && !this.#isReplaying ? Infinity : 0;
  }

  get #looksAhead(): boolean {
    const { iteration } = this.#store.scene;
    const isNear = typeof iteration === "number" && this.last < iteration + LOOK_AHEAD.iterations;
    return isNear && this.#spareSlices > 0 && !this.isOver && this.last + 1 >= this.#goal;
  }

  /** Only a frame that is made after the end has all the output, and any fault. */
  get #hasMoreToShow(): boolean {
    return !this.#training || !isOver(this.#training) || this.shown !== this.last;
  }

  #goOn(): void {
    clearTimeout(this.#timer);
    const [store, { soFar }] = [this.#store, this];
    const mustWait = this.#isAsking || !this.#isFree || store.isBusy || document.hidden;
    if (mustWait || !soFar || !this.isCurrent || this.problem) return;
    const isShort = !this.isOver && soFar.status.iterations < this.#goal;
    const isNamed = store.scene.iteration !== undefined;
    const isBehind = this.isOnItsWay || (!isNamed && this.isRunning);
    const hasJustEnded = this.isOver && !isOver(this.#training as Training);
    if (!this.#hasCurves) void this.#train(0);
    else if (this.#isReplaying && !isNamed) this.#replay();
    else if (isBehind && (!isShort || (this.#isPictureDue && this.shown !== this.last)))
      this.#show(Infinity);
    else if (isShort) void this.#train(this.#goal);
    else if (hasJustEnded) this.#show(undefined);
    else if (this.#looksAhead) {
      this.#spareSlices--;
      void this.#train(Number(store.scene.iteration) + LOOK_AHEAD.iterations + 1);
    }
  }

  get #isPictureDue(): boolean {
    const { asked, drawn = asked } = this.#picture;
    const isStill = !this.#isAsked && !this.#store.preferences.allowsMotion;
    const wait = Math.max(isStill ? STILL_MS : TRAINING.ms, TRAINING.share * (drawn - asked));
    return performance.now() - drawn >= wait;
  }

  #show(iteration: number | undefined): void {
    this.#picture = { asked: performance.now() };
    this.#store.follow(iteration === undefined ? undefined : Math.min(iteration, this.last));
  }

  #replay(): void {
    const each = Math.min(REPLAY.slowestMs, REPLAY.ms / (this.last + 1));
    const [passed, wait] = [
      performance.now() - this.#picture.asked,
      Math.max(each, REPLAY.quickestMs),
    ];
    if (passed < wait) {
      this.#timer = setTimeout(() => this.#goOn(), wait - passed);
      return;
    }
    const next = Number(this.shown) + Math.round(clamp(passed, each, REPLAY.slowestMs) / each);
    this.#isReplaying = next < this.last;
    this.#show(next);
  }

  /** A scalar may first be recorded late, so one that the code mentions is given until the end. */
  #reportMissing({ curves, status }: RunSoFar): void {
    const { code = "" } = this.#store.scene;
    const absent = this.#awaited.filter((name) => !curves.some((curve) => curve.name === name));
    this.#awaited = isOver(status)
      ? []
      : absent.filter((name) => code.includes(/\p{L}*/u.exec(name)?.[0] ?? ""));
    for (const name of absent.filter((one) => !this.#awaited.includes(one)))
      this.#store.notify(
        `view.curves has no curve for ${name}, since the run records no such scalar.`,
      );
  }

  async #train(goal: number): Promise<void> {
    const [store, of] = [this.#store, this.#of];
    this.#isAsking = true;
    const outcome = await ask((api) => api.train(store.request(), goal));
    this.#isAsking = false;
    if (of === this.#of) {
      [this.soFar, this.problem] = [outcome?.value ?? this.soFar, outcome?.problem];
      this.#hasCurves = true;
      if (outcome?.value) this.#reportMissing(outcome.value);
    }
    // The worker has its next slice before the page is drawn.
    this.#goOn();
    store.redraw();
  }
}
