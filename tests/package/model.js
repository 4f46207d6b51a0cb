const varint = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >> 7)]);

/** One length-delimited protobuf field. */
function field(tag, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.of((tag << 3) | 2, ...varint(body.length)), body]);
}

const node = (op, name, input, output) =>
  field(1, field(1, input), field(2, output), field(3, name), field(4, op));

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
