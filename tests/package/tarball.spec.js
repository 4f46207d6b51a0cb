// The packed package, installed into an empty project outside the checkout.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, test } from "@playwright/test";
import { build, createServer, preview } from "vite";
import { model } from "./model.js";

const EXPORTS = "{ importOnnx, init, linearMapping, load, run, Tensor, TilescopeError }";
const PROGRAM = `
  await init();
  const x = await (await load(new TextEncoder().encode("1,2,3"), "x.csv"))[0].read();
  const result = run({ input: x, steps: [{ op: "pad", pads: [[1, 0]], mode: "reflect" }] });
  const [node] = await importOnnx(new Uint8Array([${[...model()]}]));
  const refusal = await load(new Uint8Array(), "x.npy").catch((error) => error);
  const tensors = [result.value(1), result.gradient(0), Tensor.from(x).subsample({ strides: [2] })];
  const answer = [
    ...tensors.map((tensor) => tensor?.toJSON().data),
    node?.op,
    linearMapping({ elements: 100, target: { tiles: 8 } }).length,
    refusal instanceof TilescopeError,
  ].join(" ");`;
const ANSWER = "2,1,2,3 1,2,1 1,3 Softmax 3 true";
const html = (entry, element) => `<!doctype html><tile-scope></tile-scope><script type="module">
  import ${EXPORTS} from "${entry}"; import "${element}"; ${PROGRAM} document.title = answer;</script>`;

let root;
const exec = (command, args, cwd = root) =>
  execFileSync(command, args, { cwd, encoding: "utf8" }).trim();
const write = (name, text) => writeFileSync(join(root, name), text);

test.beforeAll(() => {
  root = realpathSync(mkdtempSync(join(tmpdir(), "tilescope-")));
  const tarball = exec(
    "npm",
    ["pack", "--ignore-scripts", "--silent", "--pack-destination", root],
    ".",
  );
  write("package.json", '{ "type": "module" }');
  exec("npm", ["install", "--no-audit", "--no-fund", `./${tarball}`]);
  write("index.html", html("tilescope", "tilescope/element"));
  write(
    "plain.html",
    html(
      "./node_modules/tilescope/dist/package/index.js",
      "./node_modules/tilescope/dist/site/tile-scope.js",
    ),
  );
});

test.afterAll(() => rmSync(root, { recursive: true, force: true }));

async function expectToRun(page, server, path = "") {
  try {
    await page.goto(server.resolvedUrls.local[0] + path);
    await expect(page).toHaveTitle(ANSWER);
    await expect(page.getByRole("grid").first()).toBeVisible();
  } finally {
    await server.close();
  }
}

test("it has no dependencies and no install script, and runs in Node", () => {
  const { packages } = JSON.parse(readFileSync(join(root, "package-lock.json")));
  expect(Object.keys(packages)).toEqual(["", "node_modules/tilescope"]);
  expect(packages["node_modules/tilescope"].hasInstallScript).toBeUndefined();
  write("main.js", `import ${EXPORTS} from "tilescope"; ${PROGRAM} console.log(answer);`);
  expect(exec(process.execPath, ["main.js"])).toBe(ANSWER);
});

test("its types accept a right program and catch a wrong one", () => {
  write(
    "main.ts",
    `import ${EXPORTS} from "tilescope"; import "tilescope/element"; ${PROGRAM}
    document.createElement("tile-scope").scene = result.scene;
    // @ts-expect-error
    x.pad({ pads: [[1, 0]], mode: "mirror" });`,
  );
  const flags = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022"];
  expect(exec(resolve("node_modules/.bin/tsc"), [...flags, "main.ts"])).toBe("");
});

test("it runs in Vite's development server", async ({ page }) => {
  await expectToRun(
    page,
    await (
      await createServer({
        root,
        logLevel: "error",
        server: { port: 0 },
        optimizeDeps: { entries: "index.html" },
      })
    ).listen(),
  );
});

test("it runs in a Vite build", async ({ page }) => {
  await build({ root, logLevel: "error" });
  await expectToRun(page, await preview({ root, preview: { port: 0 } }));
});

test("it runs from a plain module script", async ({ page }) => {
  await expectToRun(
    page,
    await preview({ root, logLevel: "error", build: { outDir: "." }, preview: { port: 0 } }),
    "plain.html",
  );
});
