// Brings stored scenes to the newest version. Rust says what changes.

import { Client } from "../engine/client.js";
import { ask } from "../engine/engine.js";
import { type Scene, VERSION } from "../scene/scene.js";
import { readView } from "../scene/view.js";
import type { Work } from "./work.js";
import { Workbook } from "./workbook.js";

/** An edit spreads the old scene, and so keeps this key. JSON and the worker never see it. */
const NOTICES = Symbol("notices");

/** What the browser keeps without a version is of this one. */
export const FIRST_VERSION = 1;

/** What could not be carried over into a scene. */
export const lostInUpgrade = (scene: Scene): string[] =>
  (scene as { [NOTICES]?: string[] })[NOTICES] ?? [];

/** `usual` is the version of a scene that states none. */
export function versioned(scene: Scene, usual: Scene["version"]): Scene {
  const { version = usual, ...rest } = scene;
  return { version, ...rest };
}

/** A scene that cannot be upgraded keeps its version, and running it says why. */
export async function upgraded(stored: Scene, signal?: AbortSignal): Promise<Scene> {
  if (stored.version !== FIRST_VERSION) return stored;
  if (stored.code === undefined) return { ...stored, version: VERSION };
  const client = new Client();
  const outcome = await ask((api) => api.upgrade(client.request(stored), stored.view), signal);
  client.release();
  const scene = { ...stored, ...outcome?.value?.changes, [NOTICES]: outcome?.value?.notices };
  carryAnswers(stored, scene);
  return scene;
}

/** Answers are filed under a scene's placement too, and a placement's answers go by position. */
function carryAnswers(stored: Scene, scene: Scene): void {
  const { ask: asked } = readView(stored.view);
  const [before, after] = [stored, scene].map(({ placement }) => Object.keys(placement ?? {}));
  if (asked && (asked !== "placement" || before?.length === after?.length))
    new Workbook(scene).inherit(new Workbook(stored));
}

/** Upgrades a scene that the browser has kept. */
export const upgradedKept = (scene: Scene): Promise<Scene> =>
  upgraded(versioned(scene, FIRST_VERSION));

export async function upgradedWork(work: Work): Promise<Work> {
  const valid = work.valid && (await upgradedKept(work.valid));
  return { ...work, scene: await upgradedKept(work.scene), valid };
}
