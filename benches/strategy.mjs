// Presets and sizes of large models with shapes alone, in the page's module. Times are the CPU's.

import { readFileSync } from "node:fs";
import { Inputs, initSync } from "../www/wasm/page.js";
import { median, printTable } from "./report.mjs";

const ROUNDS = 5;
const MESH = { X: 16, Y: 4 };

const gpt2 = readFileSync("evidence/networks/gpt2.py", "utf8");
const MODELS = {
  "GPT-2": gpt2,
  "GPT-3 6.7B": gpt2.replace("768, 12, 12", "4096, 32, 32"),
  "GPT-3 175B": gpt2.replace("768, 12, 12", "12288, 96, 96"),
};

/** In ms. @param {() => unknown} work */
function timeOf(work) {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** @param {string} code */
function measure(code) {
  /** @param {object} [placement] */
  const opened = (placement) =>
    Inputs.withoutX().survey(JSON.stringify({ code, values: false, mesh: MESH, placement }));
  const bare = opened();
  const { placement } = bare.strategy({ presets: true }).presets.at(-1) ?? {};
  bare.free();
  let billions = 0;
  const rounds = Array.from({ length: ROUNDS }, () => {
    let survey = bare;
    const running = timeOf(() => (survey = opened(placement)));
    const sizing = timeOf(() => {
      const { sizes } = survey.strategy({ presets: true, regime: { isMixed: true } });
      billions = (sizes?.parameters ?? 0) / 1e9;
    });
    survey.free();
    return { running, sizing };
  });
  return [
    billions,
    median(rounds.map((own) => own.running)),
    median(rounds.map((own) => own.sizing)),
  ];
}

initSync({ module: readFileSync("www/wasm/page_bg.wasm") });
printTable(
  "FSDP with Megatron's split on 64 devices",
  ["Model", "Parameters, G", "Running the code, ms", "Every preset and the sizes, ms"],
  Object.entries(MODELS).map(([name, code]) => [name, ...measure(code)]),
);
