// Marks a scene whose code is to be run only as far as its error.

import type { Scene } from "./scene.js";

/** A copy keeps this key. JSON never has it, so no link or file does. */
const ENDS_AT_ERROR = Symbol("ends at error");

export const upToError = (scene: Scene): Scene => Object.assign({ [ENDS_AT_ERROR]: true }, scene);

export const endsAtError = (scene: Scene): boolean => ENDS_AT_ERROR in scene;
