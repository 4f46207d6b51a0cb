// Scenes and lessons that are too large for a link stay in the browser until they are removed, and
// the address names them.

import { delMany, get, getMany, keys, set } from "idb-keyval";
import type { Lesson } from "../../lessons/lesson.js";
import type { Scene, TensorSpec } from "../../scene/scene.js";
import { upgradedKept } from "../../state/upgrade.js";
import {
  database,
  isTensorKey,
  newKey,
  restoreTensors,
  stubsIn,
  timeOf,
  withCells,
  withStubs,
} from "./tensors.js";

/** Cells that no kept scene has are left for this long, as a tab may need them after a reload. */
const STRAY_CELLS_MS = 30 * 24 * 60 * 60 * 1000;

/** Where there is an `input`, it is the key of a record that holds x, or else nothing. */
export type KeptRecord = { lesson: Lesson } | { scene: Scene; input?: string };

let swept: Promise<void> | undefined;

/**
 * Gives the key to find it by, and rejects if the browser will not store it.
 * `replaced` is the key of an earlier state of the same scene, whose place it takes.
 */
export async function keep(linked: Scene | Lesson, replaced?: string): Promise<string> {
  await (swept ??= removeStrayCells());
  if ("pages" in linked) {
    const key = newKey();
    await set(key, { lesson: linked }, database);
    return key;
  }
  await restoreTensors(linked);
  const old = replaced ? await get<KeptRecord>(replaced, database) : undefined;
  const key = replaced && old && "scene" in old ? replaced : newKey();
  await set(key, { scene: withStubs(linked) }, database);
  if (old && key === replaced) await removeUnshared(partsOf(old));
  return key;
}

export async function recover(key: string): Promise<Scene | Lesson> {
  const record = await get<KeptRecord>(key, database);
  if (record && "lesson" in record) return record.lesson;
  const input = record?.input ? await get<Partial<TensorSpec>>(record.input, database) : {};
  const scene = record && input && (await withCells(record.scene));
  if (!scene)
    throw new Error(
      "it was too large for a link, and is kept only in the browser that made it, until it is removed there",
    );
  return upgradedKept(input.dtype ? { ...scene, input: input as TensorSpec } : scene);
}

/** By key, newest first. */
export async function everythingKept(): Promise<[string, KeptRecord][]> {
  const names = (await keys<string>(database)).filter((key) => !isTensorKey(key));
  const values = await getMany<object | undefined>(names, database);
  return names
    .map((key, i): [string, object] => [key, values[i] ?? {}])
    .filter((entry): entry is [string, KeptRecord] => "scene" in entry[1] || "lesson" in entry[1])
    .toSorted(([a], [b]) => timeOf(b) - timeOf(a));
}

export async function remove(entries: [string, KeptRecord][]): Promise<void> {
  await delMany(
    entries.map(([key]) => key),
    database,
  );
  await removeUnshared(entries.flatMap(([, record]) => partsOf(record)));
}

/** The keys of what is stored apart from a record. */
const partsOf = (record: KeptRecord): string[] =>
  "scene" in record
    ? [...stubsIn(record.scene).map(({ kept }) => kept), ...(record.input ? [record.input] : [])]
    : [];

async function removeUnshared(parts: string[]): Promise<void> {
  if (parts.length === 0) return;
  const needed = new Set((await everythingKept()).flatMap(([, record]) => partsOf(record)));
  await delMany(
    parts.filter((key) => !needed.has(key)),
    database,
  );
}

async function removeStrayCells(): Promise<void> {
  const isOld = (key: string): boolean => timeOf(key) < Date.now() - STRAY_CELLS_MS;
  await removeUnshared((await keys<string>(database)).filter(isTensorKey).filter(isOld));
}
