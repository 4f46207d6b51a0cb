// Answers a frame request for an exercise on placement. It shows the scene as the student has placed it.

import type { Attempt, SentFrame } from "../layout/frame.js";
import type { View } from "../scene/view.js";
import type { FrameRequest } from "./protocol.js";
import { render } from "./render.js";
import { sessionFor } from "./sessions.js";

export function renderBudget(request: FrameRequest, attempt: Attempt): SentFrame {
  const session = sessionFor(request);
  const onMesh = session.shardingBudget(attempt.checked);
  const [question, { names, verdicts, tried, solution }] = onMesh
    ? [onMesh[0], onMesh[1].marked]
    : session.budget(attempt.checked);
  const shown = attempt.isRevealed ? {} : { placement: tried };
  const view: View = {
    ...request.view,
    ask: undefined,
    colouring: "tile",
    hide: ["compare", "backward"],
    exchange: !onMesh,
    // A mesh's budget counts both passes.
    backward: !!onMesh && request.view.backward,
    pinned: undefined,
  };
  const frame = render({
    ...request,
    graph: { ...request.graph, ...shown },
    view,
    panels: ["tiles"],
  });
  const task = { ask: "placement", decimals: 0 } as const;
  const key = attempt.isRevealed ? solution : undefined;
  return {
    ...frame,
    fitted: request.graph,
    listing: undefined,
    exercise: {
      ...attempt,
      task,
      question,
      verdicts,
      drawn: {},
      tried: shown,
      placed: names,
      solution: key,
      ...(onMesh && {
        sharded: { spelled: onMesh[1].spelled, hints: onMesh[1].hints },
        working: attempt.isRevealed ? onMesh[1].working : undefined,
      }),
    },
  };
}
