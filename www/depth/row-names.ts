// What each row of the chart is called.

import type { Network } from "../network/network.js";
import { type Part, holdsStep, pathName, pathTo, wholeOf } from "../network/parts.js";
import type { Spine } from "./spine.js";

/** A tensor as it was before any views of it. */
export function unviewed(network: Network, tensor: string): string {
  for (let k; (k = network.maker(tensor)) !== undefined && network.step(k).role === "view";)
    tensor = network.step(k).reads[0] ?? "";
  return tensor;
}

/** Such as the last turn of training, which is all that the scene keeps of its loop. */
const isOnlyTurn = (turn: Part): boolean =>
  !!turn.loop && !turn.parent?.parts.some((own) => own !== turn && own.loop?.at === turn.loop?.at);

/** A part whose path leaves out some of those around it. */
function without(part: Part, isLeftOut: (outer: Part) => boolean): Part {
  let { parent } = part;
  while (parent?.parent && isLeftOut(parent)) parent = parent.parent;
  return { ...part, parent: parent && without(parent, isLeftOut) };
}

const nameOfPart = (part: Part): string => pathName(without(part, isOnlyTurn));

/** The outermost part that holds no other row, and those inside it on the way to the step. */
function ownParts(network: Network, step: number, neighbours: number[]): [Part, ...Part[]] {
  const isOwn = (part: Part): boolean =>
    !["whole", "repeat", "stretch"].includes(part.kind) &&
    !neighbours.some((k) => holdsStep(part, k));
  return pathTo(wholeOf(network), step).filter(isOwn) as [Part, ...Part[]];
}

/** The layer that tells a turn from those beside it, as `downs[1]` does and a recurrent cell does not. */
function layerOfTurn(network: Network, step: number, neighbours: number[]): Part | undefined {
  const [turn, layer] = ownParts(network, step, neighbours);
  if (!turn.loop || layer?.kind !== "layer") return undefined;
  const isUsedAgain = turn.parent?.parts.some(
    (other) => other !== turn && other.parts.some(({ title }) => title === layer.title),
  );
  return isUsedAgain ? undefined : without(layer, (outer) => outer === turn || isOnlyTurn(outer));
}

export function rowName(network: Network, step: number, neighbours: number[]): string {
  const part = layerOfTurn(network, step, neighbours) ?? ownParts(network, step, neighbours)[0];
  if (part.kind !== "step" && part.kind !== "call") {
    const name = nameOfPart(part);
    return name + (/^\[?\d+]?$/.test(name) && part.note ? ` ${part.note}` : "");
  }
  const { title } = network.step(step).variable ? network.facts(network.result(step)) : part;
  return nameOfPart({ ...part, title });
}

/** The products that read a tensor, or any view of it. */
const productsOf = (network: Network, tensor: string): number[] =>
  network.readers(tensor).flatMap((k) => {
    const { role, makes } = network.step(k);
    if (role === "heavy") return [k];
    return role === "view" ? makes.flatMap((view) => productsOf(network, view)) : [];
  });

/** A library's recurrent layer has no loop in the code, so its turns are counted by the uses of a weight. */
export function turnOf(spine: Spine, step: number, neighbours: number[]): string | undefined {
  const { network } = spine;
  const [part] = ownParts(network, step, neighbours);
  const layer = pathTo(wholeOf(network), step).findLast(({ kind }) => kind === "layer");
  if (!layer || network.step(step).variable || !["step", "call"].includes(part.kind))
    return undefined;
  const productBefore = (k: number): number => {
    // That of the first state counts too, though it is a constant.
    while (k > layer.begin && network.step(k).role !== "heavy") k--;
    return k;
  };
  const product = productBefore(step);
  const others = neighbours.filter((k) => holdsStep(layer, k)).map(productBefore);
  const uses = network
    .step(product)
    .reads.map((name) => unviewed(network, name))
    .filter((name) => !spine.flows(name))
    .map((weight) => productsOf(network, weight).filter((k) => holdsStep(layer, k)))
    .find((own) => others.some((k) => k !== product && own.includes(k)));
  return uses && nameOfPart({ ...part, title: `turn ${uses.filter((k) => k < product).length}` });
}
