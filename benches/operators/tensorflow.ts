import { DEPTH, PADS, RATIO } from "../cases.mjs";
import { HEADS } from "../layers.mjs";
import { type Case, type Library, withPairs } from "./library.js";
import { tf } from "./tensorflow-core.js";

type Image = tf.Tensor4D;

function attention(
  x: tf.Tensor,
  wq: tf.Tensor,
  wk: tf.Tensor,
  wv: tf.Tensor,
  wo: tf.Tensor,
): tf.Tensor {
  const rows = tf.reshape(x, [-1, 256]);
  const heads = (w: tf.Tensor): tf.Tensor =>
    tf.transpose(tf.reshape(tf.matMul(rows, w), [-1, 128, HEADS, 64]), [0, 2, 1, 3]);
  const weights = tf.softmax(tf.mul(tf.matMul(heads(wq), heads(wk), false, true), 0.125));
  const joined = tf.reshape(tf.transpose(tf.matMul(weights, heads(wv)), [0, 2, 1, 3]), [-1, 256]);
  return tf.add(tf.reshape(tf.matMul(joined, wo), x.shape), x);
}

/** Its wasm backend has no gradient for a convolution's kernel, so it cannot train that network. */
const CALLS: Record<Exclude<Case, "convolutional network">, (...inputs: Image[]) => tf.Tensor> = {
  pad: (x) => tf.pad(x, PADS),
  reflect: (x) => tf.mirrorPad(x, PADS, "reflect"),
  subsample: (x) => tf.stridedSlice(x, [0, 0, 0], x.shape, [1, 2, 2]),
  // Its kernel writes int32, and is spared the cast.
  "one-hot": (x) => tf.oneHot(x, DEPTH),
  dropout: (x) => tf.dropout(x, RATIO),
  softmax: (x) => tf.softmax(x),
  matmul: (x, w) => tf.matMul(x, w),
  "batched matmul": (x, w) => tf.matMul(x, w),
  convolution: (x, w) => tf.conv2d(x, w, 1, "same"),
  depthwise: (x, w) => tf.depthwiseConv2d(x, w, 1, "same"),
  "broadcast add": (x, b) => tf.add(x, b),
  gelu: (x) => tf.mul(tf.mul(x, 0.5), tf.add(tf.erf(tf.mul(x, Math.SQRT1_2)), 1)),
  transpose: (x) => tf.transpose(x),
  "sum, axis 0": (x) => tf.sum(x, 0),
  "sum, axis 1": (x) => tf.sum(x, 1),
  "layer norm"(x) {
    const centred = tf.sub(x, tf.mean(x, 1, true));
    return tf.mul(centred, tf.rsqrt(tf.add(tf.mean(tf.square(centred), 1, true), 1e-5)));
  },
  "max pool": (x) => tf.maxPool(x, 2, 2, "valid"),
  resize: (x) => tf.image.resizeBilinear(x, [256, 256], false, true),
  gather: (x, ids) => tf.gather(x, ids),
  "take along": (x, ids) => tf.gather(x, ids, 1, 1),
  index: (x, pairs) => tf.gatherND(x, pairs),
  "scatter add": (x, ids, values) =>
    tf.add(x, tf.scatterND(tf.reshape(ids, [-1, 1]), values, x.shape)),
  cumsum: (x) => tf.cumsum(x, 1),
  argmax: (x) => tf.argMax(x, 1),
  sort: (x) => tf.topk(x, x.shape[1]).values,
  "attention block": attention,
};

/** Reflect's gradient leaves out the border, and the other two have none. */
const FORWARD_ONLY: Case[] = ["reflect", "subsample", "one-hot"];
/** Its images have their channels last, and its kernels their taps first. */
const [CHANNELS_LAST, CHANNELS_FIRST] = [
  [0, 2, 3, 1],
  [0, 3, 1, 2],
];
const LAYOUTS: Partial<Record<Case, number[][]>> = {
  convolution: [CHANNELS_LAST, [2, 3, 1, 0]],
  depthwise: [CHANNELS_LAST, [2, 3, 0, 1]],
  "max pool": [CHANNELS_LAST],
  resize: [CHANNELS_LAST],
};

export const tensorflow: Library = async ({ name, inputs, outputShape, dy: upstream }) => {
  if (name === "convolutional network" || (upstream && FORWARD_ONLY.includes(name)))
    return undefined;
  const [layouts, forward] = [LAYOUTS[name], CALLS[name] as (...given: tf.Tensor[]) => tf.Tensor];
  const held = tf.tidy(() =>
    (name === "index" ? withPairs(inputs) : inputs).map(({ data, shape }, i) =>
      layouts ? tf.transpose(tf.tensor(data, shape), layouts[i]) : tf.tensor(data, shape),
    ),
  );
  const [dy, gradients] = [upstream && tf.tensor(upstream, outputShape), tf.grads(forward)];
  const compute = (): tf.Tensor[] => (dy ? gradients(held, dy) : [tf.tidy(() => forward(...held))]);
  const inOurLayout = (result: tf.Tensor): tf.Tensor =>
    layouts ? tf.transpose(result, CHANNELS_FIRST) : result;
  return {
    run: () => tf.dispose(compute()),
    read: async () => tf.tidy(() => inOurLayout(compute()[0] as tf.Tensor).dataSync()),
    free: () => tf.dispose([held, dy ?? []]),
  };
};
