// An edit can change the shape that later steps and the upstream gradient were written for.
// They are then fitted to the new shape, each with a notice, and not refused.

import { cellName } from "../figure/text.js";
import { operatorOf } from "../scene/operators.js";
import {
  type Overview,
  type Scene,
  type TensorInfo,
  type TensorSpec,
  clamp,
  same,
} from "../scene/scene.js";
import { type Chain, type FrameRequest, isProblem } from "./frame.js";
import { sessionFor } from "./sessions.js";

export interface Refitted {
  chain: Chain;
  notices: string[];
  setAside?: TensorSpec;
}

const resultOf = (overview: Overview): TensorInfo =>
  overview.tensors.findLast(({ subject }) => subject.role === "value") as TensorInfo;

export function refit(request: FrameRequest): Refitted {
  const { chain, refitFrom = Infinity } = request;
  try {
    sessionFor(request);
    return { chain, notices: [] };
  } catch (error) {
    if (!isProblem(error) || refitFrom === Infinity) throw error;
    const after = (count: number): Overview =>
      sessionFor({
        ...request,
        chain: { ...chain, steps: chain.steps.slice(0, count), upstream: undefined },
      }).overview();
    const i = Number(/^steps\[(\d+)]/.exec(error.path)?.[1]);
    const step = chain.steps[i];
    let change: Refitted | undefined;
    if (step && i >= refitFrom) {
      const { shape } = resultOf(after(i));
      const steps = chain.steps.with(i, operatorOf(step).refit(step, shape));
      change = {
        chain: { ...chain, steps },
        notices: [
          `${operatorOf(step).title}’s options were fitted to shape ${shape.join("×") || "scalar"}.`,
        ],
      };
    } else if (error.path.startsWith("upstream")) {
      change = refitUpstream(chain, after(chain.steps.length));
    }
    if (!change || same(change.chain, chain)) throw error;
    const rest = refit({ ...request, chain: change.chain });
    return { ...change, ...rest, notices: [...change.notices, ...rest.notices] };
  }
}

function refitUpstream(chain: Chain, overview: Overview): Refitted | undefined {
  const { upstream } = chain;
  const { shape, dtype, name, caption } = resultOf(overview);
  const using = (fitted: Scene["upstream"], ...notices: string[]): Refitted => ({
    chain: { ...chain, upstream: fitted },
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
      `The upstream gradient’s cell moved to ${cellName(`d${name}`, index)}.`,
    );
  }
  if (upstream.kind !== "cross_entropy") return undefined;
  const label = nearest(upstream.label, overview.classes);
  return using({ kind: "cross_entropy", label }, `The cross-entropy label moved to ${label}.`);
}
