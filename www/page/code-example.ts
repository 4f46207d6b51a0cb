// A layer and a softmax, as an example of code.

import { type Scene, VERSION } from "../scene/scene.js";

export const CODE: Scene = {
  version: VERSION,
  code: `x = torch.tensor([[1., 2.], [-1., 0.5]])
w = torch.arange(6.).reshape(2, 3) - 2
h = F.relu(x @ w - 1)  # a layer
y = h.softmax(dim=-1)
`,
  steps: [],
  upstream: { kind: "cross_entropy", label: 0 },
  view: { selection: { tensor: "matmul", index: [1, 2] } },
};
