// Finds where each layer of a network ends: after a block, after a turn, or at an activation.

import { type Part, holdsStep, sizeOfPart, wholeOf } from "../network/parts.js";
import { operatorOf } from "../scene/operators.js";
import { type Step, range } from "../scene/scene.js";
import type { Spine } from "./spine.js";

/** A part with more than this share of the products is the network itself, and no block of it. */
const MOST_OF_THE_NETWORK = 0.6;

export interface Ending {
  /** The step that gives the layer's result, and the first step after the layer. */
  step: number;
  end: number;
  block?: Part;
}

/** The outermost parts in which streams of data meet, such as residual blocks and recurrent turns. */
function blocksOf(spine: Spine): Part[] {
  const { network } = spine;
  const productsIn = ({ begin, end }: Part): number =>
    range(end - begin).filter((i) => spine.isProduct(begin + i)).length;
  const whole = wholeOf(network);
  const most = MOST_OF_THE_NETWORK * productsIn(whole);
  // Heads are copies too, but none reads the one before it.
  const isSeries = ({ kind, parts: [first, second] }: Part): boolean =>
    kind === "repeat" &&
    !!first &&
    network.steps
      .slice(second?.begin, second?.end)
      .some(({ reads }) => reads.some((name) => holdsStep(first, network.maker(name) ?? -1)));
  const within = (part: Part): Part[] => {
    const products = productsIn(part);
    if (products === 0) return [];
    const isShare = part.kind === "stretch" && part.parent?.kind !== "repeat";
    const holdsLayers =
      isShare ||
      products > most ||
      [part, ...part.parts].some((own) => isSeries(own) && 2 * sizeOfPart(own) > sizeOfPart(part));
    // No streams meet in the first turn of a recurrence, whose state is still a constant.
    const model =
      part.loop && part.parent?.kind === "repeat" ? (part.parent.parts.at(-1) ?? part) : part;
    const isBlock = !holdsLayers && model.parts.some(({ begin, end }) => spine.joins(begin, end));
    return isBlock ? [part] : part.parts.flatMap(within);
  };
  return within(whole);
}

/** The spine in stretches, each of which is a block or begins with a product. */
function stretchesOf(spine: Spine): { steps: number[]; block?: Part }[] {
  const [blocks, stretches]: [Part[], ReturnType<typeof stretchesOf>] = [blocksOf(spine), []];
  let next = 0;
  for (const k of spine.steps) {
    while ((blocks[next]?.end ?? Infinity) <= k) next++;
    const block = (blocks[next]?.begin ?? Infinity) <= k ? blocks[next] : undefined;
    const last = stretches.at(-1);
    if (last && last.block === block && (block || !spine.isProduct(k))) last.steps.push(k);
    else stretches.push({ steps: [k], block });
  }
  return stretches.filter(({ steps: [first = 0], block }) => block || spine.isProduct(first));
}

/** With the first step of the first layer. There are none in a network without products. */
export function endingsOf(
  spine: Spine,
  steps: readonly Step[],
): { begin: number; endings: Ending[] } {
  const { network } = spine;
  const [stretches, endings]: [ReturnType<typeof stretchesOf>, Ending[]] = [stretchesOf(spine), []];
  const roleOf = (k: number): string => network.step(k).role;
  const isActivation = (k: number): boolean => operatorOf(steps[k] as Step).family === "activation";
  for (const [i, { steps: all, block }] of stretches.entries()) {
    const own = all.filter((k) => roleOf(k) !== "view" && spine.isFloat(network.result(k)));
    const [before, after] = [endings.at(-1), stretches[i + 1]];
    let step = own.at(-1);
    if (step === undefined) continue;
    if (block) {
      // The last turn hands on what the others did, though the spine leaves it by its output.
      const isLastCopy =
        before?.block?.loop && before.block.loop.at === block.loop?.at && !after?.block?.loop;
      const twin = isLastCopy ? block.end - (before.end - before.step) : -1;
      if (holdsStep(block, twin) && steps[twin]?.op === steps[before?.step ?? -1]?.op) step = twin;
    } else {
      const marked = own.findLast((k) => isActivation(k) || spine.joins(k));
      // After the last product comes a loss, which is no part of the layer.
      const isLike = (k: number): boolean => steps[k]?.op === steps[before?.step ?? -1]?.op;
      const biased = own[own.findIndex((k, j) => j > 0 && roleOf(k) !== "sum") - 1];
      step = marked ?? (after ? step : (own.findLast(isLike) ?? biased ?? step));
    }
    endings.push({ step, end: block?.end ?? step + 1, block });
  }
  return { begin: stretches[0]?.steps[0] ?? 0, endings };
}
