// Holds every cell of every shard against real JAX, and writes the record that `npm test` replays.
// It prints the table of collectives in docs/evidence.md.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { pythonOf } from "../../scripts/python.mjs";
import { fail } from "../../scripts/shell.mjs";
import { fingerprint, snippet } from "../tilescope.mjs";
import { CASES, STRATEGIES } from "./cases.mjs";
import { RECORD, areClose, digest, ourAnswer, rowOf } from "./judge.mjs";

const asked = CASES.map((one) => ({
  code: snippet(one.scene, "jax") ?? fail(`${one.name} cannot be written in JAX.`),
  results: one.scene.steps
    .map((step) => Object(step).name)
    .filter((name) => one.scene.placement?.[name]),
  withCollectives: STRATEGIES.includes(one),
}));
const script = fileURLToPath(new URL("answer.py", import.meta.url));
const [jax, ...answers] = execFileSync(pythonOf("evidence"), [script], {
  input: JSON.stringify(asked),
  encoding: "utf8",
  maxBuffer: 1 << 28,
  env: { ...process.env, TF_CPP_MIN_LOG_LEVEL: "3" },
})
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

const counts = { scenes: CASES.length, shards: 0, cells: 0 };
const lines = CASES.map(({ name, scene }, i) => {
  /** @type {{ shards: Record<string, import("./judge.mjs").Shard[]>, collectives?: import("./judge.mjs").Collective[] }} */
  const { shards, collectives } = answers[i];
  const ours = ourAnswer(scene, Object.keys(shards));
  for (const [tensor, held] of Object.entries(shards))
    for (const [device, { shape, data }] of held.entries()) {
      const own = ours.shards.get(tensor)?.[device];
      if (String(own?.shape) !== String(shape) || !areClose(own?.data ?? [], data, 1e-9))
        fail(`${name}: device ${device} holds another ${tensor}.\n${asked[i]?.code}`);
      counts.shards += 1;
      counts.cells += data.length;
    }
  if (collectives) console.log(rowOf(name, ours.collectives, collectives));
  const digests = Object.entries(shards).map(([tensor, held]) => [tensor, digest(held)]);
  const code = fingerprint(asked[i]?.code ?? "");
  return JSON.stringify({ name, code, shards: Object.fromEntries(digests), collectives });
});
writeFileSync(RECORD, `{"jax": "${jax}", "cases": [\n${lines.join(",\n")}\n]}\n`);
console.log("These agree with JAX:", counts);
