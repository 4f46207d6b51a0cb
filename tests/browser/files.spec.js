import { readFileSync } from "node:fs";
import { counting, expect, test } from "./support.js";

const REFLECT = {
  input: counting(2, 2),
  steps: [
    {
      op: "pad",
      pads: [
        [0, 0],
        [1, 0],
      ],
      mode: "reflect",
    },
  ],
};

async function choose(scope, name, contents) {
  await scope.press("Open…");
  await scope.root
    .getByLabel("file to open")
    .setInputFiles({ name, mimeType: "", buffer: Buffer.from(contents) });
}

async function save(page, scope, button) {
  const download = page.waitForEvent("download");
  await scope.press(button);
  const bytes = readFileSync(await (await download).path());
  await scope.press("Close");
  return bytes;
}

function safetensors(header, cells) {
  const text = Buffer.from(JSON.stringify(header));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(text.length)).buffer), text, cells]);
}

test("the formats module is fetched on first use, and a spreadsheet's headings are skipped", async ({
  open,
  page,
}) => {
  const fetched = [];
  page.on("request", (request) => request.url().includes("formats") && fetched.push(request));
  const scope = await open(REFLECT);
  expect(fetched).toHaveLength(0);
  await choose(scope, "Weights.CSV", "\ufeffMy layer;;\r\n;a;b\r\n0;1,5;2\r\n1;3;4\r\n");
  await scope.numbers("y").toBe("2 1.5 2/4 3 4");
  await expect(scope.root.locator(".messages")).toContainText(
    "Skipped the headings down to line 2. Skipped the index column.",
  );
  expect(fetched).toHaveLength(1);
});

test("a ragged file names its line, and the scene stays", async ({ open }) => {
  const scope = await open(REFLECT);
  await choose(scope, "bad.csv", "1,2\n3,4\n5\n");
  await expect(scope.root.getByRole("alert")).toContainText("bad.csv: the rows are ragged: line 3");
  await scope.press("Close");
  await scope.numbers("x").toBe("1 2/3 4");
});

test("files are dropped, and numbers pasted, anywhere on the page", async ({ open, page }) => {
  const scope = await open(REFLECT);
  await page.evaluate(() => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["[[NaN, Infinity]]"], "a.json"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  });
  await scope.numbers("y").toBe("∞ NaN ∞");
  await page.evaluate(() => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "5\t6\n7\t8\n");
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  });
  await scope.numbers("x").toBe("5 6/7 8");
});

test("several files go to the inputs that they are named for, and the rest are offered", async ({
  open,
}) => {
  const steps = [{ op: "add", inputs: ["x", "w"] }];
  const scope = await open({ input: counting(2), tensors: { w: counting(2) }, steps });
  await scope.drop({ "w.csv": "10 20", "other.csv": "5 6", "x.csv": "3 4" });
  await scope.numbers("y").toBe("13 24");
  await expect(scope.root.getByRole("dialog")).toContainText("w.csv is now w. Not in use");
  await scope.press("Open other.csv");
  await scope.numbers("y").toBe("15 26");
  await expect(scope.root.getByRole("dialog")).toBeHidden();
});

test("a file takes the place of a tensor that the code makes, or says why it cannot", async ({
  open,
}) => {
  const code = "x = (torch.arange(2.)\n  + 1) # mine\nx = x * 2\ny = x.flip(dims=[0])";
  const scope = await open({ code, view: { step: 9 } });
  for (const [cells, y] of [
    ["5 6 7", "14 12 10"],
    ["1 4", "8 2"],
  ]) {
    await scope.drop({ "a.csv": cells });
    await scope.numbers("y").toBe(y);
  }
  await open({ code: "y = torch.ones(2).flip(0).softmax(0)" });
  await scope.numbers("y").toBe("0.5 0.5");
  await scope.drop({ "a.csv": "1 2" });
  await expect(scope.root.getByRole("alert")).toContainText("a.csv: the code makes");
});

