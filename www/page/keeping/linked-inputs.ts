// A model that came with the page is fetched afresh after a reload. Only the inputs that someone gave it are kept.

import { get, set } from "idb-keyval";
import type { Feeds } from "../../../package/readers.js";
import { recallInTab, rememberInTab } from "../../state/storage.js";
import { database, newPartKey } from "./database.js";
import { tidyUp } from "./kept.js";
import { INPUTS_OF_TAB, guarded } from "./tab.js";

const placeOf = (model: File): string => `${INPUTS_OF_TAB} ${model.name}`;
const keyOf = (model: File): string | null => recallInTab(placeOf(model)) as string | null;

/** Rejects if the browser will not store them. */
export function keepInputs(model: File, feeds: Feeds): Promise<void> {
  const key = keyOf(model) ?? newPartKey();
  // If this fails, a reload must not bring back earlier inputs as if they were these.
  rememberInTab(placeOf(model), null);
  const writing = tidyUp().then(() => set(key, feeds, database));
  return guarded(writing.then(() => void rememberInTab(placeOf(model), key)));
}

export async function recoverInputs(model: File): Promise<Feeds | undefined> {
  const key = keyOf(model);
  return key ? get<Feeds>(key, database).catch(() => undefined) : undefined;
}
