// A tab's model stays in the browser with its files and its inputs, so that a reload loses none of them.

import { get, getMany, keys, setMany } from "idb-keyval";
import { rememberInTab } from "../../state/storage.js";
import type { ModelWork } from "../model/loaded.js";
import { database, newKey, newPartKey } from "./database.js";
import { everythingKept, partsOf, remove, removeUnshared, tidyUp } from "./kept.js";
import { MODEL_OF_TAB, modelOfTab } from "./tab.js";

/** Models are large, and their files are on the user's disk too, so older ones make way. */
export const MOST_KEPT_MODELS = 3;

export interface ModelRecord {
  /** Each file is given by its position in `files`. */
  model: ModelWork<number>;
  files: { kept: string; name: string; bytes: number }[];
}

/** The parts that hold files, so that new inputs do not write the weights again. */
const partKeys = new WeakMap<File, string>();

function withFiles<From, To>(work: ModelWork<From>, change: (file: From) => To): ModelWork<To> {
  const { file, dataFiles, reference } = work;
  return {
    ...work,
    file: change(file),
    dataFiles: dataFiles.map(change),
    reference: reference && {
      file: change(reference.file),
      dataFiles: reference.dataFiles.map(change),
    },
  };
}

/** It takes the place of this tab's earlier model. Rejects if the browser will not store it. */
export async function keepModel(work: ModelWork): Promise<void> {
  const files: File[] = [];
  const model = withFiles(work, (file) => files.push(file) - 1);
  const earlier = modelOfTab();
  // If this fails, a reload must not bring back an earlier model, or earlier inputs, as if they were these.
  rememberInTab(MODEL_OF_TAB, null);
  await tidyUp();
  const models = (await everythingKept()).filter(([, record]) => "model" in record);
  const [own, others] = [
    models.filter(([key]) => key === earlier),
    models.filter(([key]) => key !== earlier),
  ];
  const isSameModel = own.some(([, record]) => partsOf(record)[0] === partKeys.get(work.file));
  await remove([...(isSameModel ? [] : own), ...others.slice(MOST_KEPT_MODELS - 1)]);

  const present = new Set(await keys<string>(database));
  const unstored = [...new Set(files)].filter((file) => !present.has(partKeys.get(file) ?? ""));
  for (const file of unstored) partKeys.set(file, newPartKey());
  const partOf = (file: File): string => partKeys.get(file) as string;
  const record: ModelRecord = {
    model,
    files: files.map((file) => ({ kept: partOf(file), name: file.name, bytes: file.size })),
  };
  const key = (isSameModel && earlier) || newKey();
  await setMany(
    [[key, record], ...unstored.map((file): [string, File] => [partOf(file), file])],
    database,
  );
  rememberInTab(MODEL_OF_TAB, key);
  await removeUnshared(own.flatMap(([, old]) => partsOf(old)));
}

/** Makes it this tab's model. Gives nothing if it has been removed. */
export async function recoverModel(key: string): Promise<ModelWork | undefined> {
  const record = await get<ModelRecord>(key, database);
  const parts = record ? partsOf(record) : [];
  const files = await getMany<File>(parts, database);
  const isWhole = record && files.every(Boolean);
  rememberInTab(MODEL_OF_TAB, isWhole ? key : null);
  if (!isWhole) return undefined;
  for (const [i, part] of parts.entries()) partKeys.set(files[i] as File, part);
  return withFiles(record.model, (i) => files[i] as File);
}
