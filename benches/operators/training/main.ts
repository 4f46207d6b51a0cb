// In the browser: one round of training in each library, and scrubbing in the page's module.

import { init, run } from "../../../dist/package/index.js";
import load, { Inputs, Trainer } from "../../../www/wasm/page.js";
import module from "../../../www/wasm/page_bg.wasm?url";
import { jax } from "./jax.js";
import { type Iterate, type Network, PROGRAMS, taskOf } from "./task.js";
import { tensorflow } from "./tensorflow.js";

await init();

const RIVALS = { "TensorFlow.js": tensorflow, "jax-js": jax };
const ROUND_MS = 1000;
/** How long the page's worker trains between two pictures. */
const SLICE_MS = 50;

const page = (): ReturnType<typeof load> => load({ module_or_path: module });
const started = new Map<string, { iterate: Iterate; batches: number }>();

/** It must come to the program's own loss before it is timed. */
async function rival(name: keyof typeof RIVALS, network: Network): Promise<number> {
  let own = started.get(name + network);
  if (!own) {
    const task = taskOf(network);
    started.set(
      name + network,
      (own = { iterate: RIVALS[name](task), batches: task.batches.length }),
    );
    let loss = NaN;
    for (let i = 0; i < own.batches; i++) loss = await own.iterate(i);
    if (!(Math.abs(loss / task.loss - 1) < 1e-4))
      throw new Error(`${name} has a loss of ${loss}, and not ${task.loss}`);
  }
  let count = 0;
  const start = performance.now();
  while (performance.now() - start < ROUND_MS) await own.iterate(count++ % own.batches);
  return (performance.now() - start) / count;
}

function inThePackage(network: Network): number {
  const start = performance.now();
  using result = run({ code: PROGRAMS[network] });
  return (performance.now() - start) / result.iterations;
}

/** As the page's worker does for a picture. */
function look(trainer: Trainer, network: Network, iteration?: number): void {
  const inputs = Inputs.withoutX();
  inputs.keepIn(trainer);
  using session = inputs.run(JSON.stringify({ version: 2, code: PROGRAMS[network], iteration }));
  session.overview();
}

function trained(network: Network): Trainer {
  const trainer = new Trainer();
  look(trainer, network);
  while (!trainer.status()?.isFinished) trainer.advance(SLICE_MS);
  return trainer;
}

async function inThePage(network: Network): Promise<number> {
  await page();
  const start = performance.now();
  using trainer = trained(network);
  return (performance.now() - start) / (trainer.status()?.iterations ?? NaN);
}

/** By library, the milliseconds of an iteration. */
async function trainingRound(network: Network): Promise<Record<string, number>> {
  return {
    Tilescope: inThePackage(network),
    "the page's module": await inThePage(network),
    "TensorFlow.js": await rival("TensorFlow.js", network),
    "jax-js": await rival("jax-js", network),
  };
}

/** The milliseconds of each jump to a far iteration, and the most memory that the module has taken. */
async function scrubbing(network: Network, jumps: number): Promise<[number[], number]> {
  const { memory } = await page();
  using trainer = trained(network);
  const times = Array.from({ length: jumps }, (_, i) => {
    const start = performance.now();
    look(trainer, network, ((i + 1) * 6181) % (trainer.status()?.iterations ?? NaN));
    return performance.now() - start;
  });
  return [times, memory.buffer.byteLength];
}

Object.assign(window, { trainingRound, scrubbing });
