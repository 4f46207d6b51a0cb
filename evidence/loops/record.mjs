// Runs each loop that Train writes in real PyTorch, as it stands, and records where it ends.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { init, run } from "tilescope";
import { pythonOf } from "../../scripts/python.mjs";
import { CASES, loopOf } from "./cases.mjs";

await init();
const asked = Object.entries(CASES).map(([name, [scene, choices]]) => {
  const { code, weights, kept, renamed } = loopOf(scene, choices);
  const files = kept.map((own) => {
    const { dtype, shape, data } = run(scene).value(own).toJSON();
    return [own, dtype, shape, data];
  });
  return { name, code, files, weights: weights.map((own) => new Map(renamed).get(own) ?? own) };
});
const cwd = mkdtempSync(join(tmpdir(), "loops-"));
const script = fileURLToPath(new URL("answer.py", import.meta.url));
const answers = execFileSync(pythonOf("evidence"), [script], { input: JSON.stringify(asked), cwd });
rmSync(cwd, { recursive: true });
writeFileSync(new URL("record.json", import.meta.url), answers);
