// The steps that a map folds away: views go into their links, and work on weights alone into what reads it.

import type { Network } from "../network/network.js";
import { type Part, holdsStep } from "../network/parts.js";
import { hasLikeCopies } from "../network/repeats.js";

/** More are the rows that a loop goes through. */
const MOST_SHARES = 4;

const constants = new WeakMap<Network, boolean[]>();

/** By step, whether it builds a weight or reads nothing else. If the result is such, there is no data, and none is. */
function constantsOf(network: Network): boolean[] {
  const known = constants.get(network);
  if (known) return known;
  const found: boolean[] = [];
  const isWeight = (name: string): boolean =>
    network.inputs.get(name) === "weight" || !!found[network.maker(name) ?? -1];
  const inConstructor: boolean[] = [];
  for (const { parent = -1, name } of network.scopes)
    inConstructor.push(name === "__init__" || !!inConstructor[parent]);
  for (const { reads, scope = -1 } of network.steps)
    found.push(inConstructor[scope] || reads.every(isWeight));
  constants.set(network, found.at(-1) ? [] : found);
  return constantsOf(network);
}

export const isConstant = (network: Network, step: number): boolean => !!constantsOf(network)[step];

/** Whether a view is the last named form of one share of a tensor, as q, k and v are. */
function isNamedShare(network: Network, step: number): boolean {
  const viewsOf = (name: string): number[] =>
    network.readers(name).filter((k) => network.step(k).role === "view");
  const { variable } = network.step(step);
  const isRenamed = (k: number): boolean =>
    viewsOf(network.result(k)).some(
      (next) => network.step(next).variable === variable || isRenamed(next),
    );
  if (!variable || isRenamed(step)) return false;
  for (let k: number | undefined = step; k !== undefined && network.step(k).role === "view";) {
    const source: string = network.step(k).reads[0] ?? "";
    const shares = viewsOf(source).length;
    if (shares > 1) return shares <= MOST_SHARES;
    k = network.maker(source);
  }
  return false;
}

/** The first turn of a recurrence reads only its starting state, but is drawn as the later ones are. */
function inLastCopy(network: Network, part: Part, step: number): number {
  const { parent } = part;
  if (!parent) return step;
  const isCopy = parent.kind === "repeat" && hasLikeCopies(network, parent);
  return inLastCopy(network, parent, isCopy ? step + parent.end - part.end : step);
}

export function isMinor(network: Network, part: Part, root: Part): boolean {
  const [{ kind, begin, end }, known] = [part, constantsOf(network)];
  const last = end - 1;
  const isFixed = known[inLastCopy(network, part, last)] && known.slice(begin, end).every(Boolean);
  // A layer is worth seeing even then, as an embedding of positions is.
  if (isFixed && !known[root.end - 1]) return kind !== "layer";
  const isRead = network.readers(network.result(last)).some((k) => holdsStep(root, k));
  return (
    isRead && kind === "step" && network.step(last).role === "view" && !isNamedShare(network, last)
  );
}
