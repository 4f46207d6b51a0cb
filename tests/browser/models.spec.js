import { model, modelOfInputs, network, weightsOfNetwork } from "../package/model.js";
import { expect, expectNoViolations, test } from "./support.js";

const fileOf = ([name, buffer]) => ({ name, buffer, mimeType: "application/octet-stream" });

async function openModel(open, files, address) {
  const scope = await open(address);
  await scope.press("Open…");
  await scope.root.getByLabel("file to open").setInputFiles(Object.entries(files).map(fileOf));
  return [scope, scope.root.getByRole("dialog")];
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
  await scope.press("Open layer");
  await scope.numbers("dense_matmul").toBe("7 −6");
  await expect(scope.panel).toContainText("No mismatch in 2 cells");

  await scope.press("Model");
  await scope.press("Output of /Sign");
  await scope.numbers("x").toBe("1 1");
});

test("the first node to diverge from a second model is opened against it", async ({ open }) => {
  const [scope, dialog] = await openModel(open, { "net.onnx": network() });
  await run(scope);
  const other = fileOf(["port.onnx", network({ activation: "Abs" })]);
  await dialog.getByLabel("activations or model to compare with").setInputFiles(other);
  await expect(dialog).toContainText("The first to diverge is /layer/act/Relu");
  await scope.press("See how it differs");
  await expect(scope.panel).toContainText("The largest error is 6");
});

test("weights in a file of their own are asked for, and used", async ({ open }) => {
  const [scope, dialog] = await openModel(open, { "net.onnx": network({ isSplit: true }) });
  await expect(dialog).toContainText("Its weights are in net.data");
  await dialog
    .getByLabel("files of weights")
    .setInputFiles(fileOf(["net.data", weightsOfNetwork()]));
  await expect(dialog).not.toContainText("Its weights are in");
  await run(scope);
  await scope.press("Open /head/Softmax");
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
  await scope.press("Open layer");
  await expect(scope.root.getByText(/no real values for x/)).toBeVisible();
});

test("a value that cannot be inferred is asked for beside its node", async ({ open }) => {
  const [scope, dialog] = await openModel(open, { "net.onnx": model() });
  await scope.field("shape of h").fill("1, -2");
  await scope.press("Use for h");
  await expect(dialog.getByRole("alert")).toContainText("cannot be negative");
  await scope.field("shape of h").fill("1, 2, 2");
  await scope.press("Use for h");
  await expect(dialog).toContainText(/≠ Differs in .*PyTorch/);
  await scope.press("Open classify");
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
  await expect(dialog.getByRole("listitem")).toContainText("Softmax · 2×3 float16");
});
