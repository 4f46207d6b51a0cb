// Scenes and lessons that are too large for a link stay in the browser, and the address names them.

import { createStore, delMany, get, keys, set } from "idb-keyval";
import type { Lesson } from "../lessons/lesson.js";
import type { Scene, TensorSpec } from "../scene/scene.js";

export const KEPT_DAYS = 30;
/** Going back reaches this many of a visit's large scenes. */
const HISTORY_DEPTH = 20;

/** A scene's input is stored apart, since most edits leave it alone and it may take many megabytes. */
type Record = { lesson: Lesson } | { scene: Omit<Scene, "input">; input: string };

/** What is stored for code that makes all its own tensors. */
const NO_INPUT = {};

const database = createStore("tilescope", "kept");
const inputKeys = new WeakMap<object, string>();
const lessonKeys = new WeakMap<Lesson, string>();
/** What this visit has stored, oldest first. */
const stored: { key: string; input: string }[] = [];
let swept: Promise<void> | undefined;

/** A key starts with the time, by which old ones are found. */
const newKey = (): string => `${Date.now()}-${crypto.getRandomValues(new Uint32Array(1))[0]}`;

/**
 * Gives the key to find it by, and rejects if the browser will not store it.
 * `replaces` says that the last scene kept is no longer needed.
 */
export async function keep(linked: Scene | Lesson, replaces: boolean): Promise<string> {
  await (swept ??= sweep());
  if ("pages" in linked) {
    const key = lessonKeys.get(linked) ?? (await put({ lesson: linked }));
    lessonKeys.set(linked, key);
    return key;
  }
  const { input: tensor = NO_INPUT, ...scene } = linked;
  const input =
    stored.find((one) => one.input === inputKeys.get(tensor))?.input ?? (await put(tensor));
  inputKeys.set(tensor, input);
  const replaced =
    replaces && location.hash.includes(stored.at(-1)?.key ?? "none") ? stored.pop() : undefined;
  const key = await put({ scene, input }, replaced?.key);
  stored.push({ key, input });
  const dropped = [
    ...(replaced ? [replaced] : []),
    ...stored.splice(0, stored.length - HISTORY_DEPTH),
  ];
  const needed = new Set(stored.flatMap((one) => [one.key, one.input]));
  await delMany(
    dropped.flatMap((one) => [one.key, one.input]).filter((old) => !needed.has(old)),
    database,
  );
  return key;
}

export async function recover(key: string): Promise<Scene | Lesson> {
  const record = await get<Record>(key, database);
  if (record && "lesson" in record) return record.lesson;
  const input = record && (await get<TensorSpec | typeof NO_INPUT>(record.input, database));
  if (!input)
    throw new Error(
      `it was too large for a link, and was kept only in the browser that made it, for ${KEPT_DAYS} days`,
    );
  return "dtype" in input ? { ...record.scene, input: input as TensorSpec } : record.scene;
}

async function put(value: object, key = newKey()): Promise<string> {
  await set(key, value, database);
  return key;
}

async function sweep(): Promise<void> {
  const oldest = Date.now() - KEPT_DAYS * 24 * 60 * 60 * 1000;
  await delMany(
    (await keys<string>(database)).filter((key) => parseInt(key) < oldest),
    database,
  );
}
