// Whole networks to start from. They are ordinary scenes of code.

import { type Scene, VERSION } from "../scene/scene.js";
import convnet from "./convnet.py?raw";
import drawn from "./convnet.json?raw";
import transformer from "./transformer.py?raw";

const EDGES = ["─", "╲", "│", "╱"];
const CORNERS = ["┌", "┐", "└", "┘"];
/** The stage is for the picture, and the column beside it for the code. */
const OMITTED = ["backward", "options", "modules", "display"];

export const SCENES = {
  convnet: {
    version: VERSION,
    ...(JSON.parse(drawn) as Pick<Scene, "input" | "tensors">),
    code: convnet,
    steps: [],
    upstream: { kind: "cell", index: [0, 0] },
    view: {
      step: 7,

      aside: "map",
      omit: OMITTED,
      picture: true,
      bars: true,
      axes: { model_edges_weight: ["edge"], edges: ["", "edge"], matches: ["", "corner"] },
      labels: {
        model_edges_weight: [EDGES],
        edges: [null, EDGES],
        matches: [null, CORNERS],
        logits: [null, ["house", "boat", "tree", "sun"]],
      },
    },
  },
  transformer: {
    version: VERSION,
    code: transformer,
    steps: [],
    upstream: { kind: "auto" },
    view: {
      step: 25,
      aside: "map",
      omit: OMITTED,
      words: { variable: "words", tokens: ["ids"], vocabulary: ["logits", "v", "v_1"] },
    },
  },
} satisfies Record<string, Scene>;
