import { expect, test } from "@playwright/test";
import { Tensor, importOnnx, init, load, run } from "tilescope";
import { model, modelOfSharedWeight } from "./model.js";

const text = (contents) => new TextEncoder().encode(contents);

test.beforeAll(() => init());

test("load lists a file and reads it on request", async () => {
  const [entry, ...others] = await load(text("a,b\n1,9007199254740993\n").buffer, "wide.csv");
  expect([entry.name, entry.dtype, entry.shape, others]).toEqual(["wide", "int64", [2], []]);
  expect((await entry.read()).toJSON().data).toEqual([1, "9007199254740993"]);
});

test("text reads alike in UTF-8, in UTF-16 and with a Latin-1 heading", async () => {
  const table = "é\tb\r\n1\t2\r\n";
  const marked = (encoding) => Buffer.from(`\ufeff${table}`, encoding);
  for (const file of [
    marked("utf8"),
    marked("utf16le"),
    marked("utf16le").swap16(),
    Buffer.from(table, "latin1"),
  ]) {
    const [entry] = await load(file, "a.txt");
    expect((await entry.read()).toJSON().data).toEqual([1, 2]);
  }
});

test("load is told whether a table's first row and column are labels", async () => {
  const file = text("0,1\n7,2.0\n8,2.5");
  await expect(load(file, "a.csv")).rejects.toThrow("column numbers or data");
  const [entry] = await load(file, "a.csv", { firstRow: "data", firstColumn: "labels" });
  expect((await entry.read()).toJSON().data).toEqual([1, 2, 2.5]);
  await expect(load(file, "a.csv", { firstRow: "header" })).rejects.toThrow("labels");
});

test("importOnnx asks for what is open, and takes a shape or a tensor", async () => {
  expect(await importOnnx(model())).toEqual([
    { name: "classify", op: "Softmax", scene: null, needs: [{ name: "h", kind: "shape" }] },
  ]);
  const [shaped] = await importOnnx(model(), { h: { dtype: "float16", shape: [3, 5] } });
  expect(run(shaped.scene).value(1).shape).toEqual([3, 5]);
  const h = Tensor.from({ dtype: "float32", shape: [1, 2, 2], data: [7, 7, 7, 7] });
  const [fed] = await importOnnx(model(), { h });
  expect([run(fed.scene).value(1).toJSON().data, h.size]).toEqual([[0.25, 0.25, 0.25, 0.25], 4]);
});

test("bad files and arguments are refused", async () => {
  const cases = [
    [() => load("1,2", "a.csv"), "given as its bytes"],
    [() => load(text("1")), "needs the file's name"],
    [() => load(text("1"), "a.npy"), "ends inside"],
    [() => load(text("1"), "a.jpg"), "decoded by a browser"],
    [() => load(new Uint8Array(2 ** 29 + 1), "a.npy"), "512 MiB"],
    [() => importOnnx(text("not a model")), "not an ONNX model"],
    [
      () => importOnnx(model(), { g: { dtype: "bool", shape: [] } }),
      'feeds.g: the model has no value named "g"',
    ],
  ];
  for (const [action, cause] of cases) {
    await expect(action()).rejects.toMatchObject({
      name: "TilescopeError",
      message: expect.stringContaining(cause),
    });
  }
});

test("listings that are kept do not fill wasm's memory, and can all still be read", async () => {
  const size = 400e6;
  const header = `{"w":{"dtype":"U8","shape":[1],"data_offsets":[0,1]},"rest":{"dtype":"U8","shape":[${size}],"data_offsets":[1,${size + 1}]}}`;
  const file = Buffer.alloc(8 + header.length + size + 1);
  file.writeUInt32LE(header.length);
  file.write(header, 8);
  const listings = [];
  for (let i = 0; i < 11; i++) {
    file[8 + header.length] = i;
    const entries = await load(file, "model.safetensors");
    if (i % 5 === 0) listings.push(entries);
  }
  for (const [i, [first]] of listings.entries())
    expect((await first.read()).toJSON().data).toEqual([5 * i]);
});

test("text past 32 MiB is read, and what was filled in is named", async () => {
  const rows = 1_800_000;
  const [entry] = await load(text(`a,b,c\n${"123.456789,0.987654,\n".repeat(rows)}`), "large.csv");
  expect(entry.shape).toEqual([rows, 3]);
  expect(entry.notes).toEqual([
    "Skipped the headings down to line 1.",
    `Read ${rows} empty cells as NaN, the first on line 2.`,
  ]);
});

test("nodes that read one weight share one copy of it", async () => {
  const nodes = await importOnnx(modelOfSharedWeight(200, 4 << 20));
  const copies = new Set(nodes.map(({ scene }) => scene.input.data));
  expect([...copies].map((data) => data?.length)).toEqual([4 << 20]);
});
