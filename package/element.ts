// The public face of `tilescope/element`. The playground implements it.

import type { SceneJSON } from "./types.js";

/** A live scene. It fires `change` when the reader alters it. */
export interface TileScopeElement extends HTMLElement {
  /** The scene as it now stands. Set it to an object or to JSON text. */
  get scene(): SceneJSON;
  set scene(scene: SceneJSON | string);
  /** The address of a scene file. */
  src: string;
}

declare global {
  interface HTMLElementTagNameMap {
    "tile-scope": TileScopeElement;
  }
}
