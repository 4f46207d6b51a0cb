// In the browser: times one case in every library, interleaved, once their results agree.

import { run } from "../../dist/package/index.js";
import { DEPTH, type Name, RATIO, type Size, casesAt, cellsIn } from "../cases.mjs";
import { median } from "../report.mjs";
import { jax } from "./jax.js";
import type { Library, Prepared, Problem } from "./library.js";
import { onnxRuntime } from "./onnxruntime.js";
import { tensorflow } from "./tensorflow.js";
import { tilescope } from "./tilescope.js";

const LIBRARIES: Record<string, Library> = {
  Tilescope: tilescope,
  "TensorFlow.js": tensorflow,
  "ONNX Runtime": onnxRuntime,
  "jax-js": jax,
};

const ROUNDS = 15;
const WARM_UP_MS = 200;
/** The page's clock ticks every 0.1 ms, so calls are timed in batches of about this long. */
const BATCH_MS = 25;

/** Never zero, so that a dropped cell can be told from a kept one. */
const floats = (length: number): Float32Array<ArrayBuffer> =>
  new Float32Array(length).map((_, i) => 1 + ((i * 7919) % 1009) / 256);

function problemOf(name: Name, size: Size, hasBackward: boolean): Problem {
  const { dtype, shape, step } = casesAt(size)[name];
  const cells = cellsIn(shape);
  const x =
    dtype === "int32" ? new Int32Array(cells).map((_, i) => (i * 101) % DEPTH) : floats(cells);
  using result = run({ input: { dtype, shape, data: x }, steps: [step] });
  using output = result.value(1);
  const dy = hasBackward ? floats(output.size).toReversed() : undefined;
  return { name, dtype, shape, step, x, outputShape: output.shape, dy };
}

/** Masks differ by nature, so dropout must keep the right share, and scale what it keeps. */
function agrees({ name, x, dy }: Problem, got: Float64Array, wanted: Float64Array): boolean {
  const isNear = (cell: number, to = NaN): boolean =>
    Math.abs(cell - to) <= 1e-6 + 1e-4 * Math.abs(to);
  if (got.length !== wanted.length) return false;
  if (name !== "dropout") return got.every((cell, i) => isNear(cell, wanted[i]));
  const dropped = got.filter((cell) => cell === 0).length / got.length;
  return (
    Math.abs(dropped - RATIO) < 5 * Math.sqrt((RATIO * (1 - RATIO)) / got.length) &&
    got.every((cell, i) => cell === 0 || isNear(cell * (1 - RATIO), (dy ?? x)[i]))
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

/** The median microseconds of each library that can do the case, and of `copy`. */
async function measure(
  name: Name,
  size: Size,
  hasBackward: boolean,
): Promise<Record<string, number>> {
  const problem = problemOf(name, size, hasBackward);
  const prepared = new Map<string, Prepared>();
  let wanted: Float64Array | undefined;
  for (const [library, prepare] of Object.entries(LIBRARIES)) {
    const ready = await prepare(problem);
    if (!ready) continue;
    const got = Float64Array.from(await ready.read());
    if (!agrees(problem, got, (wanted ??= got))) throw new Error(`${library} disagrees on ${name}`);
    prepared.set(library, ready);
  }
  const from = floats(Math.max(problem.x.length, cellsIn(problem.outputShape)));
  const to = from.slice();
  const calls = [...prepared].map(([library, ready]) => ({ library, call: ready.run }));
  const entrants = [];
  for (const entrant of [...calls, { library: "copy", call: () => to.set(from) }])
    entrants.push({ ...entrant, count: await batchSize(entrant.call), times: [] as number[] });
  for (let round = 0; round < ROUNDS; round++) {
    for (const { call, count, times } of entrants) times.push(await timed(call, count));
  }
  for (const ready of prepared.values()) await ready.free();
  return Object.fromEntries(entrants.map(({ library, times }) => [library, 1000 * median(times)]));
}

Object.assign(window, { measure });
