// Scenes that come from outside, as text.

import { literalNamed } from "../scene/literals.js";
import type { Frame } from "../layout/frame.js";
import { cellName } from "../layout/text.js";
import { withLineage } from "../scene/lineage.js";
import { type Scene, VERSION, compact } from "../scene/scene.js";
import { readView, unusableKeys } from "../scene/view.js";
import { weightAt } from "../scene/weights.js";
import { lostInUpgrade } from "./upgrade.js";

/** Text that could not be opened. It is kept, so that it can be mended. */
export interface Unopened {
  noun: "scene" | "lesson";
  message: string;
  text?: string;
}

export interface Opening {
  /** Called if the text is a scene. */
  done?(): void;
  /** For `JSON.parse`, where cells have come apart from the text. */
  reviver?(key: string, value: unknown): unknown;
}

/** Notices of what a scene opens without. */
export function ignoredSettings(scene: Scene): string[] {
  const keys = unusableKeys(scene.view);
  const unusable = keys.length > 0 ? [`These settings could not be used: ${keys.join(", ")}.`] : [];
  return [...lostInUpgrade(scene), ...unusable];
}

/** Notices of settings that are well formed, but name something that the scene's run lacks. */
export function unmatchedSettings(frame: Frame, { code = "" }: Scene): string[] {
  const knobs = frame.view.knobs
    .map((knob) => (typeof knob === "string" ? knob : knob.variable))
    .filter((name) => !literalNamed(code, name))
    .map(
      (name) => `view.knobs has no slider for ${name}, since the code sets it to no plain number.`,
    );
  return [...unmatchedWeight(frame), ...knobs];
}

function unmatchedWeight(frame: Frame): string[] {
  const { weight } = frame.view;
  // The steps after a run's last iteration have no weights.
  const isKnown = frame.offers && frame.training?.shown !== "after";
  if (!weight || !isKnown || weightAt(frame, weight)) return [];
  const cell = cellName(weight.tensor, weight.index);
  return [
    `view.weight was ignored, since ${cell} is not a cell of a weight that the code updates.`,
  ];
}

/** A scene whose outline the worker can rely on, or why the text is not one. */
export function parseScene(text: string, reviver: Opening["reviver"]): Scene | string {
  try {
    const scene = JSON.parse(text, reviver) as Partial<Scene> | null;
    if (!scene?.input && typeof scene?.code !== "string")
      return 'a scene is an object with an input or code, and a lesson one with "pages"';
    // Answers are filed under an exercise's input, as it was written.
    const input = readView(scene.view).ask || !scene.input ? scene.input : compact(scene.input);
    const tensors = scene.tensors ?? undefined;
    return withLineage({ version: VERSION, steps: [], ...scene, input, tensors });
  } catch (error) {
    return `this is not JSON: ${(error as Error).message}`;
  }
}
