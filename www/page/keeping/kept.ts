// Scenes and lessons that are too large for a link stay in the browser until they are removed, and
// the address names them.

import { delMany, get, getMany, keys, set } from "idb-keyval";
import type { Lesson } from "../../lessons/lesson.js";
import type { Scene, TensorSpec } from "../../scene/scene.js";
import { upgradedKept } from "../../state/upgrade.js";
import { database, isPartKey, newKey, timeOf } from "./database.js";
import type { ModelRecord } from "./models.js";
import { restoreTensors, stubsIn, withStoredCells, withStubs } from "./tensors.js";

/** A part that no record needs is left for this long, as a tab may need it after a reload. */
const STRAY_PART_MS = 30 * 24 * 60 * 60 * 1000;

/** Earlier releases stored x apart from its scene, under the key `input`. */
type SceneRecord = { scene: Scene; input?: string };

export type KeptRecord = SceneRecord | { lesson: Lesson } | ModelRecord;

let tidied: Promise<void> | undefined;

/** Call before storing anything. It removes old parts that no record needs, once for each visit. */
export const tidyUp = (): Promise<void> => (tidied ??= removeStrayParts());

/**
 * Gives the key to find it by, and rejects if the browser will not store it.
 * `replaced` is the key of an earlier state of the same scene, whose place it takes.
 */
export async function keep(linked: Scene | Lesson, replaced?: string): Promise<string> {
  await tidyUp();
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
  const record = await get<Exclude<KeptRecord, ModelRecord>>(key, database);
  if (record && "lesson" in record) return record.lesson;
  const input = record?.input ? await get<Partial<TensorSpec>>(record.input, database) : {};
  const scene = record?.scene && input && (await withStoredCells(record.scene));
  if (!scene)
    throw new Error(
      "it was too large for a link, and is kept only in the browser that made it, until it is removed there",
    );
  return upgradedKept(input.dtype ? { ...scene, input: input as TensorSpec } : scene);
}

/** By key, newest first. */
export async function everythingKept(): Promise<[string, KeptRecord][]> {
  const names = (await keys<string>(database)).filter((key) => !isPartKey(key));
  const values = await getMany<object | undefined>(names, database);
  return names
    .map((key, i): [string, object] => [key, values[i] ?? {}])
    .filter((entry): entry is [string, KeptRecord] =>
      ["scene", "lesson", "model"].some((kind) => kind in entry[1]),
    )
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
export function partsOf(record: KeptRecord): string[] {
  if ("model" in record) return record.files.map(({ kept }) => kept);
  if ("lesson" in record) return [];
  return [
    ...stubsIn(record.scene).map(({ kept }) => kept),
    ...(record.input ? [record.input] : []),
  ];
}

export async function removeUnshared(parts: string[]): Promise<void> {
  if (parts.length === 0) return;
  const needed = new Set((await everythingKept()).flatMap(([, record]) => partsOf(record)));
  await delMany(
    parts.filter((key) => !needed.has(key)),
    database,
  );
}

async function removeStrayParts(): Promise<void> {
  const isOld = (key: string): boolean => timeOf(key) < Date.now() - STRAY_PART_MS;
  await removeUnshared((await keys<string>(database)).filter(isPartKey).filter(isOld));
}
