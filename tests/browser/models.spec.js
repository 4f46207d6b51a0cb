import {
  archive,
  model,
  modelOfInputs,
  network,
  residual,
  weightsOfNetwork,
} from "../package/model.js";
import { expect, expectNoViolations, test } from "./support.js";

const fileOf = ([name, buffer]) => ({ name, buffer, mimeType: "application/octet-stream" });

async function openModel(open, files, address) {
  const scope = await open(address);
  await scope.press("Open…");
  await scope.root.getByLabel("file to open").setInputFiles(Object.entries(files).map(fileOf));
  return [scope, scope.root.getByRole("dialog")];
}

/** Chooses a node or a module on the model's map, and presses one of its buttons. */
async function pressFor(scope, verb, name) {
  await scope.find(name);
  await scope.press(`${verb} ${name}`);
}

async function run(scope) {
  await scope.choose("what is typed for x", "numbers");
  await scope.field("shape of x").fill("[[1, 2]]");
  await scope.press("Use for x");
  await expect(scope.root.getByRole("dialog")).toContainText("x is given as 1×2 float32");
  await scope.press("Run the model");
  await expect(scope.root.getByRole("figure")).toBeVisible();
}

test("a module opens with its real values, beside the runtime's", async ({ open, page }) => {
  const fetched = [];
  page.on("request", (request) => fetched.push(request.url()));
  const [scope, dialog] = await openModel(open, { "net.onnx": network() });
  await expect(dialog).toContainText("Opset 17: 5 nodes");
  expect(fetched.join()).not.toContain("onnxruntime");
  await run(scope);
  await expect(dialog).toContainText("infinity first appears at /Log");
  await expectNoViolations(page, scope, "a model that has run");
  await pressFor(scope, "Open", "layer");
  await scope.numbers("dense_matmul").toBe("7 −6");
  await expect(scope.panel).toContainText("No mismatch in 2 cells");

  await scope.press("Model");
  await pressFor(scope, "Output of", "/Hardmax");
  await scope.numbers("x").toBe("1 0");
});

test("a reload keeps a model's files and inputs, and what its scene is compared with", async ({
  open,
  page,
}) => {
  const [scope, dialog] = await openModel(open, { "net.onnx": network() });
  await run(scope);
  const other = fileOf(["port.onnx", network({ activation: "Abs" })]);
  await dialog.getByLabel("activations or model to compare with").setInputFiles(other);
  await scope.press("See how it differs");
  await expect(scope.panel).toContainText("The largest error is 6");
  await scope.settled();
  await page.reload();
  await expect(scope.panel).toContainText("The largest error is 6");
  await scope.press("Model");
  await expect(dialog).toContainText("x is given as 1×2 float32");
  await expect(dialog).toContainText("The first to diverge is /layer/act/Relu");

  await page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await scope.drop({ "second.onnx": residual(0) });
  await expect(scope.root.locator(".messages")).toContainText("has no room to keep second.onnx");
  await scope.settled();
  await page.reload();
  await scope.settled();
  await expect(scope.root.getByRole("button", { name: "Model", exact: true })).toHaveCount(0);
});

test("a reload keeps the inputs of a model that came with the page", async ({ open, page }) => {
  await page.route(
    ({ pathname }) => pathname.endsWith("/net.onnx"),
    (route) => route.fulfill({ body: network() }),
  );
  const scope = await open("?open=net.onnx");
  const dialog = scope.root.getByRole("dialog");
  await run(scope);
  await scope.settled();
  await page.reload();
  await expect(dialog).toContainText("x is given as 1×2 float32");
  await scope.press("Run the model");
  await expect(dialog).toContainText("infinity first appears at /Log");
  await scope.press("Forget x");
  await expect(scope.field("shape of x")).toBeVisible();
  await scope.settled();
  await page.reload();
  await scope.settled();
  await expect(scope.field("shape of x")).toBeVisible();
});

