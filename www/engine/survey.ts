// Answers a frame request for a scene with shapes alone, which has nothing for the stage.

import type { SentFrame } from "../layout/frame.js";
import type { FrameRequest } from "./protocol.js";
import { listingOf } from "./render.js";
import { remembered, surveyFor } from "./sessions.js";

export function renderSurvey(request: FrameRequest): SentFrame {
  const { graph, view } = request;
  const survey = surveyFor(request);
  const listing = listingOf(survey);
  return {
    survey: remembered(survey, ["tensors"], () => survey.tensors()),
    listing: listing && { ...listing, code: graph.code ?? "" },
    stamp: `${remembered(survey, ["stamp"], Math.random)}`,
    fitted: graph,
    steps: [],
    view,
    notices: [],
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