test("one click says whether a first row or column is labels, in a file and in a field", async ({
  open,
}) => {
  const scope = await open({ input: counting(2), steps: [] });
  await scope.drop({ "a.csv": "0,1\n1.5,2.5\n3.5,1.5" });
  await scope.numbers("x").toBe("1.5 2.5/3.5 1.5");
  await expect(scope.root.getByText("The first row could be data")).toBeInViewport();
  await scope.press("Read the first row as data");
  await scope.numbers("x").toBe("0 1/1.5 2.5/3.5 1.5");

  await scope.field("numbers").fill("epoch\ta\tb\n1\t0.5\t7\n2\t0.25\t8");
  await scope.numbers("x").toBe("1 0.5 7/2 0.25 8");
  await scope.press("Read the first column as labels");
  await scope.numbers("x").toBe("0.5 7/0.25 8");
  await scope.field("numbers").press("Control+End");
  await scope.field("numbers").press("9");
  await scope.numbers("x").toBe("0.5 7/0.25 89");
});

test("a tensor is picked from a list, and an unsupported one is refused by name", async ({
  open,
}) => {
  const scope = await open(REFLECT);
  const header = {
    "<b>bias</b>": { dtype: "BF16", shape: [1, 2], data_offsets: [0, 4] },
    tiny: { dtype: "F8_E4M3", shape: [1], data_offsets: [4, 5] },
  };
  await choose(scope, "w.safetensors", safetensors(header, Buffer.of(0x80, 0x3f, 0x00, 0xc0, 0)));
  await scope.press("Open tiny");
  await expect(scope.root.getByRole("alert")).toContainText("F8_E4M3");
  await scope.root.getByRole("searchbox").fill("BIAS");
  await expect(scope.root.getByRole("dialog").getByRole("listitem")).toHaveCount(1);
  await scope.press("Open <b>bias</b>");
  await scope.numbers("y").toBe("−2 1 −2");
});

for (const [button, name] of [
  ["Save .npy", "a.npy"],
  ["Save CSV", "a.csv"],
  ["Save JSON", "a.json"],
]) {
  test(`${button} writes a gradient that opens again`, async ({ open, page }) => {
    const scope = await open(REFLECT);
    await scope.press("Save");
    await scope.choose("tensor to save", "dx");
    await choose(scope, name, await save(page, scope, button));
    await scope.numbers("x").toBe("1 2/1 2");
  });
}

test("a scene too large for a link is offered as a file, which opens again", async ({
  open,
  page,
}) => {
  const scope = await open(REFLECT);
  const cells = Float32Array.from({ length: 40_000 }, (_, i) => Math.sin(i));
  await choose(
    scope,
    "w.safetensors",
    safetensors(
      { w: { dtype: "F32", shape: [200, 200], data_offsets: [0, 160_000] } },
      Buffer.from(cells.buffer),
    ),
  );
  await expect(scope.root.locator(".messages")).toContainText("too large for a link");
  await scope.field("go to").fill("y[0, 0]");
  await scope.field("go to").press("Enter");
  await expect(scope.strip).toContainText("y[0,0] = x[0,1] = 0.84147096");
  await scope.press("Share");
  const file = await save(page, scope, "Save scene");

  await page.goto("about:blank");
  const again = await open();
  await choose(again, "scene.json", file);
  await expect(again.strip).toContainText("y[0,0] = x[0,1] = 0.84147096");
});

