import { defineConfig } from "@playwright/test";
import usual from "../playwright.config.js";

export default defineConfig({
  ...usual,
  testDir: ".",
  outputDir: "../test-results/evidence",
  timeout: 600_000,
  expect: { timeout: 60_000 },
  workers: 1,
  webServer: undefined,
});
