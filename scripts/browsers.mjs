// Finds or installs the browsers and drivers that the tests run in.

import { existsSync } from "node:fs";
import which from "which";
import { exists, fail, run } from "./shell.mjs";
import { installCrate } from "./toolchain.mjs";

/** @param {string[]} names */
const find = (...names) =>
  names.map((name) => which.sync(name, { nothrow: true })).find(Boolean) ?? undefined;

export const findChromium = () =>
  process.env.CHROMIUM ??
  find("chromium", "chromium-browser", "google-chrome", "chrome") ??
  ["/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"].find(existsSync);

export const findFirefox = () =>
  find("firefox", "firefox-esr") ??
  ["/Applications/Firefox.app/Contents/MacOS/firefox"].find(existsSync);

/** How to tell that each Debian package's program is there. */
const PROGRAMS = {
  chromium: findChromium,
  "chromium-driver": () => find("chromedriver"),
  "firefox-esr": findFirefox,
  "librsvg2-bin": () => find("rsvg-convert"),
};

/** @param {(keyof typeof PROGRAMS)[]} packages */
export function installPrograms(...packages) {
  const missing = packages.filter((name) => !PROGRAMS[name]());
  if (missing.length === 0) return;
  const isRoot = process.getuid?.() === 0;
  if (!exists("apt-get") || !(isRoot || exists("sudo"))) {
    fail(`Install these, or your system's equivalents, and try again: ${missing.join(", ")}.`);
  }
  /** @param {string[]} args */
  const apt = (...args) => (isRoot ? run("apt-get", ...args) : run("sudo", "apt-get", ...args));
  apt("update", "-qq");
  apt("install", "-y", "-qq", ...missing);
}

export function setUpBrowsers() {
  installPrograms("chromium", "chromium-driver", "firefox-esr", "librsvg2-bin");
  if (!exists("geckodriver")) installCrate("geckodriver");
}
