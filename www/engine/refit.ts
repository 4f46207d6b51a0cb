// An edit can change the shape that later steps and the upstream gradient were written for.
// They are then fitted to the new shape, each with a notice, and not refused.

import { cellName } from "../layout/text.js";
import { operandsOf, resultName, withPlacement } from "../scene/graph.js";
import { lastResult, named, upstreamOf } from "../scene/overview.js";
import {
  type Overview,
  type Scene,
  type TensorInfo,
  type TensorSpec,
  clamp,
  same,
} from "../scene/scene.js";
import { givenTitle } from "../scene/titles.js";
import { refitStep } from "../wasm/page.js";
import { optionsText, withChanges } from "./options.js";
import { type Graph, type FrameRequest, isProblem, stepOf, within } from "./protocol.js";
import { sessionFor } from "./sessions.js";

export interface Refitted {
  graph: Graph;
  notices: string[];
  setAside?: TensorSpec;
}

/** `attempt` throws if the scene is refused. */
export function refit(
  request: FrameRequest,
  attempt: (request: FrameRequest) => unknown = sessionFor,
): Refitted {
  const { graph, refitFrom = Infinity } = request;
  try {
    attempt(request);
    return { graph, notices: [] };
  } catch (error) {
    if (!isProblem(error) || refitFrom === Infinity || !Array.isArray(graph.steps)) throw error;
    // The names are written out, since the last of fewer steps would be called y.
    const steps = graph.steps.map((step, k) => ({ ...step, name: resultName(graph.steps, k) }));
    const after = (count: number): Overview =>
      sessionFor({
        ...request,
        graph: {
          ...graph,
          steps: steps.slice(0, count),
          upstream: undefined,
          placement: undefined,
          titles: undefined,
        },
      }).overview();
    // The fault may be one of wiring, which the earlier steps share.
    const shapeBefore = (k: number): number[] | undefined => {
      try {
        return named(after(k), operandsOf(graph.steps, k)[0])?.shape;
      } catch (earlier) {
        throw isProblem(earlier) ? error : earlier;
      }
    };
    const i = stepOf(error) ?? -1;
    const step = graph.steps[i];
    const shape = step && i >= refitFrom ? shapeBefore(i) : undefined;
    const fitted = step && shape && refitStep(optionsText(step), Uint32Array.from(shape));
    let change: Refitted | undefined;
    if (fitted) {
      change = {
        graph: { ...graph, steps: graph.steps.with(i, withChanges(step, fitted.changes)) },
        notices: [fitted.notice],
      };
    } else if (error.path !== "placement" && within(error.path, "placement")) {
      const [, name = ""] = error.path.split(/[.[]/);
      change = {
        graph: withPlacement(graph, name, undefined),
        notices: [`The placement of ${givenTitle(graph, name)} no longer fits, and was removed.`],
      };
    } else if (within(error.path, "upstream")) {
      change = refitUpstream(graph, after(graph.steps.length));
    }
    if (!change || same(change.graph, graph)) throw error;
    const rest = refit({ ...request, graph: change.graph }, attempt);
    return { ...change, ...rest, notices: [...change.notices, ...rest.notices] };
  }
}

function refitUpstream(graph: Graph, overview: Overview): Refitted | undefined {
  const { upstream } = graph;
  const { shape, dtype, brief, caption } = lastResult(overview) as TensorInfo;
  const using = (fitted: Scene["upstream"], ...notices: string[]): Refitted => ({
    graph: { ...graph, upstream: fitted },
    notices,
  });
  const nearest = (wanted: unknown, len = 1): number =>
    clamp(Math.trunc(Number(wanted)) || 0, 0, len - 1);
  if (!upstream) return undefined;
  if (!("kind" in upstream)) {
    if (same(upstream.shape, shape) && upstream.dtype !== dtype && dtype.includes("float"))
      return using({ ...upstream, dtype });
    const notice = `The typed upstream gradient does not fit ${caption}, so it is set aside and ones are used.`;
    return { ...using(undefined, notice), setAside: upstream };
  }
  if (upstream.kind === "cell") {
    const index = shape.map((len, axis) => nearest(upstream.index.at(axis - shape.length), len));
    return using(
      { kind: "cell", index },
      `The upstream gradient’s cell moved to ${cellName(upstreamOf(overview)?.brief ?? `d${brief}`, index)}.`,
    );
  }
  if (upstream.kind !== "cross_entropy") return undefined;
  const label = nearest([upstream.label].flat()[0], overview.classes);
  return using({ kind: "cross_entropy", label }, `The cross-entropy label moved to ${label}.`);
}
