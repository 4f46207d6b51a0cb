// One playground's state, as its views and controls see it. The parts are in the files beside this.

import { type Problem, type SceneRequest, describe } from "../engine/protocol.js";
import { type Frame, hasCells } from "../layout/frame.js";
import type { Network } from "../network/network.js";
import { networkOf } from "../network/of-scene.js";
import { withView } from "../scene/edits.js";
import { fieldName } from "../scene/field-names.js";
import { named } from "../scene/overview.js";
import {
  type Iteration,
  type Progress,
  type Scene,
  type TensorInfo,
  asStoredScene,
  same,
} from "../scene/scene.js";
import { givenTitle } from "../scene/titles.js";
import {
  type Aside,
  LAST_STEP,
  type Panel,
  type View,
  type ViewPart,
  hiddenParts,
  openPanel,
  readView,
} from "../scene/view.js";
import { Activity } from "./activity.js";
import { offeredAsides, shownAside } from "./asides.js";
import { type Cause, Draft, type EditOptions, type Gesture } from "./draft.js";
import { Drawing } from "./drawing.js";
import type { Direction, History } from "./history.js";
import { Notices, type Offer } from "./notices.js";
import type { Opening, Unopened } from "./opening.js";
import type { Preferences, Settings } from "./preferences.js";
import { Renderer, type Space } from "./renderer.js";
import type { TypedNumbers, Work } from "./work.js";

export interface Listener {
  /** Something that is shown has changed. */
  redraw(): void;
  /** Work has begun on what was typed. The field shows that already, so a redraw can wait a moment for the result. */
  typed(): void;
  /** A new, valid scene has been drawn. */
  settled(scene: Scene, cause: Cause): void;
}

export class Store {
  readonly #draft = new Draft();
  readonly #notices = new Notices();
  readonly #activity = new Activity(() => this.redraw());
  readonly #renderer: Renderer;
  readonly #drawing: Drawing;
  readonly #listener: Listener;
  readonly #preferences: Preferences;
  readonly #chores = new Set<Promise<unknown>>();
  #wantsControls = false;
  readonly preferences: Pick<Preferences, "settings" | "allowsMotion">;

