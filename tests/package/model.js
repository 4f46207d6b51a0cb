const varint = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >> 7)]);

/** One length-delimited protobuf field. */
function field(tag, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.of((tag << 3) | 2, ...varint(body.length)), body]);
}

const node = (op, name, inputs, output, ...further) =>
  field(
    1,
    ...[inputs].flat().map((input) => field(1, input)),
    field(2, output),
    field(3, name),
    field(4, op),
    ...further,
  );

/** `y = Softmax(MatMul(x))` at opset 11, with no shapes recorded. */
export const model = () =>
  Buffer.concat([
    field(7, node("MatMul", "project", "x", "h"), node("Softmax", "classify", "h", "y")),
    field(8, [16, 11]),
  ]);

/** Inputs `x0`, `x1`, … of n×3 float16, of which a Softmax reads the first. */
export function modelOfInputs(count) {
  const type = field(1, [8, 10], field(2, field(1, field(2, "n")), field(1, [8, 3])));
  const inputs = Array.from({ length: count }, (_, i) =>
    field(11, field(1, `x${i}`), field(2, type)),
  );
  return field(7, node("Softmax", "classify", "x0", "y"), ...inputs);
}

/** Softmax nodes that all read one float32 weight of this many cells. */
export function modelOfSharedWeight(count, cells) {
  const weight = field(
    5,
    [8, ...varint(cells), 16, 1],
    field(8, "w"),
    field(9, Buffer.alloc(4 * cells, 64)),
  );
  const nodes = Array.from({ length: count }, (_, i) => node("Softmax", `n${i}`, "w", `y${i}`));
  return field(7, weight, ...nodes);
}

const floats = (...cells) => Buffer.from(Float32Array.from(cells).buffer);

/**
 * A network that can run: x is 1×2, and `y = softmax(relu(x @ w))`, with the log of the relu beside it.
 * With `isSplit`, `w` is in the file `net.data`.
 */
export function network({ w = [1, 2, 3, -4], activation = "Relu", isSplit = false } = {}) {
  const type = field(2, field(1, [8, 1], field(2, field(1, [8, 1]), field(1, [8, 2]))));
  const cells = isSplit
    ? [field(13, field(1, "location"), field(2, "net.data")), [112, 1]]
    : [field(9, floats(...w))];
  const graph = field(
    7,
    node("MatMul", "/layer/dense/MatMul", ["x", "w"], "h"),
    node(activation, "/layer/act/Relu", "h", "a"),
    node("Softmax", "/head/Softmax", "a", "y"),
    node("Log", "/Log", "a", "log"),
    node("Hardmax", "/Hardmax", "y", "best"),
    field(2, "net"),
    field(5, [8, 2, 8, 2, 16, 1], field(8, "w"), ...cells),
    field(11, field(1, "x"), type),
    field(12, field(1, "y"), type),
  );
  return Buffer.concat([Buffer.of(8, 8), graph, field(8, [16, 17])]);
}

/** `y = relu(pad(x)) + x`, where x has 3 cells. Only an amount of 0 lets it run. */
export function residual(amount) {
  const type = field(2, field(1, [8, 1], field(2, field(1, [8, 3]))));
  const pads = Buffer.from(BigInt64Array.of(0n, BigInt(amount)).buffer);
  const graph = field(
    7,
    node("Pad", "pad", ["x", "pads"], "padded"),
    node("Relu", "act", "padded", "active"),
    node("Add", "skip", ["active", "x"], "y"),
    field(2, "net"),
    field(5, [8, 2, 16, 7], field(8, "pads"), field(9, pads)),
    field(11, field(1, "x"), type),
    field(12, field(1, "y"), type),
  );
  return Buffer.concat([Buffer.of(8, 8), graph, field(8, [16, 17])]);
}

/** A small network as PyTorch's `old` or `new` exporter writes it. */
export function exported(exporter) {
  const isOld = exporter === "old";
  const within = (modules, oldName, inputs, output, ...further) => {
    const op = oldName.split("/").at(-1).split("_")[0];
    if (isOld) return node(op, oldName, inputs, output, ...further);
    const scopes = `['', '${modules.join("', '")}', '${output}']`;
    const metadata = field(9, field(1, "pkg.torch.onnx.name_scopes"), field(2, scopes));
    return node(op, `node_${output}`, inputs, output, metadata, ...further);
  };
  const [layer, numbered] = [["encoder", "encoder.layer.0"], isOld ? "onnx::MatMul_7" : "val_7"];
  const matrix = (name) =>
    field(5, [8, 2, 8, 2, 16, 1], field(8, name), field(9, floats(1, 2, 3, -4)));
  const type = field(2, field(1, [8, 1], field(2, field(1, [8, 2]), field(1, [8, 2]))));
  const transposed = field(5, field(1, "transB"), [24, 1, 160, 1, 2]);
  const graph = field(
    7,
    within(
      [...layer, "encoder.layer.0.query"],
      "/encoder/layer.0/query/MatMul",
      ["tokens", numbered],
      "a",
    ),
    within(layer, "/encoder/layer.0/Add", ["a", "encoder.layer.0.shift"], "b"),
    within(layer, "/encoder/layer.0/Add_1", ["b", "tokens"], "c"),
    within(["head"], "/head/Gemm", ["c", "head.weight"], "logits", transposed),
    ...[numbered, "encoder.layer.0.shift", "head.weight"].map(matrix),
    field(11, field(1, "tokens"), type),
    field(12, field(1, "logits"), type),
  );
  return Buffer.concat([Buffer.of(8, 8), graph, field(8, [16, 17])]);
}

/** A safetensors file of 1×n float32 tensors. */
export function archive(rows) {
  let end = 0;
  const header = Object.entries(rows).map(([name, { length }]) => [
    name,
    { dtype: "F32", shape: [1, length], data_offsets: [end, (end += 4 * length)] },
  ]);
  const text = Buffer.from(JSON.stringify(Object.fromEntries(header)));
  const size = Buffer.from(BigUint64Array.of(BigInt(text.length)).buffer);
  return Buffer.concat([size, text, floats(...Object.values(rows).flat())]);
}

export const weightsOfNetwork = () => floats(1, 2, 3, -4);
