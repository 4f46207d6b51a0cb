import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { installPython, pythonOf } from "./python.mjs";
import { run } from "./shell.mjs";

await import("./build.mjs");
await import("../evidence/record.mjs");
await import("../evidence/nodes/record.mjs");
await import("../evidence/meshes/record.mjs");
await import("../evidence/extremes.mjs");
await import("../evidence/forms.mjs");
await import("../evidence/loops/record.mjs");
await import("../evidence/rounding/measure.mjs");
await import("../evidence/typed/measure.mjs");
await run([process.execPath, "evidence/calls/run.mjs", "--record"]);
for (const [script, record] of /** @type {const} */ ([
  ["evidence/names.py", "src/frameworks/names.txt"],
  ["evidence/networks/count.py", "evidence/networks/counts.json"],
  ["evidence/course/record.py", "evidence/course/values.json"],
  ["evidence/depth/measure.py", "evidence/depth/sizes.json"],
  ["evidence/spellings/place.py", "evidence/spellings/spellings.json"],
]))
  writeFileSync(record, execFileSync(pythonOf("evidence"), [script]));

// The Python package's tests that need the real libraries.
const { WHEEL, buildWheel } = await import("./products.mjs");
await buildWheel();
await installPython("evidence", ["pytest", WHEEL]);
const python = await installPython("evidence", ["--force-reinstall", "--no-deps", WHEEL]);
await run([python, "-m", "pytest", "--quiet", "evidence/test_package.py"]);

// The text reader on what pandas writes, and real modules in JupyterLab.
const { installPrograms } = await import("./browsers.mjs");
await installPrograms("chromium");
await run(["npx", "playwright", "test", "--config", "evidence"]);
