// The installed Python package's views, with a stand-in for the notebook that lies between.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { pythonOf } from "../../scripts/python.mjs";
import { network, weightsOfNetwork } from "../package/model.js";
import { Scope, expect, host, test } from "./support.js";

const PRELUDE = `
import base64, json, sys
import numpy as np
from tilescope import View, diff, show
def tell(value):
    print(json.dumps(value, default=lambda data: {"base64": base64.b64encode(data).decode()}))
`;

const python = (code, input) =>
  execFileSync(pythonOf("tests"), ["-c", PRELUDE + code], {
    input,
    encoding: "utf8",
    maxBuffer: Infinity,
  });

/** Draws each state as anywidget would. */
async function renderAll({ states, served }) {
  const hear = (_, value) =>
    value?.base64 === undefined ? value : new DataView(Uint8Array.fromBase64(value.base64).buffer);
  const answerTo = async (message) =>
    served[message.wanted]
      ? [
          { given: message.wanted },
          await Promise.all(served[message.wanted].map(async (path) => (await fetch(path)).blob())),
        ]
      : JSON.parse(await globalThis.askPython(message), hear);
  globalThis.models = JSON.parse(states, hear).map((state) => {
    const listeners = {};
    const emit = (event, ...given) => [...(listeners[event] ?? [])].forEach((one) => one(...given));
    return {
      state,
      get: (name) => state[name],
      set(name, value) {
        state[name] = value;
        emit(`change:${name}`);
      },
      save_changes() {},
      on: (event, listener) => (listeners[event] ??= new Set()).add(listener),
      off: (event, listener) => listeners[event].delete(listener),
      send: async (message) => emit("msg:custom", ...(await answerTo(message))),
    };
  });
  for (const model of globalThis.models) {
    const loader = await import(`data:text/javascript,${encodeURIComponent(model.state["_esm"])}`);
    loader.default.render({ model, el: document.body.appendChild(document.createElement("div")) });
  }
}

/** Files are slow to come by way of the test, and the server has the same ones. */
const SERVED = {
  script: ["notebook.js"],
  runtime: ["site/runtime/onnxruntime.js", "site/runtime/onnxruntime.wasm"],
};

/** Gives the views that the code makes, and what they ask Python for. */
async function notebook(page, views, served = SERVED) {
  const [asked, answers] = [[], new Map()];
  await host(page, "<body>");
  await page.exposeFunction("askPython", ({ wanted }) => {
    asked.push(wanted);
    const code = `view = View()\nview.send = lambda *sent: tell(sent)\nview._handle_custom_msg({"wanted": "${wanted}"}, [])`;
    return answers.set(wanted, answers.get(wanted) ?? python(code)).get(wanted);
  });
  const states = python(`tell([view.get_state() for view in [${views}]])`);
  await page.evaluate(renderAll, { states, served });
  return { asked, view: (i) => new Scope(page.locator("tilescope-notebook").nth(i)) };
}

test("views share one script, and long arrays arrive whole", async ({ page }) => {
  const { asked, view } = await notebook(
    page,
    `show([1., 2.], code="y = x * w", w=[3., -0.5]),
    show(np.arange(40000).reshape(200, 200), code="y = x[-1, -2:]"),
    diff(np.float32([1, 2.5, 3]), np.float32([1, 2, 3]))`,
    {},
  );
  await view(0).numbers("y").toBe("3 −1");
  await view(1).numbers("y").toBe("39998 39999");
  await expect(view(2).panel).toContainText("The largest error is 0.5, at wanted[1]: 2.5 for 2");
  const mended = { input: { dtype: "float32", shape: [3], data: [1, 2.5, 3] } };
  await page.evaluate((change) => {
    const model = globalThis.models[2];
    model.set("_scene", JSON.stringify({ ...JSON.parse(model.get("_scene")), ...change }));
  }, mended);
  await expect(view(2).panel).toContainText("No mismatch in 3 cells");
  expect(asked.filter((wanted) => wanted !== "nothing")).toEqual(["script"]);
});

test("a view shows what its code prints and plots", async ({ page }) => {
  const code = "print(len(x), 'cells'); plt.hist(x)";
  const { view } = await notebook(page, `show([1., 2.], code="${code}")`);
  const output = view(0).root.getByRole("group", { name: "Output" });
  await expect(output).toContainText("2 cells");
  await expect(output.getByRole("img")).toHaveAccessibleName(/histogram of 10 bins from 1 to 2/);
  const scene = await page.evaluate(() => globalThis.models[0].get("_scene"));
  expect(JSON.parse(scene).version).toBe(2);
});

