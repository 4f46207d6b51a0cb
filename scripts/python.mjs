// Python environments for the evidence and the benchmarks, in the user's cache.

import { join } from "node:path";
import { exists, fail, run } from "./shell.mjs";
import { cache } from "./toolchain.mjs";

/** Gives the environment's interpreter. @param {string} name @param {string[]} requirements As pip takes them. */
export async function installPython(name, requirements) {
  const python = join(cache, name, process.platform === "win32" ? "Scripts" : "bin", "python");
  const system = ["python3", "python"].find(exists) ?? fail("Install Python 3.11 or later.");
  if (!exists(python)) await run([system, "-m", "venv", join(cache, name)]);
  await run([python, "-m", "pip", "install", "--quiet", ...requirements]);
  return python;
}
