// One playground's state: the scene being edited, and the last frame that could be drawn of it.

import { Client } from "../engine/client.js";
import { ask } from "../engine/engine.js";
import { askForFrame } from "../engine/frames.js";
import { type Outcome, type Problem, type SceneRequest, describe } from "../engine/protocol.js";
import type { Frame } from "../layout/frame.js";
import { LatestWins } from "../engine/latest.js";
import { Workbook } from "./workbook.js";
import type { Room } from "../layout/fit.js";
import { withView } from "../scene/edits.js";
import { CORE } from "../scene/core-operators.js";
import { fieldName } from "../scene/field-names.js";
import { lineageOf, withLineage } from "../scene/lineage.js";
import { named } from "../scene/overview.js";
import { type Scene, type TensorInfo, asStoredScene, same } from "../scene/scene.js";
import {
  PANELS,
  type Panel,
  type Part,
  type View,
  hiddenParts,
  openPanel,
  pastedOutput,
  preferences,
  readView,
} from "../scene/view.js";
import { linesAbove, listed, losesCrossEntropy, movedTo, withVariablesFollowed } from "./coded.js";
import { History } from "./history.js";
import { type Opening, type Unopened, ignoredSettings, parseScene } from "./opening.js";
import type { Preferences, Settings } from "./preferences.js";
import type { TypedNumbers, Work } from "./work.js";

/** Why a new scene came to be drawn. To amend is to go on with the last edit, as typing does. */
export type Cause = "edit" | "amend" | "view" | "open";

/** A button beside a notice. */
export interface Offer {
  notice: string;
  title: string;
  take(): void;
}

export interface Listener {
  /** Something that is shown has changed. */
  redraw(): void;
  /** Work has begun on what was typed. The field shows that already, so a redraw can wait a moment for the result. */
  typed(): void;
  /** A new, valid scene has been drawn. */
  settled(scene: Scene, cause: Cause): void;
}

/** What is still to be done for edits that have not been drawn yet. */
interface Pending {
  cause?: Cause;
  refitFrom?: number;
  /** The step whose options a form has changed, and which the code has yet to follow. */
  rewriting?: { at: number; isDone?: boolean };
  opening?: { text: string } & Opening;
  /** Set when other work has taken over, whose last valid scene is not the one that was drawn. */
  origin?: Pick<Work, "valid">;
}

const SLOW_MS = 500;

/** The size of a projector's text on a screen of 1280×720. */
const PROJECTED = 1.3;

/** The stage's room, and how many times larger than 1280×720 the playground is. */
export type Space = Omit<Room, "textScale"> & { magnification: number };

export const FIRST_SCENE: Scene = {
  version: 1,
  ...CORE.pad.example,
  view: { selection: { tensor: "y", index: [0, 1] } },
};

export class Store {
  #scene = FIRST_SCENE;
  #frame: Frame | undefined;
  #problem: Problem | undefined;
  #unopened: Unopened | undefined;
  #notices: readonly string[] = [];
  #offers: readonly Offer[] = [];
  #isSlow = false;
  /** Whether an exercise shows its answer, which it does only until it is left. */
  #isRevealed = false;
  readonly #history = new History();
  readonly #client = new Client();
  readonly #jobs = new LatestWins(() => this.#ended());
  readonly #listener: Listener;
  /** The scene that the frame is of. */
  #drawn = FIRST_SCENE;
  #valid = FIRST_SCENE;
  /** Its steps and inputs, which a scene of code does not hold. */
  #became: Pick<Scene, "steps" | "inputs"> = FIRST_SCENE;
  #room: Space = { width: 640, height: 480, magnification: 1 };
  #wantsEveryPanel = false;
  #slowness: ReturnType<typeof setTimeout> | undefined;
  #pending: Pending = {};
  #waiting: (() => void)[] = [];
  /** The field being typed in, and the scene as typed, before anything was refitted. */
  #typing: { group: string; scene: Scene } | undefined;

  /** By a tensor's path, the text in its box of numbers. */
  typedNumbers: Record<string, TypedNumbers> = {};
  readonly preferences: Pick<Preferences, "settings" | "allowsMotion">;
  readonly #preferences: Preferences;

  constructor(listener: Listener, kept: Preferences) {
    this.#listener = listener;
    this.preferences = this.#preferences = kept;
  }

