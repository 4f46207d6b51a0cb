// In the browser: times one case in every library, interleaved, once their results agree.

import { Tensor, type TensorSpec, run } from "../../dist/package/index.js";
import { DEPTH, type Name, RATIO, type Size, casesAt, cellsIn } from "../cases.mjs";
import { type Layer, type Network, OPERATIONS, graphAt, inputsOf } from "../layers.mjs";
import { median, quartiles } from "../report.mjs";
import { jax } from "./jax.js";
import type { Library, Prepared, Problem } from "./library.js";
import { onnxRuntime } from "./onnxruntime.js";
import { bareLoops } from "./peak.js";
import { tensorflow } from "./tensorflow.js";
import { tilescope } from "./tilescope.js";

const LIBRARIES: Record<string, Library> = {
  Tilescope: tilescope,
  "TensorFlow.js": tensorflow,
  "ONNX Runtime": onnxRuntime,
  "jax-js": jax,
};

const ROUNDS = 15;
/** A library that takes this long for a call is far behind, and sits out the later rounds. */
const [SLOW_MS, FEWEST_ROUNDS] = [100, 3];
const WARM_UP_MS = 200;
/** The page's clock ticks every 0.1 ms, so calls are timed in batches of about this long. */
const BATCH_MS = 25;

/** Never zero, so that a dropped cell can be told from a kept one. */
const floats = (length: number): Float32Array<ArrayBuffer> =>
  new Float32Array(length).map((_, i) => 1 + ((i * 7919) % 1009) / 256);

function withOutput(problem: Omit<Problem, "outputShape">, hasBackward: boolean): Problem {
  const { x, ...tensors } = Object.fromEntries(
    problem.inputs.map(({ name, ...spec }) => [name, spec]),
  );
  using result = run({ input: x as TensorSpec, tensors, steps: problem.steps });
  using output = result.value(problem.steps.length);
  const dy = hasBackward ? floats(output.size).toReversed() : undefined;
  return { ...problem, outputShape: output.shape, dy };
}

function caseOf(name: Name, size: Size, hasBackward: boolean): Problem {
  const { dtype, shape, step } = casesAt(size)[name];
  const cells = cellsIn(shape);
  const data =
    dtype === "int32" ? new Int32Array(cells).map((_, i) => (i * 101) % DEPTH) : floats(cells);
  return withOutput(
    { name, steps: [step], inputs: [{ name: "x", dtype, shape, data }] },
    hasBackward,
  );
}

function graphOf(name: Layer | Network, hasBackward: boolean, times = 1): Problem {
  const graph = graphAt(name, times);
  const inputs = inputsOf(graph).map(([input, spec]) => {
    using tensor = Tensor.from(spec);
    return { name: input, dtype: tensor.dtype, shape: tensor.shape, data: tensor.toTypedArray() };
  });
  return withOutput({ name, steps: graph.steps, inputs: inputs as Problem["inputs"] }, hasBackward);
}

/** Masks differ by nature, so dropout must keep the right share, and scale what it keeps. */
function agrees({ name, inputs, dy }: Problem, got: Float64Array, wanted: Float64Array): boolean {
  const largest = wanted.reduce((most, cell) => Math.max(most, Math.abs(cell)), 0);
  const isNear = (cell: number, to = NaN): boolean =>
    Math.abs(cell - to) <= 1e-5 * largest + 1e-4 * Math.abs(to);
  if (got.length !== wanted.length) return false;
  if (name !== "dropout") return got.every((cell, i) => isNear(cell, wanted[i]));
  const dropped = got.filter((cell) => cell === 0).length / got.length;
  return (
    Math.abs(dropped - RATIO) < 5 * Math.sqrt((RATIO * (1 - RATIO)) / got.length) &&
    got.every((cell, i) => cell === 0 || isNear(cell * (1 - RATIO), (dy ?? inputs[0].data)[i]))
  );
}

/** Milliseconds a call. Only a library that returns a promise pays for awaiting one. */
async function timed(call: Prepared["run"], count: number): Promise<number> {
  const start = performance.now();
  for (let i = 0; i < count; i++) {
    const pending = call();
    if (pending) await pending;
  }
  return (performance.now() - start) / count;
}

/** The size of a batch, once the code has had time to be compiled and optimised. */
async function batchSize(call: Prepared["run"]): Promise<number> {
  await call();
  for (const warm = performance.now() + WARM_UP_MS; performance.now() < warm;) await timed(call, 1);
  let count = 1;
  while (count * (await timed(call, count)) < BATCH_MS) count *= 2;
  return count;
}

/** The quartiles of each call's microseconds, from rounds in which they take turns. */
async function race(calls: [string, Prepared["run"]][]): Promise<Record<string, number[]>> {
  const entrants = [];
  for (const [name, call] of calls)
    entrants.push({ name, call, count: await batchSize(call), times: [] as number[] });
  for (let round = 0; round < ROUNDS; round++) {
    for (const { call, count, times } of entrants)
      if (times.length < FEWEST_ROUNDS || median(times) < SLOW_MS)
        times.push(await timed(call, count));
  }
  return Object.fromEntries(
    entrants.map(({ name, times }) => [name, quartiles(times).map((ms) => 1000 * ms)]),
  );
}

function copying({ inputs: [x], outputShape }: Problem): Prepared["run"] {
  const from = floats(Math.max(x.data.length, cellsIn(outputShape)));
  const to = from.slice();
  return () => to.set(from);
}

/** The times of each library that can do it, of `copy`, and for a product those of the bare loops. */
async function compare(problem: Problem): Promise<Record<string, number[]>> {
  const prepared = new Map<string, Prepared>();
  let wanted: Float64Array | undefined;
  for (const [library, prepare] of Object.entries(LIBRARIES)) {
    const ready = await prepare(problem);
    if (!ready) continue;
    const got = Float64Array.from(await ready.read(), Number);
    if (!agrees(problem, got, (wanted ??= got)))
      throw new Error(`${library} disagrees on ${problem.name}`);
    prepared.set(library, ready);
  }
  const calls = [...prepared].map(([library, ready]): [string, Prepared["run"]] => [
    library,
    ready.run,
  ]);
  const operations = OPERATIONS[problem.name];
  const peaks = operations ? bareLoops(operations) : [];
  const times = await race([...calls, ["copy", copying(problem)], ...peaks]);
  for (const ready of prepared.values()) await ready.free();
  return times;
}

/** Tilescope's times and the copy's, for some work and for ten times as much. */
async function grow(
  name: Layer | Network,
  hasBackward: boolean,
): Promise<Record<string, number[]>> {
  const [once, tenfold] = [graphOf(name, hasBackward), graphOf(name, hasBackward, 10)];
  const [small, large] = [await tilescope(once), await tilescope(tenfold)] as [Prepared, Prepared];
  const times = await race([
    ["once", small.run],
    ["tenfold", large.run],
    ["copy once", copying(once)],
    ["copy tenfold", copying(tenfold)],
  ]);
  await Promise.all([small.free(), large.free()]);
  return times;
}

Object.assign(window, {
  compareCase: (...given: Parameters<typeof caseOf>) => compare(caseOf(...given)),
  compareGraph: (...given: Parameters<typeof graphOf>) => compare(graphOf(...given)),
  grow,
});
