// Which tensors of the stage share a colour scale: those that a step adds or selects among, and then
// any whose scales are so near that telling them apart would only be noise.

import type { Overview, Scale, TensorInfo } from "../scene/scene.js";
import type { Placed } from "./arrange.js";
import { paletteFor } from "./palette.js";

/** The greatest ratio between two scales that are merged for being near. */
const NEAR = 3;

/** A tensor of zeros has a limit only for want of one. */
const reachOf = ({ scale }: TensorInfo): number => (scale.largest > 0 ? scale.limit : 0);

const canShare = (a: TensorInfo, b: TensorInfo): boolean =>
  paletteFor("value", a.scale) === paletteFor("value", b.scale) &&
  [a, b].every(({ dtype, subject }) => dtype !== "bool" && subject.role !== "mask");

function groupsOf(tensors: TensorInfo[], { steps }: Overview): TensorInfo[][] {
  const groups = new Map(tensors.map((info) => [info, [info]]));
  const join = (a: TensorInfo, b: TensorInfo): void => {
    if (!canShare(a, b) || groups.get(a) === groups.get(b)) return;
    const both = [a, b].flatMap((info) => groups.get(info) ?? []);
    for (const info of both) groups.set(info, both);
  };
  const byId = Map.groupBy(tensors, ({ subject }) => subject.id);
  for (const { result, compared } of steps)
    for (const made of byId.get(result) ?? [])
      for (const read of compared.flatMap((id) => byId.get(id) ?? [])) {
        // The gradient of what was broadcast is a sum, and so of another size.
        const isSum = read.subject.role !== "value" && `${read.shape}` !== `${made.shape}`;
        if (!isSum) join(made, read);
      }
  const reach = (info: TensorInfo): number => Math.max(...(groups.get(info) ?? []).map(reachOf));
  const leaders: TensorInfo[] = [];
  for (const info of tensors.toSorted((a, b) => reach(b) - reach(a))) {
    const own = reach(info);
    const leader = leaders.find(
      (other) => canShare(other, info) && (own === 0 || reach(other) <= NEAR * own),
    );
    if (leader) join(leader, info);
    else leaders.push(info);
  }
  return [...new Set(groups.values())];
}

export function withSharedScales(placed: Placed[], overview: Overview): Placed[] {
  const scales = new Map<TensorInfo, Partial<Scale>>();
  const tensors = placed.map(({ info }) => info);
  for (const group of groupsOf(tensors, overview)) {
    const shared = {
      limit: Math.max(...group.map(reachOf)) || group[0]?.scale.limit,
      largest: Math.max(...group.map(({ scale }) => scale.largest)),
      signed: group.some(({ scale }) => scale.signed),
    };
    for (const info of group) scales.set(info, shared);
  }
  return placed.map(({ info, ...one }) => ({
    ...one,
    info: { ...info, scale: { ...info.scale, ...scales.get(info) } },
  }));
}
