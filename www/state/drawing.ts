// Turns the draft into a frame or a refusal, and carries back into it what the worker has fitted.

import { ask } from "../engine/engine.js";
import { type Outcome, type Problem, describe, invalid } from "../engine/protocol.js";
import type { Frame } from "../layout/frame.js";
import { MOST_STEPS_OF_A_SMALL_GRAPH } from "../network/network.js";
import { AUTOMATIC, isAutomatic, withView } from "../scene/edits.js";
import { endsAtError, upToError } from "../scene/faulty.js";
import { type Scene, asStoredScene, same } from "../scene/scene.js";
import { LAST_STEP, readView } from "../scene/view.js";
import { listed, losesCrossEntropy, movedTo, withVariablesFollowed } from "./coded.js";
import { type Cause, type Draft, FIRST_SCENE, type Pending } from "./draft.js";
import { linesAbove } from "./lines-above.js";
import type { Notices } from "./notices.js";
import { type Opening, ignoredSettings, parseScene, unmatchedSettings } from "./opening.js";
import type { Renderer } from "./renderer.js";
import { upgraded } from "./upgrade.js";

export interface DrawingListener {
  redraw(): void;
  settled(scene: Scene, cause: Cause): void;
  /** A scene from outside could not be opened. */
  refused(message: string, text: string): void;
}

export class Drawing {
  #frame: Frame | undefined;
  #problem: Problem | undefined;
  #drawn = FIRST_SCENE;
  /** The steps and inputs of the last valid scene, which a scene of code does not hold. */
  #became: Pick<Scene, "steps" | "inputs"> = FIRST_SCENE;
  #hadTensors = true;
  /** How many steps the last valid scene had. */
  #stepCount = 1;
  #wasTraining = false;
  #isNewlyOpened = false;
  /** The clash of shapes that the stage last turned to. */
  #clash: Problem["clash"];
  readonly #draft: Draft;
  readonly #renderer: Renderer;
  readonly #notices: Notices;
  readonly #listener: DrawingListener;

