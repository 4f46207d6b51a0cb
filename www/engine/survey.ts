// Answers a frame request for a scene with shapes alone, which has nothing for the stage.

import type { SentFrame } from "../layout/frame.js";
import { counted } from "../layout/text.js";
import { withPlacement } from "../scene/graph.js";
import type { MeshAxes } from "../scene/mesh.js";
import { givenTitle } from "../scene/titles.js";
import { type FrameRequest, isProblem, within } from "./protocol.js";
import type { Refitted } from "./refit.js";
import { listingOf } from "./render.js";
import { remembered, surveyFor } from "./sessions.js";

/** After an edit, the shardings that no longer fit are removed. A preset makes hundreds, so they go together. */
function withoutMisfits(request: FrameRequest): Refitted {
  const { graph, refitFrom } = request;
  try {
    surveyFor(request);
    return { graph, notices: [] };
  } catch (error) {
    if (!isProblem(error) || !within(error.path, "placement") || refitFrom === undefined)
      throw error;
    const bare = surveyFor({ ...request, graph: { ...graph, placement: undefined } });
    const mesh = bare.mesh()?.axes.map(({ name, size }): MeshAxes[0] => [name, size]);
    const arrangement = mesh && { mesh, placement: graph.placement };
    const misfits = arrangement ? bare.strategy({ arrangement }).misfits : [];
    if (misfits[0] === undefined) throw error;
    const [first, others] = [givenTitle(graph, misfits[0]), misfits.length - 1];
    return {
      graph: misfits.reduce((own, name) => withPlacement(own, name, undefined), graph),
      notices: [
        others > 0
          ? `The placements of ${first} and ${counted(others, "more tensor")} no longer fit, and were removed.`
          : `The placement of ${first} no longer fits, and was removed.`,
      ],
    };
  }
}

export function renderSurvey(request: FrameRequest): SentFrame {
  const { graph, notices } = withoutMisfits(request);
  const [survey, { view }] = [surveyFor({ ...request, graph }), request];
  const listing = listingOf(survey);
  return {
    survey: remembered(survey, ["tensors"], () => survey.tensors()),
    listing: listing && { ...listing, code: graph.code ?? "" },
    stamp: `${remembered(survey, ["stamp"], Math.random)}`,
    fitted: graph,
    steps: listing?.steps ?? [],
    view,
    notices,
    overview: {
      tensors: [],
      steps: [],
      seeds: [],
      isChain: true,
      missingGradient: undefined,
      commentedAxes: [],
      classes: 0,
      mesh: remembered(survey, ["mesh"], () => survey.mesh()),
    },
    stage: { width: 0, height: 0, pictures: [], arrows: [], meetings: [], textScale: 1 },
    hasPhotos: false,
    editable: [],
    texts: new Map(),
  };
}