test("an image is a picture before and after", async ({ open, page }) => {
  const scope = await open(REFLECT);
  const png = await page.evaluate(async () => {
    const context = new OffscreenCanvas(20, 16).getContext("2d");
    context.fillRect(0, 0, 20, 16);
    context.fillStyle = "#ff8001";
    context.fillRect(5, 4, 1, 1);
    return [...new Uint8Array(await (await context.canvas.convertToBlob()).arrayBuffer())];
  });
  await choose(scope, "dot.png", png);
  await expect(scope.field("shape")).toHaveValue("16, 20, 3");
  const corner = async (image) => {
    const bitmap = await createImageBitmap(await (await fetch(image.getAttribute("href"))).blob());
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.drawImage(bitmap, 0, 0);
    return [bitmap.width, ...context.getImageData(0, 0, 1, 1).data];
  };
  // Reflection brings the dot to the corner.
  await expect
    .poll(() => scope.root.locator("[data-picture=y] image").evaluate(corner))
    .toEqual([30, 255, 128, 1, 255]);
  await scope.grid("y").click({ position: { x: 2, y: 2 } });
  await expect(scope.strip).toContainText("y[0,0,0] = x[4,5,0] = 255");
});

test("a long read shows progress and can be stopped", async ({ open, page }) => {
  const scope = await open(REFLECT);
  // The reader's module never arrives, so the read lasts until it is stopped.
  await page.route("**/formats*.wasm", () => {});
  await choose(scope, "long.csv", "1.5,2.5,3.5,4.5\n");
  await expect(scope.root.getByRole("progressbar")).toBeVisible();
  await scope.press("Cancel");
  await scope.press("Close");
  await scope.choose("mode", "edge");
  await scope.numbers("y").toBe("1 1 2/3 3 4");
});

test("a pasted print brings its type, and typed rows keep the one there is", async ({ open }) => {
  const scope = await open({ input: counting(2), steps: [] });
  const type = scope.root.getByRole("combobox", { name: "element type" });
  for (const [text, dtype] of [
    ["tensor([2, 0, 1])", "int64"],
    ["4 5", "int64"],
    ["tensor([0.5000])", "float32"],
  ]) {
    await scope.field("numbers").fill(text);
    await expect(type).toHaveValue(dtype);
  }
});

test("a 12-megapixel photo opens under a pad that fits", async ({ open, page }) => {
  const scope = await open();
  const jpeg = await page.evaluate(async () => {
    const context = new OffscreenCanvas(4200, 2900).getContext("2d");
    context.fillStyle = "#808080";
    context.fillRect(0, 0, 4200, 2900);
    const blob = await context.canvas.convertToBlob({ type: "image/jpeg" });
    return [...new Uint8Array(await blob.arrayBuffer())];
  });
  await choose(scope, "photo.jpg", jpeg);
  await expect(scope.grid("dy")).toHaveAttribute("aria-label", /3028×4328×3/, { timeout: 60_000 });
  await scope.field("go to").fill("x[2899, 4199, 2]");
  await scope.field("go to").press("Enter");
  await expect(scope.strip).toContainText("x[2899,4199,2] = 128", { timeout: 60_000 });
});

test("a scene file that holds only code opens as a scene", async ({ open }) => {
  const scope = await open();
  await choose(scope, "scene.json", JSON.stringify({ code: "x = np.arange(3.)\ny = x * 2" }));
  await scope.numbers("y").toBe("0 2 4");
});

for (const [step, shape] of [
  [
    {
      op: "conv",
      inputs: ["x", "w"],
      strides: [2],
      pads: [
        [1, 1],
        [0, 0],
      ],
    },
    "15×19×3",
  ],
  [{ op: "conv_transpose", inputs: ["x", "w"] }, "32×42×3"],
  [{ op: "max_pool", window: [2, 2] }, "15×20×3"],
  [{ op: "resize", shape: [8, 9] }, "8×9×3"],
]) {
  test(`a photo takes the place of a matrix under ${step.op}`, async ({ open, page }) => {
    // Editing a weight leaves the kernel chosen.
    const kernel = step.inputs && { tensors: { w: counting(3, 3) }, view: { input: "w" } };
    const scope = await open({ input: counting(4, 4), steps: [step], ...kernel });
    const photo = await page.screenshot({ clip: { x: 0, y: 0, width: 40, height: 30 } });
    await choose(scope, "photo.png", photo);
    await expect(scope.grid("y")).toHaveAttribute("aria-label", RegExp(shape));
  });
}
