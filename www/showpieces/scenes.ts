// Whole networks to start from. They are ordinary scenes of code.

import { type Scene, VERSION } from "../scene/scene.js";
import convnet from "./convnet.py?raw";
import drawn from "./convnet.json?raw";
import { ON_MESHES, SEVEN_BILLION_GLIMPSE } from "./meshes.js";
import moons from "./moons.py?raw";
import shapes from "./shapes.py?raw";
import sorting from "./sorting.py?raw";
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
  moons: {
    version: VERSION,
    code: moons,
    steps: [],
    view: {
      step: 3,
      aside: "learning",
      omit: OMITTED,
      curves: ["loss", "accuracy"],
      knobs: [
        { variable: "lr", label: "Learning rate", min: 0.001, max: 1 },
        { variable: "noise", label: "Noise", min: 0, max: 0.5, step: 0.05 },
        { variable: "hidden", label: "Hidden units", min: 1, max: 16 },
      ],
    },
  },
  shapes: {
    version: VERSION,
    code: shapes,
    steps: [],
    view: {
      step: 36,
      aside: "map",
      omit: OMITTED,
      curves: ["loss", "accuracy"],
      labels: { logits: [null, ["ring", "square", "plus", "cross"]] },
    },
  },
  sorting: {
    version: VERSION,
    code: sorting,
    steps: [],
    view: {
      step: 17,
      aside: "map",
      omit: OMITTED,
      curves: ["loss", "accuracy"],
      tryOut: { function: "sort", label: "Your letters", text: "banana" },
    },
  },
  ...ON_MESHES,
} satisfies Record<string, Scene>;

/** What their cards show. */
export const GLIMPSES = { ...SCENES, sevenBillion: SEVEN_BILLION_GLIMPSE };
