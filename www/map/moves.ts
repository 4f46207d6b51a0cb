// Where each way of moving about a map leads.

import type { Network } from "../network/network.js";
import {
  type Part,
  type Place,
  depthOf,
  holdsStep,
  mainStepOf,
  pathTo,
  wholeOf,
} from "../network/parts.js";
import type { Dressing } from "./figure.js";
import type { Plan } from "./plan.js";
import type { MapBox } from "./sheet.js";

export interface MapState extends Omit<Dressing, "step"> {
  network: Network;
  place: Place;
  /** Whether it is of the last code that ran, and not of the code as it stands. */
  isStale?: boolean;
  /** With `input`, the reader has chosen that tensor, which the step reads. */
  go(place: Place, input?: string): void;
}

export function lookInside(state: MapState, part: Part): void {
  const { network, place } = state;
  state.go({
    step: holdsStep(part, place.step) ? place.step : mainStepOf(network, part),
    level: depthOf(part),
  });
}

export function goOut(state: MapState, root: Part): void {
  if (root.parent) state.go({ step: state.place.step, level: depthOf(root.parent) });
}

/** A box that is chosen already opens. */
export function chooseBox(
  state: MapState,
  { sheet }: Plan,
  { part, tensor }: MapBox,
  isCurrent: boolean,
): void {
  const [{ network, place }, root] = [state, sheet.root.part];
  const [level, maker] = [depthOf(root), network.maker(tensor)];
  if (part?.parts.length && isCurrent) lookInside(state, part);
  else if (part) state.go({ step: mainStepOf(network, part), level });
  else if (maker !== undefined) {
    const shared = pathTo(wholeOf(network), maker).findLast((own) =>
      holdsStep(own, root.begin),
    ) as Part;
    state.go({ step: maker, level: depthOf(shared) });
  } else {
    const readers = network.readers(tensor).filter((k) => holdsStep(root, k));
    const [step = place.step] = readers.toSorted(
      (a, b) => Math.abs(a - place.step) - Math.abs(b - place.step),
    );
    state.go({ step, level }, tensor);
  }
}