test("a whole model opens as one scene, with gradients", async ({ open }) => {
  const [scope] = await openModel(open, { "net.onnx": residual(0) });
  await scope.press("Open the whole model");
  await scope.root.getByRole("button", { name: /^Step 1:/ }).click();
  await expect(scope.grid("dx")).toBeVisible();
});

test("the first node to diverge from a second model is opened against it", async ({ open }) => {
  const [scope, dialog] = await openModel(open, { "net.onnx": network() });
  await run(scope);
  const other = fileOf(["port.onnx", network({ activation: "Abs" })]);
  await dialog.getByLabel("activations or model to compare with").setInputFiles(other);
  await expect(dialog).toContainText("The first to diverge is /layer/act/Relu");
  await expect(dialog.locator("[data-mark]", { hasText: "diverges" })).toBeVisible();
  await scope.press("See how it differs");
  await expect(scope.panel).toContainText("The largest error is 6");
  await scope.press("Model");
  await pressFor(scope, "Open", "layer");
  await expect(scope.root.locator("[data-mark=diverges]")).toBeInViewport();
});

test("files that are dropped on a model are used by it, or named, and it stays", async ({
  open,
}) => {
  const scope = await open();
  const dialog = scope.root.getByRole("dialog");
  const recorded = (a) => archive({ h: [7, -6], a });
  await scope.drop({
    "activations.safetensors": recorded([7, 0]),
    "net.onnx": network(),
    "a.csv": "1",
    "b.csv": "2",
  });
  await expect(dialog).toContainText("compared with activations.safetensors once it has run");
  await expect(dialog.getByText("Not in use").locator("..")).toContainText("Open a.csvOpen b.csv");
  await scope.drop({ "photo.csv": "1, 2" });
  await expect(dialog).toContainText("All agree");

  await pressFor(scope, "Open", "/head/Softmax");
  await scope.drop({ "activations.safetensors": recorded([7, 6]) });
  await expect(dialog).toContainText("The first to diverge is /layer/act/Relu");
  await scope.press("See how it differs");
  await scope.press("Open…");
  const others = fileOf(["other.safetensors", archive({ p: [1], q: [2] })]);
  await dialog.getByLabel("file to open").setInputFiles(others);
  await scope.press("Open q");
  await scope.numbers("y").toBe("2");
  await scope.press("Model");
  await expect(dialog).toContainText("The first to diverge is /layer/act/Relu");
});

test("a pad that changes a shape is named, in either of two models", async ({ open }) => {
  const scope = await open();
  const dialog = scope.root.getByRole("dialog");
  await scope.drop({ "right.onnx": residual(0), "wrong.onnx": residual(1), "x.csv": "1, -2, 3" });
  await expect(dialog).toContainText("wrong.onnx does not run as it is. skip (Add) cannot take 4");
  await expect(dialog).toContainText("The first to diverge is pad, another shape");
  await scope.drop({ "wrong.onnx": residual(1), "x.csv": "1, -2, 3" });
  await expect(dialog).toContainText(/The model does not run .* padding before it is in pad /);
  await pressFor(scope, "Open", "pad");
  await scope.numbers("y").toBe("1 −2 3 0");
});

test("a node is judged on the second model's own inputs, and only while it is on show", async ({
  open,
}) => {
  const [scope, dialog] = await openModel(open, { "net.onnx": network() });
  await run(scope);
  const other = fileOf(["port.onnx", network({ w: [1.001, 2, 3, -4] })]);
  await dialog.getByLabel("activations or model to compare with").setInputFiles(other);
  await expect(dialog).toContainText("The first to diverge is /layer/dense/MatMul");
  await pressFor(scope, "Open", "/layer/act/Relu");
  const finding = scope.panel.locator(".finding");
  await expect(finding).toContainText(/No mismatch in 2 cells.*x is off by up to 0.001/s);

  await scope.press("Model");
  await pressFor(scope, "Open", "/layer/dense/MatMul");
  await expect(finding).toContainText("1 mismatch in 2 cells");
  await scope.press("Undo");
  await expect(finding).toContainText("No mismatch in 2 cells");
  await scope.field("shape").fill("2, 1");
  await expect(finding).toHaveCount(0);
});

