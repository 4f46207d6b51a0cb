// Tells an edit of a scene from another scene.

import type { Scene } from "./scene.js";

/** An edit spreads the old scene, and so keeps this key. JSON and the worker never see it. */
const LINEAGE = Symbol("lineage");

/** Shared by a scene and all that edits have made of it. */
export type Lineage = object;

export const lineageOf = (scene: Scene): Lineage | undefined =>
  (scene as { [LINEAGE]?: Lineage })[LINEAGE];

/** The scene itself if it has a lineage. Otherwise it joins this one, or begins its own. */
export const withLineage = (scene: Scene, lineage: Lineage = {}): Scene =>
  lineageOf(scene) ? scene : Object.assign({ [LINEAGE]: lineage }, scene);
