// A real JupyterLab on the loopback address.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect } from "@playwright/test";

/** Nothing is fetched from elsewhere, and nothing of the user's own Jupyter is read or changed. */
const FLAGS = [
  "--no-browser",
  "--allow-root",
  "--ip=127.0.0.1",
  "--port=0",
  "--expose-app-in-browser",
  "--LabApp.news_url=None",
  "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
  "--LabApp.extension_manager=readonly",
];
const FOLDERS = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"];

/** @param {string[]} sources */
const notebookOf = (sources) => ({
  nbformat: 4,
  nbformat_minor: 4,
  metadata: { kernelspec: { name: "python3", display_name: "Python 3" } },
  cells: sources.map((source) => ({
    cell_type: "code",
    source,
    metadata: {},
    outputs: [],
    execution_count: null,
  })),
});

/**
 * Opens a notebook of these cells in `folder`, and runs them. Gives what stops JupyterLab.
 * @param {import("@playwright/test").Page} page
 * @param {{ python: string, folder: string, cells: string[] }} notebook
 */
export async function runInJupyterLab(page, { python, folder, cells }) {
  const settings = join(
    folder,
    "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/apputils-extension",
  );
  mkdirSync(settings, { recursive: true });
  // Its question about news would cover a corner of the notebook.
  writeFileSync(join(settings, "notification.jupyterlab-settings"), '{"fetchNews": "false"}');
  writeFileSync(join(folder, "test.ipynb"), JSON.stringify(notebookOf(cells)));
  const own = Object.fromEntries(FOLDERS.map((name) => [name, join(folder, name)]));
  const server = spawn(python, ["-m", "jupyterlab", ...FLAGS], {
    cwd: folder,
    env: { ...process.env, ...own },
  });
  const ended = once(server, "exit");
  const stop = () => (server.kill(), ended);
  try {
    const address = await addressIn(server.stderr);
    address.pathname = "/lab/tree/test.ipynb";
    // It gives its address just before it listens there.
    await expect(() => page.goto(address.href)).toPass({ timeout: 60_000 });
    await page.getByText(/\| Idle/).waitFor();
    await page.evaluate('void jupyterapp.commands.execute("notebook:run-all-cells")');
    await page.locator(".jp-InputPrompt", { hasText: `[${cells.length}]` }).waitFor();
  } catch (error) {
    await stop();
    throw error;
  }
  return stop;
}

/** @param {import("node:stream").Readable} log */
async function addressIn(log) {
  const lines = [];
  for await (const line of createInterface(log)) {
    const [address] = /http:\/\/127\.0\.0\.1:[1-9]\d*\/lab\?token=\w+/.exec(line) ?? [];
    lines.push(line);
    if (!address) continue;
    setImmediate(() => log.resume());
    return new URL(address);
  }
  throw new Error(`JupyterLab did not start:\n${lines.join("\n")}`);
}