test("a view that is too large goes on with shapes alone, and tells Python", async ({ page }) => {
  const { view } = await notebook(
    page,
    `show(code="y = nn.Linear(40000, 50000)(torch.ones(40000))")`,
  );
  await view(0).press("Show shapes alone");
  await expect(view(0).root.getByRole("table", { name: "Modules" })).toContainText("2.0 G");
  const scene = await page.evaluate(() => globalThis.models[0].get("_scene"));
  expect(JSON.parse(scene).values).toBe(false);
});

test("the scene passes both ways", async ({ page }) => {
  const { view } = await notebook(page, `show([1., 2.], steps=[{"op": "pad", "pads": [[1, 0]]}])`);
  await view(0).numbers("y").toBe("0 1 2");
  await view(0).choose("mode", "wrap");
  await view(0).numbers("y").toBe("2 1 2");
  const text = await page.evaluate(() => globalThis.models[0].get("_scene"));
  const changed = python(
    `view = View(_scene=sys.stdin.read())\nview.scene = view.scene | {"input": np.array([7, 8, 9])}\nprint(view._scene)`,
    text,
  );
  await page.evaluate((scene) => globalThis.models[0].set("_scene", scene), changed);
  await view(0).numbers("y").toBe("9 7 8 9");
});

test("models run side by side in a notebook, and the node that is opened reaches Python", async ({
  page,
}, info) => {
  const path = info.outputPath("net.onnx");
  writeFileSync(path, network());
  const views = `show(${JSON.stringify(path)}, np.float32([[1, last]])) for last in [2, 3, 4, 5]`;
  const { view } = await notebook(page, views);
  for (const [i, range] of ["−10 to 10", "−14 to 13", "−18 to 16"].entries()) {
    // The four views run their models in turn.
    await expect(view(i + 1).root.getByRole("figure")).toBeVisible({ timeout: 60_000 });
    await view(i + 1).find("MatMul");
    await expect(view(i + 1).root.getByRole("group", { name: "Chosen node" })).toContainText(range);
  }
  await page.evaluate("scrollTo(0, 0)");
  await expect(view(0).root.getByRole("figure")).toBeInViewport({ ratio: 1 });
  await expect(view(0).grid("y")).toBeHidden();
  await view(0).find("Softmax");
  await view(0).press("Open /head/Softmax");
  await expect(view(0).panel).toContainText("No mismatch in 2 cells");
  expect(
    JSON.parse(await page.evaluate(() => globalThis.models[0].get("_scene"))).input.data,
  ).toEqual([7, 0]);
});

test("a saved comparison opens from disk", async ({ page }, info) => {
  const path = info.outputPath("page.html");
  python(
    `diff([2., 3., 3.], show([1., 2.], steps=[{"op": "pad", "pads": [[0, 1]], "mode": "edge"}, {"op": "relu"}])).save(${JSON.stringify(path)})`,
  );
  await page.goto(pathToFileURL(path).href);
  const scope = new Scope(page.locator("tilescope-page"));
  await scope.numbers("y").toBe("1 2 2");
  await expect(scope.panel).toContainText("3 mismatches in 3 cells");
});

/** Runs the command on one file while `use` has its page. */
async function withCommand(context, path, use) {
  const server = spawn(pythonOf("tests"), ["-m", "tilescope", "--no-browser", path]);
  try {
    const page = await context.newPage();
    await page.goto(`${await once(server.stdout, "data")}`.split("\n")[0]);
    await use(page, new Scope(page.locator("tilescope-page")));
  } finally {
    server.kill();
  }
}

test("the command opens its model, with the weights that it names", async ({ context }, info) => {
  writeFileSync(info.outputPath("net.onnx"), network({ isSplit: true }));
  writeFileSync(info.outputPath("net.data"), weightsOfNetwork());
  await withCommand(context, info.outputPath("net.onnx"), async (page, scope) => {
    await scope.press("Run the model");
    await expect(page.getByRole("figure")).toBeVisible();
  });
});

test("a reload under the command keeps the user's input", async ({ context }, info) => {
  writeFileSync(info.outputPath("a.csv"), "1,2\n3,4");
  await withCommand(context, info.outputPath("a.csv"), async (page, scope) => {
    await scope.numbers("x").toBe("1 2/3 4");
    await expect(page).toHaveURL(/#/);
    const opened = page.url();
    await scope.drop({ "b.csv": "5,6\n7,8" });
    await expect(page).not.toHaveURL(opened);
    await page.reload();
    await scope.press("Open…");
    await expect(page.getByRole("button", { name: "Open a.csv" })).toBeVisible();
    await scope.numbers("x").toBe("5 6/7 8");
  });
});
