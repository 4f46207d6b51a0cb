// The public face of `tilescope/element`. The playground implements it.

import type { CodeSceneJSON, SceneJSON } from "./types.js";

/** Captions over scenes, which a reader pages through. */
export interface Lesson {
  /** The newest by default. Its pages' scenes are of this version, unless they state their own. */
  version?: 1 | 2;
  title?: string;
  pages: readonly { caption?: string; scene: SceneJSON | CodeSceneJSON }[];
}

/** A live scene or lesson. It fires `change` when the reader alters it. */
export interface TileScopeElement extends HTMLElement {
  /** The scene as it now stands. Set it to an object or to JSON text. */
  get scene(): SceneJSON;
  set scene(scene: SceneJSON | CodeSceneJSON | string);
  /** The lesson that is open, if any. Set it to an object or to JSON text. */
  get lesson(): Lesson | undefined;
  set lesson(lesson: Lesson | string);
  /** The address of a scene file or a lesson file. */
  src: string;
}

declare global {
  interface HTMLElementTagNameMap {
    "tile-scope": TileScopeElement;
  }
}
