// All that someone has entered for one scene. Undo, a lesson's pages and a reload each bring it back whole.

import type { Progress, Scene, TensorSpec } from "../scene/scene.js";

/** Text in a box of numbers. */
export interface TypedNumbers {
  text: string;
  /** The tensor that the text was typed over, or that it was read as. */
  tensor: Partial<TensorSpec> | undefined;
  isRead: boolean;
  /** Where a print has brought its own element type, the one from before. */
  ownType?: TensorSpec["dtype"];
  error?: string;
}

export interface Work {
  /** The scene as it was typed, which may have been refused. */
  scene: Scene;
  /** The last form of it that could be run, if there was one. */
  valid?: Scene;
  /** Steps from this one on have yet to be fitted to a new shape. */
  refitFrom?: number;
  /** The step whose options a form has changed, and which the code has yet to follow. */
  unwritten?: number;
  /** By a tensor's path, text that has not become its cells. */
  unread?: Record<string, TypedNumbers>;
  /** Set if its code was stopped, and so is not to be run until it is edited or asked for. */
  stopped?: { at?: Progress };
}

export const scenesOf = ({ scene, valid }: Work): Scene[] => (valid ? [scene, valid] : [scene]);

export const hasUnread = ({ unread = {} }: Work): boolean => Object.keys(unread).length > 0;
