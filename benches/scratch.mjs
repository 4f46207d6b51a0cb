// The memory that a convolution takes besides its tensors.

import { eachAfresh } from "./fresh.mjs";
import { graphAt, inputsOf } from "./layers.mjs";
import { printTable } from "./report.mjs";

const rows = await eachAfresh(
  import.meta.url,
  ["convolution", "depthwise"],
  (name, { Tensor, run, bytes }) => {
    const graph = graphAt(/** @type {import("./layers.mjs").Layer} */ (name));
    const { x, ...tensors } = Object.fromEntries(
      inputsOf(graph).map(([input, spec]) => [input, Tensor.from(spec)]),
    );
    const [input, before] = [/** @type {import("../package/index.js").Tensor} */ (x), bytes()];
    const output = run({ input, tensors, steps: graph.steps }).value(1);
    return [name, (bytes() - before - 4 * output.size) / (4 * (input.size + output.size))];
  },
);
printTable("A convolution's scratch memory", ["Case", "÷ (x + y)"], rows);
