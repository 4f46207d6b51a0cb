// The curves of a scene that trains: Tilescope's, and those that real PyTorch gave.

import { readFileSync } from "node:fs";

export const RECORD = JSON.parse(
  readFileSync(new URL("../../evidence/course/values.json", import.meta.url)),
);

const trainers = new Map();

/** One that has run the code to its end. Pages with the same code share it. */
export function trainerOf(wasm, code) {
  if (!trainers.has(code)) {
    const trainer = new wasm.Trainer();
    sessionIn(wasm, trainer, { code });
    for (let status = trainer.status(); !status.isFinished; status = trainer.status()) {
      if (status.hasFailed)
        throw new Error(`this fails in iteration ${status.iterations}:\n${code}`);
      trainer.advance(1000);
    }
    trainers.set(code, trainer);
  }
  return trainers.get(code);
}

export function sessionIn(wasm, trainer, scene) {
  const inputs = wasm.Inputs.withoutX();
  inputs.keepIn(trainer);
  return inputs.run(JSON.stringify(scene));
}

/** A scalar keeps its value until it changes. */
export function ourCurves(trainer) {
  const count = trainer.status().iterations;
  const iteration = Array.from({ length: count }, (_, i) => i);
  const filled = ({ name, iterations, values }) => [
    name,
    iteration.map((i) => values[iterations.findLastIndex((at) => at <= i)]),
  ];
  return { ...Object.fromEntries(trainer.curves().map(filled)), iteration };
}

/** `scenes` are pairs of a name and a scene. The record has a program under its first name. */
export const realCurves = (scenes, code) =>
  RECORD[`curves of ${scenes.find(([, scene]) => scene.code === code)[0]}`];
