// Chooses what to unfold: as much of what matters as fits the room.

import type { Network } from "../network/network.js";
import { type Part, isPlain, sizeOfPart } from "../network/parts.js";
import { hasLikeCopies } from "../network/repeats.js";
import { type Flow, type Plan, planOf } from "./plan.js";
import { Sheet } from "./sheet.js";

/** More than this are no longer taken in at a glance. */
const MOST_BOXES = 20;
const MOST_TRIES = 8;
/** Unfolding everything is offered for a part of up to this many steps. */
export const MOST_UNFOLDED_STEPS = 4096;

export interface Wish {
  network: Network;
  root: Part;
  step: number;
  flow: Flow;
  /** Set where links need room for what stands on them. */
  shortestLink?: number;
  room: { width: number; height: number };
}

export const planOfEverything = ({ network, root, flow, shortestLink }: Wish): Plan =>
  planOf(new Sheet(network, root, { isOpen: () => true }), flow, shortestLink);

export function planThatFits({ network, root, step, flow, shortestLink, room }: Wish): Plan {
  const [open, tried] = [new Set<Part>(), new Set<Part>()];
  const draft = (): Plan =>
    planOf(
      new Sheet(network, root, { isOpen: (part) => open.has(part), step }),
      flow,
      shortestLink,
    );
  const isTelling = (part: Part): boolean => {
    const share = sizeOfPart(part) / sizeOfPart(root);
    if (part.kind === "repeat") return hasLikeCopies(network, part) && share > 0.2;
    return part.parts.length > 0 && part.kind !== "call" && share > (isPlain(part) ? 0.6 : 0.2);
  };
  let plan = draft();
  while (tried.size < MOST_TRIES) {
    const parts = plan.sheet.boxes.flatMap(({ part }) =>
      part && !tried.has(part) && isTelling(part) ? [part] : [],
    );
    const [largest] = parts.toSorted((a, b) => sizeOfPart(b) - sizeOfPart(a));
    if (!largest) break;
    tried.add(largest);
    open.add(largest);
    const next = draft();
    const fits =
      next.width <= Math.max(room.width, plan.width) &&
      next.height <= Math.max(room.height, plan.height);
    if (fits && next.boxes.length <= MOST_BOXES) plan = next;
    else open.delete(largest);
  }
  return plan;
}
