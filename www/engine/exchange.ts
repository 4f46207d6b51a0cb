// The part of a frame that tells what travels between tiles. Each report is made once for a scene.

import { stringify } from "../../package/json.js";
import type { Frame } from "../layout/frame.js";
import { named } from "../scene/overview.js";
import { type CostReport, type Overview, sizeOf } from "../scene/scene.js";
import type { View } from "../scene/view.js";
import type { Session } from "../wasm/page.js";
import { isProblem } from "./protocol.js";
import { remembered } from "./sessions.js";
import { imageOf } from "./thumbnails.js";

export function exchangeReports(
  session: Session,
  overview: Overview,
  { step, backward, pinned }: View,
): Pick<Frame, "exchange" | "costs" | "layouts"> {
  const exchange = remembered(session, ["exchange", step, backward], () =>
    session.exchange({ step, backward }),
  );
  const cost = (placement?: string): CostReport =>
    remembered(session, ["cost", backward, placement], () => session.cost(backward, placement));
  const costs = [cost()];
  try {
    if (pinned) costs.push(cost(stringify(pinned)));
  } catch (error) {
    // The scene has changed under it, which the panel says.
    if (!isProblem(error)) throw error;
  }
  const layouts = exchange.placeable.flatMap((name) => {
    const info = named(overview, name);
    return info && sizeOf(info.shape) > 0
      ? [[name, imageOf(session, info, "tile").image ?? ""] as const]
      : [];
  });
  return { exchange, costs, layouts: new Map(layouts) };
}
