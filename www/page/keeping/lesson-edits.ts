// A reader's edits to lessons' pages outlast the tab. A link still opens as it was written, and a page
// that was edited on an earlier visit offers to bring that back.

import { stringify } from "../../../package/json.js";
import { writtenCells } from "../../scene/scene.js";
import { recall, remember } from "../../state/storage.js";
import { type Work, scenesOf } from "../../state/work.js";

const KEY = "lesson edits";
/** The same storage holds answers and drafts, so the oldest edits make way past this many characters. */
const MOST_CHARACTERS = 1 << 20;

/** By a page's key, its work as JSON. The newest come first. */
const stored = (): [key: string, work: string][] =>
  (recall(KEY) as [string, string][] | null) ?? [];

export function keepLessonEdits(edits: [key: string, work: Work][]): void {
  const isSmall = (work: Work): boolean =>
    scenesOf(work).every((scene) => writtenCells(scene) < MOST_CHARACTERS / 16);
  const own = new Map(
    edits.filter(([, work]) => isSmall(work)).map(([key, work]) => [key, stringify(work)]),
  );
  if (own.size === 0) return;
  let room = MOST_CHARACTERS;
  const all = [...own].toReversed().concat(stored().filter(([key]) => !own.has(key)));
  remember(
    KEY,
    all.filter(([key, work]) => (room -= key.length + work.length) >= 0),
  );
}

export const earlierLessonEdits = (): Map<string, string> => new Map(stored());
