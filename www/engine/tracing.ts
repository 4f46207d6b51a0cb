// Traces a selection, in the worker, for the tensors that can be seen.

import { LONGEST_CHAIN, canShowAll } from "../layout/fit.js";
import { MOST_STEPS_OF_A_SMALL_GRAPH } from "../network/network.js";
import { idsNear, isInput, named, withId } from "../scene/overview.js";
import { type Overview, type TensorInfo, type Trace, sizeOf } from "../scene/scene.js";
import { type Selection, type View, selectedTensor } from "../scene/view.js";
import type { InSight, Session } from "../wasm/page.js";
import { overviewOf } from "./sessions.js";

/** In a network, a weight of more cells is lit only with its own step, since that takes longest. */
const FEW_CELLS = 2 ** 12;

export const tensorOnTiles = (overview: Overview, view: View): TensorInfo =>
  (named(overview, view.tilesOf) ??
    named(overview, selectedTensor(view.selection)) ??
    overview.tensors[0]) as TensorInfo;

/** Of a long graph, the tensors that the stage, the map or a panel may show. */
function idsInSight(overview: Overview, view: View): Uint32Array | undefined {
  const { inputs = [], result = 0 } = overview.steps[view.step] ?? {};
  if (
    overview.steps.length <= MOST_STEPS_OF_A_SMALL_GRAPH ||
    (view.showAll && canShowAll(overview.tensors))
  )
    return undefined;
  const near = idsNear(overview, view.step, LONGEST_CHAIN).filter((id) => {
    const info = withId(overview, id) as TensorInfo;
    return id === 0 || !isInput(overview, info) || sizeOf(info.shape) <= FEW_CELLS;
  });
  return Uint32Array.from([tensorOnTiles(overview, view).subject.id, ...inputs, result, ...near]);
}

/**
 * Within `windows` its blocks are exact, or else its lines say that they are not.
 * A device has a trace, but a tile only while the exchange is on show.
 */
export function traceOf(
  session: Session,
  view: View,
  selection: Selection,
  windows?: InSight["windows"],
): Trace | undefined {
  const [{ exchange, step, backward }, overview] = [view, overviewOf(session)];
  if ("tensor" in selection) {
    const sight = windows && { windows, onTiles: tensorOnTiles(overview, view).name };
    return session.trace(selection, idsInSight(overview, view), sight);
  }
  const { tile, from } = selection;
  if (overview.mesh) return session.traceDevice(tile, step, idsInSight(overview, view));
  return exchange ? session.traceExchange({ step, backward }, { tile, from }) : undefined;
}
