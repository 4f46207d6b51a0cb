// Running commands from the project's root. Set-up starts here, so it imports no npm package.

import { spawnSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** @param {string} command */
const options = (command) => ({
  cwd: root,
  // npm is a batch file on Windows.
  shell: process.platform === "win32" && ["npm", "npx"].includes(command),
});

/** @param {string} message @returns {never} */
export function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Runs a command in view of the user. @param {string} command @param {string[]} args */
export function attempt(command, ...args) {
  // Progress goes to stderr, since `npm pack --json` runs the build and owns stdout.
  console.error(`\n$ ${[command, ...args].join(" ")}`);
  return spawnSync(command, args, { ...options(command), stdio: ["inherit", 2, 2] }).status === 0;
}

/** Like `attempt`, but a failure ends the script. @param {string} command @param {string[]} args */
export function run(command, ...args) {
  if (!attempt(command, ...args)) fail(`${command} failed.`);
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
