import { tf } from "../tensorflow-core.js";
import { type Cells, type Iterate, LENGTH, type Network, type Task, WIDTH } from "./task.js";

type Weight = (path: string) => tf.Tensor;

const linear = (w: Weight, path: string, x: tf.Tensor): tf.Tensor =>
  tf.add(tf.matMul(x, w(`${path}.weight`)), w(`${path}.bias`));

function norm(w: Weight, path: string, x: tf.Tensor): tf.Tensor {
  const centred = tf.sub(x, tf.mean(x, 1, true));
  const scale = tf.rsqrt(tf.add(tf.mean(tf.square(centred), 1, true), 1e-5));
  return tf.add(tf.mul(tf.mul(centred, scale), w(`${path}.weight`)), w(`${path}.bias`));
}

const inWords = (rows: tf.Tensor): tf.Tensor => tf.reshape(rows, [-1, LENGTH, WIDTH]);
const inRows = (words: tf.Tensor): tf.Tensor => tf.reshape(words, [-1, WIDTH]);

function attend(w: Weight, x: tf.Tensor): tf.Tensor {
  const part = (name: string): tf.Tensor => inWords(tf.matMul(x, w(`.attend.${name}.weight`)));
  const scores = tf.mul(tf.matMul(part("q"), part("k"), false, true), WIDTH ** -0.5);
  return linear(w, ".attend.out", inRows(tf.matMul(tf.softmax(scores), part("v"))));
}

const LOGITS: Record<Network, (w: Weight, x: tf.Tensor) => tf.Tensor> = {
  small: (w, x) => linear(w, "[4]", tf.tanh(linear(w, "[2]", tf.tanh(linear(w, "[0]", x))))),
  transformer(w, letters) {
    let x = inRows(tf.add(inWords(tf.matMul(letters, w(".embed.weight"))), w(".places")));
    x = tf.add(x, attend(w, norm(w, ".norm1", x)));
    x = tf.add(x, linear(w, ".mlp[2]", tf.relu(linear(w, ".mlp[0]", norm(w, ".norm2", x)))));
    return linear(w, ".unembed", norm(w, ".norm3", x));
  },
};

const tensor = ({ data, shape }: Cells): tf.Tensor => tf.tensor(data, shape);

export function tensorflow({ network, weights, batches, betas, decay }: Task): Iterate {
  const variables = new Map(
    Object.entries(weights).map(([path, cells]) => [path, tf.variable(tensor(cells))]),
  );
  const held = batches.map(({ x, y, rate }) => ({ x: tensor(x), y: tensor(y), rate }));
  const optimizer = tf.train.adam(0, ...betas, 1e-8);
  const weight: Weight = (path) => variables.get(path) as tf.Tensor;
  return (batch) =>
    tf.tidy(() => {
      const { x, y, rate } = held[batch] as (typeof held)[number];
      const loss = (): tf.Scalar => tf.losses.softmaxCrossEntropy(y, LOGITS[network](weight, x));
      const { value, grads } = optimizer.computeGradients(loss, [...variables.values()]);
      if (decay) for (const own of variables.values()) own.assign(tf.mul(own, 1 - rate * decay));
      Object.assign(optimizer, { learningRate: rate });
      optimizer.applyGradients(grads as Record<string, tf.Variable>);
      return value.dataSync()[0] as number;
    });
}