test("weights in a file of their own are asked for, and used", async ({ open }) => {
  const [scope, dialog] = await openModel(open, { "net.onnx": network({ isSplit: true }) });
  await expect(dialog).toContainText("Its weights are in net.data");
  await pressFor(scope, "Open", "layer");
  await expect(dialog.getByRole("alert")).toContainText("w is in net.data, which has not been");
  await dialog
    .getByLabel("files of weights")
    .setInputFiles(fileOf(["net.data", weightsOfNetwork()]));
  await expect(dialog).not.toContainText("Its weights are in");
  await run(scope);
  await pressFor(scope, "Open", "/head/Softmax");
  await scope.numbers("x").toBe("7 0");
});

test("fetching the runtime can be cancelled, and tried again", async ({ open, context }) => {
  const [scope, dialog] = await openModel(open, { "net.onnx": network() });
  await context.route("**/onnxruntime.wasm", () => {});
  await scope.press("Run the model");
  await expect(dialog.getByRole("progressbar")).toBeVisible();
  await scope.press("Cancel");
  await context.unroute("**/onnxruntime.wasm");
  await run(scope);
});

test("the offline file says that it cannot run a model, and opens its weights", async ({
  open,
}) => {
  const [scope, dialog] = await openModel(open, { "net.onnx": network() }, "../tilescope.html");
  await expect(dialog).toContainText("does without ONNX Runtime");
  await pressFor(scope, "Open", "layer");
  await expect(scope.root.getByText(/no real values for x/)).toBeVisible();
});

test("a value that cannot be inferred is asked for beside its node", async ({ open }) => {
  const [scope, dialog] = await openModel(open, { "net.onnx": model() });
  await scope.find("classify");
  await scope.field("shape of h").fill("1, -2");
  await scope.press("Use for h");
  await expect(dialog.getByRole("alert")).toContainText("cannot be negative");
  await scope.field("shape of h").fill("1, 2, 2");
  await scope.press("Use for h");
  await expect(dialog).toContainText(/≠ Differs in .*PyTorch/);
  await pressFor(scope, "Open", "classify");
  await expect(scope.field("opset")).toHaveValue("11");
  await scope.cell("y", 0, 0, 0).click();
  await scope.lit("x").toBe("0,0,0 0,0,1 0,1,0 0,1,1");
});

test("a model's fields keep to the type and the sizes that it records, however many there are", async ({
  open,
}) => {
  const [scope, dialog] = await openModel(open, { "net.onnx": modelOfInputs(2000) });
  await expect(dialog).toContainText("1,980 more inputs");
  expect(await dialog.locator("form.need").count()).toBeLessThan(50);
  await expect(dialog.getByLabel("type of x0", { exact: true }).getByRole("option")).toHaveText([
    "float16",
  ]);
  await scope.field("shape of x0").fill("2, 4");
  await scope.press("Use for x0");
  await expect(dialog.getByRole("alert")).toContainText(
    "records its shape as n×3, which 2×4 does not fit",
  );
  await scope.field("shape of x0").fill("2, 3");
  await scope.press("Use for x0");
  await expect(dialog.getByRole("group", { name: "Chosen node" })).toContainText(
    "Softmax · 2×3 float16",
  );
});

test("a model is out of reach while the next is read, and is back if that is cancelled", async ({
  open,
  page,
}) => {
  const [, dialog] = await openModel(open, { "net.onnx": residual(0) });
  const whole = dialog.getByRole("button", { name: "Open the whole model" });
  await expect(whole).toBeVisible();
  // The worker never hears of the second file, which is so read for as long as the test needs.
  await page.evaluate(() => (Worker.prototype.postMessage = () => {}));
  await dialog.getByLabel("file to open").setInputFiles(fileOf(["next.onnx", network()]));
  await expect(dialog).toContainText("Reading next.onnx");
  await expect(whole).toHaveCount(0);
  await dialog.getByRole("button", { name: "Cancel" }).click();
  await expect(whole).toBeVisible();
});
