// Each kind of figure, as its exported SVG. After a change that is meant, run with
// `--update-snapshots` and look at the files, which any browser opens.

import { counting, expect, test } from "./support.js";

const at = (tensor, ...index) => ({ selection: { tensor, index } });
const pair = (op, ...shape) => ({
  tensors: { w: counting(...shape) },
  steps: [{ op, inputs: ["x", "w"] }],
});
const pad = {
  steps: [
    {
      op: "pad",
      pads: [
        [0, 0],
        [1, 1],
      ],
    },
  ],
  view: at("y", 0, 1),
};

const FIGURES = {
  pad: [pad],
  dropout: [{ steps: [{ op: "dropout", seed: 3 }] }],
  product: [{ ...pair("matmul", 2, 1), view: at("y", 1, 0) }],
  broadcast: [pair("add", 2)],
  reshape: [{ steps: [{ op: "reshape", shape: [4, 1] }] }],
  tiles: [pad, "Tiles"],
  memory: [pad, "Memory"],
};

for (const [name, [scene, panel]] of Object.entries(FIGURES)) {
  test(`the ${name} figure is as it was`, async ({ open }) => {
    const scope = await open({
      input: counting(2, 2),
      ...scene,
      view: { ...scene.view, cellSize: 36 },
    });
    await scope.press("Export");
    const dialog = scope.root.getByRole("dialog");
    if (panel) {
      await dialog.getByLabel(panel, { exact: true }).check();
      await dialog.getByLabel("Tensors", { exact: true }).uncheck();
    }
    await scope.settled();
    const source = await dialog.getByAltText("Preview of the figure").getAttribute("src");
    const markup = decodeURIComponent(source.slice(source.indexOf(",") + 1));
    const tidied = markup
      .replaceAll(/(\.\d\d)\d+/g, "$1")
      .replaceAll(/>\s*<(?!\/?tspan|\/text)/g, ">\n<");
    expect(tidied).toMatchSnapshot(`${name}.svg`);
  });
}
