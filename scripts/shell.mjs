// Running commands from the project's root. Set-up starts here, so it imports no npm package.

import { spawn, spawnSync } from "node:child_process";
import { constants, setPriority } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/**
 * @typedef {object} Manner
 * @property {Record<string, string>} [env] Added to the environment.
 * @property {"live" | "at the end" | "never"} [shown] When its output appears. Commands that run
 * side by side show it at the end, so that it is not mixed up.
 * @property {boolean} [yields] Takes only the time that other commands leave.
 */

/** @param {string} command */
const options = (command) => ({
  cwd: root,
  // npm is a batch file on Windows.
  shell: process.platform === "win32" && ["npm", "npx"].includes(command),
});

/** @type {Set<import("node:child_process").ChildProcess>} */
const running = new Set();
process.on("exit", () => running.forEach((child) => child.kill()));

/** @param {string} message @returns {never} */
export function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Whether a command succeeds. @param {string[]} words @param {Manner} manner @returns {Promise<boolean>} */
export function attempt([command = "", ...args], { env, shown = "live", yields = false } = {}) {
  const title = `\n$ ${[command, ...args].join(" ")}`;
  // Progress goes to stderr, since `npm pack --json` runs the build and owns stdout.
  if (shown === "live") console.error(title);
  const child = spawn(command, args, {
    ...options(command),
    env: { ...process.env, ...env },
    stdio: shown === "live" ? ["inherit", 2, 2] : ["ignore", "pipe", "pipe"],
  });
  running.add(child);
  const start = performance.now();
  if (yields && child.pid) setPriority(child.pid, constants.priority.PRIORITY_BELOW_NORMAL);
  /** @type {Buffer[]} */
  const printed = [];
  for (const stream of [child.stdout, child.stderr])
    stream?.on("data", (chunk) => printed.push(chunk));
  return new Promise((resolve) => {
    child.on("error", () => resolve(false));
    child.on("close", (status) => {
      running.delete(child);
      const seconds = Math.round((performance.now() - start) / 1000);
      if (shown === "at the end")
        console.error(`${title}  # ${seconds} s\n${Buffer.concat(printed)}`.trimEnd());
      resolve(status === 0);
    });
  });
}

/** Like `attempt`, but a failure ends the script. @param {string[]} words @param {Manner} [manner] */
export async function run(words, manner) {
  if (!(await attempt(words, manner))) fail(`${words.join(" ")} failed.`);
}

/** What a command prints, if it succeeds. @param {string} command @param {string[]} args */
export function output(command, ...args) {
  const { status, stdout } = spawnSync(command, args, { ...options(command), encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}

/** @param {string} command */
export const exists = (command) => output(command, "--version") !== undefined;

/** @param {string[]} folder */
export function prependPath(...folder) {
  process.env.PATH = join(...folder) + delimiter + process.env.PATH;
}

/** @param {string[]} folder */
export function appendPath(...folder) {
  process.env.PATH += delimiter + join(...folder);
}
