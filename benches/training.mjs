// An iteration of two training programs, beside real PyTorch and the libraries of the browser; and scrubbing.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { installPython } from "../scripts/python.mjs";
import { pinned } from "../scripts/toolchain.mjs";
import { withPages } from "./race.mjs";
import { figure, median, printTable } from "./report.mjs";

/** @typedef {(string | number)[]} Row */

const [ROUNDS, JUMPS] = [5, 200];
const PROGRAMS = { small: "benches/training.py", transformer: "www/showpieces/sorting.py" };
const OURS = ["Tilescope", "the page's module"];
const COLUMNS = [...OURS, "PyTorch", "TensorFlow.js", "jax-js"];

/** For each line that names a program, it runs that and prints the milliseconds of an iteration. */
const RUNNER = `
import contextlib, io, sys, time, torch
torch.set_num_threads(1)
for path in sys.stdin:
    code, names, start = open(path.strip(), encoding="utf8").read(), {}, time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        exec(code, names)
    iterations = next(iter(names["optimizer"].state.values()))["step"].item()
    print(1000 * (time.perf_counter() - start) / iterations, flush=True)`;

const requirements = ["torch", "numpy"].map((name) =>
  pinned("evidence/requirements.txt", new RegExp(`^(${name}==.+)`, "m")),
);
const python = process.env.TORCH_PYTHON ?? (await installPython("benchmarks", requirements));
const torch = spawn(python, ["-c", RUNNER], { stdio: ["pipe", "pipe", "inherit"] });
const answers = createInterface({ input: torch.stdout })[Symbol.asyncIterator]();

/** @param {string} path */
async function inPyTorch(path) {
  torch.stdin.write(`${path}\n`);
  const { value, done } = await answers.next();
  if (done) throw new Error(`PyTorch could not run ${path}`);
  return Number(value);
}

await withPages(async (open) => {
  /** @param {string} call */
  const pageWith = async (call) => {
    const page = await open("training/index.html");
    await page.waitForFunction(`window.${call}`);
    return page;
  };
  const [times, leads] = /** @type {[Row[], Row[]]} */ ([[], []]);
  for (const [network, path] of Object.entries(PROGRAMS)) {
    const page = await pageWith("trainingRound");
    /** @type {Record<string, number>[]} */
    const rounds = [];
    // The first is a warm-up.
    while (rounds.length <= ROUNDS)
      rounds.push({
        ...(await page.evaluate(`trainingRound("${network}")`)),
        PyTorch: await inPyTorch(path),
      });
    await page.close();
    /** @param {string} name */
    const time = (name) => median(rounds.slice(1).map((round) => round[name] ?? NaN));
    times.push([network, ...COLUMNS.map((name) => 1000 * time(name))]);
    const rivals = [time("PyTorch"), Math.min(time("TensorFlow.js"), time("jax-js"))];
    for (const own of OURS)
      leads.push([`${network}, ${own}`, ...rivals.map((rival) => `${figure(rival / time(own))}×`)]);
  }
  printTable("An iteration, in µs", ["Network", ...COLUMNS], times);
  printTable("Leads", ["Network", "Over PyTorch", "Over the faster of the other two"], leads);

  const rows = [];
  for (const network of Object.keys(PROGRAMS)) {
    const page = await pageWith("scrubbing");
    /** @type {[number[], number]} */
    const [jumps, bytes] = await page.evaluate(`scrubbing("${network}", ${JUMPS})`);
    rows.push([network, median(jumps), Math.max(...jumps), bytes / 1e6]);
    await page.close();
  }
  printTable("Scrubbing", ["Network", "Median, ms", "Slowest, ms", "Memory, MB"], rows);
}).finally(() => torch.stdin.end());