  constructor(listener: Listener, kept: Preferences) {
    this.#listener = listener;
    this.preferences = this.#preferences = kept;
    this.#renderer = new Renderer(kept, () => this.isSlow && this.redraw());
    this.#drawing = new Drawing(this.#draft, this.#renderer, this.#notices, {
      redraw: () => this.redraw(),
      settled: (scene, cause) => listener.settled(scene, cause),
      refused: (message, text) => this.refuseToOpen(message, text),
    });
  }

  prefer(changes: Partial<Settings>): void {
    this.#preferences.change(changes);
    if ("projector" in changes) this.look({ projector: false });
    else this.redraw();
  }

  get isProjected(): boolean {
    return this.textScale > 1;
  }

  /** A projector shows the picture alone, unless an author chose the parts or something must be mended. */
  get hidesControls(): boolean {
    const isNeeded =
      this.#wantsControls || this.view.hide.length > 0 || this.view.spotlight || this.problem;
    return this.isProjected && !isNeeded && this.hasTensors;
  }

  showControls(isWanted: boolean): void {
    this.#wantsControls = isWanted;
    this.redraw();
  }

  /** The size of text in figures, where 1 is normal. */
  get textScale(): number {
    return this.#renderer.textScale(this.view);
  }

  /** Why the scene is refused, with the field named as the page names it. */
  get refusal(): string | undefined {
    const problem = this.#drawing.problem;
    return problem && describe({ ...problem, path: fieldName(this.#draft.scene, problem.path) });
  }

  /** The scene as it was typed. It may be invalid; `problem` then says why, and `frame` shows the last valid one. */
  get scene(): Scene {
    return this.#draft.scene;
  }

  get frame(): Frame | undefined {
    return this.#drawing.frame;
  }

  get problem(): Problem | undefined {
    return this.#drawing.problem;
  }

  get unopened(): Unopened | undefined {
    return this.#notices.unopened;
  }

  get notices(): readonly string[] {
    return this.#notices.texts;
  }

  /** Whether the work in hand has gone on long enough to say so. */
  get isSlow(): boolean {
    return this.#activity.isSlow;
  }

  /** How far that work has got, if it is known. Of code that is stopped, how far it got. */
  get progress(): Progress | undefined {
    return this.#draft.stopped ? this.#draft.stopped.at : this.#renderer.progress;
  }

  get isStopped(): boolean {
    return this.#drawing.problem?.kind === "stopped";
  }

  /** Whether going back to the last valid scene could lose code. */
  get runsNewCode(): boolean {
    const { scene, work } = this.#draft;
    return (
      this.isOpening ||
      (this.isCoded &&
        (!this.frame || scene.code !== work.valid?.code || work.valid !== this.#draft.valid))
    );
  }

  get history(): Pick<History, "canUndo" | "canRedo"> {
    return this.#draft.history;
  }

  get view(): View {
    return readView(this.#draft.scene.view);
  }

  get work(): Work {
    return this.#draft.work;
  }

  /** By a tensor's path, the text in its box of numbers. */
  get typedNumbers(): Record<string, TypedNumbers> {
    return this.#draft.typedNumbers;
  }

  /** The scene that the frame is of. In an exercise, it is the one that problems are drawn from. */
  get authoredScene(): Scene {
    return this.#drawing.drawn;
  }

  /** The scene on the stage: an exercise's present problem, the lines above a fault, or one iteration of a run. */
  get validScene(): Scene {
    const { frame } = this.#drawing;
    const scene = this.#problemScene;
    const { iteration } = frame && !frame.exercise ? frame.fitted : scene;
    return iteration === scene.iteration ? scene : { ...scene, iteration };
  }

  get #problemScene(): Scene {
    const drawn = this.#drawing.frame?.exercise?.drawn;
    return drawn ? { ...this.#drawing.drawn, ...drawn } : this.#drawing.drawn;
  }

  /** Whether the engine broke, or could not be fetched. That says nothing against the scene. */
  get hasEngineFailed(): boolean {
    return this.#drawing.problem?.kind === "failed";
  }

  /** What a link, a file or an embed holds. Code that fails can be stored, but a refused field cannot. */
  get sharedScene(): Scene {
    const isAsTyped = this.hasFaultyCode || this.hasEngineFailed;
    return isAsTyped ? asStoredScene(this.#draft.scene) : this.#problemScene;
  }

  /** The iteration on show, if the program has several. */
  get iteration(): Iteration | undefined {
    return this.#drawing.frame?.training?.shown;
  }

  get isTraining(): boolean {
    return this.#drawing.isTraining;
  }

  /** The drag or the typing that the latest edit belongs to. */
  get gesture(): Gesture | undefined {
    return this.#draft.gesture;
  }

  get hasFaultyCode(): boolean {
    return this.#drawing.hasFaultyCode;
  }

  /** Whether the frame is of an earlier scene, since nothing of the present one can be drawn. */
  get isStale(): boolean {
    return !!this.#drawing.problem && this.#drawing.drawn === this.work.valid;
  }

  /** Whether a scene from outside is still being judged. */
  get isOpening(): boolean {
    return this.#draft.pending.opening !== undefined;
  }

  /** Whether the steps come from code, and so are added, moved and wired only there. */
  get isCoded(): boolean {
    return this.#draft.scene.code !== undefined;
  }

  /** False for code that makes no tensor, which has only its output to show. */
  get hasTensors(): boolean {
    const { frame, problem } = this.#drawing;
    if (frame?.survey) return false;
    return !!problem?.clash || (frame ? hasCells(frame) : !this.hasFaultyCode);
  }

  get isBusy(): boolean {
    return this.#activity.isBusy;
  }

  /** Whether the page is waiting for something other than its scene, such as a part of its own code. */
  get hasChores(): boolean {
    return this.#chores.size > 0;
  }

  /** The page counts as busy until this ends, and is then redrawn. Edits do not wait for it. */
  busyWith<T>(chore: Promise<T>): Promise<T> {
    this.#chores.add(chore);
    return chore.finally(() => {
      this.#chores.delete(chore);
      this.redraw();
    });
  }

  /** Resolves once `validScene` and `problem` are those of the latest edit. */
  idle(): Promise<void> {
    return this.#activity.idle();
  }

  shows(part: ViewPart): boolean {
    return !this.#drawing.frame?.exercise && !hiddenParts(this.view).includes(part);
  }

  /** Whether the scene on show has devices in place of tiles. */
  get isOnMesh(): boolean {
    return !!this.#drawing.frame?.overview.mesh;
  }

  get panel(): Panel | undefined {
    const exercise = this.#drawing.frame?.exercise;
    if (exercise) return exercise.placed && "tiles";
    return this.hasTensors && this.aside === "panel"
      ? openPanel(this.view, this.isOnMesh)
      : undefined;
  }

  /** None in an exercise, or before anything has run. */
  get network(): Network | undefined {
    const { frame } = this.#drawing;
    const scene = this.isCoded ? this.#drawing.drawn : this.#draft.scene;
    return frame && !frame.exercise ? networkOf(scene, frame) : undefined;
  }

  /** Whether the page is laid out as code, map and stage. */
  get isNetwork(): boolean {
    return this.#drawing.isNetwork;
  }

  /** What can stand beside the stage, in the order of its tabs. */
  get asides(): Aside[] {
    return offeredAsides(this);
  }

  get aside(): Aside | undefined {
    return shownAside(this.asides, this.view, this.isNetwork);
  }

  /** The tensor with this name, in the frame on show. */
  tensor(name: unknown): TensorInfo | undefined {
    return named(this.#drawing.frame?.overview, name);
  }

  /** What people call the tensor with this name. */
  title(name: string): string {
    return this.tensor(name)?.title ?? givenTitle(this.scene, name);
  }

  notify(...notices: string[]): void {
    this.#notices.add(notices);
    this.redraw();
  }

  get offers(): readonly Offer[] {
    return this.#notices.offers;
  }

  offer(offers: Offer[]): void {
    this.#notices.offer(offers);
    this.redraw();
  }

  dismissNotices(): void {
    this.#notices.clear();
    this.redraw();
  }

  dismissUnopened(): void {
    this.#notices.unopened = undefined;
    this.redraw();
  }

  /** Shows or hides an exercise's answer. */
  reveal(isRevealed: boolean): void {
    this.#renderer.isRevealed = isRevealed;
    this.look({ selection: undefined });
  }

  redraw(): void {
    this.#listener.redraw();
  }

  edit(change: (scene: Scene) => Scene, options: EditOptions = {}): void {
    this.#draft.edit(change, options);
    // The new run is shown as far as it has got.
    if (this.#renderer.followed !== undefined) this.#renderer.followed = Infinity;
    this.#notices.clear();
    this.#submit(true);
    if (options.group === undefined) this.redraw();
    else this.#listener.typed();
  }

  /** Runs an edit that has to ask the worker first. Slow work is interrupted, so that the question need not wait. */
  async prepare(edit: () => Promise<void>): Promise<void> {
    const done = this.#activity.run(edit);
    this.redraw();
    if (this.isSlow) this.#submit(true);
    await done;
  }

  /** The next edit is one of its own, even if it is in the same field. */
  endTyping(): void {
    this.#draft.endTyping();
    // The next field must start from what was typed in the last.
    if (this.isBusy) this.redraw();
  }

  /** Changes only how the scene is shown. */
  look(changes: Partial<View>): void {
    if ("ask" in changes) this.#renderer.isRevealed = false;
    // An exercise is about the numbers on show.
    if (changes.ask && this.iteration !== undefined) this.#draft.nameIteration(this.iteration);
    this.#draft.look(changes);
    this.#refresh();
  }

  /** Pins the scene to an iteration, or unpins it so that the run goes on from `followed`. Undo ignores it. */
  showIteration(iteration: Iteration | undefined, followed?: number): void {
    // What follows the last iteration begins with its update, and ends with what the program made of it all.
    const closing = iteration === "after" ? { step: LAST_STEP, selection: undefined } : undefined;
    this.#draft.nameIteration(iteration);
    this.#redrawRun(followed, closing);
  }

  /** Draws a run again. Unless the scene is pinned to an iteration, it shows this one. */
  follow(iteration?: number): void {
    this.#redrawRun(iteration);
  }

  #redrawRun(followed = this.#renderer.followed, place = this.#draft.place ?? {}): void {
    this.#draft.adjust((scene) => withView(scene, place));
    this.#renderer.followed = followed;
    this.#refresh();
  }

  travel(direction: Direction): void {
    const work = this.#draft.travel(direction);
    if (work) this.#takeUp(work, "edit");
  }

  /**
   * Follows an undo or a redo in the code editor, whose own history has finer steps. If Undo or Redo
   * leads to this very code, that is what happens.
   */
  retraceCode(code: string, direction: Direction): void {
    const way = ([direction, "undo", "redo"] as const).find(
      (own) => this.#draft.history.next(own)?.scene.code === code,
    );
    if (way) this.travel(way);
    else this.edit((scene) => ({ ...scene, code }), { refitFrom: 0, isUndo: direction === "undo" });
  }

  /** Gives up on work that is taking too long. New code stays, and anything else is taken back. */
  cancel(): void {
    if (this.runsNewCode && this.#drawing.stop()) this.#refresh(true);
    else this.substitute(this.#draft.valid);
  }

  runAgain(): void {
    this.#draft.stopped = undefined;
    this.#draft.pending.cause ??= "view";
    this.#refresh();
  }

  /** Puts a scene that is known to be valid in place of all the work, as one edit. */
  substitute(scene: Scene, cause: Cause = "edit"): void {
    this.#drawing.recordPresent();
    this.#notices.unopened = undefined;
    this.#takeUp({ scene, valid: scene }, cause);
  }

  /** Opens JSON from outside. The forms see it only once Rust has found it valid. */
  open(text: string, cause: Cause, opening: Opening = {}): void {
    this.#draft.beginOpening({ text, ...opening }, cause);
    this.#startAfresh();
  }

  /** Starts afresh on a scene that is known to be valid, or on work that was done in this page. */
  show(work: Work, cause: Cause): void {
    this.#draft.history.clear();
    this.#notices.unopened = undefined;
    this.#takeUp(work, cause);
    this.#drawing.reportIgnored(work.scene);
  }

  refuseToOpen(message: string, text?: string, noun: Unopened["noun"] = "scene"): void {
    this.#notices.unopened = { noun, message, text };
    this.#refresh();
  }

  resize(room: Space): void {
    if (same(room, this.#renderer.room)) return;
    this.#renderer.room = room;
    this.#refresh();
  }

  set wantsEveryPanel(wanted: boolean) {
    this.#renderer.wantsEveryPanel = wanted;
    this.#refresh();
  }

  release(): void {
    this.#renderer.client.release();
  }

  request(scene: Scene = { ...this.validScene, ...this.frame?.exercise?.tried }): SceneRequest {
    return this.#renderer.client.request(scene);
  }

  #takeUp(work: Work, cause: Cause): void {
    this.#draft.takeUp(work, cause);
    this.#startAfresh();
  }

  #startAfresh(): void {
    this.#notices.clear();
    this.#renderer.isRevealed = false;
    this.#renderer.followed = undefined;
    this.#refresh(true);
  }

  #refresh(supersedes = false): void {
    this.#submit(supersedes);
    this.redraw();
  }

  #submit(supersedes: boolean): void {
    this.#activity.submit((signal) => this.#drawing.draw(signal), supersedes);
  }
}
