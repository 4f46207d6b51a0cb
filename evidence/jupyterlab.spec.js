// The installed Python package in a real JupyterLab. What is asked for must be in sight.

import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, test } from "@playwright/test";
import { runInJupyterLab } from "./jupyter.mjs";
import { pythonOf } from "../scripts/python.mjs";
import { network } from "../tests/package/model.js";
import { Scope } from "../tests/browser/support.js";

test.use({ viewport: { width: 1280, height: 1000 } });

const COMPARISON = `import numpy as np, tilescope
recorded = {"h": np.float32([[7, -6]]), "a": np.float32([[7, 6]])}
view = tilescope.diff(recorded, tilescope.show("net.onnx", np.float32([[1, 2]])))
view`;

test("a model's comparison is seen in JupyterLab, and in the page that it saves", async ({
  page,
}, info) => {
  writeFileSync(info.outputPath("net.onnx"), network());
  const notebook = { python: pythonOf("evidence"), folder: info.outputDir, cells: [COMPARISON] };
  const stop = await runInJupyterLab(page, notebook);
  try {
    const view = new Scope(page.locator("tilescope-notebook"));
    await expect(view.root.getByText("The first to diverge is /layer/act/Relu")).toBeInViewport({
      ratio: 1,
    });
    await expect(view.root.getByRole("button", { name: "Open /Log" })).toBeInViewport({ ratio: 1 });
    await expect(view.grid("y")).toBeHidden();
    await view.press("See how it differs");
    await expect(view.panel.getByText("1 mismatch in 2 cells")).toBeInViewport({ ratio: 1 });
    await expect(view.grid("y")).toBeInViewport();
    await view.numbers("y").toBe("7 0");

    await page.locator(".jp-CodeCell .cm-content").last().fill('view.save("saved.html"); 6 * 7');
    await page.keyboard.press("Shift+Enter");
    await expect(page.locator(".jp-OutputArea-output").last()).toHaveText("42");
  } finally {
    await stop();
  }

  const copy = await page.context().newPage();
  await copy.goto(pathToFileURL(info.outputPath("saved.html")).href);
  const saved = new Scope(copy.locator("tilescope-page"));
  await expect(saved.panel).toContainText("The largest error is 6");
  await saved.press("Model");
  await expect(saved.root.getByText("The first to diverge is /layer/act/Relu")).toBeVisible();
});
