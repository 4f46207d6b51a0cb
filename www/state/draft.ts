// The scene as it was typed, its history, and what is still to be done about the latest edits.

import { withView } from "../scene/edits.js";
import { lineageOf, withLineage } from "../scene/lineage.js";
import { operatorOf } from "../scene/operators.js";
import { type Iteration, type Scene, VERSION } from "../scene/scene.js";
import { type View, pastedOutput, preferences, readView } from "../scene/view.js";
import { isAnotherProgram } from "./coded.js";
import { type Direction, History } from "./history.js";
import type { Opening } from "./opening.js";
import type { TypedNumbers, Work } from "./work.js";

/** Why a new scene came to be drawn. To amend is to go on with the last edit, as typing does. */
export type Cause = "edit" | "amend" | "view" | "open";

/** What is still to be done for edits that have not been drawn yet. */
export interface Pending {
  cause?: Cause;
  refitFrom?: number;
  /** The step whose options a form has changed, and which the code has yet to follow. */
  rewriting?: { at: number; isDone?: boolean };
  opening?: { text: string } & Opening;
  /** Set when other work has taken over, whose last valid scene is not the one that was drawn. */
  origin?: Pick<Work, "valid">;
}

export interface EditOptions {
  /**
   * Edits in a row with the same group undo as one, and each starts from the scene as typed, so a
   * shape that is only passed through on the way to another loses nothing.
   */
  group?: string;
  /** The first step that may be fitted to a new shape. */
  refitFrom?: number;
  /** Whether it takes back part of earlier edits, so that Redo and not Undo reverses it. */
  isUndo?: boolean;
}

/** Stands for edits in a row that have one group. */
export interface Gesture {
  /** Whether they are of the code's text, which may go on for any time. A drag has an end. */
  isTyped: boolean;
}

export const TYPING_CODE = "code";

export const FIRST_SCENE: Scene = {
  version: VERSION,
  ...operatorOf({ op: "pad" }).example,
  view: { selection: { tensor: "y", index: [0, 1] } },
};

export class Draft {
  /** The scene as it is typed, which may be invalid. */
  scene = FIRST_SCENE;
  /** The last scene that ran. */
  valid = FIRST_SCENE;
  pending: Pending = {};
  stopped: Work["stopped"];
  /** By a tensor's path, the text in its box of numbers. */
  typedNumbers: Record<string, TypedNumbers> = {};
  gesture: Gesture | undefined;
  /** Where in a run the reader chose to look. Not every iteration has that place, and the view follows the one on show. */
  place: Pick<View, "step" | "selection"> | undefined;
  readonly history = new History();
  /** The field being typed in, and the scene as typed, before anything was refitted. */
  #typing: { group: string; scene: Scene } | undefined;

  get work(): Work {
    const { origin = { valid: this.valid }, refitFrom, rewriting } = this.pending;
    const unwritten = rewriting?.isDone ? undefined : rewriting?.at;
    const unread = Object.entries(this.typedNumbers).filter(([, one]) => one.error || !one.isRead);
    return {
      scene: this.scene,
      ...origin,
      refitFrom,
      unwritten,
      stopped: this.stopped,
      unread: Object.fromEntries(unread),
    };
  }

  edit(change: (scene: Scene) => Scene, { group, refitFrom, isUndo }: EditOptions): void {
    const continued =
      group !== undefined && this.#typing?.group === group ? this.#typing.scene : undefined;
    if (isUndo) this.history.recordUndone(this.work);
    else if (!continued) this.history.record(this.work);
    if (!continued) this.gesture = { isTyped: group === TYPING_CODE };
    const before = continued ?? this.scene;
    [this.scene, this.stopped, this.place] = [withLineage(change(before)), undefined, undefined];
    const { code, steps, iteration } = this.scene;
    if (
      iteration !== undefined &&
      code !== before.code &&
      isAnotherProgram(before.code ?? "", code ?? "")
    )
      this.scene = { ...this.scene, iteration: undefined };
    const at =
      code !== undefined && code === before.code
        ? steps.findIndex((step, k) => step !== before.steps[k])
        : -1;
    this.#typing = group === undefined ? undefined : { group, scene: this.scene };
    const isBegun = continued && this.pending.cause !== "edit";
    this.pending = {
      cause: isBegun ? "amend" : "edit",
      refitFrom: refitFrom ?? this.pending.refitFrom,
      rewriting: at < 0 ? undefined : { at },
      origin: this.pending.origin,
    };
  }

  /** A change that is no edit of its own, and that further typing must not undo. */
  adjust(change: (scene: Scene) => Scene): void {
    this.scene = change(this.scene);
    if (this.#typing) this.#typing.scene = change(this.#typing.scene);
  }

  look(changes: Partial<View>): void {
    if ("step" in changes || "selection" in changes) this.place = undefined;
    this.adjust((scene) => withView(scene, changes));
    this.pending.cause ??= "view";
  }

  /** Like `look`, this is no edit, although the iteration is stored in the scene and not in its view. */
  nameIteration(iteration: Iteration | undefined): void {
    this.adjust((scene) => ({ ...scene, iteration }));
    this.pending.cause ??= "view";
  }

  endTyping(): void {
    this.#typing = undefined;
  }

  /** Returns the work before or after this one, with the present theme, panels and other ways of looking. */
  travel(direction: Direction): Work | undefined {
    const [work, view] = [this.history.travel(direction, this.work), readView(this.scene.view)];
    if (!work) return undefined;
    const isSameScene = lineageOf(work.scene) === lineageOf(this.scene);
    const { aside, depthOf, depthPin, curves, curveScale } = view;
    const kept = {
      ...preferences(view),
      ...(isSameScene && { ...pastedOutput(view), aside, depthOf, depthPin, curves, curveScale }),
    };
    return { ...work, scene: withView(work.scene, kept) };
  }

  takeUp({ scene, valid, refitFrom, unwritten, unread, stopped }: Work, cause: Cause): void {
    [this.stopped, this.gesture, this.place] = [stopped, undefined, undefined];
    [this.scene, this.typedNumbers, this.#typing] = [withLineage(scene), { ...unread }, undefined];
    const origin = { valid: valid && withLineage(valid, lineageOf(this.scene)) };
    const rewriting = unwritten === undefined ? undefined : { at: unwritten };
    this.pending = { cause, refitFrom, rewriting, origin };
  }

  /** The present scene stays until the one from outside has been judged. */
  beginOpening(opening: NonNullable<Pending["opening"]>, cause: Cause): void {
    const { refitFrom, origin } = this.pending;
    [this.pending, this.#typing] = [{ cause, refitFrom, origin, opening }, undefined];
  }

  finishOpening(opened: Scene): void {
    [this.scene, this.typedNumbers, this.stopped] = [opened, {}, undefined];
    this.place = undefined;
    this.pending = { cause: this.pending.cause, origin: { valid: undefined } };
  }
}
