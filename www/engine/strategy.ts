// What the mesh's controls and the Sizes panel ask of the worker.

import type { MeshAxes } from "../scene/mesh.js";
import type { StrategyQuestion } from "../scene/scene.js";
import { checkMesh } from "../wasm/page.js";
import { type SceneRequest, outcome } from "./protocol.js";
import { sessionFor, surveyFor } from "./sessions.js";

export const strategyApi = {
  strategy: (request: SceneRequest, question: StrategyQuestion) =>
    outcome(() =>
      (request.graph.values === false ? surveyFor : sessionFor)(request).strategy(question),
    ),
  checkMesh: (axes: MeshAxes) => outcome(() => checkMesh(axes)),
};
