// The interpreter beside CPython, and how a program's time grows with its steps. Times are the CPU's.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { init, run } from "../dist/package/node.js";
import { findPython } from "../scripts/python.mjs";
import { median, printTable } from "./report.mjs";

const ROUNDS = 5;

const LOOPS = {
  arithmetic: `total = 0
for i in range(2_000_000):
    total += i * i % 7
print(total)`,
  "a product of lists": `def product(a, b):
    return [[sum(x * y for x, y in zip(row, column)) for column in zip(*b)] for row in a]
a = [[(i + j) / 9 for i in range(70)] for j in range(70)]
print(round(product(a, a)[3][4]))`,
  calls: `def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)
print(fib(28))`,
  objects: `class Dual:
    def __init__(self, value, slope):
        self.value, self.slope = value, slope
    def __mul__(self, other):
        return Dual(self.value * other.value, self.value * other.slope + self.slope * other.value)
x = y = Dual(1.000001, 1)
for _ in range(300_000):
    y = y * x
print(round(y.slope))`,
  "dicts and strings": `counts = {}
for i in range(100_000):
    for letter in f"w{i % 1000}":
        counts[letter] = counts.get(letter, 0) + 1
print(counts["7"])`,
};

/** In ms. @param {() => unknown} work */
function timeOf(work) {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** @param {() => unknown} work */
const usualTimeOf = (work) => median(Array.from({ length: ROUNDS }, () => timeOf(work)));

/** @param {string[]} words */
const python = (...words) => execFileSync(findPython() ?? "python3", words, { encoding: "utf8" });

/** @param {string} code */
function race(code) {
  const timed = `from time import process_time as now\nstart = now()\n${code}\nprint(now() - start)`;
  const rounds = Array.from({ length: ROUNDS }, () => {
    const [printed, seconds] = python("-c", timed).split("\n");
    const ours = timeOf(() => {
      if (run({ code }).printed.trim() !== printed) throw new Error(`It differs on:\n${code}`);
    });
    return { ours, theirs: 1000 * Number(seconds) };
  });
  const [ours, theirs] = [rounds.map((one) => one.ours), rounds.map((one) => one.theirs)];
  return [median(ours), median(theirs), median(ours) / median(theirs)];
}

await init();
printTable(
  `Pure Python beside ${python("--version").trim()}`,
  ["Loop", "Tilescope, ms", "CPython, ms", "Ratio"],
  Object.entries(LOOPS).map(([name, code]) => [name, ...race(code)]),
);

printTable(
  "A residual network, forward and backward",
  ["Steps", "ms", "µs a step"],
  [1000, 4000, 16_000].map((steps) => {
    const code = `x = h = torch.randn(4, 6)
for _ in range(${steps / 4}):
    h = h + 0.1 * (h @ torch.randn(6, 6)).tanh()`;
    const time = usualTimeOf(() => {
      const result = run({ code });
      result.gradient("x");
      result.free();
    });
    return [steps, time, (1000 * time) / steps];
  }),
);

const gpt2 = { code: readFileSync("evidence/networks/gpt2.py", "utf8"), values: false };
printTable("GPT-2 with shapes alone", ["ms"], [[usualTimeOf(() => run(gpt2).modules())]]);
