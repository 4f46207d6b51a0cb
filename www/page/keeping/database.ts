// The browser's database. A record is a scene, a lesson or a model. A part is something large that a
// record refers to, such as a tensor's cells or a file, and is stored once under a key of its own.

import { createStore } from "idb-keyval";

/** Browsers hold parts under this prefix, so it stays although not every part is a tensor. */
const PART = "tensor ";

export const database = createStore("tilescope", "kept");

/** A key starts with the time. */
export const newKey = (): string =>
  `${Date.now()}-${crypto.getRandomValues(new Uint32Array(1))[0]}`;
export const newPartKey = (): string => PART + newKey();
export const isPartKey = (key: string): boolean => key.startsWith(PART);
export const timeOf = (key: string): number => parseInt(key.replace(PART, ""));
