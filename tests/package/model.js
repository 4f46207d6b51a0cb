/** One short, length-delimited protobuf field. */
function field(tag, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.of((tag << 3) | 2, body.length), body]);
}

const node = (op, name, input, output) =>
  field(1, field(1, input), field(2, output), field(3, name), field(4, op));

/** `y = Softmax(MatMul(x))` at opset 11, with no shapes recorded. */
export const model = () =>
  Buffer.concat([
    field(7, node("MatMul", "project", "x", "h"), node("Softmax", "classify", "h", "y")),
    field(8, [16, 11]),
  ]);