  prefer(changes: Partial<Settings>): void {
    this.#preferences.change(changes);
    if ("projector" in changes) this.look({ projector: false });
    else this.redraw();
  }

  get isProjected(): boolean {
    return this.textScale > 1;
  }

  /** The size of text in figures, where 1 is normal. */
  get textScale(): number {
    return this.#textScaleFor(this.view);
  }

  #textScaleFor({ projector }: View): number {
    return projector || this.preferences.settings.projector
      ? PROJECTED * this.#room.magnification
      : 1;
  }

  /** Why the scene is refused, with the field named as the page names it. */
  get refusal(): string | undefined {
    const problem = this.#problem;
    return problem && describe({ ...problem, path: fieldName(this.#scene, problem.path) });
  }

  /** It may be invalid; `problem` then says why, and `frame` shows the last valid one. */
  get scene(): Scene {
    return this.#scene;
  }

  get frame(): Frame | undefined {
    return this.#frame;
  }

  get problem(): Problem | undefined {
    return this.#problem;
  }

  get unopened(): Unopened | undefined {
    return this.#unopened;
  }

  get notices(): readonly string[] {
    return this.#notices;
  }

  /** Whether the work in hand has gone on long enough to say so. */
  get isSlow(): boolean {
    return this.#isSlow;
  }

  get history(): Pick<History, "canUndo" | "canRedo"> {
    return this.#history;
  }

  get view(): View {
    return readView(this.#scene.view);
  }

  get work(): Work {
    const { origin = { valid: this.#valid }, refitFrom, rewriting } = this.#pending;
    const unwritten = rewriting?.isDone ? undefined : rewriting?.at;
    const unread = Object.entries(this.typedNumbers).filter(([, one]) => one.error || !one.isRead);
    return {
      scene: this.#scene,
      ...origin,
      refitFrom,
      unwritten,
      unread: Object.fromEntries(unread),
    };
  }

  /** The scene that the frame is of. In an exercise, it is the one that problems are drawn from. */
  get authoredScene(): Scene {
    return this.#drawn;
  }

  /** In an exercise, the problem on show. Of code that fails, the lines above the fault. */
  get validScene(): Scene {
    const drawn = this.#frame?.exercise?.drawn;
    return drawn ? { ...this.#drawn, ...drawn } : this.#drawn;
  }

  /** What a link, a file or an embed holds. Code that fails can be stored, but a refused field cannot. */
  get sharedScene(): Scene {
    return this.hasFaultyCode ? asStoredScene(this.#scene) : this.validScene;
  }

  get hasFaultyCode(): boolean {
    return !!this.#problem?.span;
  }

  /** Whether the frame is of an earlier scene, since nothing of the present one can be drawn. */
  get isStale(): boolean {
    return !!this.#problem && this.#drawn === this.work.valid;
  }

  /** Whether a scene from outside is still being judged. */
  get isOpening(): boolean {
    return this.#pending.opening !== undefined;
  }

  /** Whether the steps come from code, and so are added, moved and wired only there. */
  get isCoded(): boolean {
    return this.#scene.code !== undefined;
  }

  get isBusy(): boolean {
    return this.#jobs.isBusy;
  }

  /** Resolves once `validScene` and `problem` are those of the latest edit. */
  async idle(): Promise<void> {
    if (this.isBusy) await new Promise<void>((resolve) => this.#waiting.push(resolve));
  }

  shows(part: Part): boolean {
    return !this.#frame?.exercise && !hiddenParts(this.view).includes(part);
  }

  get panel(): Panel | undefined {
    const exercise = this.#frame?.exercise;
    return exercise ? exercise.placed && "tiles" : openPanel(this.view);
  }

  /** As the frame on show has it. */
  tensor(name: unknown): TensorInfo | undefined {
    return named(this.#frame?.overview, name);
  }

  notify(...notices: string[]): void {
    this.#notices = [...new Set([...this.#notices, ...notices])];
    this.redraw();
  }

  /** Those whose notices still stand. */
  get offers(): readonly Offer[] {
    return this.#offers.filter(({ notice }) => this.#notices.includes(notice));
  }

  offer(offers: Offer[]): void {
    this.#offers = offers;
    this.notify(...offers.map(({ notice }) => notice));
  }

  dismissNotices(): void {
    this.#notices = [];
    this.redraw();
  }

  dismissUnopened(): void {
    this.#unopened = undefined;
    this.redraw();
  }

  /** Shows or hides an exercise's answer. */
  reveal(isRevealed: boolean): void {
    this.#isRevealed = isRevealed;
    this.look({ selection: undefined });
  }

  redraw(): void {
    this.#listener.redraw();
  }

  /**
   * Changes the scene. Edits in a row with the same `group` undo as one, and each starts from the
   * scene as typed, so a shape that is only passed through on the way to another loses nothing.
   */
  edit(
    change: (scene: Scene) => Scene,
    { group, refitFrom }: { group?: string; refitFrom?: number } = {},
  ): void {
    const continued =
      group !== undefined && this.#typing?.group === group ? this.#typing.scene : undefined;
    if (!continued) this.#history.record(this.work);
    const before = continued ?? this.#scene;
    this.#scene = withLineage(change(before));
    const { code, steps } = this.#scene;
    const at =
      code !== undefined && code === before.code
        ? steps.findIndex((step, k) => step !== before.steps[k])
        : -1;
    this.#typing = group === undefined ? undefined : { group, scene: this.#scene };
    this.#notices = [];
    const isBegun = continued && this.#pending.cause !== "edit";
    this.#pending = {
      cause: isBegun ? "amend" : "edit",
      refitFrom: refitFrom ?? this.#pending.refitFrom,
      rewriting: at < 0 ? undefined : { at },
      origin: this.#pending.origin,
    };
    this.#submit(true);
    if (group === undefined) this.redraw();
    else this.#listener.typed();
  }

  /** The next edit is one of its own, even if it is in the same field. */
  endTyping(): void {
    this.#typing = undefined;
    // The next field must start from what was typed in the last.
    if (this.isBusy) this.redraw();
  }

  /** Changes only how the scene is shown. */
  look(changes: Partial<View>): void {
    if ("ask" in changes) this.#isRevealed = false;
    this.#scene = withView(this.#scene, changes);
    if (this.#typing) this.#typing.scene = withView(this.#typing.scene, changes);
    this.#pending.cause ??= "view";
    this.#refresh();
  }

  travel(direction: "undo" | "redo"): void {
    const work = this.#history.travel(direction, this.work);
    if (!work) return;
    const isSameScene = lineageOf(work.scene) === lineageOf(this.#scene);
    const kept = { ...preferences(this.view), ...(isSameScene && pastedOutput(this.view)) };
    this.#takeUp({ ...work, scene: withView(work.scene, kept) }, "edit");
  }

  /** Gives up on work that is taking too long. */
  cancel(): void {
    this.substitute(this.#valid);
  }

  /** Puts a scene that is known to be valid in place of all the work, as one edit. */
  substitute(scene: Scene, cause: Cause = "edit"): void {
    this.#recordPresent();
    this.#unopened = undefined;
    this.#takeUp({ scene, valid: scene }, cause);
  }

  /** Opens JSON from outside. The forms see it only once Rust has found it valid. */
  open(text: string, cause: Cause, opening: Opening = {}): void {
    const { refitFrom, origin } = this.#pending;
    this.#replace(this.#scene, { cause, refitFrom, origin, opening: { text, ...opening } });
  }

  /** Starts afresh on a scene that is known to be valid, or on work that was done in this page. */
  show(work: Work, cause: Cause): void {
    this.#history.clear();
    this.#unopened = undefined;
    this.#takeUp(work, cause);
    this.#notices = ignoredSettings(work.scene);
  }

  refuseToOpen(message: string, text?: string, noun: Unopened["noun"] = "scene"): void {
    this.#unopened = { noun, message, text };
    this.#refresh();
  }

  resize(room: Space): void {
    if (same(room, this.#room)) return;
    this.#room = room;
    this.#refresh();
  }

  set wantsEveryPanel(wanted: boolean) {
    this.#wantsEveryPanel = wanted;
    this.#refresh();
  }

  release(): void {
    this.#client.release();
  }

  request(scene: Scene = { ...this.validScene, ...this.#frame?.exercise?.tried }): SceneRequest {
    return this.#client.request(scene);
  }

  #takeUp({ scene, valid, refitFrom, unwritten, unread }: Work, cause: Cause): void {
    this.typedNumbers = { ...unread };
    const taken = withLineage(scene);
    const origin = { valid: valid && withLineage(valid, lineageOf(taken)) };
    const rewriting = unwritten === undefined ? undefined : { at: unwritten };
    this.#replace(taken, { cause, refitFrom, rewriting, origin });
  }

  #replace(scene: Scene, pending: Pending): void {
    [this.#scene, this.#pending, this.#typing, this.#notices] = [scene, pending, undefined, []];
    this.#isRevealed = false;
    this.#refresh(true);
  }

  #refresh(supersedes = false): void {
    this.#submit(supersedes);
    this.redraw();
  }

  #submit(supersedes: boolean): void {
    this.#jobs.submit((signal) => this.#draw(signal), supersedes);
    this.#slowness ??= setTimeout(() => {
      this.#isSlow = true;
      this.redraw();
    }, SLOW_MS);
  }

  #ended(): void {
    if (!this.isBusy) {
      clearTimeout(this.#slowness);
      [this.#slowness, this.#isSlow] = [undefined, false];
      for (const resolve of this.#waiting.splice(0)) resolve();
    }
    this.redraw();
  }

  #render(
    scene: Scene,
    signal: AbortSignal,
    refitFrom?: number,
  ): Promise<Outcome<Frame> | undefined> {
    const view = readView(scene.view);
    const room = { ...this.#room, textScale: this.#textScaleFor(view) };
    const panels = PANELS.filter((panel) => this.#wantsEveryPanel || panel === openPanel(view));
    const attempt = view.ask && { ...new Workbook(scene).current, isRevealed: this.#isRevealed };
    return askForFrame(() => ({ ...this.request(scene), view, room, panels, refitFrom, attempt }), {
      signal,
      last: this.#frame,
    });
  }

  async #draw(signal: AbortSignal): Promise<void> {
    const { opening, refitFrom } = this.#pending;
    if (opening !== undefined) return this.#drawOpened(opening, signal);
    if (!(await this.#rewrite(signal)))
      return signal.aborted ? undefined : this.#drawLastValid(this.#scene, signal);
    const scene = this.#scene;
    const outcome = await this.#render(scene, signal, refitFrom);
    if (signal.aborted) {
      // Drawing it anyway keeps the picture moving under quick typing.
      this.#frame = outcome?.value ?? this.#frame;
    } else if (outcome?.value) {
      if (this.#followCode(scene, outcome.value)) return this.#draw(signal);
      this.#accept(scene, outcome.value);
    } else {
      this.#problem = outcome?.problem;
      if (!this.hasFaultyCode) this.redraw();
      if (outcome?.problem.span && (await this.#drawLinesAbove(scene, outcome.problem, signal)))
        return;
      await this.#drawLastValid(scene, signal);
    }
  }

  /** Work that has never run gets an empty stage, and not the picture of whatever came before it. */
  async #drawLastValid(refused: Scene, signal: AbortSignal): Promise<void> {
    const { valid } = this.work;
    const outcome = valid && (await this.#render({ ...valid, ...this.#viewOf(refused) }, signal));
    if (signal.aborted) return;
    this.#frame = outcome?.value ?? (valid === this.#drawn ? this.#frame : undefined);
    this.#drawn = valid ?? asStoredScene(refused);
  }

  /** An exercise would hide the editor in which failing code has to be mended. */
  #viewOf(refused: Scene): Pick<Scene, "view"> {
    return { view: (this.hasFaultyCode ? withView(refused, { ask: undefined }) : refused).view };
  }

  /** Brings the rest of the scene into line with edited code. Returns whether that changed it. */
  #followCode(scene: Scene, { listing }: Frame): boolean {
    if (
      !listing ||
      this.#pending.cause === "open" ||
      this.#valid.code === undefined ||
      scene.code === this.#valid.code
    )
      return false;
    const { rewriting } = this.#pending;
    const step = rewriting && movedTo(scene, listing.steps, rewriting.at);
    if (step !== undefined) {
      this.#scene = withView({ ...this.#scene, steps: listing.steps }, { step });
      this.#typing = this.#pending.rewriting = undefined;
      return true;
    }
    // After Undo, the last code that ran is not what this was made from.
    const before = this.#pending.origin ? listing : this.#became;
    const follow = (edited: Scene): Scene => ({
      ...withVariablesFollowed(edited, { steps: before.steps, inputs: before.inputs }, listing),
      ...(losesCrossEntropy(edited, before.steps, listing.steps) && { upstream: undefined }),
    });
    if (same(follow(scene), scene)) return false;
    this.#scene = follow(this.#scene);
    if (this.#typing) this.#typing.scene = follow(this.#typing.scene);
    return true;
  }

  /** Carries a form's change into the code. Returns false if it cannot be. */
  async #rewrite(signal: AbortSignal): Promise<boolean> {
    const [{ rewriting }, scene] = [this.#pending, this.#scene];
    const step = rewriting && !rewriting.isDone ? scene.steps[rewriting.at] : undefined;
    if (!rewriting || !step) return true;
    // Under an error, the steps are those of the lines above it.
    const drawn = this.#frame?.listing?.code ?? "";
    const known = this.#problem?.span && scene.code?.startsWith(drawn) ? drawn : (scene.code ?? "");
    const outcome = await ask(
      (api) => api.rewritten(this.request({ ...scene, code: known }), rewriting.at, step),
      signal,
    );
    if (signal.aborted || !outcome) return false;
    if (outcome.problem) this.#problem = outcome.problem;
    else
      [this.#scene, rewriting.isDone] = [
        { ...this.#scene, code: outcome.value + scene.code?.slice(known.length) },
        true,
      ];
    return !outcome.problem;
  }

  /** Code that fails is kept like any other, and is drawn as far as it works. Returns whether any of it does. */
  async #drawLinesAbove(scene: Scene, problem: Problem, signal: AbortSignal): Promise<boolean> {
    const { cause } = this.#pending;
    this.#pending.cause = undefined;
    if (cause) this.#listener.settled(asStoredScene(scene), cause);
    const code = linesAbove(scene.code ?? "", problem.span?.from ?? 0);
    const above = {
      ...scene,
      ...this.#viewOf(scene),
      code,
      upstream: undefined,
      placement: undefined,
    };
    const outcome = code && code !== scene.code ? await this.#render(above, signal) : undefined;
    if (signal.aborted) return true;
    if (!outcome?.value)
      return !!outcome?.problem.span && this.#drawLinesAbove(above, outcome.problem, signal);
    [this.#frame, this.#drawn] = [outcome.value, asStoredScene(above)];
    this.#scene = withView(listed(this.#scene, outcome.value, this.#pending.rewriting?.at), {
      step: outcome.value.view.step,
    });
    return true;
  }

  async #drawOpened(
    { text, done, reviver }: NonNullable<Pending["opening"]>,
    signal: AbortSignal,
  ): Promise<void> {
    const parsed = parseScene(text, reviver);
    const outcome =
      typeof parsed === "string"
        ? { problem: { path: "", reason: parsed } }
        : await this.#render(parsed, signal);
    if (signal.aborted || !outcome) return;
    if (outcome.problem?.span && typeof parsed !== "string") {
      // Its own editor is the place to mend it.
      this.#makeWayFor(parsed, done);
      return this.#draw(signal);
    }
    if (outcome.problem || typeof parsed === "string") {
      this.#pending.cause = this.#pending.opening = undefined;
      return this.refuseToOpen(describe(outcome.problem as Problem), text);
    }
    this.#makeWayFor(parsed, done);
    this.#accept(parsed, outcome.value);
  }

  /** Before anything has been drawn or refused, there is nothing to go back to. */
  #recordPresent(): void {
    if (this.#frame || this.#problem) this.#history.record(this.work);
  }

  #makeWayFor(opened: Scene, done: Opening["done"]): void {
    this.#recordPresent();
    done?.();
    [this.#scene, this.#unopened, this.typedNumbers] = [opened, undefined, {}];
    this.#pending = { cause: this.#pending.cause, origin: { valid: undefined } };
    this.#notices = ignoredSettings(opened);
  }

  #accept(scene: Scene, frame: Frame): void {
    const { step, input, selection, backward, setAside } = frame.view;
    const { steps, upstream, placement } = frame.fitted;
    this.#drawn = this.#valid = withView(asStoredScene({ ...scene, steps, upstream, placement }), {
      step,
      input,
      selection,
      backward,
      setAside,
    });
    this.#scene = listed(
      { ...this.#valid, steps: frame.listing ? scene.steps : steps },
      frame,
      this.#pending.rewriting?.at,
    );
    [this.#frame, this.#problem] = [frame, undefined];
    this.#became = { steps: frame.steps, inputs: frame.listing?.inputs };
    this.#notices = [...new Set([...this.#notices, ...frame.notices])];
    const { cause } = this.#pending;
    this.#pending = {};
    if (cause) this.#listener.settled(this.#valid, cause);
  }
}
