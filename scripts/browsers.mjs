// Finds or installs the browsers and drivers that the tests run in.

import { existsSync } from "node:fs";
import which from "which";
import { exists, fail, output, run } from "./shell.mjs";
import { installCrate } from "./toolchain.mjs";

/** @param {string[]} names */
const find = (...names) =>
  names.map((name) => which.sync(name, { nothrow: true })).find(Boolean) ?? undefined;

export const findChromium = () =>
  process.env.CHROMIUM ??
  find("chromium", "chromium-browser", "google-chrome", "chrome") ??
  ["/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"].find(existsSync);

/** Chromium without its windows and toolbars opens a page in two thirds of the time. */
const HEADLESS = "chromium-headless-shell";
export const findHeadlessChromium = () => process.env.CHROMIUM ?? find(HEADLESS) ?? findChromium();

export const findFirefox = () =>
  find("firefox", "firefox-esr") ??
  ["/Applications/Firefox.app/Contents/MacOS/firefox"].find(existsSync);

/** How to tell that each Debian package's program is there. */
const PROGRAMS = {
  chromium: findChromium,
  [HEADLESS]: () => find(HEADLESS),
  "chromium-driver": () => find("chromedriver"),
  "firefox-esr": findFirefox,
  "librsvg2-bin": () => find("rsvg-convert"),
};

const isRoot = process.getuid?.() === 0;
const canInstall = () => exists("apt-get") && (isRoot || exists("sudo"));

/** @param {(keyof typeof PROGRAMS)[]} packages */
export async function installPrograms(...packages) {
  const missing = packages.filter((name) => !PROGRAMS[name]());
  if (missing.length === 0) return;
  if (!canInstall()) {
    fail(`Install these, or your system's equivalents, and try again: ${missing.join(", ")}.`);
  }
  /** @param {string[]} args */
  const apt = (...args) => run([...(isRoot ? [] : ["sudo"]), "apt-get", ...args]);
  await apt("update", "-qq");
  await apt("install", "-y", "-qq", ...missing);
}

export async function setUpBrowsers() {
  await installPrograms("chromium", "chromium-driver", "firefox-esr", "librsvg2-bin");
  // Only Debian has it, and the tests do without it elsewhere.
  if (canInstall() && output("apt-cache", "show", HEADLESS)) await installPrograms(HEADLESS);
  if (!exists("geckodriver")) await installCrate("geckodriver");
}
