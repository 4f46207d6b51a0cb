// Cuts a row of parts that is too long to see at once, where the fewest tensors cross.

import { range } from "../scene/scene.js";
import type { Network } from "./network.js";
import type { Part } from "./parts.js";
import { spanning } from "./repeats.js";

const MOST_PARTS = 48;
const MOST_STRETCHES = 10;

/** How many results of the steps from `begin` up to a cut are read after it. */
function crossings(network: Network, begin: number, cut: number): number {
  const isReadLater = (name: string): boolean => (network.readers(name).at(-1) ?? 0) >= cut;
  return network.steps.slice(begin, cut).filter(({ makes }) => makes.some(isReadLater)).length;
}

export function inStretches(network: Network, parts: Part[]): Part[] {
  if (parts.length <= MOST_PARTS) return parts;
  const count = Math.min(MOST_STRETCHES, Math.ceil(parts.length / (MOST_PARTS / 3)));
  const pitch = parts.length / count;
  const slack = Math.min(MOST_PARTS / 2, Math.floor(pitch / 3));
  const beginOf = (i: number): number => parts[Math.round(i)]?.begin ?? 0;
  const cutNear = (even: number): number => {
    const cost = (i: number): number =>
      crossings(network, beginOf(even - pitch), beginOf(i)) + Math.abs(i - even) / pitch;
    const near = range(2 * slack + 1).map((i) => Math.round(even) - slack + i);
    const costs = near.map(cost);
    return near[costs.indexOf(Math.min(...costs))] as number;
  };
  const cuts = [0, ...range(count - 1).map((i) => cutNear((i + 1) * pitch)), parts.length];
  return range(count).map((i) => {
    const stretch = spanning(
      "stretch",
      "",
      inStretches(network, parts.slice(cuts[i], cuts[i + 1])),
    );
    return { ...stretch, title: `steps ${stretch.begin + 1}–${stretch.end}` };
  });
}
