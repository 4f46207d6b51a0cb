// Real modules in a real JupyterLab: each must be seen, must agree with PyTorch, and must open.

import { expect, test } from "@playwright/test";
import { runInJupyterLab } from "./jupyter.mjs";
import { pythonOf } from "../scripts/python.mjs";

test.use({ viewport: { width: 1280, height: 1000 } });

const PRELUDE = `import onnx, torch, transformers
from torch import nn
from tilescope import diff, record, show
torch.manual_seed(1)
small = dict(hidden_size=8, intermediate_size=16, num_hidden_layers=2, num_attention_heads=2, vocab_size=20)
rows, ids, image = torch.randn(1, 3, 8), torch.tensor([[4, 9, 2]]), torch.randn(1, 1, 6, 6)

def compared(module, *inputs, **named):
    return diff(record(module, *inputs, **named), show(module, *inputs, **named))

def exported(module, name, x):
    torch.onnx.export(module.eval(), (x,), name, verbose=False)
    return onnx.load(name)

class Crossed(nn.Module):
    """The exporter's name for its first result is that of its second part."""
    def __init__(self):
        super().__init__()
        self.first, self.linear = nn.Linear(8, 8), nn.Linear(8, 8)
    def forward(self, x):
        return self.linear(self.first(x))

crossed = Crossed()
exported(crossed, "crossed.onnx", rows)
net = nn.Sequential(nn.Conv2d(1, 2, 3, padding=1), nn.ReLU(), nn.Flatten(), nn.Linear(72, 2))
model = exported(net, "wrong.onnx", image)
[pads] = [one for one in model.graph.node[0].attribute if one.name == "pads"]
pads.ints[:] = [0, 0, 0, 0]
onnx.save(model, "wrong.onnx", save_as_external_data=True, location="weights.bin", size_threshold=100)`;

/** A cell, what its view says, a button of it, and what the comparison then says. */
const CASES = [
  [
    "compared(nn.TransformerEncoderLayer(8, 2, 16, batch_first=True), rows)",
    "All agree",
    "Open self_attn",
    "No mismatch",
  ],
  ["compared(nn.RMSNorm(8), rows)", "All agree", "Open /Mul", "No mismatch"],
  [
    "compared(transformers.BertModel(transformers.BertConfig(**small)), ids, attention_mask=torch.tensor([[1, 1, 0]]))",
    "All agree",
    "Open encoder",
    "No mismatch",
  ],
  [
    "compared(transformers.LlamaForCausalLM(transformers.LlamaConfig(**small)), ids)",
    "All agree",
    "Open model",
    "No mismatch",
  ],
  [
    'diff(record(crossed, rows), show("crossed.onnx", rows))',
    "All agree",
    "Open linear",
    "No mismatch",
  ],
  [
    'diff(record(net, image), show("wrong.onnx", image))',
    "(Conv) gives 1×2×4×4, where the file records 1×2×6×6",
    "See how it differs",
    "pad",
  ],
];

test("real modules are seen, compared and opened in JupyterLab", async ({ page }, info) => {
  const cells = [PRELUDE, ...CASES.map(([cell = ""]) => cell)];
  const stop = await runInJupyterLab(page, {
    python: pythonOf("evidence"),
    folder: info.outputDir,
    cells,
  });
  try {
    for (const [i, [cell, verdict = "", button, finding = ""]] of CASES.entries()) {
      const view = page.locator(`.jp-Cell[data-windowed-list-index="${i + 1}"] tilescope-notebook`);
      // The views above it grow as they arrive.
      await expect(async () => {
        await page.evaluate(
          `jupyterapp.shell.currentWidget.content.scrollToItem(${i + 1}, "start")`,
        );
        await expect(view.getByText(verdict), cell).toBeInViewport({ ratio: 1, timeout: 1000 });
      }).toPass({ timeout: 60_000 });
      await page.screenshot({ path: info.outputPath(`${i}-list.png`) });
      await view.getByRole("button", { name: button, exact: true }).click();
      await expect(view.locator(".panel .finding"), cell).toContainText(finding);
      await expect(view.locator(".panel .finding p").first(), cell).toBeInViewport({ ratio: 1 });
      await page.screenshot({ path: info.outputPath(`${i}-opened.png`) });
    }
  } finally {
    await stop();
  }
});
