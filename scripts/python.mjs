// Python environments for the wheel, its tests, the evidence and the benchmarks, in the user's cache.

import { join } from "node:path";
import { exists, fail, run } from "./shell.mjs";
import { cache } from "./toolchain.mjs";

export const findPython = () => ["python3", "python"].find(exists);

/** An environment's interpreter. @param {string} name */
export const pythonOf = (name) =>
  join(cache, name, process.platform === "win32" ? "Scripts" : "bin", "python");

/** Gives the environment's interpreter. @param {string} name @param {string[]} requirements As pip takes them. */
export async function installPython(name, requirements) {
  const python = pythonOf(name);
  const system = findPython() ?? fail("Install Python 3.11 or later.");
  if (!exists(python)) await run([system, "-m", "venv", join(cache, name)]);
  await run([
    python,
    "-m",
    "pip",
    "install",
    "--quiet",
    "--disable-pip-version-check",
    ...requirements,
  ]);
  return python;
}