  constructor(draft: Draft, renderer: Renderer, notices: Notices, listener: DrawingListener) {
    [this.#draft, this.#renderer] = [draft, renderer];
    [this.#notices, this.#listener] = [notices, listener];
  }

  get frame(): Frame | undefined {
    return this.#frame;
  }

  get problem(): Problem | undefined {
    return this.#problem;
  }

  /** The scene that the frame is of. */
  get drawn(): Scene {
    return this.#drawn;
  }

  /** A half-typed line does not make a network small, or the page would change its shape at each key. */
  get isNetwork(): boolean {
    const { exercise, listing, steps = [] } = this.#frame ?? {};
    const count = (listing?.steps ?? (this.#frame?.survey ? this.#drawn.steps : steps)).length;
    // A scene that asks for the map has it as soon as there is anything to draw.
    const most = readView(this.#drawn.view).aside === "map" ? 1 : MOST_STEPS_OF_A_SMALL_GRAPH;
    if (this.isTraining) return true;
    return !exercise && Math.max(count, this.hasFaultyCode ? this.#stepCount : 0) > most;
  }

  /** A half-typed line does not take away a run's curves either. */
  get isTraining(): boolean {
    const isMending = this.hasFaultyCode && !!this.#frame && !!this.#draft.work.valid;
    return isMending ? this.#wasTraining : !!this.#frame?.training;
  }

  get hasFaultyCode(): boolean {
    const { span, kind, isTooLarge } = this.#problem ?? {};
    return !!span || kind === "stopped" || (!!isTooLarge && this.#draft.scene.code !== undefined);
  }

  /** Leaves the code in its editor, and not run. Returns false if the scene in hand has none. */
  stop(): boolean {
    const { opening } = this.#draft.pending;
    const scene = opening ? parseScene(opening.text, opening.reviver) : this.#draft.scene;
    if (typeof scene === "string" || scene.code === undefined) return false;
    if (opening) this.#makeWayFor(scene, opening.done);
    this.#draft.stopped = { at: this.#renderer.progress };
    return true;
  }

  #drawStopped(): void {
    this.#problem = { kind: "stopped", path: "", reason: "the code was stopped" };
    this.#drawn = this.#draft.scene = asStoredScene(this.#draft.scene);
    this.#frame = undefined;
    this.#settleFaulty(this.#drawn);
  }

  /** Code that fails is kept like any other. */
  #settleFaulty(scene: Scene): void {
    const { cause } = this.#draft.pending;
    this.#draft.pending.cause = undefined;
    if (cause) this.#listener.settled(asStoredScene(scene), cause);
  }

  /** Before anything has been drawn or refused, there is nothing to go back to. */
  recordPresent(): void {
    if (this.#frame || this.#problem) this.#draft.history.record(this.#draft.work);
  }

  async draw(signal: AbortSignal): Promise<void> {
    const { opening, refitFrom } = this.#draft.pending;
    if (opening !== undefined) return this.#drawOpened(opening, signal);
    if (this.#draft.stopped) return this.#drawStopped();
    if (this.#problem?.kind === "stopped") this.#problem = undefined;
    if (!(await this.#rewrite(signal)))
      return signal.aborted ? undefined : this.#drawLastValid(this.#draft.scene, signal);
    const { scene } = this.#draft;
    const outcome = await this.#render(scene, signal, refitFrom);
    if (signal.aborted) {
      // Drawing it anyway keeps the picture moving under quick typing.
      this.#frame = outcome?.value ?? this.#frame;
    } else if (outcome?.value) {
      if (this.#followCode(scene, outcome.value) || this.#avoidCancelling(scene, outcome.value))
        return this.draw(signal);
      this.#accept(scene, outcome.value);
    } else {
      this.#problem = outcome?.problem;
      if (outcome && this.hasFaultyCode) {
        this.#settleFaulty(scene);
        if (await this.#drawUpToFault(scene, outcome.problem, signal)) return;
      } else this.#listener.redraw();
      await this.#drawLastValid(scene, signal);
    }
  }

  #render(
    scene: Scene,
    signal: AbortSignal,
    refitFrom?: number,
  ): Promise<Outcome<Frame> | undefined> {
    return this.#renderer.render(scene, { signal, last: this.#frame, refitFrom });
  }

  /** Work that has never run gets an empty stage, and not the picture of whatever came before it. */
  async #drawLastValid(refused: Scene, signal: AbortSignal): Promise<void> {
    const { valid } = this.#draft.work;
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
      this.#draft.pending.cause === "open" ||
      this.#draft.valid.code === undefined ||
      scene.code === this.#draft.valid.code
    )
      return false;
    const { rewriting } = this.#draft.pending;
    const step = rewriting && movedTo(scene, listing.steps, rewriting.at);
    if (step !== undefined) {
      this.#draft.scene = withView({ ...this.#draft.scene, steps: listing.steps }, { step });
      this.#draft.pending.rewriting = undefined;
      this.#draft.endTyping();
      return true;
    }
    // After Undo, the last code that ran is not what this was made from.
    const before = this.#draft.pending.origin ? listing : this.#became;
    const follow = (edited: Scene): Scene => ({
      ...withVariablesFollowed(edited, { steps: before.steps, inputs: before.inputs }, listing),
      ...(losesCrossEntropy(edited, before.steps, listing.steps) && { upstream: undefined }),
    });
    if (same(follow(scene), scene)) return false;
    this.#draft.adjust(follow);
    return true;
  }

  /**
   * An upstream gradient of ones cancels out after a softmax, for example. If an edit has led to that,
   * and ones are only the default, this makes the upstream gradient automatic. Returns whether it did.
   */
  #avoidCancelling(scene: Scene, { overview, steps }: Frame): boolean {
    const { cause, origin } = this.#draft.pending;
    // Undo and Redo bring work back as it was.
    const isEdit = (cause === "edit" || cause === "amend") && !origin;
    const [before, after] = [this.#became.steps, steps].map((all) => all.map(({ op }) => op));
    if (!isEdit || scene.upstream || !overview.cancelled || same(before, after)) return false;
    this.#draft.adjust((edited) => ({ ...edited, upstream: AUTOMATIC }));
    return true;
  }

  /** Carries a form's change into the code. Returns false if it cannot be. */
  async #rewrite(signal: AbortSignal): Promise<boolean> {
    const [{ rewriting }, { scene }] = [this.#draft.pending, this.#draft];
    const step = rewriting && !rewriting.isDone ? scene.steps[rewriting.at] : undefined;
    if (!rewriting || !step) return true;
    // Under an error, the steps are those of what ran before it.
    const drawn = this.#frame?.listing?.code ?? "";
    const known = this.#problem?.span && scene.code?.startsWith(drawn) ? drawn : (scene.code ?? "");
    const shown = { ...scene, iteration: this.#frame?.fitted.iteration };
    const isCut = this.#problem?.span && this.#problem !== this.#frame?.training?.fault;
    const ran = isCut ? upToError({ ...shown, code: known }) : shown;
    const outcome = await ask(
      (api) => api.rewritten(this.#renderer.client.request(ran), rewriting.at, step),
      signal,
    );
    if (signal.aborted || !outcome) return false;
    if (outcome.problem) this.#problem = outcome.problem;
    else
      [this.#draft.scene, rewriting.isDone] = [
        { ...this.#draft.scene, code: outcome.value + scene.code?.slice(known.length) },
        true,
      ];
    return !outcome.problem;
  }

  /** Draws code that fails as far as it works. Returns whether any of it does. */
  async #drawUpToFault(scene: Scene, problem: Problem, signal: AbortSignal): Promise<boolean> {
    // The lines above are nearly too large themselves, and would delay the offer of shapes alone.
    if (problem.isTooLarge) return false;
    const isCut = endsAtError(scene) || problem.kind === "limit";
    const code = isCut ? linesAbove(scene.code ?? "", problem) : scene.code;
    if (!code || (isCut && code === scene.code)) return false;
    const above = upToError({
      ...scene,
      ...this.#viewOf(scene),
      code,
      upstream: isAutomatic(scene) ? AUTOMATIC : undefined,
      placement: undefined,
    });
    // The last step that ran has usually made one of the two tensors.
    const isNewClash = problem.clash && !same(problem.clash, this.#clash);
    const shown = isNewClash ? withView(above, { step: LAST_STEP }) : above;
    const outcome = await this.#render(shown, signal);
    if (signal.aborted) return true;
    if (!outcome?.value)
      return !!outcome?.problem.span && this.#drawUpToFault(above, outcome.problem, signal);
    // Otherwise the stage and the panels would come and go while the first tensor's line is edited.
    if (outcome.value.listing?.hasTensors === false && this.#hadTensors && this.#draft.work.valid)
      return false;
    [this.#frame, this.#drawn] = [outcome.value, asStoredScene(above)];
    this.#clash = problem.clash;
    const step = outcome.value.survey ? 0 : outcome.value.view.step;
    this.#draft.scene = listed(this.#draft.scene, outcome.value, this.#draft.pending.rewriting?.at);
    this.#draft.adjust((edited) => withView(edited, { step }));
    return true;
  }

  async #drawOpened(
    { text, done, reviver }: NonNullable<Pending["opening"]>,
    signal: AbortSignal,
  ): Promise<void> {
    const stored = parseScene(text, reviver);
    const parsed = typeof stored === "string" ? stored : await upgraded(stored, signal);
    if (signal.aborted) return;
    const outcome =
      typeof parsed === "string"
        ? { problem: invalid(parsed) }
        : await this.#render(parsed, signal);
    if (signal.aborted || !outcome) return;
    const isOfCode = outcome.problem?.span ?? outcome.problem?.isTooLarge;
    if (isOfCode && typeof parsed !== "string" && parsed.code !== undefined) {
      // Its own editor is the place to mend it.
      this.#makeWayFor(parsed, done);
      return this.draw(signal);
    }
    if (outcome.problem || typeof parsed === "string") {
      this.#draft.pending.cause = this.#draft.pending.opening = undefined;
      return this.#listener.refused(describe(outcome.problem as Problem), text);
    }
    this.#makeWayFor(parsed, done);
    this.#accept(parsed, outcome.value);
  }

  #makeWayFor(opened: Scene, done: Opening["done"]): void {
    this.recordPresent();
    done?.();
    this.#draft.finishOpening(opened);
    this.#notices.unopened = undefined;
    this.#notices.clear();
    this.reportIgnored(opened);
  }

  /** Tells of the settings that a newly opened scene cannot use. Some are known only once it has run. */
  reportIgnored(opened: Scene): void {
    this.#notices.add(ignoredSettings(opened));
    this.#isNewlyOpened = true;
  }

  #accept(scene: Scene, frame: Frame): void {
    const { step, input, selection, backward, setAside } = frame.view;
    const { steps, upstream, placement } = frame.fitted;
    const { iteration } = frame.training || frame.exercise ? scene : frame.fitted;
    this.#drawn = this.#draft.valid = withView(
      asStoredScene({
        ...scene,
        steps,
        upstream,
        placement,
        iteration,
      }),
      {
        step,
        input,
        selection,
        backward,
        setAside,
      },
    );
    this.#draft.scene = listed(
      { ...this.#draft.valid, steps: frame.listing ? scene.steps : steps },
      frame,
      this.#draft.pending.rewriting?.at,
    );
    [this.#frame, this.#problem, this.#clash] = [frame, frame.training?.fault, undefined];
    // The iterations before a fault are of the code as it stands, so they are not stale.
    if (this.#problem) this.#drawn = { ...this.#drawn };
    this.#wasTraining = !!frame.training;
    const asked = readView(scene.view);
    if (frame.training) this.#draft.place ??= { step: asked.step, selection: asked.selection };
    this.#became = { steps: frame.steps, inputs: frame.listing?.inputs };
    this.#stepCount = (frame.listing?.steps ?? steps).length;
    this.#hadTensors = frame.listing?.hasTensors !== false;
    this.#notices.add(frame.notices);
    if (this.#isNewlyOpened) this.#notices.add(unmatchedSettings(frame, scene));
    this.#isNewlyOpened = false;
    const { cause } = this.#draft.pending;
    this.#draft.pending = {};
    if (cause) this.#listener.settled(this.#draft.valid, cause);
  }
}
