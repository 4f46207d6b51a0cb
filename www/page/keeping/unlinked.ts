// Work that the address does not hold: an edit that is refused or has only just been made, and what a
// reader has done to a lesson. The tab stores it as it is left, so that a reload loses nothing.

import { upgradedKey } from "../../lessons/edits.js";
import type { Player } from "../../lessons/player.js";
import type { Scene } from "../../scene/scene.js";
import { recallInTab, rememberInTab } from "../../state/storage.js";
import { upgradedWork } from "../../state/upgrade.js";
import { type Work, scenesOf } from "../../state/work.js";
import { WORK_OF_TAB } from "./tab.js";
import { areStored, withStoredCells, withStubs } from "./tensors.js";

export interface Unlinked {
  /** The fragments under which the work was done, since a reload may overtake the newest. */
  fragments: string[];
  /** Outside a lesson, the work on show. In one, the work that closing it returns to. */
  work?: Work;
  /** In a lesson, the page that is open. */
  page?: number;
  /** The lesson's JSON, if it has been opened too lately to be in the address. */
  lesson?: string;
  edits: [key: string, work: Work][];
}

const worksIn = ({ work, edits }: Unlinked): Work[] => [
  ...(work ? [work] : []),
  ...edits.map(([, edited]) => edited),
];

const stubbed = (work: Work): Work => ({
  ...work,
  scene: withStubs(work.scene),
  valid: work.valid && withStubs(work.valid),
});

/** Returns whether a reload would find all of it. */
export function leaveBehind(unlinked: Unlinked): boolean {
  const { work, edits } = unlinked;
  const isStored = rememberInTab(WORK_OF_TAB, {
    ...unlinked,
    work: work && stubbed(work),
    edits: edits.map(([key, edited]) => [key, stubbed(edited)]),
  });
  const works = worksIn(unlinked);
  return works.length === 0 || (isStored && works.flatMap(scenesOf).every(areStored));
}

/** What was left under this address, if the tab has come back to it. A link opens as it was written. */
export async function pickUp(player: Player): Promise<Partial<Unlinked>> {
  const left = recallInTab(WORK_OF_TAB) as Unlinked | null;
  const [{ type = "navigate" } = {}] = performance.getEntriesByType(
    "navigation",
  ) as PerformanceNavigationTiming[];
  const fragments = left?.fragments.slice(type === "reload" ? 0 : -1) ?? [];
  if (!left || type === "navigate" || !fragments.includes(location.hash)) return {};
  if (location.hash !== fragments.at(-1)) history.replaceState(null, "", fragments.at(-1) || "#");
  const read = new Map<string, Promise<object | undefined>>();
  const filled = async (work: Work | undefined): Promise<Work | undefined> => {
    const scenes = work ? scenesOf(work).map((one: Scene) => withStoredCells(one, read)) : [];
    const [scene, valid] = await Promise.all(scenes);
    return scene && upgradedWork({ ...work, scene, valid });
  };
  const edits = await Promise.all(
    left.edits.map(async ([key, one]) => [await upgradedKey(key), await filled(one)] as const),
  );
  for (const [key, work] of edits) if (work) player.edits.byKey.set(key, work);
  return { work: await filled(left.work), page: left.page, lesson: left.lesson };
}
