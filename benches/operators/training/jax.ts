// The whole iteration, with its update, is one function under `jit`.

import {
  type Array,
  blockUntilReady,
  defaultDevice,
  init,
  jit,
  nn,
  numpy as np,
  tree,
  valueAndGrad,
} from "@jax-js/jax";
import { type Cells, type Iterate, LENGTH, type Network, type Task, WIDTH } from "./task.js";

await init("wasm");
defaultDevice("wasm");

type Weights = Record<string, Array>;
/** Each may be taken once. */
type Weight = (path: string) => Array;

const linear = (w: Weight, path: string, x: Array): Array =>
  np.matmul(x, w(`${path}.weight`)).add(w(`${path}.bias`));

const norm = (w: Weight, path: string, x: Array): Array =>
  nn
    .standardize(x, -1, { epsilon: 1e-5 })
    .mul(w(`${path}.weight`))
    .add(w(`${path}.bias`));

const inWords = (rows: Array): Array => rows.reshape([-1, LENGTH, WIDTH]);
const inRows = (words: Array): Array => words.reshape([-1, WIDTH]);

function attend(w: Weight, x: Array): Array {
  const part = (name: string, rows: Array): Array =>
    inWords(np.matmul(rows, w(`.attend.${name}.weight`)));
  const scores = np.matmul(part("q", x.ref), part("k", x.ref).transpose([0, 2, 1]));
  const mixed = np.matmul(nn.softmax(scores.mul(WIDTH ** -0.5)), part("v", x));
  return linear(w, ".attend.out", inRows(mixed));
}

const LOGITS: Record<Network, (w: Weight, x: Array) => Array> = {
  small: (w, x) => linear(w, "[4]", np.tanh(linear(w, "[2]", np.tanh(linear(w, "[0]", x))))),
  transformer(w, letters) {
    let x = inRows(inWords(np.matmul(letters, w(".embed.weight"))).add(w(".places")));
    x = x.ref.add(attend(w, norm(w, ".norm1", x)));
    x = x.ref.add(linear(w, ".mlp[2]", nn.relu(linear(w, ".mlp[0]", norm(w, ".norm2", x)))));
    return linear(w, ".unembed", norm(w, ".norm3", x));
  },
};

const array = ({ data, shape }: Cells): Array => np.array(data, { shape });

export function jax({ network, weights, batches, betas: [first, second], decay }: Task): Iterate {
  const each = (make: (path: string) => Array): Weights =>
    Object.fromEntries(Object.keys(weights).map((path) => [path, make(path)]));
  const from =
    (all: Weights): Weight =>
    (path) =>
      all[path] as Array;
  const lossOf = (all: Weights, x: Array, y: Array): Array =>
    nn
      .logSoftmax(LOGITS[network](from(all), x))
      .mul(y)
      .sum(1)
      .mean()
      .neg();
  type State = [weights: Weights, means: Weights, squares: Weights];
  const step = jit((state: State, x: Array, y: Array, rate: Array, ...shares: [Array, Array]) => {
    const [loss, gradients] = valueAndGrad(lossOf)(tree.ref(state[0]), x, y);
    const [w, m, v, g] = [from(state[0]), from(state[1]), from(state[2]), from(gradients)];
    const means = each((path) =>
      m(path)
        .mul(first)
        .add(g(path).ref.mul(1 - first)),
    );
    const squares = each((path) =>
      v(path)
        .mul(second)
        .add(np.square(g(path)).mul(1 - second)),
    );
    const moved = each((path) => {
      const size = np.sqrt(from(squares)(path).ref.div(shares[1].ref)).add(1e-8);
      const change = from(means)(path).ref.div(shares[0].ref).div(size);
      return w(path).ref.sub(change.add(w(path).mul(decay)).mul(rate.ref));
    });
    tree.dispose([rate, shares]);
    return [loss, [moved, means, squares]] as [Array, State];
  });
  const cellsOf = (path: string): Cells => weights[path] as Cells;
  const zeros = (): Weights => each((path) => np.zeros(cellsOf(path).shape));
  const held = batches.map(({ x, y, rate }) => ({ x: array(x), y: array(y), rate }));
  let [state, count] = [[each((path) => array(cellsOf(path))), zeros(), zeros()] as State, 0];
  return async (batch) => {
    const { x, y, rate } = held[batch] as (typeof held)[number];
    count++;
    const [loss, next] = step(state, x.ref, y.ref, rate, 1 - first ** count, 1 - second ** count);
    state = await blockUntilReady(next);
    return loss.dataSync()[0] as number;
  };
}
